#include "plan/stage.h"

#include <stdlib.h>

int compare_hashes(const void *a, const void *b) {
    return (load_u64(a) > load_u64(b)) - (load_u64(a) < load_u64(b));
}

bool hashes_contain(const Stage *stage, Span hashes, uint64_t hash) {
    return bsearch(&hash, STAGE_ITEMS(stage, uint64_t, hashes), hashes.count, sizeof hash, compare_hashes);
}

Type *sort_key_columns(const SortKey *keys, size_t key_count, const Type *columns, size_t column_count,
                       Arena *arena) {
    Type *types = ARENA_NEW(arena, Type, column_count);
    for (size_t k = 0; k < key_count; k++) types[keys[k].column] = columns[keys[k].column];
    return types;
}

size_t aggregate_state_types(AggregateKind kind, TypeId argument, Type types[MOST_STATE_COLUMNS]) {
    for (size_t i = 0; i < MOST_STATE_COLUMNS; i++) types[i] = type_of(TYPE_LONG);
    switch (kind) {
    case AGGREGATE_COUNT_ROWS:
    case AGGREGATE_COUNT: return 1;
    case AGGREGATE_MIN:
    case AGGREGATE_MAX:
    case AGGREGATE_ANY: types[0] = (Type){argument, true}; return 1;
    case AGGREGATE_ARRAY: types[0] = type_of(TYPE_BYTES); return 1;
    case AGGREGATE_DEVIATION: /* the result, the mean and the count */
        types[0] = (Type){TYPE_DOUBLE, true};
        types[1] = type_of(TYPE_DOUBLE);
        return 3;
    case AGGREGATE_SUM: break;
    }
    /* An integer sum also counts how often it has wrapped, since it may yet come back into range. */
    types[0] = (Type){type_is_real(argument) ? TYPE_DOUBLE : TYPE_LONG, true};
    return type_is_real(argument) ? 1 : argument == TYPE_DECIMAL ? 5 : 2;
}

size_t window_element_types(const StageFunction *function, Type types[MOST_STATE_COLUMNS]) {
    if (!window_has_frame(function->kind)) return 0;
    AggregateKind kind =
        function->kind == WINDOW_AGGREGATE ? function->aggregate.function.kind : AGGREGATE_ANY;
    return aggregate_state_types(kind, function->aggregate.argument_type, types);
}

Type *window_summary_types(const StageFunction *functions, size_t count, Arena *arena, size_t *column_count) {
    Type *types = ARENA_NEW(arena, Type, SUMMARY_ELEMENTS + count * MOST_STATE_COLUMNS);
    types[SUMMARY_PLACE] = types[SUMMARY_DISTINCT_KEYS] = type_of(TYPE_LONG);
    *column_count = SUMMARY_ELEMENTS;
    for (size_t f = 0; f < count; f++)
        *column_count += window_element_types(&functions[f], types + *column_count);
    return types;
}

size_t stage_counts_offset(const Stage *stage, size_t step) {
    size_t offset = 0;
    for (size_t i = 0; i < step; i++)
        if (step_fills_store(stage_step(stage, i)->kind)) offset += 1 + stage_step(stage, i)->partition_count;
    return offset;
}

const char *step_kind_name(StepKind kind) {
    static const char *const names[STEP_KIND_COUNT] = {
        [STEP_EXTRACT] = "extract",
        [STEP_VALUES] = "values",
        [STEP_READ] = "read",
        [STEP_FILTER] = "filter",
        [STEP_PROJECT] = "project",
        [STEP_UNION] = "union",
        [STEP_REJECTS] = "rejects",
        [STEP_PARTIAL_AGGREGATE] = "partial aggregate",
        [STEP_FINAL_AGGREGATE] = "final aggregate",
        [STEP_WHOLE_AGGREGATE] = "aggregate",
        [STEP_EXPLODE] = "explode",
        [STEP_USER] = "user operator",
        [STEP_WINDOW] = "window",
        [STEP_WINDOW_SUMMARY] = "window summary",
        [STEP_JOIN] = "join",
        [STEP_SIEVE] = "sieve",
        [STEP_TOP] = "top",
        [STEP_SAMPLE] = "sample",
        [STEP_SORT] = "sort",
        [STEP_KEEP] = "keep",
        [STEP_HASH_SHUFFLE] = "hash shuffle",
        [STEP_RANGE_SHUFFLE] = "range shuffle",
        [STEP_BROADCAST] = "broadcast",
        [STEP_OUTPUT] = "output",
    };
    return names[kind];
}
