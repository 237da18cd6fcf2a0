// What the binder tells about one use of an operator. bind/user_layout.c writes the C# that builds a Layout.
using System;
using System.Collections.Generic;
using Microsoft.Analytics.Interfaces;
using Microsoft.Analytics.Types.Sql;

namespace Usql.Operators;

public sealed class Layout
{
    /// <summary>The columns that user code sees of each side, and those that it gives.</summary>
    public Field[][] Inputs = [];
    public Field[] Output = [];
    public Copy[] Copies = [];
    public Order[] SortedBy = [];
    /// <summary>OUTER APPLY; or an aggregator with no keys, which has a result even for no rows.</summary>
    public bool KeepsEmpty;
    /// <summary>An aggregator's window frame, in rows after this one.</summary>
    public long First, Last;

    ISchema[] inputSchemas;
    ISchema outputSchema;

    internal ISchema InputSchema(int side) =>
        (inputSchemas ??= Array.ConvertAll(Inputs, fields => new ISchema(fields)))[side];
    internal ISchema OutputSchema => outputSchema ??= new(Output);
}

/// <summary>A column that the engine fills from a field of the input. If a combiner's side has no row, the
/// other side's key stands in. `Shown` is its place among the output's fields, or -1.</summary>
public sealed record Copy(Field Target, int Shown, int Side, int Source, int OtherSource);

public sealed record Order(int Field, bool IsDescending);

/// <summary>A column of a schema, and its place in the engine's batches.</summary>
public abstract unsafe class Field(string name, int place, bool isReadOnly) : IColumn
{
    public override string Name => name;
    public override bool IsReadOnly => isReadOnly;
    internal readonly int Place = place;

    internal abstract Cells Read(Batch* batch);
    internal abstract void Write(Cells cells, int slot, Vector* vector, int row, Arena* text);
    internal abstract int Compare(Cells a, int slotOfA, Cells b, int slotOfB, int direction);
}

public sealed unsafe class Field<T>(string name, int place, bool isReadOnly) : Field(name, place, isReadOnly)
{
    public override Type Type => typeof(T);
    public override object DefaultValue => default(T);

    internal override Cells NewCells(int count) => new Cells<T>(count);

    internal override Cells Read(Batch* batch)
    {
        var cells = new Cells<T>((int)batch->Rows);
        var items = cells.Items;
        Vector vector = batch->Columns[Place];
        for (int row = 0; row < items.Length; row++) items[row].Value = vector.Get<T>(row);
        return cells;
    }

    internal override void Write(Cells cells, int slot, Vector* vector, int row, Arena* text) =>
        vector->Set(row, cells is Cells<T> own ? own.Items[slot].Value : FromOtherKey(cells.Get(slot)), text);

    T FromOtherKey(object key)
    {
        if (key is null) return default(T) is null ? default : throw Cells.Mismatch(this, "set", null);
        Type type = Nullable.GetUnderlyingType(Type) ?? Type;
        return (T)(key.GetType() == type ? key : Convert.ChangeType(key, type));
    }

    /// <summary>As ORDER BY does, with nulls last in both directions. Only the sign counts.</summary>
    internal override int Compare(Cells a, int slotOfA, Cells b, int slotOfB, int direction) =>
        (((Cells<T>)a).Items[slotOfA].Value, ((Cells<T>)b).Items[slotOfB].Value) switch
        {
            (null, var y) => y is null ? 0 : 1,
            (_, null) => -1,
            (string x, string y) => direction * new CodePointOrder().Compare(x, y),
            (byte[] x, byte[] y) => direction * x.AsSpan().SequenceCompareTo(y),
            var (x, y) => direction * Comparer<T>.Default.Compare(x, y),
        };
}
