// The assemblies that C# is compiled against.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.InteropServices;
using Microsoft.CodeAnalysis;

namespace Usql.Compiler;

sealed record Library(string Name, MetadataReference Reference, List<string> Needs);

sealed class Libraries
{
    public const string Json = "Newtonsoft.Json";
    const string OurPrefix = "Microsoft.Analytics.";

    public readonly string JsonPath;
    readonly Dictionary<string, MetadataReference> standard = new(StringComparer.OrdinalIgnoreCase);
    readonly Dictionary<string, Library> byHash = [];

    public Libraries(string sdk)
    {
        JsonPath = Path.Join(sdk, Json + ".dll");
        string packs = Path.Join(sdk, "..", "..", "packs", "Microsoft.NETCore.App.Ref");
        string pack = Directory.GetDirectories(packs, "10.*").Max(StringComparer.Ordinal);
        IEnumerable<string> paths = Directory.GetFiles(Path.Join(pack, "ref", "net10.0"), "*.dll")
            .Concat(Directory.GetFiles(AppContext.BaseDirectory, OurPrefix + "*.dll"))
            .Append(Path.Join(AppContext.BaseDirectory, "Usql.Runtime.dll"));
        foreach (string path in paths.Append(JsonPath).Where(File.Exists))
            standard[Path.GetFileNameWithoutExtension(path)] = MetadataReference.CreateFromFile(path);
    }

    /// <summary>A user's copy of a standard assembly is passed over, but for Newtonsoft.Json.</summary>
    public IEnumerable<MetadataReference> With(IEnumerable<Library> users)
    {
        var all = new Dictionary<string, MetadataReference>(standard, StringComparer.OrdinalIgnoreCase);
        foreach (Library library in users)
            if (library.Name == Json || !standard.ContainsKey(library.Name))
                all[library.Name] = library.Reference;
        return all.Values;
    }

    public Library Open(UserFile file, Dictionary<string, byte[]> contents)
    {
        try
        {
            return byHash.TryGetValue(file.Hash, out Library known) ? known
                : byHash[file.Hash] = Open(contents[file.Hash]);
        }
        catch (Exception exception) when (exception is BadImageFormatException or InvalidOperationException)
        {
            throw new CompileError($"'{file.Name.Text}' is no .NET assembly", "", file.Name.Offset);
        }
    }

    /// <summary>Assemblies are found by simple name at run time. So that the compiler agrees, it is given a
    /// copy whose references to ours, and to Newtonsoft.Json, have lost their version or their key.</summary>
    public static Library Open(byte[] image)
    {
        const int VersionSize = 8, FlagsSize = 4;
        byte[] copy = (byte[])image.Clone();
        using PEReader file = Read(image);
        MetadataReader metadata = file.GetMetadataReader();
        var needs = new List<string>();
        foreach (AssemblyReferenceHandle handle in metadata.AssemblyReferences)
        {
            needs.Add(metadata.GetString(metadata.GetAssemblyReference(handle).Name));
            Span<byte> row = Row(copy, file, TableIndex.AssemblyRef, handle);
            int blobIndexSize = metadata.GetHeapSize(HeapIndex.Blob) > ushort.MaxValue ? 4 : 2;
            if (needs[^1].StartsWith(OurPrefix)) row[..(VersionSize + FlagsSize + blobIndexSize)].Clear();
            if (needs[^1] == Json) row[..VersionSize].Clear();
        }
        return new Library(metadata.GetString(metadata.GetAssemblyDefinition().Name),
            MetadataReference.CreateFromImage(copy), needs);
    }

    /// <summary>Marks methods as not to be inlined, which also stops their tail calls, so that an exception
    /// names the line that threw it. Accessors of plain fields, and methods that ask to be inlined, stay as
    /// they are.</summary>
    public static void KeepFrames(byte[] image)
    {
        const int AddressSize = 4, AccessorSize = 8;
        using PEReader file = Read(image);
        MetadataReader metadata = file.GetMetadataReader();
        foreach (MethodDefinitionHandle handle in metadata.MethodDefinitions)
        {
            MethodDefinition method = metadata.GetMethodDefinition(handle);
            if (method.RelativeVirtualAddress == 0
                || method.ImplAttributes.HasFlag(MethodImplAttributes.AggressiveInlining)) continue;
            if (method.Attributes.HasFlag(MethodAttributes.SpecialName)
                && file.GetMethodBody(method.RelativeVirtualAddress).GetILReader().Length <= AccessorSize)
                continue;
            Span<byte> row = Row(image, file, TableIndex.MethodDef, handle);
            row[AddressSize] |= (byte)MethodImplAttributes.NoInlining;
        }
    }

    static PEReader Read(byte[] image) => new(ImmutableCollectionsMarshal.AsImmutableArray(image));

    static Span<byte> Row(byte[] image, PEReader file, TableIndex table, EntityHandle handle)
    {
        MetadataReader metadata = file.GetMetadataReader();
        int size = metadata.GetTableRowSize(table),
            first = file.PEHeaders.MetadataStartOffset + metadata.GetTableMetadataOffset(table);
        return image.AsSpan(first + (MetadataTokens.GetRowNumber(handle) - 1) * size, size);
    }
}
