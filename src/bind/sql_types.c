/* The type in which Spark SQL brings two values together. */
#include "bind/sql_typing_internal.h"
#include "column/decimal.h"
#include "column/name_index.h"

bool sql_is_number(Type type) {
    return type_is_integer(type.id) || type_is_real(type.id) || type.id == TYPE_DECIMAL;
}

Type sql_as_decimal(Type type) {
    static const uint8_t digits[TYPE_COUNT] = {
        [TYPE_SBYTE] = 3, [TYPE_SHORT] = 5, [TYPE_INT] = 10, [TYPE_LONG] = 20};
    return digits[type.id] ? type_decimal(digits[type.id], 0) : type;
}

Type sql_bounded_decimal(int whole_digits, int scale) {
    return type_decimal(MIN(whole_digits + scale, DECIMAL_MAX_SCALE), scale);
}

static Type wider_number(Type a, Type b) {
    if (a.id != TYPE_DECIMAL && b.id != TYPE_DECIMAL) return sql_type(MAX(a.id, b.id));
    if (type_is_real(a.id) || type_is_real(b.id)) return sql_type(TYPE_DOUBLE);
    a = sql_as_decimal(a);
    b = sql_as_decimal(b);
    return sql_bounded_decimal(MAX(type_precision(a) - type_scale(a), type_precision(b) - type_scale(b)),
                               MAX(type_scale(a), type_scale(b)));
}

static bool widen(Type a, Type b, bool to_string, Type *wider);

/* Structs must have the same names in the same order, and take the spelling of the first. */
static bool widen_parts(Type a, Type b, bool to_string, Type *wider) {
    size_t count = type_part_count(a);
    bool is_struct = a.id == TYPE_STRUCT, fits = count == type_part_count(b);
    Arena arena = {0};
    Type *parts = ARENA_ARRAY(&arena, Type, count);
    const char **names = ARENA_ARRAY(&arena, const char *, count);
    for (size_t p = 0; fits && p < count; p++) {
        if (is_struct) names[p] = arena_printf(&arena, "%s", type_field_name(a, p));
        fits = (!is_struct || names_match(names[p], type_field_name(b, p))) &&
               widen(type_part(a, p), type_part(b, p), to_string, &parts[p]);
    }
    if (fits) *wider = is_struct ? type_struct(names, parts, count) : type_generic(a.id, parts, count);
    arena_free(&arena);
    return fits;
}

static bool widen(Type a, Type b, bool to_string, Type *wider) {
    *wider = type_nullable(a.id == TYPE_NONE ? b : a);
    if (b.id == TYPE_NONE || type_equal(*wider, type_nullable(b))) return true;
    if (sql_is_nested(a) || sql_is_nested(b)) return a.id == b.id && widen_parts(a, b, to_string, wider);
    if (sql_is_number(a) && sql_is_number(b)) {
        *wider = wider_number(a, b);
        return true;
    }
    bool are_times = a.id == TYPE_DATETIME && b.id == TYPE_DATETIME;
    *wider = are_times ? type_timestamp() : sql_type(TYPE_STRING);
    return are_times || (to_string && (a.id == TYPE_STRING || b.id == TYPE_STRING) && a.id != TYPE_BOOL &&
                         b.id != TYPE_BOOL);
}

bool sql_wider_type(Type a, Type b, Type *wider) { return widen(a, b, true, wider); }

bool sql_common_type(Type a, Type b, Type *common) { return widen(a, b, false, common); }

Status sql_widen(Typing *typing, SourcePos pos, const char *what, Expr **values, size_t count) {
    Type type = sql_type(TYPE_NONE), wider;
    /* A string comes first, as it may join types that have nothing else in common. */
    for (size_t v = 0; v < count; v++)
        if (values[v]->type.id == TYPE_STRING) type = values[v]->type;
    for (size_t v = 0; v < count; v++, type = wider)
        if (!sql_wider_type(type, values[v]->type, &wider))
            return compile_error(pos, "%s have no common type: one is %s and another is %s", what,
                                 sql_type_name(type).text, sql_type_name(values[v]->type).text);
    for (size_t v = 0; v < count; v++) TRY(sql_cast(typing, pos, values[v], type, &values[v]));
    return STATUS_OK;
}

Type sql_column_type(Type type, Arena *arena) {
    if (!sql_is_nested(type)) return type.id == TYPE_NONE ? sql_type(TYPE_STRING) : type_nullable(type);
    size_t count = type_part_count(type);
    Type *parts = ARENA_ARRAY(arena, Type, count);
    const char **names = ARENA_ARRAY(arena, const char *, count);
    for (size_t p = 0; p < count; p++) {
        parts[p] = sql_column_type(type_part(type, p), arena);
        if (type.id == TYPE_STRUCT) names[p] = arena_printf(arena, "%s", type_field_name(type, p));
    }
    return type.id == TYPE_STRUCT ? type_struct(names, parts, count) : type_generic(type.id, parts, count);
}
