// One piece of a script's C#, and the class that is written around it.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;

namespace Usql.Compiler;

sealed record Parameter(string Name, Field Type);

/// <summary>An assembly, by the hash of its bytes.</summary>
sealed record UserFile(Field Name, string Hash);

sealed class Snippet
{
    public const string Prefix = "__usql";
    const string Vector = "global::Usql.Vector";

    /// <summary>"type" and "name" are only asked about; a "function" and a "factory" are run.</summary>
    public readonly Field Kind;
    public readonly List<string> Usings;
    public readonly List<UserFile> Assemblies;
    public readonly bool SeesCodeBehind;
    readonly Field members, expression, result;
    readonly List<Parameter> parameters;

    readonly StringBuilder source = new();
    readonly List<(int Start, Field Field)> quoted = [];

    public Snippet(Question question)
    {
        Kind = question.Field();
        Usings = question.List(question.Text);
        SeesCodeBehind = question.Number() != 0;
        parameters = question.List(() => new Parameter(question.Text(), question.Field()));
        result = question.Field();
        members = question.Field();
        expression = question.Field();
        Assemblies = question.List(() => new UserFile(question.Field(), question.Text()));
    }

    public bool HasResultType => result.Text != "";

    public string Write(int id, string usings, Dictionary<string, int> loops)
    {
        source.Append($"{usings}\nstatic class {Prefix}{id} {{\n");
        Quote(members).Append("\nstatic ");
        (HasResultType ? Quote(result) : source.Append("object")).Append(" __Value(");
        foreach (Parameter parameter in parameters)
        {
            if (!ReferenceEquals(parameter, parameters[0])) source.Append(", ");
            Quote(parameter.Type).Append(" @").Append(parameter.Name.TrimStart('@'));
        }
        source.Append(Kind.Text == "name" ? ") => typeof(" : ") => (");
        Quote(expression).Append("\n);\n");
        if (Kind.Text == "function") WriteRun(id, usings, loops);
        if (Kind.Text == "factory") WriteFactory();
        return source.Append("}\n").ToString();
    }

    StringBuilder Quote(Field field)
    {
        quoted.Add((source.Length, field));
        return source.Append(field.Text);
    }

    string ForEach(string separator, Func<string, int, string> write) =>
        string.Join(separator, parameters.Select((parameter, p) => write(parameter.Type.Text, p)));

    /// <summary>Functions of one signature share the loop of the first, since compiling it is most of their
    /// cost.</summary>
    void WriteRun(int id, string usings, Dictionary<string, int> loops)
    {
        const string Call = $"{Vector}* args, int rows, {Vector}* result, global::Usql.Arena* text";
        string signature = ForEach("", (type, _) => type + ", ") + result.Text, key = usings + signature;
        if (loops.TryAdd(key, id)) source.Append($$"""
            public static unsafe void __Loop({{Call}}, delegate*<{{signature}}> function) {
                {{Vector}} results = *result;
                {{ForEach("", (type, p) => $"{Vector} a{p} = args[{p}]; {type} v{p} = default;")}}
                {{ForEach("", (type, p) => $"bool varies{p} = a{p}.Varies<{type}>();")}}
                for (int i = 0; i < rows; i++) {
                    {{ForEach("", (type, p) => $"if (varies{p} || i == 0) v{p} = a{p}.Get<{type}>(i);")}}
                    results.Set<{{result.Text}}>(i, function({{ForEach(", ", (_, p) => $"v{p}")}}), text);
                }
            }
            """);
        source.Append($"public static unsafe void __Run({Call}) => ");
        source.Append($"{Prefix}{loops[key]}.__Loop(args, rows, result, text, &__Value);");
    }

    void WriteFactory() => source.Append($$"""
        public static unsafe object __Run({{Vector}}* args) =>
            __Value({{ForEach(", ", (type, p) => $"args[{p}].Get<{type}>(0)")}});
        """);

    /// <summary>The error at its place in the question. The names of generated code are left out of its
    /// text.</summary>
    public CompileError ErrorOf(Diagnostic diagnostic)
    {
        int at = diagnostic.Location.SourceSpan.Start, offset = Kind.Offset;
        foreach ((int start, Field field) in quoted)
            if (at >= start && at <= start + field.Text.Length)
                offset = field.Offset + Encoding.UTF8.GetByteCount(field.Text[..(at - start)]);
        return new CompileError(Regex.Replace(Errors.TextOf(diagnostic),
            Prefix + @"\d+\.", ""), "", offset);
    }
}

static class Errors
{
    public static string TextOf(Diagnostic diagnostic) => $"{diagnostic.GetMessage()} ({diagnostic.Id})";

    /// <summary>Of each file, the earliest comes first.</summary>
    public static IEnumerable<Diagnostic> Among(IEnumerable<Diagnostic> diagnostics) => diagnostics
        .Where(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error)
        .OrderBy(diagnostic => diagnostic.Location.SourceSpan.Start);
}
