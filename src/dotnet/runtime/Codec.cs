// How a .NET value lies in one of the engine's vectors. column/type.h has the layouts.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Microsoft.Analytics.Types.Sql;

namespace Usql;

public abstract unsafe class Codec<T>(TypeId type)
{
    /// <summary>The JIT knows the class of a static readonly field's value, and inlines its
    /// methods.</summary>
    public static readonly Codec<T> Instance = (Codec<T>)Codecs.For(typeof(T));

    /// <summary>A type of the engine that is stored and ordered alike.</summary>
    public readonly TypeId Type = type;

    public virtual bool IsImmutable => false;

    /// <summary>The value is not null.</summary>
    public abstract T Read(void* data, int row);

    /// <summary>A null is written as zeros.</summary>
    public abstract void Write(void* data, int row, T value, Arena* text);
}

static class Codecs
{
    public static object For(Type type)
    {
        if (type.IsEnum) return Make(typeof(EnumCodec<>), type);
        return ForScalar(type) ?? UserTypes.CodecFor(type) ?? ForGeneric(type)
            ?? throw new NotSupportedException($"a value of the type {type} cannot be a column");
    }

    public static object Make(Type codec, params Type[] parts) =>
        Activator.CreateInstance(codec.MakeGenericType(parts));

    static object ForScalar(Type type) => Type.GetTypeCode(type) switch
    {
        TypeCode.Boolean => new UnsignedCodec<bool>(TypeId.Bool),
        TypeCode.Char => new UnsignedCodec<char>(TypeId.Char),
        TypeCode.SByte => new SignedCodec<sbyte>(TypeId.SByte),
        TypeCode.Byte => new UnsignedCodec<byte>(TypeId.Byte),
        TypeCode.Int16 => new SignedCodec<short>(TypeId.Short),
        TypeCode.UInt16 => new UnsignedCodec<ushort>(TypeId.UShort),
        TypeCode.Int32 => new SignedCodec<int>(TypeId.Int),
        TypeCode.UInt32 => new UnsignedCodec<uint>(TypeId.UInt),
        TypeCode.Int64 => new WordCodec<long>(TypeId.Long),
        TypeCode.UInt64 => new WordCodec<ulong>(TypeId.ULong),
        TypeCode.Single => new FloatCodec(),
        TypeCode.Double => new WordCodec<double>(TypeId.Double),
        TypeCode.DateTime => new WordCodec<DateTime>(TypeId.DateTime),
        TypeCode.Decimal => new DecimalCodec(),
        TypeCode.String => new StringCodec(),
        _ when type == typeof(TimeSpan) => new WordCodec<TimeSpan>(TypeId.Long),
        _ when type == typeof(Guid) => new GuidCodec(),
        _ when type == typeof(byte[]) => new BytesCodec(),
        _ => null,
    };

    static object ForGeneric(Type type)
    {
        Type generic = type.IsGenericType ? type.GetGenericTypeDefinition() : null;
        Type[] parts = type.GenericTypeArguments;
        if (generic == typeof(Nullable<>)) return Make(typeof(NullableCodec<>), parts);
        if (generic == typeof(SqlMap<,>)) return Make(typeof(MapCodec<,>), parts);
        if (generic == typeof(KeyValuePair<,>)) return Make(typeof(PairCodec<,>), parts);
        foreach (Type face in (Type[])[type, .. type.GetInterfaces()])
            if (face.IsGenericType && face.GetGenericTypeDefinition() == typeof(IEnumerable<>))
                return Make(typeof(SequenceCodec<,>), type, face.GenericTypeArguments[0]);
        return null;
    }
}

sealed unsafe class WordCodec<T>(TypeId type) : Codec<T>(type) where T : unmanaged
{
    public override T Read(void* data, int row) => ((T*)data)[row];
    public override void Write(void* data, int row, T value, Arena* text) => ((T*)data)[row] = value;
}

sealed unsafe class SignedCodec<T>(TypeId type) : Codec<T>(type) where T : unmanaged
{
    public override T Read(void* data, int row) => *(T*)((long*)data + row);

    public override void Write(void* data, int row, T value, Arena* text) => ((long*)data)[row] =
        sizeof(T) == 4 ? Unsafe.BitCast<T, int>(value)
        : sizeof(T) == 2 ? Unsafe.BitCast<T, short>(value) : Unsafe.BitCast<T, sbyte>(value);
}

sealed unsafe class UnsignedCodec<T>(TypeId type) : Codec<T>(type) where T : unmanaged
{
    public override T Read(void* data, int row) => *(T*)((long*)data + row);

    public override void Write(void* data, int row, T value, Arena* text) => ((ulong*)data)[row] =
        sizeof(T) == 4 ? Unsafe.BitCast<T, uint>(value)
        : sizeof(T) == 2 ? Unsafe.BitCast<T, ushort>(value) : Unsafe.BitCast<T, byte>(value);
}

sealed unsafe class FloatCodec() : Codec<float>(TypeId.Float)
{
    public override float Read(void* data, int row) => (float)((double*)data)[row];
    public override void Write(void* data, int row, float value, Arena* text) => ((double*)data)[row] = value;
}

sealed unsafe class EnumCodec<T>() : Codec<T>(TypeId.Long) where T : unmanaged, Enum
{
    public override T Read(void* data, int row) => *(T*)((long*)data + row);
    public override void Write(void* data, int row, T value, Arena* text) =>
        ((long*)data)[row] = Convert.ToInt64(value);
}

sealed unsafe class NullableCodec<T>() : Codec<T?>(Codec<T>.Instance.Type) where T : struct
{
    public override T? Read(void* data, int row) => Codec<T>.Instance.Read(data, row);

    public override void Write(void* data, int row, T? value, Arena* text)
    {
        if (value.HasValue) Codec<T>.Instance.Write(data, row, value.GetValueOrDefault(), text);
        else if (Type >= TypeId.Decimal) ((Str*)data)[row] = default;
        else ((long*)data)[row] = 0;
    }
}

/// <summary>column/decimal.h.</summary>
sealed unsafe class DecimalCodec() : Codec<decimal>(TypeId.Decimal)
{
    const ulong Length = 14UL << 56;

    public override decimal Read(void* data, int row)
    {
        Str s = ((Str*)data)[row];
        return new decimal((int)s.Low, (int)(s.Low >> 32), (int)s.High, (s.High >> 40 & 1) != 0,
            (byte)(s.High >> 32));
    }

    public override void Write(void* data, int row, decimal value, Arena* text)
    {
        Span<int> bits = [0, 0, 0, 0];
        decimal.GetBits(value, bits);
        ulong sign = decimal.IsNegative(value) ? 1UL << 40 : 0;
        ((Str*)data)[row] = new Str
        {
            Low = (uint)bits[0] | (ulong)(uint)bits[1] << 32,
            High = (uint)bits[2] | (ulong)value.Scale << 32 | sign | Length,
        };
    }
}

sealed unsafe class GuidCodec() : Codec<Guid>(TypeId.Guid)
{
    public override Guid Read(void* data, int row)
    {
        ReadOnlySpan<byte> bytes = Str.Bytes((Str*)data + row);
        return bytes.IsEmpty ? default : new Guid(bytes, bigEndian: true);
    }

    public override void Write(void* data, int row, Guid value, Arena* text)
    {
        Span<byte> bytes = stackalloc byte[16];
        value.TryWriteBytes(bytes, bigEndian: true, out _);
        ((Str*)data)[row] = Text.Keep(bytes, text);
    }
}

sealed unsafe class StringCodec() : Codec<string>(TypeId.String)
{
    public override bool IsImmutable => true;
    public override string Read(void* data, int row) => Text.Decode((Str*)data + row);
    public override void Write(void* data, int row, string value, Arena* text) =>
        ((Str*)data)[row] = Text.Encode(value, text);
}

sealed unsafe class BytesCodec() : Codec<byte[]>(TypeId.Bytes)
{
    public override byte[] Read(void* data, int row) => Str.Bytes((Str*)data + row).ToArray();
    public override void Write(void* data, int row, byte[] value, Arena* text) =>
        ((Str*)data)[row] = Text.Keep(value, text);
}
