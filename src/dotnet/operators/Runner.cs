// One instance of an operator. Each kind is an iterator over the rows that it gives for the input at hand, so
// that the engine can take them a batch at a time.
using System;
using System.Collections.Generic;
using System.Reflection;
using Microsoft.Analytics.Interfaces;

namespace Usql.Operators;

sealed class Runner(object instance, Layout layout, Ports ports)
{
    const int BatchText = 1 << 20;

    readonly Output output = new(layout);
    readonly Input left = layout.Inputs.Length > 0 ? new(ports, layout, 0) : null;
    readonly Input right = layout.Inputs.Length > 1 ? new(ports, layout, 1) : null;
    // These two take one batch at a time, which outlasts all that they give for it.
    readonly bool sharesInput = instance is IProcessor or IApplier;
    IEnumerator<IRow> rows;
    Part part;

    /// <summary>Fills the batch, up to the rows that it says. True if the input at hand is used up.</summary>
    public unsafe bool Run(Batch* batch, Arena* text)
    {
        rows ??= Start().GetEnumerator();
        nuint fullSize = text->Size + BatchText;
        int count = 0, room = (int)batch->Rows;
        bool hasMore = true;
        while (count < room && text->Size <= fullSize && (hasMore = rows.MoveNext()))
            output.Write(rows.Current, batch->Columns, count++, text, sharesInput ? left.Vectors : null);
        batch->Rows = (nuint)count;
        if (!hasMore) rows = null;
        return !hasMore;
    }

    IEnumerable<IRow> Start() => instance switch
    {
        IExtractor extractor => Extract(extractor),
        IOutputter outputter => Write(outputter),
        IProcessor processor => Process(processor),
        IApplier applier => Apply(applier),
        IReducer reducer => Reduce(reducer),
        ICombiner combiner => Combine(combiner),
        _ => right is null ? Aggregate((IAggregate)instance) : AggregateWindows((IAggregate)instance),
    };

    static IEnumerable<IRow> Checked(IEnumerable<IRow> rows) =>
        rows ?? throw new OperatorFault("the operator returned null, and not a sequence of rows");

    static IRow Checked(IRow row) => row ?? throw new OperatorFault("the operator gave null, and not a row");

    IEnumerable<IRow> Extract(IExtractor extractor)
    {
        foreach (IRow row in Checked(extractor.Extract(new Extent(ports), output.Row)))
            yield return Checked(row);
    }

    /// <summary>With no input at hand, it closes the outputter.</summary>
    IEnumerable<IRow> Write(IOutputter outputter)
    {
        part ??= new Part();
        if (!left.HasRow) outputter.Close();
        while (left.HasRow) outputter.Output(left.Take(), part);
        part.HandOver(ports);
        return [];
    }

    IEnumerable<IRow> Process(IProcessor processor)
    {
        while (left.HasRow)
        {
            IRow input = left.Take();
            if (output.HasCopies) output.Begin(input);
            if (processor.Process(input, output.Row) is IRow row) yield return row;
        }
    }

    IEnumerable<IRow> Apply(IApplier applier)
    {
        while (left.HasRow)
        {
            IRow input = left.Take();
            output.Begin(input);
            bool isEmpty = true;
            foreach (IRow row in Checked(applier.Apply(input, output.Row)))
            {
                isEmpty = false;
                yield return Checked(row);
            }
            if (isEmpty && layout.KeepsEmpty) yield return null;
        }
    }

    IEnumerable<IRow> Reduce(IReducer reducer)
    {
        for (long group; (group = left.Group) != Input.NoGroup; left.Skip(group))
        {
            output.Begin(left.Peek());
            foreach (IRow row in Checked(reducer.Reduce(new Group(left, group), output.Row)))
                yield return Checked(row);
        }
    }

    IEnumerable<IRow> Combine(ICombiner combiner)
    {
        CombinerMode? mode = combiner.GetType().GetCustomAttribute<SqlUserDefinedCombinerAttribute>()?.Mode;
        bool needsLeft = mode is CombinerMode.Left or CombinerMode.Inner;
        bool needsRight = mode is CombinerMode.Right or CombinerMode.Inner;
        for (long group; (group = Math.Min(left.Group, right.Group)) != Input.NoGroup;
             left.Skip(group), right.Skip(group))
        {
            bool hasLeft = left.Group == group, hasRight = right.Group == group;
            if (needsLeft && !hasLeft || needsRight && !hasRight) continue;
            output.Begin(hasLeft ? left.Peek() : null, hasRight ? right.Peek() : null);
            List<IRowset> sides = [new Group(left, group), new Group(right, group)];
            foreach (IRow row in Checked(combiner.Combine(sides, output.Row))) yield return Checked(row);
        }
    }

    IRow Result(IAggregate aggregate, IEnumerable<IRow> rows)
    {
        aggregate.Run(rows, output.Row);
        return output.Row.AsReadOnly();
    }

    IEnumerable<IRow> Aggregate(IAggregate aggregate)
    {
        if (layout.KeepsEmpty && !left.HasRow) yield return Result(aggregate, []);
        while (left.HasRow)
        {
            output.Begin(left.Peek());
            yield return Result(aggregate, new Group(left, left.Group));
        }
    }

    /// <summary>Both sides have the same rows: the left their arguments, and the right all that is handed
    /// on.</summary>
    IEnumerable<IRow> AggregateWindows(IAggregate aggregate)
    {
        const long Unbounded = 1L << 60;
        for (long group; (group = left.Group) != Input.NoGroup; left.Skip(group))
        {
            IRow whole = layout.First == -Unbounded && layout.Last == Unbounded
                ? Result(aggregate, new Group(left, group)) : null;
            var frame = new Queue<IRow>();
            for (long row = 0, end = 0; right.Group == group; row++)
            {
                for (; end <= row + layout.Last && left.Group == group; end++) frame.Enqueue(left.Take());
                while (frame.Count > 0 && end - frame.Count < row + layout.First) frame.Dequeue();
                output.Begin(null, right.Take());
                yield return whole ?? Result(aggregate, frame);
            }
        }
    }
}
