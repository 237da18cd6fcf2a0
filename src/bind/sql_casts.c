/* Spark SQL's CAST. */
#include "bind/sql_typing_internal.h"
#include "column/calendar.h"

Expr *sql_null(Typing *typing, SourcePos pos, Type type) {
    return expr_constant(typing->arena, pos, type_nullable(type), (Value){.is_null = true});
}

Expr *sql_type_argument(Typing *typing, SourcePos pos, Type type) {
    return expr_constant(typing->arena, pos, type_of(TYPE_LONG), (Value){.u64 = type_as_word(type)});
}

Expr *sql_row(Typing *typing, SourcePos pos, const char *name, Type result, Expr *const *args, size_t count) {
    return result.id == TYPE_NONE ? sql_null(typing, pos, result)
                                  : typing_call(typing, pos, name, result, args, count);
}

Expr *sql_fit_decimal(Typing *typing, SourcePos pos, Expr *value, Type to) {
    return sql_row(typing, pos, "sql.to decimal", to, EXPRS(value, sql_type_argument(typing, pos, to)));
}

static bool can_cast(Type from, Type to) {
    if (from.id == TYPE_NONE || to.id == TYPE_STRING) return true;
    if (to.id == TYPE_NONE) return false;
    if (!sql_is_nested(from) && !sql_is_nested(to)) {
        bool from_text_or_time = from.id == TYPE_STRING || from.id == TYPE_DATETIME;
        return from_text_or_time ||
               (to.id == TYPE_DATETIME ? !type_is_date(to) && from.id != TYPE_BOOL : true);
    }
    if (from.id != to.id || type_part_count(from) != type_part_count(to)) return false;
    for (size_t p = 0; from.shape != to.shape && p < type_part_count(from); p++)
        if (!can_cast(type_part(from, p), type_part(to, p))) return false;
    return true;
}

bool sql_casts_implicitly(Type from, Type to) {
    if (from.id == TYPE_NONE) return true;
    if (sql_is_nested(from) || sql_is_nested(to)) return type_equal(from, to);
    if (from.id == to.id || to.id == TYPE_STRING) return true;
    return from.id == TYPE_STRING ? to.id != TYPE_BOOL : sql_is_number(from) && sql_is_number(to);
}

/* Whether every value of one type is, bit for bit, its cast to the other. */
static bool keeps_bits(Type from, Type to) {
    if (from.id == TYPE_NONE || (from.id == to.id && from.shape == to.shape)) return true;
    if (from.id != to.id) return false;
    if (from.id == TYPE_DECIMAL)
        return type_scale(from) == type_scale(to) && type_precision(from) <= type_precision(to);
    if (from.id == TYPE_DATETIME) return type_is_date(from);
    for (size_t p = 0; p < type_part_count(from); p++)
        if (!keeps_bits(type_part(from, p), type_part(to, p))) return false;
    return true;
}

static Expr *convert_items(Typing *typing, SourcePos pos, Expr *array, Type to) {
    Expr *item = typing_item_local(typing, pos, array),
         *converted = sql_convert(typing, pos, item, type_part(to, 0));
    return typing_retype(typing, typing_pipe(typing, pos, array, PIPE_SELECT, item, &converted, 1), to);
}

/* A map's two members are the arrays of its keys and of its values. */
static Expr *convert_members(Typing *typing, SourcePos pos, Expr *value, Type to) {
    size_t count = type_part_count(to);
    Expr **members = ARENA_ARRAY(typing->arena, Expr *, count);
    for (size_t m = 0; m < count; m++) {
        Type type = type_part(to, m);
        if (to.id == TYPE_STRUCT) {
            members[m] = sql_convert(typing, pos, sql_field_at(typing, pos, value, m), type);
            continue;
        }
        members[m] = sql_convert(typing, pos, typing_tuple_member(typing, pos, value, m),
                                 type_holding(TYPE_ARRAY, type));
        if (m == 0)
            members[m] = sql_row(typing, pos, "sql.keys", members[m]->type,
                                 EXPRS(members[m], sql_type_argument(typing, pos, type)));
    }
    return sql_row(typing, pos, "pack", to, members, count);
}

/* Its locals are used nowhere else, so their numbers are given back, and casts that are written alike are
 * equal. */
static Expr *convert_nested(Typing *typing, SourcePos pos, Expr *value, Type to) {
    uint32_t first_local = typing->next_local;
    Expr *held = typing_local(typing, pos, value->type), *result;
    Expr *converted = (to.id == TYPE_ARRAY ? convert_items : convert_members)(typing, pos, held, to);
    status_free(
        typing_unless_null(typing, pos, held, value, converted, &result)); /* sql_cast checks its size */
    typing->next_local = first_local;
    return value->kind == EXPR_CONSTANT ? typing_fold_whole(typing, result) : result;
}

static Expr *to_boolean(Typing *typing, SourcePos pos, Expr *value) {
    Value zero = {.i64 = value->type.id == TYPE_DATETIME ? UNIX_EPOCH_TICKS : 0};
    return sql_row(typing, pos, "sql.<>", sql_type(TYPE_BOOL),
                   EXPRS(value, expr_constant(typing->arena, pos, value->type, zero)));
}

/* From a number, a boolean or a timestamp. */
static Expr *to_number(Typing *typing, SourcePos pos, Expr *value, Type to) {
    if (value->type.id == TYPE_DATETIME)
        value = sql_row(typing, pos, "sql.to seconds",
                        sql_type(type_is_integer(to.id) ? TYPE_LONG : TYPE_DOUBLE), &value, 1);
    if (to.id == TYPE_DECIMAL) return sql_fit_decimal(typing, pos, value, to);
    if (value->type.id == TYPE_DECIMAL)
        value = type_is_real(to.id)
                    ? sql_row(typing, pos, "sql.decimal to real", to, &value, 1)
                    : sql_row(typing, pos, "sql.decimal to bigint", sql_type(TYPE_LONG), &value, 1);
    return value->type.id == to.id ? value : sql_row(typing, pos, "sql.cast", to, &value, 1);
}

Expr *sql_convert(Typing *typing, SourcePos pos, Expr *value, Type to) {
    Type from = type_nullable(value->type);
    to.nullable = true;
    if (type_equal(from, to)) return typing_retype(typing, value, to);
    if (from.id == TYPE_NONE) return sql_null(typing, value->pos, to);
    if (keeps_bits(from, to)) return sql_row(typing, pos, "sql.retype", to, &value, 1);
    if (to.id == TYPE_STRING)
        return sql_row(typing, pos, "sql.spell", to, EXPRS(value, sql_type_argument(typing, pos, from)));
    if (sql_is_nested(to)) return convert_nested(typing, pos, value, to);
    if (type_is_date(from)) return sql_null(typing, pos, to);
    if (from.id == TYPE_STRING && to.id != TYPE_DECIMAL)
        return sql_row(typing, pos, "sql.read", to, EXPRS(value, sql_type_argument(typing, pos, to)));
    if (to.id == TYPE_DATETIME)
        return sql_row(typing, pos, type_is_date(to) ? "sql.midnight" : "sql.from seconds", to, &value, 1);
    return to.id == TYPE_BOOL ? to_boolean(typing, pos, value) : to_number(typing, pos, value, to);
}

Status sql_cast(Typing *typing, SourcePos pos, Expr *value, Type to, Expr **out) {
    if (!can_cast(value->type, to))
        return compile_error(pos, "cannot cast %s to %s", sql_type_name(value->type).text,
                             sql_type_name(to).text);
    return typing_finish(pos, sql_convert(typing, pos, value, to), out);
}

Status sql_constant(Typing *typing, Expr *expr, Type type, Value *out) {
    Type common;
    if (!sql_common_type(expr->type, type, &common) || common.id != type.id)
        return compile_error(expr->pos, "a constant %s is needed here, not %s", sql_type_name(type).text,
                             sql_type_name(expr->type).text);
    TRY(typing_constant(typing, sql_convert(typing, expr->pos, expr, type), out));
    return out->is_null ? compile_error(expr->pos, "this constant cannot be null") : STATUS_OK;
}
