/* The language's aggregates, as formulas over those that the engine has. */
#include "bind/csharp.h"
#include "bind/sql_lowering.h"
#include "bind/user_operator.h"

Status check_number(const Node *call, const Expr *argument) {
    if (type_is_number(argument->type.id)) return STATUS_OK;
    return compile_error(call->pos, "%s needs a number, not %s", call->text, type_name(argument->type).text);
}

static Status check_map_entry(const Node *call, Expr *arguments[2]) {
    TRY(check_comparable(arguments[0], "the key of MAP_AGG"));
    if (arguments[1]->type.nullable) return STATUS_OK;
    TypeName name = type_name(arguments[1]->type);
    return status_hint(
        compile_error(call->pos, "the values of a map must be able to be null, but %s is not", name.text),
        "write the cast (%s?)", name.text);
}

static Status bind_argument(Binder *binder, const Scope *rows, const Node *node, Name written, Expr **out) {
    TRY(bind_column_value(binder, rows, node, out));
    if (!written.text) return STATUS_OK;
    Type type;
    TRY(bind_column_type(binder, written, &type));
    return typing_convert(&binder->typing, node->pos, *out, type, out);
}

Status bind_aggregate_arguments(Binder *binder, const Scope *rows, const Node *call, Expr *arguments[2]) {
    const CallClauses *clauses = call->clauses;
    arguments[0] = arguments[1] = NULL;
    if (clauses->argument_count == 0) return STATUS_OK;
    if (binder->is_sql) return sql_bind_aggregate_argument(binder, rows, call, &arguments[0]);
    if (clauses->function == CALL_AGG) {
        UserAggregate *user;
        TRY(bind_user_aggregate(binder, rows, call, &user));
        for (size_t i = 0; i < user->arguments.count; i++) arguments[i] = user->arguments.values[i];
        return STATUS_OK;
    }
    TRY(bind_argument(binder, rows, call->children[0], clauses->types[0], &arguments[0]));
    if (clauses->distinct) TRY(check_comparable(arguments[0], "DISTINCT"));
    switch (clauses->function) {
    case CALL_COUNT:
    case CALL_ANY_VALUE:
    case CALL_ARRAY_AGG: return STATUS_OK;
    case CALL_MIN:
    case CALL_MAX:
        if (call->kind == NODE_AGGREGATE && arguments[0]->type.id == TYPE_USER) return STATUS_OK;
        return check_comparable(arguments[0], call->text);
    case CALL_MAP_AGG:
        TRY(bind_argument(binder, rows, call->children[1], clauses->types[1], &arguments[1]));
        return check_map_entry(call, arguments);
    default: return check_number(call, arguments[0]);
    }
}

static Expr *count_of(Aggregator *aggregator, Expr *argument) {
    return argument && argument->type.nullable ? aggregator->add(aggregator, AGGREGATE_COUNT, argument)
                                               : aggregator->add(aggregator, AGGREGATE_COUNT_ROWS, NULL);
}

static Expr *sum_of(Aggregator *aggregator, Expr *argument) {
    if (argument->type.id == TYPE_ULONG) argument = formula_as_double(&aggregator->formula, argument);
    return aggregator->add(aggregator, AGGREGATE_SUM, argument);
}

/* A sum of no values is null, so the division never sees a count of zero. */
static Expr *mean_of(Aggregator *aggregator, Expr *argument) {
    Expr *sum = sum_of(aggregator, argument);
    return formula_binary(&aggregator->formula, sum, BINARY_DIVIDE, count_of(aggregator, argument));
}

static Expr *square_root(Formula *f, Expr *value) {
    MemberUse use = {f->pos,          .owner = "Math", .name = "Sqrt",
                     .is_call = true, .arg_count = 1,  .args = &value};
    Expr *root = value;
    if (!f->status.error) f->status = typing_member(&f->binder->typing, &use, &root);
    return f->status.error ? value : root;
}

static Expr *spread_of(Aggregator *aggregator, CallKind function, Expr *argument) {
    Formula *f = &aggregator->formula;
    argument = formula_as_double(f, argument);
    Expr *squares = aggregator->add(aggregator, AGGREGATE_DEVIATION, argument);
    Expr *freedom = count_of(aggregator, argument);
    if (function == CALL_VAR || function == CALL_STDEV)
        freedom = formula_binary(f, freedom, BINARY_SUBTRACT, formula_long(f, 1));
    Expr *spread = formula_binary(f, formula_cast(f, squares, type_of(TYPE_DOUBLE)), BINARY_DIVIDE, freedom);
    if (function == CALL_STDEV || function == CALL_STDEVP) spread = square_root(f, spread);
    return formula_when(f, formula_binary(f, freedom, BINARY_GREATER, formula_long(f, 0)), spread);
}

static Expr *map_of(Aggregator *aggregator, Expr *arguments[2]) {
    Formula *f = &aggregator->formula;
    Expr *keys = aggregator->add(aggregator, AGGREGATE_ARRAY, arguments[0]);
    Expr *values = aggregator->add(aggregator, AGGREGATE_ARRAY, arguments[1]), *map = keys;
    if (!f->status.error) f->status = typing_new_map(&f->binder->typing, f->pos, keys, values, &map);
    return f->status.error ? keys : map;
}

static Expr *extreme_of(Aggregator *aggregator, AggregateKind kind, Expr *argument) {
    if (argument->type.id != TYPE_USER) return aggregator->add(aggregator, kind, argument);
    Formula *f = &aggregator->formula;
    Expr *values = aggregator->add(aggregator, AGGREGATE_ARRAY, argument), *extreme = values;
    if (!f->status.error)
        f->status = bind_user_extreme(f->binder, f->pos, kind == AGGREGATE_MIN, values, &extreme);
    return extreme;
}

Expr *lower_aggregate(Aggregator *aggregator, CallKind function, Expr *arguments[2]) {
    Expr *own =
        aggregator->formula.binder->is_sql ? sql_lower_aggregate(aggregator, function, arguments[0]) : NULL;
    if (own) return own;
    switch (function) {
    case CALL_COUNT: return formula_nullable(&aggregator->formula, count_of(aggregator, arguments[0]));
    case CALL_SUM: return sum_of(aggregator, arguments[0]);
    case CALL_AVG: return mean_of(aggregator, arguments[0]);
    case CALL_MIN: return extreme_of(aggregator, AGGREGATE_MIN, arguments[0]);
    case CALL_MAX: return extreme_of(aggregator, AGGREGATE_MAX, arguments[0]);
    case CALL_ANY_VALUE: return aggregator->add(aggregator, AGGREGATE_ANY, arguments[0]);
    case CALL_ARRAY_AGG: return aggregator->add(aggregator, AGGREGATE_ARRAY, arguments[0]);
    case CALL_MAP_AGG: return map_of(aggregator, arguments);
    default: return spread_of(aggregator, function, arguments[0]);
    }
}
