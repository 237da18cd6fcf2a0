// The files of extractors and outputters. The engine does the reading and the writing.
using System;
using System.IO;
using Microsoft.Analytics.Interfaces;

namespace Usql.Operators;

sealed unsafe class Extent(Ports ports) : IUnstructuredReader
{
    readonly ExtentStream stream = new(ports);

    public override Stream BaseStream => stream;
    public override long Start => ports.Start;
    public override long Length => IsLast ? stream.Length : ports.Length;
    internal override bool IsLast => ports.IsLast != 0;

    internal override void ReadBehind(long offset, Span<byte> bytes) => stream.ReadAt(offset, bytes);
}

/// <summary>From the extent's start to the file's end. Closing it does nothing.</summary>
sealed unsafe class ExtentStream(Ports ports) : Stream
{
    const int BufferSize = 16 << 10;

    readonly byte[] buffer = new byte[BufferSize];
    long position, bufferStart, length = -1;
    int buffered;

    public override bool CanRead => true;
    public override bool CanSeek => true;
    public override bool CanWrite => false;

    public override long Length
    {
        get
        {
            if (length >= 0) return length;
            ulong size;
            ports.Measure(ports.Context, &size).Check();
            return length = (long)size - ports.Start;
        }
    }

    public override long Position
    {
        get => position;
        set => position = value >= 0 ? value : throw new IOException("Cannot seek to before the start.");
    }

    public override long Seek(long offset, SeekOrigin origin) =>
        Position =
            offset + (origin == SeekOrigin.Begin ? 0 : origin == SeekOrigin.Current ? position : Length);

    /// <summary>It fills `bytes`, unless the file ends.</summary>
    public int ReadAt(long offset, Span<byte> bytes)
    {
        nuint got;
        fixed (byte* into = bytes)
            ports.Read(ports.Context, (ulong)offset, into, (nuint)bytes.Length, &got).Check();
        return (int)got;
    }

    /// <summary>It gives all that is asked for, as a file does: user code often counts on that.</summary>
    public override int Read(Span<byte> bytes)
    {
        int count = TakeBuffered(bytes);
        Span<byte> rest = bytes[count..];
        if (rest.IsEmpty) return count;
        if (rest.Length >= BufferSize)
        {
            int got = ReadAt(ports.Start + position, rest);
            position += got;
            return count + got;
        }
        (bufferStart, buffered) = (position, ReadAt(ports.Start + position, buffer));
        return count + TakeBuffered(rest);
    }

    int TakeBuffered(Span<byte> bytes)
    {
        long at = position - bufferStart;
        if (at < 0 || at >= buffered) return 0;
        int count = Math.Min(bytes.Length, buffered - (int)at);
        buffer.AsSpan((int)at, count).CopyTo(bytes);
        position += count;
        return count;
    }

    public override int Read(byte[] bytes, int offset, int count) => Read(bytes.AsSpan(offset, count));

    public override int ReadByte()
    {
        byte value = 0;
        return Read(new Span<byte>(ref value)) == 1 ? value : -1;
    }

    public override void Flush() { }
    public override void SetLength(long value) => throw new NotSupportedException();
    public override void Write(byte[] bytes, int offset, int count) => throw new NotSupportedException();
}

/// <summary>One part of an output file.</summary>
sealed unsafe class Part : IUnstructuredWriter
{
    readonly MemoryStream held = new();

    public Part() => BaseStream = new OutputStream(held);

    public override Stream BaseStream { get; }

    public void HandOver(Ports ports)
    {
        fixed (byte* bytes = held.GetBuffer()) ports.Write(ports.Context, bytes, (nuint)held.Length);
        held.SetLength(0);
    }
}
