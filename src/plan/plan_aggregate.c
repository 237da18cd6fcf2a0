#include "plan/planning.h"

/* The groups as rows: their keys, then the states of the aggregates that are needed. */
typedef struct GroupLayout {
    Type *columns;
    uint32_t *keys;
    StageAggregate *aggregates;
    size_t column_count, aggregate_count;
} GroupLayout;

StageAggregate stage_aggregate(const Rel *rel, Aggregate aggregate, bool has_argument, size_t result) {
    return (StageAggregate){
        aggregate, has_argument ? rel->inputs[0]->columns[aggregate.column].type.id : TYPE_NONE, result};
}

static GroupLayout lay_out_groups(Planner *planner, const Rel *rel) {
    const AggregateRel *given = &rel->aggregate;
    Arena *arena = planner_arena(planner);
    GroupLayout layout = {
        ARENA_NEW(arena, Type, given->key_count + MOST_STATE_COLUMNS * given->aggregate_count),
        numbers_from(0, given->key_count, arena), ARENA_NEW(arena, StageAggregate, given->aggregate_count),
        given->key_count};
    for (size_t k = 0; k < given->key_count; k++)
        layout.columns[k] = rel->inputs[0]->columns[given->keys[k]].type;
    for (size_t a = 0; a < given->aggregate_count; a++) {
        AggregateKind kind = given->aggregates[a].kind;
        if (planner->rowsets[rel->id].columns[given->key_count + a].id == TYPE_NONE) continue;
        StageAggregate aggregate =
            stage_aggregate(rel, given->aggregates[a], kind != AGGREGATE_COUNT_ROWS, given->key_count + a);
        layout.aggregates[layout.aggregate_count++] = aggregate;
        layout.column_count +=
            aggregate_state_types(kind, aggregate.argument_type, layout.columns + layout.column_count);
    }
    return layout;
}

static DraftStep *with_aggregates(DraftStep *step, const GroupLayout *layout, const uint32_t *keys) {
    hold(step, layout->columns, layout->column_count);
    step->keys = keys;
    step->key_count = step->rel->aggregate.key_count;
    step->aggregates = layout->aggregates;
    step->aggregate_count = layout->aggregate_count;
    return step;
}

void plan_aggregate(Planner *planner, const Rel *rel) {
    const uint32_t *keys = rel->aggregate.keys;
    size_t key_count = rel->aggregate.key_count;
    GroupLayout layout = lay_out_groups(planner, rel);
    Stream input = take_input(planner, rel, 0);
    if (keeps_groups_together(planner, &input.partitioning, keys, key_count)) {
        with_aggregates(add_last_step(planner, input.step, STEP_WHOLE_AGGREGATE, rel), &layout, keys);
        map_partitioning(planner, rel, input.partitioning, keys, key_count);
        return;
    }
    DraftStep *partial = draft_step(&planner->drafts, input.step, STEP_PARTIAL_AGGREGATE, rel, layout.columns,
                                    layout.column_count);
    with_aggregates(partial, &layout, keys);
    if (key_count == 0) partial->size = (Size){1, GUESSED_FIELD_BYTES * (double)layout.column_count};
    DraftStep *sink = hash_shuffle(planner, partial, rel, layout.columns, layout.keys, key_count,
                                   partitions_for(planner, partial->size.bytes));
    with_aggregates(sink, &layout, layout.keys)->step.carries_states = true;
    Stream shuffled = read_shuffled(planner, sink);
    with_aggregates(add_last_step(planner, shuffled.step, STEP_FINAL_AGGREGATE, rel), &layout, layout.keys);
    keep_partitioning(planner, rel, shuffled.partitioning, 0, key_count);
}
