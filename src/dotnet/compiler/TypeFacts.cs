// Describes a type, in the order of DotnetType in compiler.h.
using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Usql.Compiler;

static class TypeFacts
{
    const string Interfaces = "Microsoft.Analytics.Interfaces";
    const int Deepest = 12; // a class may be a sequence of itself

    static readonly string[] operatorClasses =
        ["IExtractor", "IOutputter", "IProcessor", "IApplier", "IReducer", "ICombiner", "IAggregate"];

    public static void Write(ITypeSymbol type, Answer answer, int depth)
    {
        answer.Add(CanBeSpelled(type) ? type.ToDisplayString(SymbolDisplayFormat.FullyQualifiedFormat) : "");
        answer.Add(type?.WithNullableAnnotation(NullableAnnotation.None).ToDisplayString() ?? "null");
        bool isNullable = type is null || type.IsReferenceType;
        if (type is INamedTypeSymbol { OriginalDefinition.SpecialType: SpecialType.System_Nullable_T } nullable)
            (type, isNullable) = (nullable.TypeArguments[0], true);

        bool isUserDefined = type != null && AttributesOf(type)
            .Any(attribute => attribute.AttributeClass.Name == "SqlUserDefinedTypeAttribute");
        INamedTypeSymbol operatorClass = Lineage(type)
            .FirstOrDefault(ancestor => IsOurs(ancestor) && operatorClasses.Contains(ancestor.Name));
        (string kind, IList<ITypeSymbol> parts) = operatorClass != null ? ("", operatorClass.TypeArguments)
            : type is null || isUserDefined || depth == Deepest ? ("", []) : Classify(type);
        answer.Add(kind).Add(isNullable ? 1 : 0).Add(isUserDefined ? 1 : 0).Add(operatorClass?.Name ?? "")
            .Add(SettingsOf(type));
        answer.Add(parts.Count);
        foreach (ITypeSymbol part in parts) Write(part, answer, depth + 1);
    }

    static bool CanBeSpelled(ITypeSymbol type) => type switch
    {
        IArrayTypeSymbol array => CanBeSpelled(array.ElementType),
        INamedTypeSymbol named => !named.IsAnonymousType && named.SpecialType != SpecialType.System_Void
            && named.TypeKind != TypeKind.Error
            && named.TypeArguments.All(CanBeSpelled)
            && (named.ContainingType is null || CanBeSpelled(named.ContainingType)),
        _ => type is IDynamicTypeSymbol,
    };

    /// <summary>The kind is a word that compiler.c turns into a TypeId.</summary>
    static (string Kind, IList<ITypeSymbol> Parts) Classify(ITypeSymbol type)
    {
        if (type is IArrayTypeSymbol { IsSZArray: true } array)
            return array.ElementType.SpecialType == SpecialType.System_Byte ? ("bytes", [])
                : ("[]", [array.ElementType]);
        if (type is not INamedTypeSymbol named) return ("", []);
        switch (named.ContainingNamespace?.ToDisplayString(), named.MetadataName)
        {
            case ("Microsoft.Analytics.Types.Sql", "SqlArray`1"): return ("array", named.TypeArguments);
            case ("Microsoft.Analytics.Types.Sql", "SqlMap`2"): return ("map", named.TypeArguments);
            case ("System.Collections.Generic", "KeyValuePair`2"): return ("pair", named.TypeArguments);
            case ("System", "String"): return (named.Name, []);
        }
        INamedTypeSymbol sequence = named.AllInterfaces.Prepend(named)
            .FirstOrDefault(face =>
                face.OriginalDefinition.SpecialType == SpecialType.System_Collections_Generic_IEnumerable_T);
        if (sequence != null) return ("sequence", sequence.TypeArguments);
        return (named.ContainingNamespace?.ToDisplayString() == "System" && named.ContainingType is null
            ? named.Name : "", []);
    }

    static IEnumerable<INamedTypeSymbol> Lineage(ITypeSymbol type)
    {
        for (var ancestor = type as INamedTypeSymbol; ancestor != null; ancestor = ancestor.BaseType)
            yield return ancestor;
    }

    static bool IsOurs(ITypeSymbol type) => type?.ContainingNamespace?.ToDisplayString() == Interfaces;

    static IEnumerable<AttributeData> AttributesOf(ITypeSymbol type) =>
        type.GetAttributes().Where(attribute => IsOurs(attribute.AttributeClass));

    /// <summary>Of the nearest class that has such an attribute.</summary>
    static string SettingsOf(ITypeSymbol type) => string.Concat(
        (Lineage(type).Select(AttributesOf).FirstOrDefault(attributes => attributes.Any()) ?? [])
        .SelectMany(attribute => attribute.NamedArguments)
        .Where(setting => setting.Value.Kind is TypedConstantKind.Primitive or TypedConstantKind.Enum
            && setting.Value.Value is bool or int)
        .Select(setting => $"{setting.Key}={Convert.ToInt32(setting.Value.Value)} "));
}
