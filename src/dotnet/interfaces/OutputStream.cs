using System;
using System.IO;

namespace Microsoft.Analytics.Interfaces;

/// <summary>What an outputter writes to. Closing it does nothing. It claims that it can seek, since a
/// StreamWriter only then looks at Position to see whether a byte order mark is due.</summary>
sealed class OutputStream(Stream target, long written = 0) : Stream
{
    public override bool CanRead => false;
    public override bool CanSeek => true;
    public override bool CanWrite => true;
    public override long Length => written;

    public override long Position
    {
        get => written;
        set => Seek(value, SeekOrigin.Begin);
    }

    public override void Write(ReadOnlySpan<byte> bytes)
    {
        target.Write(bytes);
        written += bytes.Length;
    }

    public override void Write(byte[] buffer, int offset, int count) => Write(buffer.AsSpan(offset, count));
    public override void WriteByte(byte value) => Write([value]);
    public override void Flush() { }

    public override long Seek(long offset, SeekOrigin origin) =>
        offset == (origin == SeekOrigin.Begin ? written : 0) ? written : throw OnlyAppends();

    public override int Read(byte[] buffer, int offset, int count) => throw OnlyAppends();
    public override void SetLength(long value) => throw OnlyAppends();

    static NotSupportedException OnlyAppends() => new("An outputter can only append to its stream.");
}
