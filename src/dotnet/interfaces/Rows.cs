using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Microsoft.Analytics.Interfaces;

public class IRow
{
    internal readonly Page Page;
    internal readonly int Slot;

    internal IRow(Page page, int slot) => (Page, Slot) = (page, slot);

    public ISchema Schema => Page.Schema;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public T Get<T>(int index) => Read<T>(Page, Slot, index);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public T Get<T>(string name) => Get<T>(Schema.Find(name));

    /// <summary>A copy.</summary>
    public IUpdatableRow AsUpdatable() => new(this);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static T Read<T>(Page page, int slot, int index) =>
        (uint)index < (uint)page.Columns.Length && page.Columns[index] is Cells<T> cells
            ? cells.Items[slot].Value
            : ReadAsOther<T>(page, slot, index);

    static T ReadAsOther<T>(Page page, int slot, int index)
    {
        IColumn column = page.Schema[index];
        return typeof(T) == typeof(object)
            ? (T)page.Columns[index].Get(slot) : throw Cells.Mismatch(column, "get", typeof(T));
    }
}

/// <summary>It fills one slot of a page. AsReadOnly gives that slot away, and moves on with a copy.</summary>
public class IUpdatableRow
{
    const int LargestPage = 64;

    readonly bool[] isReadOnly;
    int capacity = 2;
    internal Page Page;
    internal int Slot;

    internal IUpdatableRow(ISchema schema, bool[] isReadOnly) =>
        (Page, this.isReadOnly) = (new(schema, capacity), isReadOnly);

    internal IUpdatableRow(IRow row) : this(row.Schema, new bool[row.Schema.Count]) =>
        row.Page.Copy(row.Slot, Page, Slot);

    public ISchema Schema => Page.Schema;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public T Get<T>(int index) => IRow.Read<T>(Page, Slot, index);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public T Get<T>(string name) => Get<T>(Schema.Find(name));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Set<T>(int index, T value)
    {
        if ((uint)index < (uint)isReadOnly.Length && !isReadOnly[index]
            && Page.Columns[index] is Cells<T> cells)
            cells.Items[Slot].Value = value;
        else
            SetAsOther(index, value);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Set<T>(string name, T value) => Set(Schema.Find(name), value);

    void SetAsOther<T>(int index, T value)
    {
        IColumn column = Schema[index];
        if (isReadOnly[index])
            throw new InvalidOperationException($"Cannot set the column '{column.Name}': it is READONLY.");
        if (typeof(T) != typeof(object) && typeof(T) != Nullable.GetUnderlyingType(column.Type))
            throw Cells.Mismatch(column, "set", typeof(T));
        if (!Page.Columns[index].TrySet(Slot, value)) throw Cells.Mismatch(column, "set", value?.GetType());
    }

    public IRow AsReadOnly()
    {
        var row = new IRow(Page, Slot++);
        if (Slot == capacity)
        {
            capacity = Math.Min(2 * capacity, LargestPage);
            (Page, Slot) = (new(Schema, capacity), 0);
        }
        row.Page.Copy(row.Slot, Page, Slot);
        return row;
    }
}

public abstract class IRowset
{
    public abstract ISchema Schema { get; }
    public abstract IEnumerable<IRow> Rows { get; }
}
