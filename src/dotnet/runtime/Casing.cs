// With no culture data, .NET changes case a character at a time. compiler/Shortcuts.cs sends calls here.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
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

    /// <summary>Of the 26 letters from `first` on. Null if the text is short, or is not all ASCII.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    static string FlipAscii(string text, ushort first)
    {
        int last = text.Length - Vector128<ushort>.Count;
        if (last < 0) return null;
        string result = new('\0', text.Length);
        ref ushort from = ref Unsafe.As<char, ushort>(ref MemoryMarshal.GetReference(text.AsSpan()));
        ref ushort to = ref Unsafe.As<char, ushort>(ref MemoryMarshal.GetReference(result.AsSpan()));
        Vector128<ushort> all = default, changed = default;
        for (int next = 0; next < text.Length; next += Vector128<ushort>.Count)
        {
            nuint at = (nuint)Math.Min(next, last);
            Vector128<ushort> units = Vector128.LoadUnsafe(ref from, at), place = units - Vector128.Create(first);
            Vector128<ushort> isLetter = Vector128.LessThan(place, Vector128.Create((ushort)26));
            (units ^ isLetter & Vector128.Create((ushort)('a' - 'A'))).StoreUnsafe(ref to, at);
            all |= units;
            changed |= isLetter;
        }
        if (all >> 7 != Vector128<ushort>.Zero) return null;
        return changed == Vector128<ushort>.Zero ? text : result;
    }
}
