using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Microsoft.Analytics.Interfaces;

public abstract class IColumn
{
    public abstract string Name { get; }
    public abstract Type Type { get; }
    public abstract object DefaultValue { get; }
    public virtual bool IsReadOnly => false;

    /// <summary>Room for that many values.</summary>
    internal abstract Cells NewCells(int count);
}

public class ISchema : IEnumerable<IColumn>
{
    const int MostScanned = 16;

    readonly IColumn[] columns;
    readonly string[] literals; // interned, so that a literal in user code is the same object
    readonly Dictionary<string, int> indexes = new();

    internal ISchema(IEnumerable<IColumn> columns)
    {
        this.columns = columns.ToArray();
        literals = this.columns.Take(MostScanned).Select(column => string.Intern(column.Name)).ToArray();
        for (int i = 0; i < Count; i++) indexes.TryAdd(this[i].Name, i);
    }

    public int Count => columns.Length;
    public IColumn this[int index] => (uint)index < (uint)Count ? columns[index] : throw NoColumn(index);

    /// <summary>-1 if there is no such column.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int IndexOf(string name)
    {
        string[] names = literals;
        for (int i = 0; i < names.Length; i++)
            if ((object)names[i] == name) return i;
        return LookUp(name);
    }

    int LookUp(string name) => name != null && indexes.TryGetValue(name, out int index) ? index : -1;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal int Find(string name) => IndexOf(name) is >= 0 and int index ? index : throw NoColumn(name);

    string Names => string.Join(", ", columns.Select(column => column.Name));

    Exception NoColumn(string name) =>
        new ArgumentException($"The row has no column '{name}'. It has: {Names}.");

    Exception NoColumn(int index) =>
        new ArgumentOutOfRangeException(null, $"The row has no column {index}. It has {Count}, from 0.");

    internal Cells[] NewCells(int count) => Array.ConvertAll(columns, column => column.NewCells(count));

    public IEnumerator<IColumn> GetEnumerator() => ((IEnumerable<IColumn>)columns).GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}
