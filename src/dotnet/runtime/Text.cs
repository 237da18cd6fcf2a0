// Between .NET's UTF-16 and the engine's UTF-8, in which half of a surrogate pair stands as three bytes.
using System;
using System.Buffers;
using System.Runtime.CompilerServices;
using System.Text;
using System.Text.Unicode;

namespace Usql;

public static unsafe class Text
{
    const int MostOnStack = 256;
    const int MostBytesOfUnit = 3;

    [SkipLocalsInit]
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static string Decode(ReadOnlySpan<byte> bytes)
    {
        if (bytes.Length > MostOnStack)
            return Utf8.IsValid(bytes) ? Encoding.UTF8.GetString(bytes) : DecodeAny(bytes, new char[bytes.Length]);
        Span<char> units = stackalloc char[MostOnStack];
        return Ascii.ToUtf16(bytes, units, out int count) == OperationStatus.Done
            ? new string(units[..count])
            : DecodeAny(bytes, units);
    }

    static string DecodeAny(ReadOnlySpan<byte> bytes, Span<char> units)
    {
        for (int count = 0; ;)
        {
            Utf8.ToUtf16(bytes, units[count..], out int read, out int written, replaceInvalidSequences: false);
            count += written;
            bytes = bytes[read..];
            if (bytes.IsEmpty) return new string(units[..count]);
            bool isHalf = bytes is [0xED, >= 0xA0 and <= 0xBF, >= 0x80 and <= 0xBF, ..];
            units[count++] = isHalf ? (char)(0xD000 | (bytes[1] & 0x3F) << 6 | bytes[2] & 0x3F) : '\uFFFD';
            bytes = bytes[(isHalf ? MostBytesOfUnit : 1)..];
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static Str Encode(ReadOnlySpan<char> units, Arena* arena)
    {
        int room = units.Length <= MostOnStack ? units.Length * MostBytesOfUnit : Allowed(Encoding.UTF8.GetByteCount(units));
        var bytes = new Span<byte>(Arena.Reserve(arena, room), room);
        if (Ascii.FromUtf16(units, bytes, out int size) != OperationStatus.Done)
            size += EncodeAny(units[size..], bytes[size..]);
        return Take(arena, size);
    }

    static int EncodeAny(ReadOnlySpan<char> units, Span<byte> bytes)
    {
        for (int size = 0; ;)
        {
            Utf8.FromUtf16(units, bytes[size..], out int read, out int written, replaceInvalidSequences: false);
            size += written;
            if (read == units.Length) return size;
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
        if (size > Str.Short) arena->Next += size;
        return taken;
    }

    static int Allowed(int size) => size <= Str.MaxLength
        ? size
        : throw new EngineException(Status.Failure($"a value of {size} bytes is larger than the limit of {Str.MaxLength >> 20} MiB"));
}
