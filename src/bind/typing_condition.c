/* `?:` and CASE, IN and LIKE. */
#include "bind/typing_internal.h"
#include "expr/value_set.h"

/* Of the parts of a choice: the values are at the odd places and at the last. */
static bool is_value(size_t part, size_t count) { return part % 2 == 1 || part + 1 == count; }

/* The place of the first value that does not convert to the type, or `count`. */
static size_t misfit(Expr *const *parts, size_t count, Type type) {
    size_t p = 0;
    while (p < count && (!is_value(p, count) || typing_converts(parts[p], type))) p++;
    return p;
}

static Status choice_error(SourcePos pos, Expr *const *parts, size_t count, Type widest) {
    size_t p = misfit(parts, count, widest);
    if (p == count) {
        Status status = compile_error(pos, "every branch is null, so there is no type");
        return status_hint(status, "give one a type, as in (string)null");
    }
    Type odd = parts[p]->type, common;
    Status status = compile_error(pos, "the branches have no common type: one is %s and another is %s",
                                  type_name(widest).text, type_name(odd).text);
    if (!typing_common_type(widest, odd, &common)) return status;
    if (odd.id == TYPE_NONE) return status_hint(status, "write (%s)null", type_name(common).text);
    return status_hint(status, "cast one of them to %s", type_name(common).text);
}

/* The type of the value to which all the others convert; the widest, if constants allow several. */
static Status choice_type(SourcePos pos, Expr *const *parts, size_t count, Type *chosen) {
    bool tried[TYPE_COUNT][2] = {{true, true}}, found = false; /* a bare null has no type to give */
    *chosen = type_of(TYPE_NONE);
    for (size_t p = 0; p < count; p++) {
        if (!is_value(p, count)) continue;
        Type type = parts[p]->type;
        if (tried[type.id][type.nullable] && (found || !type_is_list(*chosen))) continue;
        tried[type.id][type.nullable] = true;
        bool fits = misfit(parts, count, type) == count;
        bool wider = chosen->id == TYPE_NONE || typing_widens(chosen->id, type.id);
        if (fits != found ? fits : wider) *chosen = type;
        found |= fits;
    }
    return found ? STATUS_OK : choice_error(pos, parts, count, *chosen);
}

Status typing_best_type(Typing *typing, SourcePos pos, Expr **values, size_t count, Type *type) {
    Expr **parts = ARENA_NEW(typing->arena, Expr *, 2 * count);
    for (size_t v = 0; v < count; v++) parts[MIN(2 * v + 1, 2 * count - 2)] = values[v];
    return choice_type(pos, parts, 2 * count - 1, type);
}

Status typing_choose(Typing *typing, SourcePos pos, Expr **parts, size_t count, Expr **out) {
    for (size_t p = 0; p + 1 < count; p += 2)
        TRY(typing_require_bool(parts[p]->pos ? parts[p]->pos : pos, parts[p], "a condition"));
    Type type;
    TRY(choice_type(pos, parts, count, &type));
    Expr **args = ARENA_ARRAY(typing->arena, Expr *, count);
    for (size_t p = 0; p < count; p++)
        args[p] = is_value(p, count) ? typing_coerce(typing, pos, parts[p], type) : parts[p];
    Expr *choice = expr_node(typing->arena, pos, EXPR_CHOOSE, type, args, count);
    return typing_finish(pos, typing_fold(typing, choice), out);
}

typedef struct Constants {
    size_t count;
    Value *values;
} Constants;

Expr *typing_value_set(Typing *typing, SourcePos pos, TypeId id, const Value *values, size_t count) {
    Buffer table = {0};
    value_set_build(id, values, count, &table);
    Expr *set = expr_constant(typing->arena, pos, type_of(TYPE_STRING),
                              (Value){.str = str_view(table.bytes, table.size)});
    buffer_free(&table);
    return set;
}

static Expr *set_test(Typing *typing, SourcePos pos, Expr *value, TypeId id, Constants constants) {
    Expr *args[] = {typing_coerce(typing, pos, value, (Type){id, value->type.nullable}),
                    typing_value_set(typing, pos, id, constants.values, constants.count)};
    return typing_call(typing, pos, "in", type_of(TYPE_BOOL), args, 2);
}

static bool is_listable(const Expr *value, const Expr *item) {
    return item->kind == EXPR_CONSTANT && !item->value.is_null && value->type.id != TYPE_DECIMAL &&
           item->type.id != TYPE_DECIMAL;
}

static Status add_alternative(Typing *typing, SourcePos pos, Expr *test, Expr **any) {
    if (*any) return typing_binary(typing, pos, BINARY_OR, *any, test, any);
    return typing_finish(pos, test, any);
}

/* The constants go into one set for each type in which they are compared. The rest are compared in turn. */
Status typing_in(Typing *typing, SourcePos pos, Expr *value, Expr **list, size_t count, Expr **out) {
    TypeId id = value->type.id;
    if (id != TYPE_STRING && id != TYPE_CHAR && !type_is_number(id))
        return status_hint(
            compile_error(pos, "IN takes a string or a number, not %s", type_name(value->type).text),
            "write the comparisons out with == and OR");
    Constants sets[TYPE_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        if (!typing_equality_type(value, list[i], &id))
            return compile_error(list[i]->pos ? list[i]->pos : pos, "IN cannot compare %s with %s",
                                 type_name(value->type).text, type_name(list[i]->type).text);
        if (!is_listable(value, list[i])) continue;
        Value item = typing_coerce(typing, pos, list[i], type_of(id))->value;
        ARENA_PUSH(typing->arena, sets[id].values, sets[id].count, item);
    }
    Expr *any = NULL, *test;
    for (id = 0; id < TYPE_COUNT; id++)
        if (sets[id].count)
            TRY(add_alternative(typing, pos, set_test(typing, pos, value, id, sets[id]), &any));
    for (size_t i = 0; i < count; i++) {
        if (is_listable(value, list[i])) continue;
        TRY(typing_binary(typing, pos, BINARY_EQUAL, value, list[i], &test));
        TRY(add_alternative(typing, pos, test, &any));
    }
    *out = any ? any : expr_constant(typing->arena, pos, type_of(TYPE_BOOL), (Value){0});
    return STATUS_OK;
}

Status typing_like(Typing *typing, SourcePos pos, Expr *text, Expr *pattern, Expr *escape, Expr **out) {
    Type string = type_of(TYPE_STRING);
    if (!typing_converts(text, string) || !typing_converts(pattern, string))
        return compile_error(pos, "LIKE takes two strings, not %s and %s", type_name(text->type).text,
                             type_name(pattern->type).text);
    if (escape && !type_equal(escape->type, type_of(TYPE_CHAR)))
        return compile_error(pos, "ESCAPE takes a char such as '!', not %s", type_name(escape->type).text);
    Expr *args[] = {text, pattern, escape};
    return typing_finish(pos, typing_apply(typing, pos, builtin_named("like").first, args, escape ? 3 : 2),
                         out);
}
