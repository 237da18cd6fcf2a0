// The engine's structures, laid out as its C headers have them, and the calls back into it.
using System;
using System.Runtime.CompilerServices;

namespace Usql;

/// <summary>The start of TypeId in column/type.h.</summary>
public enum TypeId
{
    None, Bool, Char, SByte, Byte, Short, UShort, Int, UInt, Long, ULong, Float, Double, DateTime,
    Decimal, Guid, String, Bytes, Array, Map,
}

/// <summary>column/str.h.</summary>
public unsafe struct Str
{
    public const int Short = 15;
    public const int MaxLength = 256 << 20;
    const ulong LongMark = 0xFFUL << 56;

    public ulong Low, High;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ReadOnlySpan<byte> Bytes(Str* s) =>
        (long)s->High >= 0 ? new(s, (int)(s->High >> 56)) : new((void*)s->Low, (int)s->High);

    /// <summary>Long text is not copied. 16 bytes must be readable, whatever the length.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static Str View(byte* bytes, int length)
    {
        // Short and long strings often alternate at random, so this chooses by masks. A shift counts modulo
        // 64.
        ulong isLong = (ulong)((Short - length) >> 31), hasWord = (ulong)((7 - length) >> 31),
            part = (1UL << (8 * length)) - 1;
        ulong low = Unsafe.ReadUnaligned<ulong>(bytes) & (part | hasWord);
        ulong high = Unsafe.ReadUnaligned<ulong>(bytes + 8) & part & hasWord | (ulong)length << 56;
        return new Str { Low = (ulong)bytes & isLong | low & ~isLong,
            High = ((uint)length | LongMark) & isLong | high & ~isLong };
    }
}

/// <summary>base/arena.h. Use it only through a pointer to one of the engine's.</summary>
public unsafe struct Arena
{
    public byte* Next, End;
    public void* Chunks;
    public nuint Size;

    /// <summary>Room for that many bytes, which the caller takes by moving Next.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static byte* Reserve(Arena* arena, long size)
    {
        if (arena->End - arena->Next <= size) Grow(arena, size);
        return arena->Next;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Grow(Arena* arena, long size) => Engine.Calls.GrowArena(arena, (nuint)size).Check();
}

/// <summary>column/vector.h.</summary>
public unsafe struct Vector
{
    public TypeId Type;
    public byte Constant;
    public byte* Nulls;
    public void* Data;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public readonly bool IsNull(int row) =>
        Data == null || (Nulls != null && Nulls[Constant != 0 ? 0 : row] != 0);

    /// <summary>T is the column's own type. A column that holds nothing gives the default.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public readonly T Get<T>(int row) =>
        IsNull(row) ? default : Codec<T>.Instance.Read(Data, Constant != 0 ? 0 : row);

    /// <summary>Whether the value of the first row cannot stand for the others.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public readonly bool Varies<T>() => Constant == 0 || !Codec<T>.Instance.IsImmutable;

    /// <summary>Nulls must be there if the value is null. Long text goes to the arena.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public readonly void Set<T>(int row, T value, Arena* text)
    {
        if (Nulls != null) Nulls[row] = value is null ? (byte)1 : (byte)0;
        Codec<T>.Instance.Write(Data, row, value, text);
    }
}

/// <summary>column/vector.h.</summary>
public unsafe struct Batch
{
    public nuint Rows, ColumnCount;
    public Vector* Columns;
}

/// <summary>EngineCalls in runtime.c.</summary>
public unsafe struct Engine
{
    internal static Engine Calls;

    public delegate* unmanaged<byte*, byte*, Status> NewError;
    public delegate* unmanaged<Arena*, nuint, Status> GrowArena;
    public delegate* unmanaged<Vector*, nuint, nuint, Arena*, Str*, Status> PackArray;
    public delegate* unmanaged<Vector*, Vector*, nuint, Arena*, Str*, Status> PackMap;
    public delegate* unmanaged<Vector*, nuint, nuint, Arena*, Str*, Status> PackRow;
}
