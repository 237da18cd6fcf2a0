/* How the scalar functions of Spark SQL are typed. Most go by the parameters of their row. */
#include "bind/sql_typing_internal.h"
#include "column/calendar.h"
#include "column/decimal.h"

#define DEFAULT_TIME_FORMAT "yyyy-MM-dd HH:mm:ss"

Status sql_wrong_argument(const SqlCall *call, size_t a, const char *wanted) {
    return compile_error(call->args[a]->pos ? call->args[a]->pos : call->pos,
                         "%s needs %s as argument %zu, and is given %s", call->name, wanted, a + 1,
                         sql_type_name(call->args[a]->type).text);
}

Status sql_take_argument(const SqlCall *call, size_t a, Type type) {
    if (!sql_casts_implicitly(call->args[a]->type, type))
        return sql_wrong_argument(call, a, sql_type_name(type).text);
    return sql_cast(call->typing, call->pos, call->args[a], type, &call->args[a]);
}

Status sql_try_constants(Typing *typing, Expr *call, Expr **out) {
    TRY(typing_finish(call->pos, call, out));
    if (call->kind != EXPR_CALL || builtin_at(call->function)->never_fails) return STATUS_OK;
    for (size_t a = 1; a < call->arg_count; a++)
        if (call->args[a]->kind != EXPR_CONSTANT) return STATUS_OK;
    Expr *trial = expr_like(typing->arena, call, call->args, call->arg_count);
    trial->args[0] = expr_constant(typing->arena, call->pos, call->args[0]->type, (Value){0});
    TRY(typing_constant(typing, trial, &(Value){0}));
    call->function =
        builtin_named(builtin_at(call->function)->name).end - 1; /* the safe row, if there is one */
    return STATUS_OK;
}

static Type declared_type(const Builtin *row, unsigned declared) {
    if (declared == PARAM_DATE) return type_date();
    return declared == TYPE_ARRAY ? type_holding(TYPE_ARRAY, sql_type(row->item)) : sql_type(declared);
}

Status sql_by_row(const SqlCall *call, Expr **out) {
    const Builtin *row = builtin_at(builtin_named(call->row).first);
    for (size_t a = 0; a < call->count; a++)
        TRY(sql_take_argument(call, a,
                              declared_type(row, row->params[MIN(a, builtin_param_count(row) - 1)])));
    Expr *result =
        sql_row(call->typing, call->pos, call->row, declared_type(row, row->result), call->args, call->count);
    return sql_try_constants(call->typing, result, out);
}

/* Another row, under the name of this call. */
static Status by_other_row(const SqlCall *call, const char *row, Expr **args, size_t count, Expr **out) {
    return sql_by_row(&(SqlCall){call->typing, call->pos, call->name, row, count, args}, out);
}

static Expr *argument_or(const SqlCall *call, size_t a, const char *text) {
    return a < call->count ? call->args[a] : typing_text(call->typing, call->pos, text);
}

static Status widen_arguments(const SqlCall *call) {
    return sql_widen(call->typing, call->pos,
                     arena_printf(call->typing->arena, "the arguments of %s", call->name), call->args,
                     call->count);
}

Status sql_if(const SqlCall *call, Expr **out) {
    return sql_choose(call->typing, call->pos, call->args, 3, out);
}

Status sql_coalesce(const SqlCall *call, Expr **out) {
    TRY(widen_arguments(call));
    *out = call->args[0];
    if (call->count > 1 && (*out)->type.id != TYPE_NONE)
        *out = typing_fold(call->typing, expr_node(call->typing->arena, call->pos, EXPR_COALESCE,
                                                   (*out)->type, call->args, call->count));
    return STATUS_OK;
}

Status sql_nullif(const SqlCall *call, Expr **out) {
    Expr *parts[] = {NULL, sql_null(call->typing, call->pos, call->args[0]->type), call->args[0]};
    TRY(sql_comparison(call->typing, call->pos, "=", call->args[0], call->args[1], &parts[0]));
    return sql_choose(call->typing, call->pos, parts, COUNT_OF(parts), out);
}

Status sql_extreme(const SqlCall *call, Expr **out) {
    Type type = sql_type(TYPE_NONE), common;
    for (size_t a = 0; a < call->count; a++, type = common)
        if (!sql_common_type(type, call->args[a]->type, &common))
            return sql_wrong_argument(call, a, sql_type_name(type).text);
    Expr **args = ARENA_ARRAY(call->typing->arena, Expr *, call->count + 1);
    for (size_t a = 0; a < call->count; a++)
        args[a] = sql_convert(call->typing, call->pos, call->args[a], type);
    args[call->count] = sql_type_argument(call->typing, call->pos, type);
    *out = sql_row(call->typing, call->pos, call->row, type, args, call->count + 1);
    return sql_check_comparable(type, call->name, call->pos);
}

/* The first argument keeps its type if it is a number. */
static Status take_number(const SqlCall *call) {
    return sql_take_argument(
        call, 0, sql_is_number(call->args[0]->type) ? call->args[0]->type : sql_type(TYPE_DOUBLE));
}

/* The row "sql.real abs" for "sql.abs" of a double, and so on. */
static Expr *by_kind_of_number(const SqlCall *call, Type result) {
    TypeId id = call->args[0]->type.id;
    const char *kind = id == TYPE_DECIMAL ? "decimal" : type_is_real(id) ? "real" : "integer";
    const char *row = arena_printf(call->typing->arena, "sql.%s %s", kind, call->row + strlen("sql."));
    return sql_row(call->typing, call->pos, row, result, call->args, 1);
}

Status sql_abs(const SqlCall *call, Expr **out) {
    TRY(take_number(call));
    Type type = call->args[0]->type;
    return sql_cast(call->typing, call->pos,
                    by_kind_of_number(call, type_is_integer(type.id) ? sql_type(TYPE_LONG) : type), type,
                    out);
}

Status sql_whole(const SqlCall *call, Expr **out) {
    TRY(take_number(call));
    Expr *x = call->args[0];
    return sql_cast(call->typing, call->pos,
                    type_is_integer(x->type.id) ? x : by_kind_of_number(call, x->type), sql_type(TYPE_LONG),
                    out);
}

Status sql_round(const SqlCall *call, Expr **out) {
    Typing *typing = call->typing;
    TRY(take_number(call));
    if (call->count > 1) TRY(sql_take_argument(call, 1, sql_type(TYPE_INT)));
    Expr *x = call->args[0], *decimals = call->count > 1 ? call->args[1] : typing_int(typing, call->pos, 0);
    Type type = x->type, result = type_is_integer(type.id) ? sql_type(TYPE_LONG) : type;
    if (type.id == TYPE_DECIMAL) {
        if (decimals->kind != EXPR_CONSTANT) return sql_wrong_argument(call, 1, "a constant");
        int places = (int)MAX(decimals->value.i64, -DECIMAL_MAX_SCALE),
            whole = type_precision(type) - type_scale(type);
        type = result = sql_bounded_decimal(MAX(whole, -places) + 1, MAX(MIN(places, type_scale(type)), 0));
    }
    const char *row = type_is_real(type.id) ? "sql.round real" : "sql.round exact";
    x = sql_row(typing, call->pos, row, result,
                EXPRS(x, decimals, sql_type_argument(typing, call->pos, result)));
    return sql_cast(typing, call->pos, x, type, out);
}

Status sql_concat(const SqlCall *call, Expr **out) {
    for (size_t a = 0; a < call->count; a++)
        if (call->args[a]->type.id == TYPE_ARRAY) return sql_concat_arrays(call, out);
    return sql_by_row(call, out);
}

Status sql_concat_ws(const SqlCall *call, Expr **out) {
    Type string = sql_type(TYPE_STRING);
    for (size_t a = 0; a < call->count; a++) {
        bool is_array = a > 0 && call->args[a]->type.id == TYPE_ARRAY;
        TRY(is_array ? sql_cast(call->typing, call->pos, call->args[a], type_holding(TYPE_ARRAY, string),
                                &call->args[a])
                     : sql_take_argument(call, a, string));
    }
    *out = sql_row(call->typing, call->pos, call->row, string, call->args, call->count);
    return STATUS_OK;
}

Status sql_replace(const SqlCall *call, Expr **out) {
    return by_other_row(call, call->row, EXPRS(call->args[0], call->args[1], argument_or(call, 2, "")), out);
}

Status sql_to_json(const SqlCall *call, Expr **out) {
    Expr *value = call->args[0];
    if (!sql_is_nested(value->type)) return sql_wrong_argument(call, 0, "a struct, an array or a map");
    *out = sql_row(call->typing, call->pos, call->row, sql_type(TYPE_STRING),
                   EXPRS(value, sql_type_argument(call->typing, call->pos, value->type)));
    return STATUS_OK;
}

static Expr *clock_of(const SqlCall *call) {
    return expr_constant(call->typing->arena, call->pos, type_timestamp(), (Value){.i64 = call->typing->now});
}

Status sql_now(const SqlCall *call, Expr **out) { return typing_finish(call->pos, clock_of(call), out); }

Status sql_today(const SqlCall *call, Expr **out) {
    return sql_cast(call->typing, call->pos, clock_of(call), type_date(), out);
}

/* The first argument as a timestamp. Only text needs the format. */
static Status read_time(const SqlCall *call, Expr *format, Expr **out) {
    if (call->args[0]->type.id == TYPE_DATETIME)
        return sql_cast(call->typing, call->pos, call->args[0], type_timestamp(), out);
    return by_other_row(call, "sql.to_timestamp", EXPRS(call->args[0], format), out);
}

Status sql_unix_timestamp(const SqlCall *call, Expr **out) {
    Expr *time = clock_of(call);
    if (call->count > 0 && sql_is_number(call->args[0]->type))
        return sql_wrong_argument(call, 0, "a string, a date or a timestamp");
    if (call->count > 0) TRY(read_time(call, argument_or(call, 1, DEFAULT_TIME_FORMAT), &time));
    *out = sql_row(call->typing, call->pos, "sql.unix_timestamp", sql_type(TYPE_LONG), &time, 1);
    return STATUS_OK;
}

Status sql_from_unixtime(const SqlCall *call, Expr **out) {
    TRY(sql_take_argument(call, 0, sql_type(TYPE_LONG)));
    Expr *time = sql_convert(call->typing, call->pos, call->args[0], type_timestamp());
    return by_other_row(call, "sql.date_format", EXPRS(time, argument_or(call, 1, DEFAULT_TIME_FORMAT)), out);
}

Status sql_to_timestamp(const SqlCall *call, Expr **out) {
    return call->count > 1 ? read_time(call, call->args[1], out)
                           : sql_cast(call->typing, call->pos, call->args[0], type_timestamp(), out);
}

Status sql_to_date(const SqlCall *call, Expr **out) {
    Expr *time = call->args[0];
    if (call->count > 1) TRY(read_time(call, call->args[1], &time));
    return sql_cast(call->typing, call->pos, time, type_date(), out);
}

Status sql_string_to_timestamp(const SqlCall *call, Expr **out) {
    TRY(sql_take_argument(call, 0, sql_type(TYPE_STRING)));
    Expr *readings[] = {sql_convert(call->typing, call->pos, call->args[0], type_timestamp()), NULL};
    TRY(read_time(call, typing_text(call->typing, call->pos, "MM/dd/yyyy HH:mm:ss"), &readings[1]));
    return sql_call(call->typing, call->pos, "coalesce", readings, 2, out);
}
