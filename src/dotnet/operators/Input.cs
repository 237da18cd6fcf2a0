using System;
using System.Collections;
using System.Collections.Generic;
using Microsoft.Analytics.Interfaces;

namespace Usql.Operators;

/// <summary>The rows of one side. If they are in groups, the last column numbers those, in rising
/// order.</summary>
sealed unsafe class Input(Ports ports, Layout layout, int side)
{
    public const long NoGroup = long.MaxValue;

    Batch batch;
    Page page; // made when the first of its rows is wanted
    int next, count;

    public readonly ISchema Schema = layout.InputSchema(side);

    public bool HasRow => next < count || Fetch();
    public long Group => HasRow ? ((long*)batch.Columns[batch.ColumnCount - 1].Data)[next] : NoGroup;

    public Vector* Vectors => batch.Columns;

    public IRow Peek() => new(page ?? Convert(), next);
    public IRow Take() => new(page ?? Convert(), next++);

    public void Skip(long group)
    {
        while (Group == group) next++;
    }

    bool Fetch()
    {
        Batch fetched;
        ports.NextRows(ports.Context, (uint)side, &fetched).Check();
        (batch, page, next, count) = (fetched, null, 0, (int)fetched.Rows);
        return count > 0;
    }

    Page Convert()
    {
        Batch rows = batch;
        Field[] fields = layout.Inputs[side];
        var columns = new Cells[fields.Length];
        for (int c = 0; c < fields.Length; c++) columns[c] = fields[c].Read(&rows);
        return page = new Page(Schema, columns);
    }
}

/// <summary>One side's rows of one group. It is its own enumerator, since groups are often tiny.</summary>
sealed class Group(Input input, long number) : IRowset, IEnumerable<IRow>, IEnumerator<IRow>
{
    bool isRead;

    public override ISchema Schema => input.Schema;
    public override IEnumerable<IRow> Rows => this;
    public IRow Current { get; private set; }
    object IEnumerator.Current => Current;

    public IEnumerator<IRow> GetEnumerator()
    {
        if (isRead)
            throw new InvalidOperationException(
                "Rows can be enumerated only once. Keep them in a list to read them again.");
        isRead = true;
        return this;
    }

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    public bool MoveNext()
    {
        if (number == Input.NoGroup || input.Group != number) return false;
        Current = input.Take();
        return true;
    }

    public void Reset() => throw new NotSupportedException();
    public void Dispose() { }
}
