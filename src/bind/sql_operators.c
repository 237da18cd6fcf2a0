/* Spark SQL's arithmetic. Where C#'s operator means the same, its row is called. */
#include <strings.h>

#include "bind/sql_typing_internal.h"
#include "column/decimal.h"

Expr *sql_shared_operator(Typing *typing, SourcePos pos, const char *symbol, TypeId id, Type result,
                          Expr *const *args, size_t count) {
    BuiltinRange rows = builtin_named(symbol);
    for (uint32_t f = rows.first; f < rows.end; f++)
        if (builtin_at(f)->params[0] == id && builtin_param_count(builtin_at(f)) == count)
            return typing_fold(typing, expr_call(typing->arena, pos, f, result, args, count));
    return NULL;
}

/* C# computes with narrow integers as ints, so the result is wrapped again. */
static Expr *compute_in(Typing *typing, SourcePos pos, const char *symbol, Type type, Expr *const *args,
                        size_t count) {
    TypeId id = MAX(type.id, TYPE_INT);
    return sql_convert(typing, pos, sql_shared_operator(typing, pos, symbol, id, sql_type(id), args, count),
                       type);
}

/* An integer constant counts with just the digits that it has. */
static Type decimal_type_of(const Expr *operand) {
    if (!sql_is_known(operand) || !type_is_integer(operand->type.id)) return sql_as_decimal(operand->type);
    int digits = 1;
    for (int64_t rest = operand->value.i64 / 10; rest != 0; rest /= 10) digits++;
    return type_decimal(digits, 0);
}

static Type decimal_result(char symbol, Type a, Type b) {
    enum { LEAST_SCALE = 6 }; /* of a product with more decimals than there can be */
    int a_whole = type_precision(a) - type_scale(a), b_whole = type_precision(b) - type_scale(b);
    int scale = MAX(type_scale(a), type_scale(b));
    if (symbol != '*')
        return sql_bounded_decimal(symbol == '%' ? MIN(a_whole, b_whole) : MAX(a_whole, b_whole) + 1, scale);
    int whole = a_whole + b_whole + 1;
    scale = type_scale(a) + type_scale(b);
    return sql_bounded_decimal(
        whole, scale <= DECIMAL_MAX_SCALE ? scale : MAX(DECIMAL_MAX_SCALE - whole, LEAST_SCALE));
}

/* A bare NULL takes the type of the other side. */
static Expr *of_decimals(Typing *typing, SourcePos pos, const char *symbol, Expr **args) {
    for (size_t a = 0; a < 2; a++) {
        Type type = decimal_type_of(args[args[a]->type.id == TYPE_NONE ? !a : a]);
        args[a] = sql_convert(typing, pos, args[a], type);
    }
    Type type = decimal_result(*symbol, args[0]->type, args[1]->type);
    Expr *exact = sql_row(typing, pos, arena_printf(typing->arena, "sql.decimal %s", symbol), type, args, 2);
    return *symbol == 'd' ? sql_convert(typing, pos, exact, sql_type(TYPE_LONG))
                          : sql_fit_decimal(typing, pos, exact, type);
}

/* Text counts as a double. */
static Type operand_type(const Expr *operand) {
    return operand->type.id == TYPE_STRING ? sql_type(TYPE_DOUBLE) : operand->type;
}

/* Each function from here on that returns an expression returns NULL if Spark has no such operator. */

static Expr *of_numbers(Typing *typing, SourcePos pos, const char *symbol, Expr **args) {
    Type type;
    if (!sql_common_type(operand_type(args[0]), operand_type(args[1]), &type)) return NULL;
    bool is_bitwise = strchr("&|^", *symbol), divides = strchr("/%d", *symbol);
    if (type.id == TYPE_NONE) type = sql_type(is_bitwise ? TYPE_INT : TYPE_DOUBLE);
    if (is_bitwise ? !type_is_integer(type.id) : !sql_is_number(type)) return NULL;
    if (*symbol == '/') type = sql_type(TYPE_DOUBLE);
    if (type.id == TYPE_DECIMAL) return of_decimals(typing, pos, symbol, args);
    for (size_t a = 0; a < 2; a++) args[a] = sql_convert(typing, pos, args[a], type);
    if (!divides) return compute_in(typing, pos, symbol, type, args, 2);
    Type whole = sql_type(TYPE_LONG);
    if (type_is_integer(type.id))
        return *symbol == '%' ? sql_row(typing, pos, "sql.%", type, args, 2)
                              : sql_row(typing, pos, "sql.div", whole, args, 2);
    args[1] = sql_row(typing, pos, "sql.divisor", type, &args[1], 1);
    if (*symbol != 'd') return compute_in(typing, pos, symbol, type, args, 2);
    return sql_convert(typing, pos, compute_in(typing, pos, "/", type, args, 2), whole);
}

/* A date and a count of days. */
static Expr *of_date(Typing *typing, SourcePos pos, const char *symbol, Expr **args) {
    bool is_swapped = *symbol == '+' && type_is_date(args[1]->type);
    Expr *date = args[is_swapped], *days = args[!is_swapped];
    if (!strchr("+-", *symbol) || !type_is_date(date->type) || !type_is_integer(days->type.id)) return NULL;
    return sql_row(typing, pos, *symbol == '+' ? "sql.date_add" : "sql.date_sub", type_date(),
                   EXPRS(date, days));
}

Status sql_binary(Typing *typing, SourcePos pos, const char *symbol, Expr *left, Expr *right, Expr **out) {
    Expr *args[] = {left, right};
    bool is_and = strcasecmp(symbol, "AND") == 0;
    if (is_and || strcasecmp(symbol, "OR") == 0) return sql_logic(typing, pos, is_and, args, out);
    if (strcmp(symbol, "||") == 0) return sql_call(typing, pos, "concat", args, 2, out);
    if (strchr("<=>!", *symbol)) return sql_comparison(typing, pos, symbol, left, right, out);
    bool has_time = left->type.id == TYPE_DATETIME || right->type.id == TYPE_DATETIME;
    Expr *result =
        (has_time ? of_date : of_numbers)(typing, pos, strcasecmp(symbol, "DIV") == 0 ? "div" : symbol, args);
    if (result) return typing_finish(pos, result, out);
    Status failure = compile_error(pos, "the operator %s cannot take %s and %s", symbol,
                                   sql_type_name(left->type).text, sql_type_name(right->type).text);
    return has_time ? status_hint(failure, "add an INTERVAL, or count with datediff or unix_timestamp")
                    : failure;
}

Status sql_unary(Typing *typing, SourcePos pos, const char *symbol, Expr *operand, Expr **out) {
    if (!strchr("+-~", *symbol)) {
        TRY(sql_require_boolean(typing, "the operand of NOT", &operand));
        return typing_finish(pos, sql_not(typing, pos, operand), out);
    }
    bool is_bitwise = *symbol == '~';
    Type type =
        operand->type.id == TYPE_NONE ? sql_type(is_bitwise ? TYPE_INT : TYPE_DOUBLE) : operand_type(operand);
    if (is_bitwise ? !type_is_integer(type.id) : !sql_is_number(type))
        return compile_error(pos, "the operator %s cannot take %s", symbol,
                             sql_type_name(operand->type).text);
    operand = sql_convert(typing, pos, operand, type);
    if (*symbol == '+') return typing_finish(pos, operand, out);
    if (type.id != TYPE_DECIMAL)
        return typing_finish(pos, compute_in(typing, pos, symbol, type, &operand, 1), out);
    operand = sql_shared_operator(typing, pos, symbol, type.id, type, &operand, 1);
    return typing_finish(pos, sql_fit_decimal(typing, pos, operand, type), out);
}
