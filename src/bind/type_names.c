/* Names of types, and the USINGs that shorten them. */
#include "bind/csharp.h"
#include "bind/csharp_text.h"
#include "bind/suggestion.h"

/* Those that are open with no USING, each before any that it is inside. */
static const char *const namespaces[] = {
    "System.Collections.Generic.",     "System.Globalization.", "System.IO.", "System.Linq.",
    "System.Text.RegularExpressions.", "System.Text.",          "System.",    "Microsoft.Analytics.Defaults.",
    "Microsoft.Analytics.Types.Sql.",
};

CSharpState *csharp_state(Binder *binder) {
    if (!binder->csharp) binder->csharp = ARENA_NEW(binder->arena, CSharpState, 1);
    return binder->csharp;
}

static const Using *find_alias(Binder *binder, const char *name, size_t length) {
    const CSharpState *state = csharp_state(binder);
    for (size_t u = 0; u < state->using_count; u++) {
        const char *alias = state->usings[u].alias;
        if (alias && strlen(alias) == length && strncmp(alias, name, length) == 0) return &state->usings[u];
    }
    return NULL;
}

/* Every native type is in a namespace that is open already, so opening another matters only to .NET. */
Status bind_using(Binder *binder, Name alias, Name target) {
    if (!is_csharp_name(target.text, ".<>,?[] "))
        return compile_error(target.pos, "'%s' is not the name of a namespace or a type", target.text);
    const Using *earlier = alias.text ? find_alias(binder, alias.text, strlen(alias.text)) : NULL;
    if (earlier && strcmp(earlier->target, target.text) == 0) return STATUS_OK;
    if (earlier)
        return compile_error(alias.pos, "'%s' is already an alias of %s", alias.text, earlier->target);
    CSharpState *state = csharp_state(binder);
    ARENA_PUSH(binder->arena, state->usings, state->using_count, (Using){alias.text, target.text});
    return STATUS_OK;
}

const char *replace_alias(Binder *binder, const char *name) {
    size_t length = strcspn(name, ".<?[");
    const Using *using = name[length] == '<' ? NULL : find_alias(binder, name, length);
    return using ? arena_printf(binder->arena, "%s%s", using->target, name + length) : name;
}

const char *resolve_name(Binder *binder, const char *name) {
    name = has_prefix(name, "global::") ? name + strlen("global::") : replace_alias(binder, name);
    for (size_t i = 0; i < COUNT_OF(namespaces); i++)
        if (has_prefix(name, namespaces[i])) return name + strlen(namespaces[i]);
    return name;
}

static Status unknown_type(Binder *binder, SourcePos pos, const char *name) {
    static const struct {
        const char *words, *type;
    } habits[] = {{" varchar nvarchar text str ", "string"},
                  {" integer ", "int"},
                  {" bigint ", "long"},
                  {" boolean bit ", "bool"},
                  {" date Date timestamp ", "DateTime"},
                  {" real ", "double"}};
    if (strcmp(name, "Func") == 0)
        return compile_error(pos, "a Func can only be declared, called, or passed to a method of LINQ");
    Suggestion suggestion = {.wanted = name};
    for (TypeId id = TYPE_BOOL; id < TYPE_USER; id++) suggestion_consider(&suggestion, type_table[id].name);
    for (size_t i = 0; i < COUNT_OF(habits); i++)
        if (word_is_among(name, habits[i].words)) suggestion.best = habits[i].type;
    return suggestion_offer(&suggestion,
                            typing_not_native(pos, arena_printf(binder->arena, "the type %s", name), NULL));
}

/* Goes through a type as parse_type spells it, or as an alias in brackets does. */
typedef struct TypeReader {
    Binder *binder;
    SourcePos pos;
    const char *at;
    int budget; /* of types, as aliases can multiply them */
} TypeReader;

static bool skip(TypeReader *reader, const char *mark) {
    reader->at += strspn(reader->at, " ");
    if (!has_prefix(reader->at, mark)) return false;
    reader->at += strlen(mark);
    return true;
}

static Status read_type(TypeReader *reader, Type *type);

static Status read_arguments(TypeReader *reader, Type **types, size_t *count) {
    *types = NULL;
    *count = 0;
    if (!skip(reader, "<")) return STATUS_OK;
    do {
        Type type = {0};
        TRY(read_type(reader, &type));
        ARENA_PUSH(reader->binder->arena, *types, *count, type);
    } while (skip(reader, ","));
    return skip(reader, ">") ? STATUS_OK : compile_error(reader->pos, "this type lacks a '>'");
}

static Status read_nullable(TypeReader *reader, Type *type) {
    Type *parts;
    size_t count;
    TRY(read_arguments(reader, &parts, &count));
    if (count != 1 || parts[0].nullable)
        return compile_error(reader->pos, "Nullable takes one type that cannot be null, as in Nullable<int>");
    *type = type_nullable(parts[0]);
    return STATUS_OK;
}

static Status read_named(TypeReader *reader, const char *name, Type *type) {
    if (strcmp(name, "Nullable") == 0) return read_nullable(reader, type);
    bool is_list = word_is_among(name, " List IList IReadOnlyList "),
         is_matches = strcmp(name, "MatchCollection") == 0;
    TypeId id = is_list ? TYPE_SEQUENCE : TYPE_MATCH;
    if (!is_list && !is_matches && (!typing_find_type(name, &id) || id == TYPE_CLR_ARRAY))
        return unknown_type(reader->binder, reader->pos, name);
    *type = is_matches ? type_array_of(type_of(id)) : type_of(id);
    if (id < TYPE_ARRAY || id > TYPE_DICTIONARY) return STATUS_OK;
    Type *parts;
    size_t count;
    TRY(read_arguments(reader, &parts, &count));
    TRY(typing_generic(reader->pos, id, parts, count, type));
    if (is_list) *type = type_list_of(parts[0]);
    return STATUS_OK;
}

static Status read_whole(TypeReader *outer, const char *text, Type *type) {
    TypeReader reader = {outer->binder, outer->pos, text, outer->budget};
    TRY(read_type(&reader, type));
    outer->budget = reader.budget;
    return *reader.at ? compile_error(outer->pos, "%s is not a type", text) : STATUS_OK;
}

static Status read_type(TypeReader *reader, Type *type) {
    if (reader->budget-- == 0)
        return compile_error(reader->pos, "this type has more than the limit of 1,000 parts");
    reader->at += strspn(reader->at, " ");
    size_t length = strcspn(reader->at, "<>,?[ ");
    const char *name = resolve_name(reader->binder, arena_text(reader->binder->arena, reader->at, length));
    reader->at += length;
    *type = (Type){0};
    TRY(strpbrk(name, "<?[") ? read_whole(reader, name, type) : read_named(reader, name, type));
    if (skip(reader, "?")) {
        if (type->nullable)
            return compile_error(reader->pos, "a %s can be null already; write %s, not %s?", name, name,
                                 name);
        *type = type_nullable(*type);
    }
    while (skip(reader, "[]")) *type = type_array_of(*type);
    return STATUS_OK;
}

Status bind_type(Binder *binder, Name written, Type *type) {
    Status status =
        read_whole(&(TypeReader){binder, written.pos, .budget = NESTING_LIMIT}, written.text, type);
    /* Inside an expression, what uses the type goes to .NET as a whole. */
    return status.error && !csharp_state(binder)->attempt ? find_user_type(binder, written, status, type)
                                                          : status;
}

Status bind_type_arguments(Binder *binder, Name written, Type **types, size_t *count) {
    TypeReader reader = {binder, written.pos, written.text + strcspn(written.text, "<"), NESTING_LIMIT};
    TRY(read_arguments(&reader, types, count));
    return *reader.at ? typing_not_native(written.pos, written.text, NULL) : STATUS_OK;
}

Status bind_signature(Binder *binder, Name written, Signature *signature) {
    *signature = (Signature){0};
    written.text = resolve_name(binder, written.text);
    if (!has_prefix(written.text, "Func<")) return STATUS_OK;
    TRY(bind_type_arguments(binder, written, &signature->types, &signature->param_count));
    signature->param_count--;
    return STATUS_OK;
}
