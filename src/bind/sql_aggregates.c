/* Where Spark SQL's aggregates and window functions differ from U-SQL's. */
#include "bind/sql_lowering.h"
#include "bind/typing_internal.h"
#include "column/decimal.h"
#include "expr/sql_types.h"

enum { SUM_EXTRA_DIGITS = 10 };

/* A struct of them all, or null if any is. */
static Status bind_counted_values(Binder *binder, const Scope *rows, const Node *call, Expr **out) {
    Formula f = {binder, call->pos};
    size_t count = call->clauses->argument_count;
    Expr **values = ARENA_NEW(binder->arena, Expr *, count), *has_all = formula_bool(&f, true);
    const char **names = ARENA_NEW(binder->arena, const char *, count);
    for (size_t a = 0; a < count; a++) {
        TRY(bind_column_value(binder, rows, call->children[a], &values[a]));
        has_all = formula_binary(&f, has_all, BINARY_AND, formula_is_not_null(&f, values[a]));
        names[a] = "value";
    }
    *out = formula_when(&f, has_all,
                        call->clauses->distinct ? sql_struct(&binder->typing, f.pos, names, values, count)
                                                : has_all);
    return f.status;
}

static Status convert_number(Binder *binder, const Node *call, bool as_double, Expr **value) {
    Type type = (*value)->type;
    if (!sql_is_number(type) && type.id != TYPE_STRING)
        return compile_error(call->pos, "%s needs a number, not %s", call->text, sql_type_name(type).text);
    if (!as_double && type.id != TYPE_STRING) return STATUS_OK;
    return sql_cast(&binder->typing, call->pos, *value, sql_type(TYPE_DOUBLE), value);
}

Status sql_bind_aggregate_argument(Binder *binder, const Scope *rows, const Node *call, Expr **out) {
    const CallClauses *clauses = call->clauses;
    if (clauses->function == CALL_COUNT_IF) {
        Formula f = {binder, call->pos};
        TRY(bind_condition(binder, rows, call->children[0], "count_if", out));
        *out = formula_when(&f, *out, formula_bool(&f, true));
        return f.status;
    }
    if (clauses->function == CALL_COUNT && clauses->argument_count > 1)
        TRY(bind_counted_values(binder, rows, call, out));
    else
        TRY(bind_column_value(binder, rows, call->children[0], out));
    if (clauses->distinct) TRY(sql_check_comparable((*out)->type, "DISTINCT", call->pos));
    switch (clauses->function) {
    case CALL_COUNT:
        if (!clauses->distinct && (*out)->kind == EXPR_CONSTANT && !(*out)->value.is_null) *out = NULL;
        return STATUS_OK;
    case CALL_ANY_VALUE:
    case CALL_ARRAY_AGG: return STATUS_OK;
    case CALL_MIN:
    case CALL_MAX:
    case CALL_COLLECT_SET: return sql_check_comparable((*out)->type, call->text, call->pos);
    default:
        return convert_number(binder, call, clauses->function != CALL_SUM && clauses->function != CALL_AVG,
                              out);
    }
}

static Expr *as_double(Formula *f, Expr *value) {
    Expr *out = value;
    if (!f->status.error)
        f->status = sql_cast(&f->binder->typing, f->pos, value, sql_type(TYPE_DOUBLE), &out);
    return f->status.error ? value : out;
}

static Expr *sum_of(Aggregator *aggregator, Expr *argument) {
    Expr *sum = aggregator->add(aggregator, AGGREGATE_SUM, argument);
    if (sum->type.id != TYPE_DECIMAL) return sum;
    int precision = MIN(type_precision(sum->type) + SUM_EXTRA_DIGITS, DECIMAL_MAX_SCALE);
    return formula_retype(&aggregator->formula, sum, type_decimal(precision, type_scale(sum->type)));
}

/* A sum of bigints could wrap. */
static Expr *mean_of(Aggregator *aggregator, Expr *argument) {
    Formula *f = &aggregator->formula;
    Expr *sum = sum_of(aggregator, argument->type.id == TYPE_LONG ? as_double(f, argument) : argument);
    return formula_binary(f, as_double(f, sum), BINARY_DIVIDE,
                          aggregator->add(aggregator, AGGREGATE_COUNT, argument));
}

static Expr *negated(Formula *f, Expr *value) {
    Expr *out = value;
    if (!f->status.error) f->status = typing_unary(&f->binder->typing, f->pos, UNARY_MINUS, value, &out);
    return f->status.error ? value : out;
}

/* To the engine NaN is the least number, which makes it the greatest once the signs are turned. */
static Expr *extreme_of(Aggregator *aggregator, bool is_least, Expr *argument) {
    Formula *f = &aggregator->formula;
    Typing *typing = &f->binder->typing;
    if (type_is_real(argument->type.id))
        return negated(
            f, aggregator->add(aggregator, is_least ? AGGREGATE_MAX : AGGREGATE_MIN, negated(f, argument)));
    if (!sql_is_nested(argument->type)) return NULL;
    Expr *both = aggregator->add(aggregator, is_least ? AGGREGATE_MIN : AGGREGATE_MAX,
                                 sql_with_order(typing, argument));
    return sql_without_order(typing, both, argument->type);
}

/* The engine's array holds nulls, and is null for no rows. */
static Expr *list_of(Aggregator *aggregator, bool is_set, Expr *argument) {
    Formula *f = &aggregator->formula;
    Typing *typing = &f->binder->typing;
    Expr *all = aggregator->add(aggregator, AGGREGATE_ARRAY, argument);
    Expr *items =
        formula_binary(f, all, BINARY_COALESCE, expr_constant(typing->arena, f->pos, all->type, (Value){0}));
    Expr *item = typing_item_local(typing, f->pos, items);
    items = typing_pipe(typing, f->pos, items, PIPE_WHERE, item, EXPRS(formula_is_not_null(f, item)));
    item = typing_item_local(typing, f->pos, items);
    if (is_set)
        items = typing_pipe(typing, f->pos, items, PIPE_DISTINCT, item, EXPRS(sql_key_form(typing, item)));
    return typing_collect(typing, f->pos, items, all->type);
}

Expr *sql_lower_aggregate(Aggregator *aggregator, CallKind function, Expr *argument) {
    switch (function) {
    case CALL_COUNT_IF: return lower_aggregate(aggregator, CALL_COUNT, (Expr *[]){argument, NULL});
    case CALL_SUM: return sum_of(aggregator, argument);
    case CALL_AVG: return mean_of(aggregator, argument);
    case CALL_MIN:
    case CALL_MAX: return extreme_of(aggregator, function == CALL_MIN, argument);
    case CALL_ARRAY_AGG:
    case CALL_COLLECT_SET: return list_of(aggregator, function == CALL_COLLECT_SET, argument);
    default: return NULL;
    }
}

static Status bind_bound(Binder *binder, const Scope *rows, const CallClauses *clauses, int side, Expr *key,
                         Expr **out) {
    Node *distance = clauses->distances[side];
    *out = key;
    if (!distance) return STATUS_OK;
    bool is_interval = distance->kind == NODE_INTERVAL;
    if (is_interval ? key->type.id != TYPE_DATETIME : !sql_is_number(key->type) && !type_is_date(key->type))
        return compile_error(distance->pos, "a RANGE over %s cannot be bounded by %s",
                             sql_type_name(key->type).text, is_interval ? "an interval" : "a number");
    bool adds = ((side ? clauses->last : clauses->first) > 0) != clauses->order.keys->descending;
    Node bound = {NODE_BINARY, distance->pos, .child_count = 2,
                  .children = (Node *[]){clauses->order.keys->value, distance}, .text = adds ? "+" : "-"};
    return bind_expression(binder, rows, &bound, out);
}

Status sql_bind_range(Binder *binder, const Scope *rows, const Node *call, Expr *columns[RANGE_COLUMNS]) {
    const CallClauses *clauses = call->clauses;
    TRY(bind_column_value(binder, rows, clauses->order.keys->value, &columns[RANGE_KEY]));
    for (int side = 0; side < 2; side++)
        TRY(bind_bound(binder, rows, clauses, side, columns[RANGE_KEY], &columns[RANGE_FIRST + side]));
    return sql_widen(&binder->typing, call->pos, "the bounds of a RANGE", columns, RANGE_COLUMNS);
}

Status sql_bind_window(Binder *binder, const Scope *scope, const Node *call, Expr **out) {
    TRY(bind_window(binder, scope, call, out));
    CallKind function = call->clauses->function;
    if (function >= CALL_ROW_NUMBER && function <= CALL_NTILE)
        *out = typing_call(&binder->typing, call->pos, "sql.row position", sql_type(TYPE_INT), out, 1);
    return STATUS_OK;
}
