// With no culture data, .NET changes case a character at a time. compiler/Shortcuts.cs sends calls here.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;

namespace Usql;

public static class Casing
{
    /// <summary>With ICU, user code may have set the current culture.</summary>
    internal static readonly bool HasCultures =
        AppContext.TryGetSwitch("System.Globalization.Invariant", out bool isInvariant) && !isInvariant;

    public static string ToUpper(string text) => HasCultures ? text.ToUpper() : ToUpperInvariant(text);

    public static string ToLower(string text) => HasCultures ? text.ToLower() : ToLowerInvariant(text);

    public static string ToUpperInvariant(string text) => FlipAscii(text, 'a') ?? text.ToUpperInvariant();

    public static string ToLowerInvariant(string text) => FlipAscii(text, 'A') ?? text.ToLowerInvariant();

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static Vector128<ushort> Flip(Vector128<ushort> units, ushort first) => units
        ^ Vector128.LessThan(units - Vector128.Create(first), Vector128.Create((ushort)26))
        & Vector128.Create((ushort)('a' - 'A'));

    /// <summary>Of the 26 letters from `first` on. Null if the text is very short, or is not all ASCII.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    static unsafe string FlipAscii(string text, ushort first)
    {
        const int Step = 8, HalfStep = 4;
        // A string is followed by a zero, which is copied with the rest.
        int length = text.Length + 1;
        if (length < HalfStep) return null;
        string result = new('\0', text.Length);
        Vector128<ushort> all = default;
        fixed (char* from = text, to = result)
        {
            if (length < Step)
            {
                int last = length - HalfStep;
                all = Vector128.Create(*(ulong*)from, *(ulong*)(from + last)).AsUInt16();
                Vector128<ulong> flipped = Flip(all, first).AsUInt64();
                (*(ulong*)to, *(ulong*)(to + last)) = (flipped[0], flipped[1]);
            }
            for (int next = 0; length >= Step && next < length; next += Step)
            {
                int at = Math.Min(next, length - Step);
                Vector128<ushort> units = Vector128.Load((ushort*)from + at);
                Flip(units, first).Store((ushort*)to + at);
                all |= units;
            }
        }
        return all >> 7 == Vector128<ushort>.Zero ? result : null;
    }
}
