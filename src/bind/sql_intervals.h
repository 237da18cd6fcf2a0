/* Spark SQL's intervals. No column holds one, so they live only between the operators of an expression. */
#pragma once

#include "bind/sql_typing.h"
#include "syntax/node.h"

/* A value or an interval. */
typedef struct SqlOperand {
    Expr *value; /* of an interval, its microseconds */
    bool is_interval;
    bool has_time; /* it has a unit below a day, so it makes a timestamp of a date */
    int64_t months;
    int64_t unit; /* of a difference of times: the microseconds that CAST counts as one. Else 0 */
} SqlOperand;

SqlOperand sql_interval_literal(Typing *typing, const Node *literal);
/* As sql_binary. `*left` becomes the result. */
MUST_USE Status sql_operate(Typing *typing, SourcePos pos, const char *symbol, SqlOperand *left,
                            SqlOperand right);
MUST_USE Status sql_cast_operand(Typing *typing, SourcePos pos, SqlOperand operand, Type to, Expr **out);
/* An interval is an error. */
MUST_USE Status sql_operand_value(SqlOperand operand, SourcePos pos, Expr **out);
