// Rows, rowsets and files for testing operators with no engine.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using Microsoft.Analytics.Interfaces;

[assembly: AssemblyVersion("1.0.0.0")]

namespace Microsoft.Analytics.UnitTest;

public class USqlColumn<T>(string name) : IColumn
{
    public override string Name => name;
    public override Type Type => typeof(T);
    public override object DefaultValue => default(T);

    internal override Cells NewCells(int count) => new Cells<T>(count);
}

public class USqlSchema : ISchema
{
    public USqlSchema(params IColumn[] columns) : base(columns) { }
    public USqlSchema(IEnumerable<IColumn> columns) : base(columns) { }
}

public class USqlRow : IRow
{
    /// <summary>With null for the values, each column has its default.</summary>
    public USqlRow(ISchema schema, object[] values) : base(new Page(schema, 1), 0)
    {
        if (values == null) return;
        if (values.Length != schema.Count)
            throw new ArgumentException($"There are {values.Length} values for {schema.Count} columns.",
                nameof(values));
        for (int c = 0; c < values.Length; c++)
            if (!Page.Columns[c].TrySet(0, values[c]))
                throw Cells.Mismatch(schema[c], "set", values[c]?.GetType());
    }
}

public class USqlStreamReader(Stream stream) : IUnstructuredReader
{
    public override Stream BaseStream => stream;
    public override long Start => 0;
    public override long Length => stream.Length;
}

public class USqlStreamWriter(Stream stream) : IUnstructuredWriter
{
    public override Stream BaseStream { get; } = new OutputStream(stream);

    /// <summary>It only flushes, so that the test can read the stream.</summary>
    public void Close() => stream.Flush();
}

public static class UnitTestHelper
{
    public static IEnumerable<IRow> CreateRowsFromValues(ISchema schema, IEnumerable<object[]> values) =>
        values.Select(IRow (row) => new USqlRow(schema, row)).ToList();

    public static IRowset GetRowsetFromCollection(IEnumerable<IRow> rows, IRow template) =>
        new Rowset(rows, rows.FirstOrDefault()?.Schema ?? template.Schema);

    sealed class Rowset(IEnumerable<IRow> rows, ISchema schema) : IRowset
    {
        public override ISchema Schema => schema;
        public override IEnumerable<IRow> Rows => rows;
    }
}
