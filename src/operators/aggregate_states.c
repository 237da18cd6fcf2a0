#include "operators/aggregate_states.h"

static const AggregateType *type_of_aggregate(const StageAggregate *aggregate) {
    static const AggregateType *const types[] = {
        [AGGREGATE_COUNT_ROWS] = &count_aggregate, [AGGREGATE_COUNT] = &count_aggregate,
        [AGGREGATE_SUM] = &integer_sum_aggregate,  [AGGREGATE_MIN] = &min_aggregate,
        [AGGREGATE_MAX] = &max_aggregate,          [AGGREGATE_DEVIATION] = &deviation_aggregate,
        [AGGREGATE_ANY] = &any_aggregate,          [AGGREGATE_ARRAY] = &array_aggregate,
    };
    AggregateKind kind = aggregate->function.kind;
    if (kind == AGGREGATE_SUM && type_is_real(aggregate->argument_type)) return &real_sum_aggregate;
    if (kind == AGGREGATE_SUM && aggregate->argument_type == TYPE_DECIMAL) return &decimal_sum_aggregate;
    return types[kind];
}

void aggregate_states_init(Rows *states, const Type *types, size_t count, const char *purpose) {
    rows_init(states, types, count, purpose);
    for (size_t c = 0; c < count; c++)
        if (types[c].nullable) rows_allow_nulls(states, c);
}

Status aggregate_update(const StageAggregate *aggregate, const Batch *input, Grouping by, Vector *state) {
    const Aggregate *function = &aggregate->function;
    const Vector *argument =
        function->kind == AGGREGATE_COUNT_ROWS ? NULL : &input->columns[function->column];
    return status_at(type_of_aggregate(aggregate)->update(argument, by, state), function->pos);
}

Status aggregate_merge(const StageAggregate *aggregate, const Vector *partial, Grouping by, Vector *state) {
    return status_at(type_of_aggregate(aggregate)->merge(partial, by, state), aggregate->function.pos);
}

Status aggregate_result(const StageAggregate *aggregate, const Vector *state, size_t rows, Arena *arena,
                        Vector *result) {
    const AggregateType *type = type_of_aggregate(aggregate);
    *result = state[0];
    return type->finish
               ? status_at(type->finish(aggregate, state, rows, arena, result), aggregate->function.pos)
               : STATUS_OK;
}
