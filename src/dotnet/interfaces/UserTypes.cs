using System;
using System.IO;

namespace Microsoft.Analytics.Interfaces;

[AttributeUsage(AttributeTargets.Class | AttributeTargets.Struct)]
public sealed class SqlUserDefinedTypeAttribute(Type formatter) : Attribute
{
    public Type Formatter { get; } = formatter;
}

public interface IFormatter<T>
{
    void Serialize(T instance, IColumnWriter writer, ISerializationContext context);
    T Deserialize(IColumnReader reader, ISerializationContext context);
}

public abstract class IColumnWriter
{
    public abstract Stream BaseStream { get; }
}

public abstract class IColumnReader
{
    public abstract Stream BaseStream { get; }
}

public class ISerializationContext { }
