/* Members of .NET types. All are rows of the function table, but for those of T?. */
#include <stdio.h>

#include "bind/suggestion.h"
#include "bind/typing_internal.h"
#include "syntax/lexer.h"

bool typing_find_type(const char *name, TypeId *id) {
    for (*id = TYPE_BOOL; *id < TYPE_COUNT; ++*id)
        if (strcmp(name, type_table[*id].name) == 0 || strcmp(name, type_table[*id].system_name) == 0)
            return true;
    return false;
}

static bool is_empty(BuiltinRange rows) { return rows.first == rows.end; }

/* The owner as the table spells it. */
static const char *class_named(const char *owner) {
    TypeId id;
    return typing_find_type(owner, &id) ? type_table[id].system_name : owner;
}

bool typing_is_owner(const char *name) {
    return !is_empty(builtin_of_class(class_named(name))) ||
           word_is_among(name, " object Object Array Enumerable SqlArray SqlMap Tuple KeyValuePair ");
}

static const char *class_of(const MemberUse *use) {
    return use->receiver ? type_table[use->receiver->type.id].system_name : class_named(use->owner);
}

static BuiltinRange rows_of(const char *class_name, const char *member) {
    if (is_empty(builtin_of_class(class_name))) return (BuiltinRange){0};
    char name[128]; /* one that is cut here is longer than any in the table */
    snprintf(name, sizeof name, "%s.%s", class_name, member);
    return builtin_named(name);
}

bool typing_is_static(const char *owner, const char *member) {
    BuiltinRange rows = rows_of(class_named(owner), member);
    for (uint32_t f = rows.first; f < rows.end; f++)
        if (builtin_at(f)->form == METHOD || builtin_at(f)->form == PROPERTY) return false;
    return !is_empty(rows);
}

/* The member as messages name it. */
static const char *title_of(Typing *typing, const MemberUse *use) {
    TypeName receiver = type_name(use->receiver ? use->receiver->type : type_of(TYPE_NONE));
    const char *owner = use->receiver ? receiver.text : use->owner;
    if (!use->receiver && strcmp(use->name, "new") == 0) return arena_printf(typing->arena, "new %s", owner);
    return arena_printf(typing->arena, "%s%s%s", owner, use->name[0] == '[' ? "" : ".", use->name);
}

static bool is_of_nullable(const char *name) {
    return strcmp(name, "HasValue") == 0 || strcmp(name, "Value") == 0 ||
           strcmp(name, "GetValueOrDefault") == 0;
}

Status typing_not_native(SourcePos pos, const char *name, const char *arguments) {
    return arguments ? compile_error(pos, "%s cannot take %s", name, arguments)
                     : compile_error(pos, "%s" NOT_BUILT_IN ", or does not exist", name);
}

static Status unknown_member(Typing *typing, const MemberUse *use) {
    if (use->receiver && is_of_nullable(use->name))
        return status_hint(
            compile_error(use->pos, "%s has no member '%s'", type_name(use->receiver->type).text, use->name),
            "that is a member of nullable value types such as int?; use the value as it is");
    Suggestion suggestion = {.wanted = use->name};
    BuiltinRange rows = builtin_of_class(class_of(use));
    for (uint32_t f = rows.first; f < rows.end; f++) {
        const char *member = builtin_member(builtin_at(f));
        if (member[0] >= 'A' && member[0] <= 'Z') suggestion_consider(&suggestion, member);
    }
    if (use->receiver && typing_has_text(use->receiver->type)) suggestion_consider(&suggestion, "ToString");
    Type item;
    if (use->receiver && typing_item_type(use->receiver->type, &item) &&
        word_is_among(use->name, " Count Length "))
        suggestion.best = "Count()";
    return suggestion_offer(&suggestion, typing_not_native(use->pos, title_of(typing, use), NULL));
}

Status typing_stray_lambda(Typing *typing, const MemberUse *use) {
    if (is_empty(rows_of(class_of(use), use->name))) return unknown_member(typing, use);
    return typing_not_native(use->pos, title_of(typing, use), "a lambda");
}

static Status wrong_form(Typing *typing, const MemberUse *use, BuiltinForm form) {
    const char *title = title_of(typing, use);
    bool needs_receiver = form == METHOD || form == PROPERTY;
    if (needs_receiver && !use->receiver)
        return compile_error(use->pos, "%s is not static: write it after a value, as in x.%s", title,
                             use->name);
    if (!needs_receiver && use->receiver)
        return compile_error(use->pos, "%s is static: write it after the type's name, not after a value",
                             title);
    return compile_error(use->pos,
                         use->is_call ? "%s is not a method: write it without ()"
                                      : "%s is a method: write () after it",
                         title);
}

TypeName typing_param_name(const Builtin *row, unsigned param) {
    if (param >= PARAM_ANY) return (TypeName){"object"};
    bool has_item = type_has_parts(param) && (unsigned)row->item < PARAM_ANY;
    return type_name(has_item ? type_holding(param, type_of(row->item)) : type_of(param));
}

void typing_append_signature(const Builtin *row, Buffer *out) {
    size_t count = builtin_param_count(row), first = row->form == METHOD;
    buffer_printf(out, "%s(", out->size ? " or " : "");
    for (size_t a = first; a < count; a++)
        buffer_printf(out, "%s%s%s", a + row->optional >= count ? "[" : "", a > first ? ", " : "",
                      typing_param_name(row, row->params[a]).text);
    buffer_printf(out, "%s%.*s)", row->repeats ? "..." : "", row->optional, "]]]]]]]]");
}

static Status no_overload(Typing *typing, const MemberUse *use, BuiltinRange rows, BuiltinForm form) {
    Buffer given = {0}, taken = {0};
    bool may_be_null = false;
    buffer_printf(&given, "(");
    for (size_t a = 0; a < use->arg_count; a++) {
        Type type = use->args[a]->type;
        buffer_printf(&given, "%s%s", a ? ", " : "", type_name(type).text);
        may_be_null |= type.nullable && !type_of(type.id).nullable;
    }
    for (uint32_t f = rows.first; f < rows.end; f++)
        if (builtin_at(f)->form == form) typing_append_signature(builtin_at(f), &taken);
    buffer_printf(&given, ")");
    Status status = typing_not_native(use->pos, title_of(typing, use), given.bytes);
    status = status_hint(status, "%sit takes %s",
                         may_be_null ? "unwrap a nullable value with .Value or ??; " : "", taken.bytes);
    buffer_free(&given);
    buffer_free(&taken);
    return status;
}

static bool form_fits(const MemberUse *use, BuiltinForm form) {
    if (use->receiver) return form == (use->is_call ? METHOD : PROPERTY);
    return use->is_call ? form == STATIC_METHOD : form == STATIC_FIELD || form == STATIC_PROPERTY;
}

/* Every culture is the invariant one, so the overloads that differ only by a last culture need no rows. */
static bool ends_in_idle_culture(const MemberUse *use) {
    const Expr *last = use->arg_count ? use->args[use->arg_count - 1] : NULL;
    return last && last->kind == EXPR_CONSTANT && last->type.id == TYPE_CULTURE &&
           (word_is_among(use->name, " ToString ToUpper ToLower Compare ") ||
            strcmp(class_of(use), "Convert") == 0);
}

static Status call_member(Typing *typing, const MemberUse *use, BuiltinRange rows, Expr **out) {
    uint32_t function = rows.first;
    while (function < rows.end && !form_fits(use, builtin_at(function)->form)) function++;
    if (function == rows.end) return wrong_form(typing, use, builtin_at(rows.first)->form);
    BuiltinForm form = builtin_at(function)->form;

    Expr **args = ARENA_ARRAY(typing->arena, Expr *, use->arg_count + 1);
    size_t count = 0;
    if (use->receiver) args[count++] = use->receiver;
    for (size_t a = 0; a < use->arg_count; a++) args[count++] = use->args[a];
    bool found = typing_resolve(rows, form, args, count, &function);
    if (!found && ends_in_idle_culture(use)) found = typing_resolve(rows, form, args, --count, &function);
    if (!found) return no_overload(typing, use, rows, form);
    return typing_finish(use->pos, typing_apply(typing, use->pos, function, args, count), out);
}

static Status value_or_default(Typing *typing, const MemberUse *use, Expr **out) {
    Type plain = type_of(use->receiver->type.id);
    if (use->arg_count == 0)
        return typing_finish(
            use->pos, typing_call(typing, use->pos, "value or default", plain, &use->receiver, 1), out);
    if (use->arg_count > 1) return compile_error(use->pos, "GetValueOrDefault takes at most one argument");
    Expr *fallback;
    TRY(typing_convert(typing, use->pos, use->args[0], plain, &fallback));
    return typing_binary(typing, use->pos, BINARY_COALESCE, use->receiver, fallback, out);
}

static Status member_of_nullable(Typing *typing, const MemberUse *use, Expr **out) {
    Expr *value = use->receiver;
    const char *name = use->name;
    if (is_of_nullable(name)) {
        bool is_method = strcmp(name, "GetValueOrDefault") == 0;
        if (is_method != use->is_call) return wrong_form(typing, use, is_method ? METHOD : PROPERTY);
        if (is_method) return value_or_default(typing, use, out);
        if (strcmp(name, "Value") == 0)
            return typing_cast(typing, use->pos, value, type_of(value->type.id), out);
        return typing_finish(
            use->pos, typing_call(typing, use->pos, "is not null", type_of(TYPE_BOOL), &value, 1), out);
    }
    BuiltinRange common = rows_of("Object", name);
    if (!is_empty(common) && use->arg_count == 0) return call_member(typing, use, common, out);
    Status status = compile_error(use->pos, "%s has no member '%s'%s", type_name(value->type).text, name,
                                  is_empty(common) ? "" : " that takes arguments");
    Suggestion suggestion = {.wanted = name};
    if (!is_empty(rows_of(class_of(use), name))) {
        suggestion.best = arena_printf(typing->arena, ".Value.%s", name);
    } else {
        const char *const members[] = {"HasValue", "Value", "GetValueOrDefault", "ToString"};
        for (size_t m = 0; m < COUNT_OF(members); m++) suggestion_consider(&suggestion, members[m]);
    }
    return suggestion_offer(&suggestion, status);
}

/* Whether the call is one of Equals(object) or Equals(object, object), or means the same. */
static bool is_object_equals(const MemberUse *use) {
    if (strcmp(use->name, "Equals") != 0 || use->arg_count != (use->receiver ? 1 : 2)) return false;
    if (!use->receiver)
        return word_is_among(use->owner, " object Object ") ||
               (word_is_among(class_of(use), " DateTime TimeSpan Decimal Guid ") &&
                use->args[0]->type.id == use->args[1]->type.id);
    Type type = use->receiver->type;
    return typing_is_scalar(type) && type.id != TYPE_STRING &&
           (type.nullable || type_is_enum(type.id) || !typing_converts(use->args[0], type));
}

/* Values of two types are equal only if both are null. */
static Status object_equals(Typing *typing, const MemberUse *use, Expr **out) {
    SourcePos pos = use->pos;
    Expr *a = use->receiver ? use->receiver : use->args[0], *b = use->args[use->arg_count - 1];
    if (a->type.id != b->type.id)
        return typing_binary(typing, pos, BINARY_BIT_AND,
                             typing_call(typing, pos, "is null", type_of(TYPE_BOOL), &a, 1),
                             typing_call(typing, pos, "is null", type_of(TYPE_BOOL), &b, 1), out);
    if (!type_is_real(a->type.id)) return typing_binary(typing, pos, BINARY_EQUAL, a, b, out);
    /* NaN equals itself here, as it does in a search. */
    Expr *only_a = typing_pack(typing, pos, type_array_of(type_nullable(a->type)), &a, 1);
    TRY(typing_index_of(typing, pos, only_a, b, out));
    return typing_binary(typing, pos, BINARY_EQUAL, *out, typing_int(typing, pos, 0), out);
}

Status typing_member(Typing *typing, const MemberUse *use, Expr **out) {
    const Expr *receiver = use->receiver;
    if (receiver && receiver->type.id == TYPE_NONE)
        return compile_error(use->pos, "null has no member '%s'", use->name);
    if (is_object_equals(use)) return object_equals(typing, use, out);
    if (receiver && receiver->type.nullable && !type_of(receiver->type.id).nullable)
        return member_of_nullable(typing, use, out);
    BuiltinRange rows = rows_of(class_of(use), use->name);
    TRY(typing_collection_member(typing, use, out));
    if (!*out && is_empty(rows)) TRY(typing_linq(typing, use, out));
    if (*out) return typing_finish(use->pos, *out, out);
    if (is_empty(rows) && use->receiver && typing_has_text(use->receiver->type))
        rows = rows_of("Object", use->name);
    return is_empty(rows) ? unknown_member(typing, use) : call_member(typing, use, rows, out);
}
