using System;
using System.Collections.Generic;
using System.IO;

namespace Microsoft.Analytics.Interfaces;

public abstract class IUnstructuredWriter
{
    public abstract Stream BaseStream { get; }
}

public abstract class IUnstructuredReader
{
    public abstract Stream BaseStream { get; }
    public abstract long Start { get; }
    public abstract long Length { get; }

    /// <summary>The records that this extent owns. With no delimiter they end at CRLF, LF or CR.</summary>
    public virtual IEnumerable<Stream> Split(params byte[] delimiter) =>
        new Splitter(this, delimiter ?? []).Records();

    /// <summary>Whether BaseStream ends with the extent, so that its length need not be asked for.</summary>
    internal virtual bool IsLast => true;

    /// <summary>Reads at an offset in the file, before Start.</summary>
    internal virtual void ReadBehind(long offset, Span<byte> bytes) => throw new NotSupportedException();
}
