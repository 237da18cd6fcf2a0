// What user-defined operators derive from, and the attributes that describe them.
using System;
using System.Collections.Generic;

namespace Microsoft.Analytics.Interfaces;

public abstract class IUserDefinedOperator { }

public abstract class IExtractor : IUserDefinedOperator
{
    public abstract IEnumerable<IRow> Extract(IUnstructuredReader input, IUpdatableRow output);
}

public abstract class IOutputter : IUserDefinedOperator
{
    public abstract void Output(IRow input, IUnstructuredWriter output);
    public virtual void Close() { }
}

public abstract class IProcessor : IUserDefinedOperator
{
    public abstract IRow Process(IRow input, IUpdatableRow output);
}

public abstract class IApplier : IUserDefinedOperator
{
    public abstract IEnumerable<IRow> Apply(IRow input, IUpdatableRow output);
}

public abstract class IReducer : IUserDefinedOperator
{
    public abstract IEnumerable<IRow> Reduce(IRowset input, IUpdatableRow output);
}

public abstract class ICombiner : IUserDefinedOperator
{
    public abstract IEnumerable<IRow> Combine(IRowset left, IRowset right, IUpdatableRow output);
    public virtual IEnumerable<IRow> Combine(List<IRowset> inputs, IUpdatableRow output) =>
        Combine(inputs[0], inputs[1], output);
}

public abstract class IAggregate
{
    /// <summary>Aggregates the rows, which start with the arguments, into the only column of the
    /// output.</summary>
    internal abstract void Run(IEnumerable<IRow> rows, IUpdatableRow output);
}

public abstract class IAggregate<T1, TResult> : IAggregate
{
    public abstract void Init();
    public abstract void Accumulate(T1 t1);
    public abstract TResult Terminate();

    internal sealed override void Run(IEnumerable<IRow> rows, IUpdatableRow output)
    {
        Init();
        foreach (IRow row in rows) Accumulate(row.Get<T1>(0));
        output.Set(0, Terminate());
    }
}

public abstract class IAggregate<T1, T2, TResult> : IAggregate
{
    public abstract void Init();
    public abstract void Accumulate(T1 t1, T2 t2);
    public abstract TResult Terminate();

    internal sealed override void Run(IEnumerable<IRow> rows, IUpdatableRow output)
    {
        Init();
        foreach (IRow row in rows) Accumulate(row.Get<T1>(0), row.Get<T2>(1));
        output.Set(0, Terminate());
    }
}

public enum CombinerMode { Full, Left, Right, Inner }

[AttributeUsage(AttributeTargets.Class)]
public sealed class SqlUserDefinedExtractorAttribute : Attribute
{
    public bool AtomicFileProcessing { get; set; }
}

[AttributeUsage(AttributeTargets.Class)]
public sealed class SqlUserDefinedOutputterAttribute : Attribute
{
    public bool AtomicFileProcessing { get; set; }
}

[AttributeUsage(AttributeTargets.Class)]
public sealed class SqlUserDefinedReducerAttribute : Attribute
{
    public bool IsRecursive { get; set; }
}

[AttributeUsage(AttributeTargets.Class)]
public sealed class SqlUserDefinedCombinerAttribute : Attribute
{
    public CombinerMode Mode { get; set; }
}

[AttributeUsage(AttributeTargets.Class)]
public sealed class SqlUserDefinedProcessorAttribute : Attribute { }

[AttributeUsage(AttributeTargets.Class)]
public sealed class SqlUserDefinedApplierAttribute : Attribute { }

[AttributeUsage(AttributeTargets.Class)]
public sealed class SqlUserDefinedAggregateAttribute : Attribute { }
