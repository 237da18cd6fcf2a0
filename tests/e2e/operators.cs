// The code-behind of test_operators.py.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Microsoft.Analytics.Interfaces;
using Microsoft.Analytics.Types.Sql;
using Microsoft.Analytics.UnitTest;

static class Rows
{
    public static IRow With(this IUpdatableRow output, params object[] values)
    {
        int[] own =
            Enumerable.Range(0, output.Schema.Count).Where(c => !output.Schema[c].IsReadOnly).ToArray();
        for (int i = 0; i < values.Length; i++) output.Set(own[i], values[i]);
        return output.AsReadOnly();
    }
}

public class Records(string delimiter = "") : IExtractor
{
    public override IEnumerable<IRow> Extract(IUnstructuredReader input, IUpdatableRow output) =>
        input.Split(Encoding.UTF8.GetBytes(delimiter))
            .Select(record => output.With(new StreamReader(record).ReadToEnd()));
}

public class Bytes : IExtractor
{
    public override IEnumerable<IRow> Extract(IUnstructuredReader input, IUpdatableRow output)
    {
        while (input.BaseStream.Position < input.Length)
            yield return output.With(input.Start + input.BaseStream.Position, input.BaseStream.ReadByte());
    }
}

public class Lines : IOutputter
{
    protected Stream stream;
    protected int count;

    public override void Output(IRow row, IUnstructuredWriter output)
    {
        using var writer = new StreamWriter(stream = output.BaseStream, Encoding.UTF8);
        writer.Write(row.Get<object>(0) + "\r\n");
        count++;
    }
}

[SqlUserDefinedOutputter(AtomicFileProcessing = true)]
public class Counted : Lines
{
    public static IOutputter Make() => new Counted();
    public override void Close() => stream?.Write(Encoding.UTF8.GetBytes($"{count} rows\r\n"));
}

public class Act(string what) : IProcessor
{
    public override IRow Process(IRow input, IUpdatableRow output)
    {
        switch (what)
        {
        case "same": return input;
        case "odd": return input.Get<int>("v") % 2 == 1
            ? output.With(string.Join(" ", input.Schema.Select(c => c.Name))) : null;
        case "widen": output.Set(0, input.Get<int>("v")); break;
        case "unknown": input.Get<int>("nope"); break;
        case "mistyped": input.Get<int?>("v"); break;
        case "readonly": output.Set("v", 1); break;
        case "map":
            return output.With(new SqlMap<string, int?>(null) { { "b", 1 }, { "a", 2 }, { "b", null } });
        case "unit":
            var schema = new USqlSchema(new USqlColumn<string>("line"));
            var reader = new USqlStreamReader(new MemoryStream(Encoding.UTF8.GetBytes("a\nb")));
            var rows = new Records().Extract(reader, new USqlRow(schema, null).AsUpdatable()).ToList();
            IRowset rowset = UnitTestHelper.GetRowsetFromCollection(rows, rows[0]);
            return output.With(string.Concat(rowset.Rows.Select(r => r.Get<string>(0))));
        }
        return output.AsReadOnly();
    }
}

public class Count : IApplier
{
    public override IEnumerable<IRow> Apply(IRow input, IUpdatableRow output) =>
        Enumerable.Range(0, input.Get<int>("v") % 3).Select(i => output.With(i));
}

public class Reversed(int times = 1) : IReducer
{
    public override IEnumerable<IRow> Reduce(IRowset input, IUpdatableRow output) =>
        Enumerable.Range(0, times).SelectMany(_ => input.Rows.ToList()).Reverse();
}

public class Rises : IReducer
{
    public override IEnumerable<IRow> Reduce(IRowset input, IUpdatableRow output)
    {
        int rises = 0, last = -1;
        foreach (IRow row in input.Rows)
            (rises, last) = (rises + (row.Get<int>("v") > last ? 1 : 0), row.Get<int>("v"));
        yield return output.With(rises);
    }
}

public class Sides : ICombiner
{
    static string Show(IRowset rows) => string.Join(" ", rows.Rows.Select(row => row.Get<int>("v")));

    public override IEnumerable<IRow> Combine(IRowset left, IRowset right, IUpdatableRow output)
    {
        yield return output.With(Show(right) + "|" + Show(left));
    }
}

[SqlUserDefinedCombiner(Mode = CombinerMode.Left)] public class LeftSides : Sides { }
[SqlUserDefinedCombiner(Mode = CombinerMode.Right)] public class RightSides : Sides { }
[SqlUserDefinedCombiner(Mode = CombinerMode.Inner)] public class InnerSides : Sides { }

public class Zip : ICombiner
{
    public override IEnumerable<IRow> Combine(IRowset left, IRowset right, IUpdatableRow output)
    {
        var matches = left.Rows.Zip(right.Rows, (a, b) => a.Get<int>("v") == b.Get<int>("v"));
        yield return output.With(matches.Count(isMatch => isMatch));
    }
}

public class Total : IAggregate<long?, long>
{
    long total;

    public override void Init() => total = 0;
    public override void Accumulate(long? value) => total += value ?? 1000;
    public override long Terminate() => total;
}
