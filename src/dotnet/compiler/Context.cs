// What snippets with the same assemblies share.
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Emit;
using Microsoft.CodeAnalysis.Text;

namespace Usql.Compiler;

sealed record CodeBehind(string Path, byte[] Bytes, bool Debug);

sealed class Context
{
    public const string CodeBehindName = "__codeBehind";

    static readonly string[] alwaysOpen =
    [
        "System", "System.Collections.Generic", "System.Data", "System.Linq", "System.Text",
        "System.Text.RegularExpressions", "Microsoft.Analytics.Interfaces", "Microsoft.Analytics.Types",
        "Microsoft.Analytics.Types.Sql",
    ];

    static readonly CSharpCompilationOptions options = new(
        OutputKind.DynamicallyLinkedLibrary, optimizationLevel: OptimizationLevel.Release, allowUnsafe: true,
        warningLevel: 0, concurrentBuild: false,
        assemblyIdentityComparer: DesktopAssemblyIdentityComparer.Default);

    /// <summary>With no source. Those that are made from it share the symbols of its references.</summary>
    public readonly CSharpCompilation Empty;

    /// <summary>Its declarations are bound as snippets use them. Its bodies are looked at only if it is
    /// needed.</summary>
    readonly CSharpCompilation codeBehind;
    readonly Dictionary<string, bool> isValidUsing = [];

    public Context(string name, List<MetadataReference> references, CodeBehind source)
    {
        if (source != null)
        {
            codeBehind = CSharpCompilation.Create(CodeBehindName, [Parse(source)], references,
                source.Debug ? options.WithOptimizationLevel(OptimizationLevel.Debug) : options);
            references = [.. references, codeBehind.ToMetadataReference()];
        }
        Empty = CSharpCompilation.Create(name, [], references, options);
        _ = Empty.Assembly;
    }

    /// <summary>A file that is not Unicode is in Windows' western code page, as Visual Studio saved
    /// it.</summary>
    static SyntaxTree Parse(CodeBehind source)
    {
        Encoding encoding = System.Text.Unicode.Utf8.IsValid(source.Bytes) ? Encoding.UTF8
            : CodePagesEncodingProvider.Instance.GetEncoding(1252);
        SourceText text =
            SourceText.From(source.Bytes, source.Bytes.Length, encoding, SourceHashAlgorithm.Sha256);
        var parsing = new CSharpParseOptions(preprocessorSymbols: source.Debug ? ["DEBUG", "TRACE"] : ["TRACE"]);
        return CSharpSyntaxTree.ParseText(text, Shortcuts.Allow(parsing), source.Path);
    }

    public SyntaxTree Parse(Snippet snippet, int id, Dictionary<string, int> loops)
    {
        IEnumerable<string> latest =
            Enumerable.Reverse(snippet.Usings).DistinctBy(target => target.Split('=')[0].Trim());
        IEnumerable<string> usings = alwaysOpen.Union(latest.Where(IsValid));
        return CSharpSyntaxTree.ParseText(snippet.Write(id,
            string.Concat(usings.Select(target => $"using {target};")), loops));
    }

    bool IsValid(string target)
    {
        if (isValidUsing.TryGetValue(target, out bool known)) return known;
        SyntaxTree tree = CSharpSyntaxTree.ParseText($"using {target};");
        return isValidUsing[target] =
            !Errors.Among(Empty.AddSyntaxTrees(tree).GetSemanticModel(tree).GetDiagnostics()).Any();
    }

    /// <summary>A snippet's error may be due to one in the code-behind, which therefore comes
    /// first.</summary>
    public CompileError Blame(Snippet snippet, Diagnostic error) =>
        (codeBehind is null ? null : CodeBehindError(codeBehind.GetDiagnostics())) ?? snippet.ErrorOf(error);

    CompileError CodeBehindError(IEnumerable<Diagnostic> diagnostics)
    {
        if (Errors.Among(diagnostics).FirstOrDefault() is not Diagnostic error) return null;
        LinePosition at = error.Location.GetLineSpan().StartLinePosition;
        return new CompileError(Errors.TextOf(error),
            $"{codeBehind.SyntaxTrees[0].FilePath}:{at.Line + 1}:{at.Character + 1}", 0);
    }

    public byte[] EmitCodeBehind()
    {
        var stream = new MemoryStream();
        EmitResult result = Shortcuts.AddTo(codeBehind).Emit(stream,
            options: new EmitOptions(debugInformationFormat: DebugInformationFormat.Embedded));
        if (!result.Success) throw CodeBehindError(result.Diagnostics);
        byte[] image = stream.ToArray();
        Libraries.KeepFrames(image);
        return image;
    }
}
