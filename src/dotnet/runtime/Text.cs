// Between .NET's UTF-16 and the engine's UTF-8, in which half of a surrogate pair stands as three bytes.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using System.Text;
using System.Text.Unicode;

namespace Usql;

public static unsafe class Text
{
    const int MostOnStack = 256;
    const int MostBytesOfUnit = 3;

    // Most values are short and ASCII. The library's routines spend their time on such a text's last bytes,
    // so these two take 32 at once, whatever the length, and ignore what lies past the end.
    const int Step = 32, SmallestPage = 4096;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static uint HighBits(Vector128<byte> first, Vector128<byte> second) =>
        first.ExtractMostSignificantBits() | second.ExtractMostSignificantBits() << 16;

    /// <summary>The engine's text can be read past its end.</summary>
    [SkipLocalsInit]
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static string Decode(Str* s)
    {
        ulong isLong = (ulong)((long)s->High >> 63);
        int length = (int)(s->High >> (int)(~isLong & 56));
        byte* bytes = (byte*)(s->Low & isLong | (ulong)s & ~isLong);
        if (length >= MostOnStack) return DecodeLong(Str.Bytes(s));
        ushort* units = stackalloc ushort[MostOnStack];
        for (int at = 0; ; at += Step)
        {
            Vector128<byte> first = Vector128.Load(bytes + at),
                second = Vector128.Load(bytes + at + (isLong & 16));
            Vector128.WidenLower(first).Store(units + at);
            Vector128.WidenUpper(first).Store(units + at + 8);
            Vector128.WidenLower(second).Store(units + at + 16);
            Vector128.WidenUpper(second).Store(units + at + 24);
            int ascii = BitOperations.TrailingZeroCount(HighBits(first, second));
            if (at + ascii >= length) return new string(new ReadOnlySpan<char>(units, length));
            if (ascii < Step) return DecodeAny(Str.Bytes(s), new Span<char>(units, MostOnStack));
        }
    }

    static string DecodeLong(ReadOnlySpan<byte> bytes) =>
        Utf8.IsValid(bytes) ? Encoding.UTF8.GetString(bytes) : DecodeAny(bytes, new char[bytes.Length]);

    static string DecodeAny(ReadOnlySpan<byte> bytes, Span<char> units)
    {
        for (int count = 0; ;)
        {
            Utf8.ToUtf16(bytes, units[count..], out int read, out int written,
                replaceInvalidSequences: false);
            count += written;
            bytes = bytes[read..];
            if (bytes.IsEmpty) return new string(units[..count]);
            bool isHalf = bytes is [0xED, >= 0xA0 and <= 0xBF, >= 0x80 and <= 0xBF, ..];
            units[count++] = isHalf ? (char)(0xD000 | (bytes[1] & 0x3F) << 6 | bytes[2] & 0x3F) : '\uFFFD';
            bytes = bytes[(isHalf ? MostBytesOfUnit : 1)..];
        }
    }

    /// <summary>A string can be read past its end as far as the end of its page.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static Str Encode(string text, Arena* arena)
    {
        if (text is null) return default;
        if (text.Length >= MostOnStack) return EncodeAny(text, arena);
        byte* bytes = Arena.Reserve(arena, text.Length + Step);
        fixed (char* start = text)
        {
            const int LastStart = SmallestPage - Step * sizeof(char);
            for (int at = 0; (nuint)(start + at) % SmallestPage <= LastStart; at += Step)
            {
                var units = (ushort*)start + at;
                Vector128<byte> first =
                    Vector128.NarrowWithSaturation(Vector128.Load(units), Vector128.Load(units + 8));
                Vector128<byte> second =
                    Vector128.NarrowWithSaturation(Vector128.Load(units + 16), Vector128.Load(units + 24));
                first.Store(bytes + at);
                second.Store(bytes + at + 16);
                int ascii = BitOperations.TrailingZeroCount(HighBits(first, second));
                if (at + ascii >= text.Length) return Take(arena, text.Length);
                if (ascii < Step) break;
            }
        }
        return EncodeAny(text, arena);
    }

    static Str EncodeAny(ReadOnlySpan<char> units, Arena* arena)
    {
        int room = units.Length < MostOnStack ? units.Length * MostBytesOfUnit
            : Allowed(Encoding.UTF8.GetByteCount(units));
        var bytes = new Span<byte>(Arena.Reserve(arena, room), room);
        for (int size = 0; ;)
        {
            Utf8.FromUtf16(units, bytes[size..], out int read, out int written,
                replaceInvalidSequences: false);
            size += written;
            if (read == units.Length) return Take(arena, size);
            bytes[size++] = 0xED;
            bytes[size++] = (byte)(0x80 | units[read] >> 6 & 0x3F);
            bytes[size++] = (byte)(0x80 | units[read] & 0x3F);
            units = units[(read + 1)..];
        }
    }

    /// <summary>A copy that lives as long as the arena.</summary>
    public static Str Keep(ReadOnlySpan<byte> bytes, Arena* arena)
    {
        bytes.CopyTo(new Span<byte>(Arena.Reserve(arena, Allowed(bytes.Length)), bytes.Length));
        return Take(arena, bytes.Length);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static Str Take(Arena* arena, int size)
    {
        Str taken = Str.View(arena->Next, size);
        arena->Next += size & (Str.Short - size) >> 31;
        return taken;
    }

    static int Allowed(int size) => size <= Str.MaxLength
        ? size
        : throw new EngineException(Status.Failure(
            $"a value of {size} bytes is larger than the limit of {Str.MaxLength >> 20} MiB"));
}
