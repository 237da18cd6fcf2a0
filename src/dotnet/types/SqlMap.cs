using System;
using System.Collections;
using System.Collections.Generic;
using System.ComponentModel;
using System.Linq;

namespace Microsoft.Analytics.Types.Sql;

/// <summary>SQL.MAP. It is in key order, and of two values for one key the later wins.</summary>
public sealed class SqlMap<K, V> : IReadOnlyCollection<KeyValuePair<K, V>>
{
    static readonly IComparer<K> Order =
        typeof(K) == typeof(string) ? (IComparer<K>)(object)new CodePointOrder() : Comparer<K>.Default;

    readonly SortedDictionary<K, V> pairs = new(Order);
    SqlArray<K> keys;
    SqlArray<V> values;

    public SqlMap() { }

    /// <summary>Null gives an empty map. Assemblies that were built against Microsoft's library pass it
    /// where their source has no argument.</summary>
    public SqlMap(IEnumerable<KeyValuePair<K, V>> pairs)
    {
        foreach (var (key, value) in pairs ?? []) Add(key, value);
    }

    public int Count => pairs.Count;
    /// <summary>Null for a key that is absent.</summary>
    public V this[K key] => key is not null && pairs.TryGetValue(key, out V value) ? value : default;
    public bool ContainsKey(K key) => key is not null && pairs.ContainsKey(key);
    public SqlArray<K> Keys => keys ??= new(pairs.Keys);
    public SqlArray<V> Values => values ??= new(pairs.Values);

    /// <summary>For collection initializers only: a map does not change once it is built.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public void Add(K key, V value)
    {
        pairs[key] = value;
        (keys, values) = (null, null);
    }

    [EditorBrowsable(EditorBrowsableState.Never)]
    public void Add(KeyValuePair<K, V> pair) => Add(pair.Key, pair.Value);

    public IEnumerator<KeyValuePair<K, V>> GetEnumerator() => pairs.GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}

public static class SqlMap
{
    public static SqlMap<K, V> Create<K, V>(IEnumerable<KeyValuePair<K, V>> pairs) => new(pairs);
    public static SqlMap<K, V> Update<K, V>(SqlMap<K, V> map, IEnumerable<KeyValuePair<K, V>> pairs) =>
        new(map.Concat(pairs));
}

/// <summary>The order of UTF-8 bytes, which is the engine's.</summary>
sealed class CodePointOrder : IComparer<string>
{
    public int Compare(string a, string b)
    {
        int same = a.AsSpan().CommonPrefixLength(b);
        return same == a.Length || same == b.Length ? a.Length - b.Length : Rank(a[same]) - Rank(b[same]);
    }

    static int Rank(char unit) => char.IsSurrogate(unit) ? unit + 0x10000 : unit;
}
