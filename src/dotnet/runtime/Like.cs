// U-SQL's LIKE, where it stands inside C# that runs here. It means what expr/like.c does.
using System;
using System.Collections.Generic;

namespace Usql;

public static class Like
{
    /// <summary>`%` has no ranges, and `_` is not in an empty list of them.</summary>
    readonly record struct Piece(List<(int First, int Last)> Ranges, bool Negated = false)
    {
        public bool Takes(int point)
        {
            foreach ((int first, int last) in Ranges)
                if (point >= first && point <= last) return !Negated;
            return Negated;
        }
    }

    sealed record Pattern(string Text, int Escape, List<Piece> Pieces);

    static Pattern latest;

    public static bool Matches(string text, string pattern, char? escape = null)
    {
        if (text == null || pattern == null) return false;
        Pattern known = latest;
        if (known?.Text != pattern || known.Escape != (escape ?? -1)) latest = known = Read(pattern, escape ?? -1);
        List<Piece> pieces = known.Pieces;
        for (int at = 0, p = 0, afterRun = -1, tried = 0; ;)
        {
            if (p < pieces.Count && pieces[p].Ranges == null) (afterRun, tried) = (++p, at);
            else if (at == text.Length) return p == pieces.Count;
            else if (p < pieces.Count && pieces[p].Takes(Next(text, ref at))) p++;
            else if (afterRun < 0) return false;
            else
            {
                Next(text, ref tried);
                (p, at) = (afterRun, tried);
            }
        }
    }

    static int Next(string text, ref int at) =>
        char.IsSurrogatePair(text, at++) ? char.ConvertToUtf32(text[at - 1], text[at++]) : text[at - 1];

    static Pattern Read(string text, int escape)
    {
        List<(int Point, bool Escaped)> points = [];
        for (int at = 0; at < text.Length;)
        {
            int point = Next(text, ref at);
            if (point == escape && at == text.Length)
                throw new FormatException($"the LIKE pattern \"{text}\" ends in its escape character");
            points.Add(point == escape ? (Next(text, ref at), true) : (point, false));
        }
        bool Is(int index, char mark) => index < points.Count && points[index] == (mark, false);

        List<Piece> pieces = [];
        for (int i = 0; i < points.Count; i++)
        {
            if (!Is(i, '['))
            {
                pieces.Add(Is(i, '%') ? default : Is(i, '_') ? new([], true) : new([(points[i].Point, points[i].Point)]));
                continue;
            }
            pieces.Add(new([], Is(i + 1, '^')));
            for (i += Is(i + 1, '^') ? 2 : 1; !Is(i, ']'); i++)
            {
                if (i >= points.Count) throw new FormatException($"the LIKE pattern \"{text}\" has a [ with no ]");
                int first = points[i].Point;
                if (Is(i + 1, '-') && i + 2 < points.Count && !Is(i + 2, ']')) i += 2;
                pieces[^1].Ranges.Add((first, points[i].Point));
            }
        }
        return new(text, escape, pieces);
    }
}
