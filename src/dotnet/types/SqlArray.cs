using System;
using System.Collections;
using System.Collections.Generic;
using System.ComponentModel;
using System.Linq;

namespace Microsoft.Analytics.Types.Sql;

/// <summary>SQL.ARRAY.</summary>
public sealed class SqlArray<T> : IReadOnlyList<T>
{
    readonly List<T> items;

    public SqlArray() => items = new();
    public SqlArray(IEnumerable<T> items) => this.items = new(items);

    public int Count => items.Count;
    public T this[int index] => items[index];

    /// <summary>For collection initializers only: an array does not change once it is built.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public void Add(T item) => items.Add(item);

    public IEnumerator<T> GetEnumerator() => items.GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}

public static class SqlArray
{
    public static SqlArray<T> Create<T>(IEnumerable<T> items) => new(items);
    public static SqlArray<T> Append<T>(SqlArray<T> array, IEnumerable<T> items) => new(array.Concat(items));
}
