/* Types, literals and USINGs as C# spells them. */
#include <ctype.h>

#include "bind/csharp.h"
#include "bind/csharp_text.h"
#include "bind/dotnet_job.h"
#include "bind/typing_internal.h"
#include "expr/text.h"

static const char *keep_text(Binder *binder, Buffer *text) {
    const char *kept = arena_text(binder->arena, text->size ? text->bytes : "", text->size);
    buffer_free(text);
    return kept;
}

bool is_csharp_name(const char *text, const char *marks) {
    while (*text &&
           (isalnum((uint8_t)*text) || *text == '_' || (uint8_t)*text >= 0x80 || strchr(marks, *text)))
        text++;
    return !*text;
}

static const char *namespace_of(TypeId id) {
    switch (id) {
    case TYPE_ARRAY:
    case TYPE_MAP: return "Microsoft.Analytics.Types.Sql";
    case TYPE_SEQUENCE:
    case TYPE_PAIR:
    case TYPE_DICTIONARY: return "System.Collections.Generic";
    case TYPE_REGEX:
    case TYPE_MATCH:
    case TYPE_GROUPS:
    case TYPE_GROUP:
    case TYPE_REGEX_OPTIONS: return "System.Text.RegularExpressions";
    case TYPE_ENCODING: return "System.Text";
    case TYPE_CULTURE:
    case TYPE_DATETIME_STYLES:
    case TYPE_NUMBER_STYLES: return "System.Globalization";
    default: return "System";
    }
}

const char *csharp_of_type(Binder *binder, Type type) {
    if (type.id == TYPE_CLR_ARRAY)
        return arena_printf(binder->arena, "%s[]", csharp_of_type(binder, type_part(type, 0)));
    Buffer text = {0};
    if (type.id == TYPE_USER)
        buffer_printf(&text, "%s", type_user_name(type));
    else
        buffer_printf(&text, "global::%s.%s", namespace_of(type.id),
                      type_is_list(type) ? "List" : type_table[type.id].system_name);
    size_t count = type_part_count(type) - type_is_list(type);
    for (size_t i = 0; i < count; i++)
        buffer_printf(&text, "%s%s", i ? ", " : "<", csharp_of_type(binder, type_part(type, i)));
    buffer_printf(&text, "%s", count ? ">" : type_is_nullable_value(type) ? "?" : "");
    return keep_text(binder, &text);
}

/* An alias is replaced here, since in C# its target would not see the namespaces that are open. */
static void append_type_name(Binder *binder, const char *written, bool replaces_aliases, Buffer *out) {
    static const char marks[] = "<>,?[] ";
    while (*written) {
        size_t length = strcspn(written, marks), gap = strspn(written + length, marks);
        const char *name = arena_text(binder->arena, written, length);
        const char *target = replaces_aliases && written[length] != '<' ? replace_alias(binder, name) : name;
        if (target != name)
            append_type_name(binder, target, false, out);
        else
            buffer_printf(out, "%s",
                          strcmp(name, "SQL.ARRAY") == 0 ? "SqlArray"
                          : strcmp(name, "SQL.MAP") == 0 ? "SqlMap"
                                                         : name);
        buffer_append(out, written + length, gap);
        written += length + gap;
    }
}

const char *csharp_of_type_name(Binder *binder, const char *written) {
    Buffer text = {0};
    append_type_name(binder, written, true, &text);
    return keep_text(binder, &text);
}

static const char *quoted(Binder *binder, const char *at, size_t size) {
    Buffer text = {0};
    buffer_printf(&text, "\"");
    for (const char *end = at + size; at < end;) {
        int32_t point = point_read(&at, end);
        if (point >= ' ' && point <= '~' && point != '"' && point != '\\')
            buffer_printf(&text, "%c", point);
        else
            buffer_printf(&text, point > 0xFFFF ? "\\U%08X" : "\\u%04X", (unsigned)point);
    }
    buffer_printf(&text, "\"");
    return keep_text(binder, &text);
}

const char *csharp_of_string(Binder *binder, const char *text) { return quoted(binder, text, strlen(text)); }

const char *csharp_of_literal(Binder *binder, const Literal *literal) {
    static const char *const suffixes[TYPE_COUNT] = {
        [TYPE_INT] = "",    [TYPE_UINT] = "U",   [TYPE_LONG] = "L",   [TYPE_ULONG] = "UL",
        [TYPE_FLOAT] = "F", [TYPE_DOUBLE] = "D", [TYPE_DECIMAL] = "M"};
    const Value *value = &literal->value;
    switch (literal->type) {
    case TYPE_NONE: return "null";
    case TYPE_BOOL: return value->i64 ? "true" : "false";
    case TYPE_CHAR: return arena_printf(binder->arena, "'\\u%04X'", (unsigned)value->u64);
    case TYPE_STRING: return quoted(binder, str_bytes(&value->str), str_length(&value->str));
    default: break;
    }
    Expr *number = expr_constant(binder->arena, 0, type_of(literal->type), *value);
    const Str *digits = &typing_as_text(&binder->typing, 0, number)->value.str;
    return arena_printf(binder->arena, "(%.*s%s)", (int)str_length(digits), str_bytes(digits),
                        suffixes[literal->type]);
}

DotnetScope csharp_scope(Binder *binder) {
    const CSharpState *state = csharp_state(binder);
    DotnetScope scope = binder_dotnet_scope(binder);
    const char **usings = ARENA_NEW(binder->arena, const char *, state->using_count + 2);
    usings[scope.using_count++] = "System.Globalization";
    usings[scope.using_count++] = "System.IO";
    for (const Using *using = state->usings; scope.using_count < state->using_count + 2; using ++)
        usings[scope.using_count++] =
            using->alias && is_csharp_name(using->alias, "")
                ? arena_printf(binder->arena, "%s = %s", using->alias, using->target)
                : using->target;
    scope.usings = usings;
    return scope;
}

static Type user_type_of(Binder *binder, const DotnetType *found) {
    size_t length = strlen(found->name);
    bool has_mark = found->name[length - 1] == '?';
    Type type =
        type_user(arena_text(binder->arena, found->name, length - has_mark), has_mark || !found->nullable);
    return has_mark ? type_nullable(type) : type;
}

bool type_from_dotnet(Binder *binder, const DotnetType *found, Type *type) {
    *type = (Type){found->id, found->nullable, 0};
    if (found->is_user_defined && found->name) *type = user_type_of(binder, found);
    if (type->id == TYPE_NONE || found->part_count == 0 || found->is_user_defined)
        return type->id != TYPE_NONE;
    Type *parts = ARENA_NEW(binder->arena, Type, found->part_count);
    for (size_t i = 0; i < found->part_count; i++)
        if (!type_from_dotnet(binder, &found->parts[i], &parts[i])) return false;
    Status status = typing_generic(0, found->id, parts, found->part_count, type);
    status_free(status);
    return !status.error && !(found->id == TYPE_PAIR && found->nullable);
}
