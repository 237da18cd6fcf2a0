// Rows keep their values by column, in typed arrays that neighbouring rows share. So reading a value boxes
// nothing and makes no virtual call, and a row is valid for as long as anyone holds it.
using System;
using System.Linq;

namespace Microsoft.Analytics.Interfaces;

abstract class Cells
{
    public abstract object Get(int slot);
    /// <summary>False if the value is not of the column's type.</summary>
    public abstract bool TrySet(int slot, object value);
    /// <summary>`target` is of the same type.</summary>
    public abstract void Copy(int slot, Cells target, int targetSlot);

    public static InvalidCastException Mismatch(IColumn column, string verb, Type asked) =>
        new($"Cannot {verb} the column '{column.Name}' as {(asked == null ? "null" : Show(asked))}: " +
            $"its type is {Show(column.Type)}.");

    public static string Show(Type type) =>
        Nullable.GetUnderlyingType(type) is Type inner ? Show(inner) + "?"
        : type.IsGenericType
            ? $"{type.Name.Split('`')[0]}<{string.Join(", ", type.GenericTypeArguments.Select(Show))}>"
        : type.Name;
}

sealed class Cells<T>(int count) : Cells
{
    // A struct around each value spares the type check that a store into an array of references has.
    public struct Cell { public T Value; }

    public readonly Cell[] Items = new Cell[count];

    public override object Get(int slot) => Items[slot].Value;

    public override bool TrySet(int slot, object value)
    {
        if (value is null ? default(T) is not null : value is not T) return false;
        Items[slot].Value = (T)value;
        return true;
    }

    public override void Copy(int slot, Cells target, int targetSlot) =>
        ((Cells<T>)target).Items[targetSlot] = Items[slot];
}

/// <summary>The values of some rows.</summary>
sealed class Page(ISchema schema, Cells[] columns)
{
    public readonly ISchema Schema = schema;
    public readonly Cells[] Columns = columns;

    public Page(ISchema schema, int count) : this(schema, schema.NewCells(count)) { }

    public void Copy(int slot, Page target, int targetSlot)
    {
        for (int c = 0; c < Columns.Length; c++) Columns[c].Copy(slot, target.Columns[c], targetSlot);
    }
}
