// A value of a user-defined type is held as the bytes that its formatter writes.
using System;
using System.IO;
using System.Reflection;
using Microsoft.Analytics.Interfaces;

namespace Usql;

static class UserTypes
{
    /// <summary>Null if the type is not marked as user-defined.</summary>
    public static object CodecFor(Type type) =>
        FormatterOf(type) is null ? null : Codecs.Make(typeof(UserCodec<>), type);

    public static Type FormatterOf(Type type)
    {
        if (!Program.IsUsers(type.Assembly)) return null;
        foreach (CustomAttributeData attribute in type.GetCustomAttributesData())
            if (attribute.AttributeType == typeof(SqlUserDefinedTypeAttribute))
                return (Type)attribute.ConstructorArguments[0].Value;
        return null;
    }
}

sealed unsafe class UserCodec<T>() : Codec<T>(TypeId.Bytes)
{
    static readonly Context context = new();
    readonly Writer writer = new();
    IFormatter<T> formatter;

    IFormatter<T> Formatter => formatter ??= NewFormatter();

    static IFormatter<T> NewFormatter()
    {
        Type type = UserTypes.FormatterOf(typeof(T));
        if (type.IsGenericTypeDefinition) type = type.MakeGenericType(typeof(T).GenericTypeArguments);
        return Activator.CreateInstance(type) as IFormatter<T>
            ?? throw new InvalidOperationException($"{type} is no IFormatter<{typeof(T)}>");
    }

    public override T Read(void* data, int row) =>
        Formatter.Deserialize(new Reader(Str.Bytes((Str*)data + row).ToArray()), context);

    public override void Write(void* data, int row, T value, Arena* text)
    {
        writer.Bytes.SetLength(0);
        if (value is not null) Formatter.Serialize(value, writer, context);
        ((Str*)data)[row] = Text.Keep(writer.Bytes.GetBuffer().AsSpan(0, (int)writer.Bytes.Length), text);
    }

    sealed class Context : ISerializationContext;

    sealed class Reader(byte[] bytes) : IColumnReader
    {
        public override Stream BaseStream { get; } = new LastingStream(bytes);
    }

    sealed class Writer : IColumnWriter
    {
        public readonly MemoryStream Bytes = new LastingStream();
        public override Stream BaseStream => Bytes;
    }
}

/// <summary>Formatters dispose of their streams, and some go on using them.</summary>
sealed class LastingStream : MemoryStream
{
    public LastingStream() { }
    public LastingStream(byte[] bytes) : base(bytes, writable: false) { }
    protected override void Dispose(bool disposing) { }
}
