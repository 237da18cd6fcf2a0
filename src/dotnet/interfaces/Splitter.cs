// A record belongs to the extent in which the delimiter before it begins, and the first record to the first
// extent.
//
// Delimiters are those that one pass from the start of the file finds. If a delimiter can overlap itself, as
// "\n\n" does, a match need not be one of those. So the search starts behind the extent, at a place that no
// match spans.
using System;
using System.Collections.Generic;
using System.IO;

namespace Microsoft.Analytics.Interfaces;

sealed class Splitter(IUnstructuredReader input, byte[] delimiter)
{
    const int ReadSize = 64 << 10;

    byte[] buffer = new byte[ReadSize];
    int next, end;  // the bytes that are not passed yet
    long position;  // of `next`, from the extent's start
    bool isAtEnd;

    int Longest => delimiter.Length == 0 ? 2 : delimiter.Length;

    public IEnumerable<Stream> Records()
    {
        long limit = input.IsLast ? long.MaxValue : input.Length;
        if (input.Start > 0 && !SkipToFirst(limit)) yield break;
        while (true)
        {
            bool isFound = Find(long.MaxValue, out int length, out int size);
            if (isFound || length > 0)
                yield return new MemoryStream(buffer.AsSpan(next, length).ToArray(), false);
            if (!isFound || position + length >= limit) yield break;
            Pass(length + size);
        }
    }

    void Pass(int count) => (next, position) = (next + count, position + count);

    /// <summary>Passes the first delimiter that begins in the extent. False if none does.</summary>
    bool SkipToFirst(long limit)
    {
        LookBehind();
        while (Find(limit, out int length, out int size) && position + length < limit)
        {
            bool isInside = position + length >= 0;
            Pass(length + size);
            if (isInside) return true;
        }
        return false;
    }

    void LookBehind()
    {
        for (long reach = 4L * Longest; ; reach *= 4)
        {
            int count = checked((int)Math.Min(reach, input.Start));
            if (count > buffer.Length) buffer = new byte[count];
            input.ReadBehind(input.Start - count, buffer.AsSpan(0, count));
            int from = count == input.Start ? 0 : LastUnspanned(buffer.AsSpan(0, count));
            if (from < 0) continue;
            (next, end, position) = (from, count, from - count);
            return;
        }
    }

    /// <summary>The last place, with enough bytes on both sides to tell, that is inside no match; or
    /// -1.</summary>
    int LastUnspanned(ReadOnlySpan<byte> bytes)
    {
        ReadOnlySpan<byte> match = delimiter.Length == 0 ? "\r\n"u8 : delimiter;
        int side = match.Length - 1;
        for (int at = bytes.Length - side; at >= side; at--)
            if (bytes.Slice(at - side, 2 * side).IndexOf(match) < 0) return at;
        return -1;
    }

    /// <summary>Finds the next delimiter, `length` bytes on. It may give up once that would begin past
    /// `limit`.</summary>
    bool Find(long limit, out int length, out int size)
    {
        for (int searched = 0; ; Fill())
        {
            ReadOnlySpan<byte> rest = buffer.AsSpan(next + searched, end - next - searched);
            int at = delimiter.Length == 0
                ? rest.IndexOfAny((byte)'\r', (byte)'\n') : rest.IndexOf(delimiter);
            if (at >= 0 && (isAtEnd || at + Longest <= rest.Length))
            {
                length = searched + at;
                size = delimiter.Length > 0 ? delimiter.Length : rest[at..].StartsWith("\r\n"u8) ? 2 : 1;
                return true;
            }
            (length, size) = (end - next, 0);
            searched = Math.Max(0, length - (Longest - 1));
            if (isAtEnd || position + searched >= limit) return false;
        }
    }

    void Fill()
    {
        if (end == buffer.Length)
        {
            int held = end - next;
            if (held == Array.MaxLength) throw new InvalidDataException("A record is longer than 2 GB.");
            byte[] target = held > buffer.Length / 2
                ? new byte[Math.Min(2L * buffer.Length, Array.MaxLength)] : buffer;
            Array.Copy(buffer, next, target, 0, held);
            (buffer, next, end) = (target, 0, held);
        }
        int count = input.BaseStream.Read(buffer, end, buffer.Length - end);
        end += count;
        isAtEnd = count == 0;
    }
}
