// The two questions: the type of a snippet, and the assemblies of a whole program.
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Emit;

namespace Usql.Compiler;

sealed class Answerer(string sdk)
{
    readonly Libraries libraries = new(sdk);
    readonly Dictionary<string, byte[]> contents = [];
    readonly Dictionary<string, Context> contexts = [];
    CodeBehind codeBehind;
    string codeBehindKey;

    public void Reply(Question question, Question files, Answer answer)
    {
        while (!files.IsAtEnd) contents[files.Text()] = files.Bytes().ToArray();
        question.Text(); // the build, which only the cache minds
        string path = question.Text(), hash = question.Text();
        bool debug = question.Number() != 0;
        codeBehind = hash == "" ? null : new CodeBehind(path, contents[hash], debug);
        codeBehindKey = $"{path} {hash} {debug}";
        List<Snippet> snippets = question.List(() => new Snippet(question));
        answer.Add("done");
        if (snippets[0].Kind.Text is "type" or "name") Describe(snippets[0], answer);
        else Compile(snippets, answer);
    }

    IEnumerable<Library> LibrariesOf(Snippet snippet) =>
        snippet.Assemblies.Select(file => libraries.Open(file, contents));

    Context ContextOf(Snippet snippet)
    {
        string key = string.Join(' ', snippet.Assemblies.Select(file => file.Hash))
            + (snippet.SeesCodeBehind ? codeBehindKey : "");
        return contexts.TryGetValue(key, out Context known) ? known : contexts[key] =
            new Context(Snippet.Prefix + 0, [.. libraries.With(LibrariesOf(snippet))],
                snippet.SeesCodeBehind ? codeBehind : null);
    }

    void Describe(Snippet snippet, Answer answer)
    {
        Context context = ContextOf(snippet);
        SyntaxTree tree = context.Parse(snippet, 0, null);
        if (Errors.Among(tree.GetDiagnostics()).FirstOrDefault() is Diagnostic mistake)
            throw snippet.ErrorOf(mistake);
        SemanticModel model = context.Empty.AddSyntaxTrees(tree).GetSemanticModel(tree);
        var generated = (ClassDeclarationSyntax)tree.GetCompilationUnitRoot().Members[0];
        var method = (MethodDeclarationSyntax)generated.Members[^1];
        ExpressionSyntax value = method.ExpressionBody.Expression;
        foreach (Diagnostic error in Errors.Among(model.GetDiagnostics()))
            if (snippet.HasResultType || !IsAboutBoxing(error, value)) throw context.Blame(snippet, error);
        ExpressionSyntax asked = snippet.HasResultType ? method.ReturnType
            : value is TypeOfExpressionSyntax named ? named.Type : value;
        TypeFacts.Write(model.GetTypeInfo(asked).Type, answer, 0);
    }

    /// <summary>With no result type the value is returned as an object, which void, a span or a lambda cannot
    /// be.</summary>
    static bool IsAboutBoxing(Diagnostic error, ExpressionSyntax value) =>
        error.Id is "CS0029" or "CS8917" or "CS1660" or "CS0428"
        && value is ParenthesizedExpressionSyntax { Expression: var inner }
        && error.Location.SourceSpan is var span
        && (span == value.Span || span == inner.Span
            || inner is LambdaExpressionSyntax lambda && span == lambda.ArrowToken.Span);

    /// <summary>The answer is the name and the bytes of each file.</summary>
    void Compile(List<Snippet> snippets, Answer answer)
    {
        var needs = new HashSet<string>();
        void Add(string name, byte[] image)
        {
            answer.Add(name + ".dll").Add(image);
            needs.UnionWith(Libraries.Open(image).Needs);
        }

        int count = 0;
        foreach (IGrouping<Context, int> group in Enumerable.Range(0, snippets.Count)
            .GroupBy(id => ContextOf(snippets[id])))
        {
            string name = Snippet.Prefix + count++;
            Add(name, Emit(group.Key, name, group, snippets));
            if (needs.Remove(Context.CodeBehindName)) Add(Context.CodeBehindName, group.Key.EmitCodeBehind());
        }
        List<Library> users = [.. snippets.SelectMany(LibrariesOf).Distinct()];
        needs.UnionWith(users.SelectMany(library => library.Needs));
        if (needs.Contains(Libraries.Json) && !users.Any(library => library.Name == Libraries.Json)
            && File.Exists(libraries.JsonPath))
            answer.Add(Libraries.Json + ".dll").Add(File.ReadAllBytes(libraries.JsonPath));
    }

    static byte[] Emit(Context context, string name, IEnumerable<int> ids, List<Snippet> snippets)
    {
        Dictionary<string, int> loops = [];
        Dictionary<SyntaxTree, int> trees = ids.ToDictionary(id => context.Parse(snippets[id], id, loops));
        CSharpCompilation compilation = context.Empty.AssemblyName == name ? context.Empty
            : context.Empty.WithAssemblyName(name);
        var stream = new MemoryStream();
        EmitResult result = compilation.AddSyntaxTrees(trees.Keys).Emit(stream);
        if (result.Success) return stream.ToArray();
        int IdOf(Diagnostic error) => error.Location.SourceTree is SyntaxTree tree
            && trees.TryGetValue(tree, out int id) ? id : ids.First();
        Diagnostic first = Errors.Among(result.Diagnostics).MinBy(IdOf);
        throw context.Blame(snippets[IdOf(first)], first);
    }
}
