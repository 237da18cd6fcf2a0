#include "bind/sql_intervals.h"

#include "bind/sql_typing_internal.h"
#include "column/calendar.h"

static Expr *long_constant(Typing *typing, SourcePos pos, int64_t number) {
    return expr_constant(typing->arena, pos, sql_type(TYPE_LONG), (Value){.i64 = number});
}

SqlOperand sql_interval_literal(Typing *typing, const Node *literal) {
    const int64_t most = 12 * MAX_YEAR; /* any more would give null too, but might wrap */
    int64_t months = literal->children[0]->literal.value.i64;
    return (SqlOperand){long_constant(typing, literal->pos, literal->children[1]->literal.value.i64), true,
                        strcmp(literal->text, "second") == 0, MIN(MAX(months, -most), most)};
}

Status sql_operand_value(SqlOperand operand, SourcePos pos, Expr **out) {
    *out = operand.value;
    if (!operand.is_interval) return STATUS_OK;
    if (!operand.unit)
        return compile_error(pos,
                             "an INTERVAL can only be added to a time, subtracted from one, or compared");
    return status_hint(
        compile_error(pos, "the difference of two times is an interval, which is no value here"),
        "CAST it to bigint, compare it with an INTERVAL, or use datediff");
}

Status sql_cast_operand(Typing *typing, SourcePos pos, SqlOperand operand, Type to, Expr **out) {
    if (operand.unit && type_is_integer(to.id))
        TRY(sql_binary(typing, pos, "DIV", operand.value, long_constant(typing, pos, operand.unit), out));
    else
        TRY(sql_operand_value(operand, pos, out));
    return sql_cast(typing, pos, *out, to, out);
}

static Status move_time(Typing *typing, SourcePos pos, Expr *time, int sign, SqlOperand by, SqlOperand *out) {
    Type given = time->type, type = type_is_date(given) && !by.has_time ? given : type_timestamp();
    if (!sql_casts_implicitly(given, type))
        return compile_error(pos, "an INTERVAL moves a date or a timestamp, not %s",
                             sql_type_name(given).text);
    time = sql_convert(typing, pos, time, type);
    if (by.months)
        time = sql_row(typing, pos, "sql.add months", type,
                       EXPRS(time, long_constant(typing, pos, sign * by.months)));
    if (sign < 0) TRY(sql_unary(typing, pos, "-", by.value, &by.value));
    time = sql_row(typing, pos, "sql.add microseconds", type, EXPRS(time, by.value));
    *out = (SqlOperand){0};
    return sql_cast(typing, pos, time, given.id == TYPE_STRING ? given : type, &out->value);
}

static Status subtract_times(Typing *typing, SourcePos pos, Expr *end, Expr *start, SqlOperand *out) {
    bool has_time = !type_is_date(end->type) || !type_is_date(start->type);
    *out = (SqlOperand){NULL, true, has_time,
                        .unit = (has_time ? TICKS_PER_SECOND : TICKS_PER_DAY) / TICKS_PER_MICROSECOND};
    return typing_finish(
        pos, sql_row(typing, pos, "sql.microseconds between", sql_type(TYPE_LONG), EXPRS(end, start)),
        &out->value);
}

/* In doubles, so that a product that is too large does not wrap. */
static Status scale(Typing *typing, SourcePos pos, const char *symbol, Expr *length, Expr *factor,
                    SqlOperand *out) {
    *out = (SqlOperand){NULL, true, true};
    TRY(sql_binary(typing, pos, symbol, sql_convert(typing, pos, length, sql_type(TYPE_DOUBLE)), factor,
                   &length));
    TRY(sql_call(typing, pos, "round", &length, 1, &length));
    return sql_cast(typing, pos, length, sql_type(TYPE_LONG), &out->value);
}

Status sql_operate(Typing *typing, SourcePos pos, const char *symbol, SqlOperand *left, SqlOperand right) {
    bool adds = *symbol == '+', subtracts = *symbol == '-';
    if (!left->is_interval && !right.is_interval) {
        if (subtracts && left->value->type.id == TYPE_DATETIME && right.value->type.id == TYPE_DATETIME)
            return subtract_times(typing, pos, left->value, right.value, left);
        return sql_binary(typing, pos, symbol, left->value, right.value, &left->value);
    }
    SqlOperand interval = left->is_interval ? *left : right, other = left->is_interval ? right : *left;
    if (!other.is_interval && (adds || (subtracts && right.is_interval)))
        return move_time(typing, pos, other.value, adds ? 1 : -1, interval, left);
    if (interval.months || other.months)
        return compile_error(pos,
                             "an INTERVAL of months can only be added to a time, or subtracted from one");
    if (!other.is_interval && (*symbol == '*' || (*symbol == '/' && left->is_interval)))
        return scale(typing, pos, symbol, interval.value, other.value, left);
    if (!other.is_interval || !strchr("+-<=>!", *symbol))
        return compile_error(pos, "the operator %s cannot take an interval here", symbol);
    *left = (SqlOperand){NULL, adds || subtracts, interval.has_time || other.has_time};
    return sql_binary(typing, pos, symbol, interval.value, other.value, &left->value);
}
