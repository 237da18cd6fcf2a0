// Arrays, maps and pairs, in the layout of column/collection.h. They are read here, and packed by the engine.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using Microsoft.Analytics.Types.Sql;

namespace Usql;

readonly unsafe struct ArrayView
{
    public readonly int Count;
    readonly byte* words, nulls, text;

    public ArrayView(Str array)
    {
        if ((long)array.High >= 0) return;
        ulong header = Unsafe.ReadUnaligned<ulong>((void*)array.Low);
        Count = (int)header;
        words = (byte*)array.Low + sizeof(ulong);
        text = words + Count * sizeof(ulong);
        if (header >> 32 == 0) return;
        nulls = text;
        text += Count;
    }

    ulong Word(int index) => Unsafe.ReadUnaligned<ulong>(words + index * sizeof(ulong));

    public Str Piece(int index) =>
        index < Count ? Str.View(text + (uint)Word(index), (int)(Word(index) >> 32)) : default;

    public T Item<T>(int index)
    {
        if (nulls != null && nulls[index] != 0) return default;
        Str item = Codec<T>.Instance.Type >= TypeId.Decimal ? Piece(index) : new Str { Low = Word(index) };
        return Codec<T>.Instance.Read(&item, 0);
    }

    public T[] ToArray<T>()
    {
        var items = new T[Count];
        for (int i = 0; i < items.Length; i++) items[i] = Item<T>(i);
        return items;
    }
}

static unsafe class Items
{
    /// <summary>Room for a vector of any type, with its nulls.</summary>
    public static Str[] Room(int count) =>
        GC.AllocateUninitializedArray<Str>(count + count / sizeof(Str) + 1);

    public static Vector Fill<T>(Str* room, ReadOnlySpan<T> items, Arena* text)
    {
        var vector = new Vector { Type = Codec<T>.Instance.Type, Data = room,
            Nulls = (byte*)(room + items.Length) };
        for (int i = 0; i < items.Length; i++) vector.Set(i, items[i], text);
        return vector;
    }
}

sealed unsafe class SequenceCodec<TSequence, T>() : Codec<TSequence>(TypeId.Array)
    where TSequence : IEnumerable<T>
{
    public override bool IsImmutable =>
        typeof(TSequence) == typeof(SqlArray<T>) && typeof(T) != typeof(byte[]);

    public override TSequence Read(void* data, int row)
    {
        T[] items = new ArrayView(((Str*)data)[row]).ToArray<T>();
        if (typeof(TSequence) == typeof(SqlArray<T>)) return (TSequence)(object)new SqlArray<T>(items);
        return items is TSequence sequence ? sequence : (TSequence)(object)new List<T>(items);
    }

    public override void Write(void* data, int row, TSequence value, Arena* text)
    {
        T[] items = value is null ? [] : value as T[] ?? value.ToArray();
        fixed (Str* room = Items.Room(items.Length))
        {
            Vector vector = Items.Fill<T>(room, items, text);
            Engine.Calls.PackArray(&vector, 0, (nuint)items.Length, text, (Str*)data + row).Check();
        }
    }
}

sealed unsafe class MapCodec<TKey, TValue>() : Codec<SqlMap<TKey, TValue>>(TypeId.Map)
{
    public override bool IsImmutable => typeof(TValue) != typeof(byte[]);

    public override SqlMap<TKey, TValue> Read(void* data, int row)
    {
        var parts = new ArrayView(((Str*)data)[row]);
        ArrayView keys = new(parts.Piece(0)), values = new(parts.Piece(1));
        var pairs = new KeyValuePair<TKey, TValue>[keys.Count];
        for (int i = 0; i < pairs.Length; i++) pairs[i] = new(keys.Item<TKey>(i), values.Item<TValue>(i));
        return new SqlMap<TKey, TValue>(pairs);
    }

    public override void Write(void* data, int row, SqlMap<TKey, TValue> map, Arena* text)
    {
        ((Str*)data)[row] = default;
        if (map is null) return;
        var keys = new TKey[map.Count];
        var values = new TValue[map.Count];
        int count = 0;
        foreach (KeyValuePair<TKey, TValue> pair in map) (keys[count], values[count++]) = pair;
        fixed (Str* keyRoom = Items.Room(count), valueRoom = Items.Room(count))
        {
            Vector first = Items.Fill<TKey>(keyRoom, keys, text),
                second = Items.Fill<TValue>(valueRoom, values, text);
            Engine.Calls.PackMap(&first, &second, (nuint)count, text, (Str*)data + row).Check();
        }
    }
}

sealed unsafe class PairCodec<TKey, TValue>() : Codec<KeyValuePair<TKey, TValue>>(TypeId.Array)
{
    public override KeyValuePair<TKey, TValue> Read(void* data, int row)
    {
        var parts = new ArrayView(((Str*)data)[row]);
        return parts.Count == 0 ? default : new(parts.Item<TKey>(0), parts.Item<TValue>(1));
    }

    public override void Write(void* data, int row, KeyValuePair<TKey, TValue> pair, Arena* text)
    {
        Str* room = stackalloc Str[4];
        Vector* parts = stackalloc Vector[] { Items.Fill<TKey>(room, [pair.Key], text),
            Items.Fill<TValue>(room + 2, [pair.Value], text) };
        Engine.Calls.PackRow(parts, 2, 0, text, (Str*)data + row).Check();
    }
}
