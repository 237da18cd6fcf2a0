/* Conversions. */
#include "bind/typing_internal.h"

static bool is_number_or_char(TypeId id) { return id == TYPE_CHAR || type_is_number(id); }

bool typing_widens(TypeId from, TypeId to) {
    if (from == to) return true;
    if (!is_number_or_char(from) || !is_number_or_char(to) || to == TYPE_CHAR || from == TYPE_DECIMAL)
        return false;
    if (to == TYPE_DECIMAL) return !type_is_real(from);
    if (type_is_real(from) || type_is_real(to)) return type_is_real(to) && from != TYPE_DOUBLE;
    return type_least(to) <= type_least(from) && type_greatest(to) >= type_greatest(from);
}

static bool type_converts(Type from, Type to) {
    if (from.id == TYPE_NONE) return to.nullable || to.id == TYPE_CULTURE;
    Type item;
    if (to.id == TYPE_SEQUENCE && !type_is_list(to))
        return typing_item_type(from, &item) && type_equal(item, type_part(to, 0));
    return (to.nullable || !from.nullable) && from.shape == to.shape && typing_widens(from.id, to.id);
}

static bool constant_fits(const Expr *value, TypeId to) {
    if (value->kind != EXPR_CONSTANT || value->type.nullable) return false;
    int64_t number = value->value.i64;
    if (value->type.id == TYPE_LONG) return to == TYPE_ULONG && number >= 0;
    if (value->type.id != TYPE_INT) return false;
    if (type_is_enum(to)) return number == 0;
    return type_is_integer(to) &&
           (number < 0 ? number >= type_least(to) : (uint64_t)number <= type_greatest(to));
}

bool typing_converts(const Expr *value, Type to) {
    return type_converts(value->type, to) || constant_fits(value, to.id);
}

Expr *typing_retype(Typing *typing, Expr *value, Type type) {
    if (type_equal(value->type, type)) return value;
    Expr *retyped = arena_copy(typing->arena, value, sizeof *value);
    retyped->type = type;
    return retyped;
}

Expr *typing_coerce(Typing *typing, SourcePos pos, Expr *value, Type to) {
    if (value->type.id == TYPE_NONE) /* a null culture is the current one, which is the invariant one */
        return expr_constant(typing->arena, value->pos, to, (Value){.is_null = to.nullable});
    if (to.id == TYPE_SEQUENCE) return typing_retype(typing, typing_items(typing, pos, value), to);
    if (value->type.nullable && !to.nullable)
        value = typing_call(typing, pos, "value", type_of(value->type.id), &value, 1);
    if (value->type.id != to.id)
        value = typing_call(typing, pos, "cast", (Type){to.id, value->type.nullable}, &value, 1);
    return typing_retype(typing, value, to);
}

/* "(a, b)" of a tuple, and "[key, value]" of a pair. */
static Expr *members_as_text(Typing *typing, SourcePos pos, Expr *value) {
    bool is_pair = value->type.id == TYPE_PAIR;
    size_t count = type_part_count(value->type);
    Expr *tuple = typing_local(typing, pos, value->type),
         **parts = ARENA_ARRAY(typing->arena, Expr *, 2 * count + 1);
    for (size_t m = 0; m < count; m++) {
        parts[2 * m] = typing_text(typing, pos, m ? ", " : is_pair ? "[" : "(");
        parts[2 * m + 1] = typing_as_text(typing, pos, typing_tuple_member(typing, pos, tuple, m));
    }
    parts[2 * count] = typing_text(typing, pos, is_pair ? "]" : ")");
    Type string = type_of(TYPE_STRING);
    Expr *choices[] = {typing_call(typing, pos, "is null", type_of(TYPE_BOOL), &tuple, 1),
                       typing_default(typing, pos, string),
                       typing_join_text(typing, pos, parts, 2 * count + 1)};
    return typing_let(typing, tuple, value, expr_node(typing->arena, pos, EXPR_CHOOSE, string, choices, 3));
}

bool typing_has_text(Type type) {
    if (type.id != TYPE_TUPLE && type.id != TYPE_PAIR)
        return !type_has_parts(type.id) && type.id != TYPE_BYTES;
    for (size_t m = 0; m < type_part_count(type); m++) {
        Type member = type_part(type, m);
        if (type_has_parts(member.id) || !typing_has_text(member)) return false;
    }
    return true;
}

Expr *typing_join_text(Typing *typing, SourcePos pos, Expr *const *parts, size_t count) {
    Expr *strings[] = {parts[0], parts[0], parts[0]};
    uint32_t concat = 0;
    typing_resolve(builtin_named("String.Concat"), STATIC_METHOD, strings, COUNT_OF(strings), &concat);
    return expr_call(typing->arena, pos, concat, type_of(TYPE_STRING), parts, count);
}

Expr *typing_as_text(Typing *typing, SourcePos pos, Expr *value) {
    Type string = type_of(TYPE_STRING);
    if (typing_converts(value, string)) return typing_coerce(typing, pos, value, string);
    if (type_has_parts(value->type.id)) return members_as_text(typing, pos, value);
    return typing_call(typing, pos, "Object.ToString", string, &value, 1);
}

static bool can_cast(Type from, Type to) {
    if (from.id == TYPE_NONE || type_has_parts(to.id)) return type_converts(from, to);
    return from.id == to.id || ((is_number_or_char(from.id) || type_is_enum(from.id)) &&
                                (is_number_or_char(to.id) || type_is_enum(to.id)));
}

static Status conversion_error(SourcePos pos, const char *verb, Type from, Type to) {
    TypeName name = type_name(to);
    Status status = compile_error(pos, "cannot %s %s to %s", verb, type_name(from).text, name.text);
    if (can_cast(from, to)) return status_hint(status, "write the cast (%s)", name.text);
    if (from.id == TYPE_NONE) return status_hint(status, "the type that can hold null is %s?", name.text);
    if (to.id == TYPE_STRING) return status_hint(status, "use .ToString()");
    if (from.id == TYPE_STRING && to.id < TYPE_STRING)
        return status_hint(status, "use %s.Parse(...)", type_table[to.id].name);
    return status;
}

Status typing_cast(Typing *typing, SourcePos pos, Expr *value, Type to, Expr **out) {
    if (!can_cast(value->type, to)) return conversion_error(pos, "cast", value->type, to);
    TypeId from = value->type.id;
    bool narrows = is_number_or_char(from) && from != TYPE_DECIMAL && !typing_widens(from, to.id);
    if (typing->is_checked && narrows && (type_is_integer(to.id) || to.id == TYPE_CHAR))
        value = typing_call(typing, pos, "checked cast", (Type){to.id, value->type.nullable}, &value, 1);
    return typing_finish(pos, typing_coerce(typing, pos, value, to), out);
}

Status typing_convert(Typing *typing, SourcePos pos, Expr *value, Type to, Expr **out) {
    if (!typing_converts(value, to)) return conversion_error(pos, "implicitly convert", value->type, to);
    return typing_finish(pos, typing_coerce(typing, pos, value, to), out);
}

bool typing_common_type(Type a, Type b, Type *common) {
    bool to_b = a.id == TYPE_NONE || typing_widens(a.id, b.id);
    *common = to_b ? b : a;
    common->nullable = a.nullable || b.nullable;
    if (a.id == b.id) return a.shape == b.shape;
    return to_b || b.id == TYPE_NONE || typing_widens(b.id, a.id);
}

bool typing_equality_type(Expr *a, Expr *b, TypeId *common) {
    uint32_t function;
    if (!typing_resolve(builtin_named("=="), OPERATOR, (Expr *[]){a, b}, 2, &function)) return false;
    *common = builtin_at(function)->params[0];
    return true;
}

bool typing_comparison_type(Type a, Type b, Type *common) {
    Expr left = {.kind = EXPR_COLUMN, .type = a}, right = {.kind = EXPR_COLUMN, .type = b};
    *common = (Type){.nullable = a.nullable || b.nullable};
    return typing_equality_type(&left, &right, &common->id);
}

Expr *typing_key_form(Typing *typing, Expr *value) {
    BuiltinRange rows = builtin_named("key");
    for (uint32_t f = rows.first; f < rows.end; f++)
        if (builtin_at(f)->result == value->type.id) return typing_apply(typing, value->pos, f, &value, 1);
    return value;
}

Status typing_require_bool(SourcePos pos, const Expr *value, const char *what) {
    if (type_equal(value->type, type_of(TYPE_BOOL))) return STATUS_OK;
    Status status = compile_error(pos, "%s must be a bool, not %s", what, type_name(value->type).text);
    return value->type.id == TYPE_BOOL ? status_hint(status, "compare it: `x == true`") : status;
}
