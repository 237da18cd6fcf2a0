// Sends a file's calls of string.ToUpper() and the like to runtime/Casing.cs, which gives the same results
// faster. Interceptors do that with no change to the file, so its lines and its checksum stand.
using System.Linq;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Usql.Compiler;

static class Shortcuts
{
    public static CSharpParseOptions Allow(CSharpParseOptions options) =>
        options.WithFeatures([new("InterceptorsNamespaces", Snippet.Prefix)]);

    public static CSharpCompilation AddTo(CSharpCompilation compilation)
    {
        SyntaxTree tree = compilation.SyntaxTrees[0];
        SemanticModel model = compilation.GetSemanticModel(tree);
        var methods = new StringBuilder();
        foreach (var call in tree.GetRoot().DescendantNodes().OfType<InvocationExpressionSyntax>())
        {
            string name = call.Expression.GetLastToken().Text;
            if (name is not ("ToUpper" or "ToLower" or "ToUpperInvariant" or "ToLowerInvariant")) continue;
            if (model.GetSymbolInfo(call).Symbol is IMethodSymbol { Parameters: [] } method
                && method.ContainingType.SpecialType == SpecialType.System_String
                && model.GetInterceptableLocation(call) is InterceptableLocation place)
                methods.Append($"{place.GetInterceptsLocationAttributeSyntax()} ")
                    .Append($"public static string At{methods.Length}(this string text) => ")
                    .Append($"global::Usql.Casing.{name}(text);\n");
        }
        return methods.Length == 0 ? compilation : compilation.AddSyntaxTrees(CSharpSyntaxTree.ParseText($$"""
            namespace System.Runtime.CompilerServices {
                file class InterceptsLocationAttribute(int version, string data) : Attribute;
            }
            namespace {{Snippet.Prefix}} { static class Shortcuts { {{methods}} } }
            """, (CSharpParseOptions)tree.Options, "shortcuts", Encoding.UTF8));
    }
}
