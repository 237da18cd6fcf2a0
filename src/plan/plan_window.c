/* With PARTITION BY, a hash shuffle brings each window partition together. Without it the rows stay spread
 * over the ranks, in ranges, and each range learns what it needs of the others from their summaries. */
#include <stdlib.h>

#include "plan/planning.h"

typedef struct WindowPlan {
    Ordering ordering;
    const Type *columns; /* of the input */
    size_t column_count;
    StageFunction *functions; /* those that are needed */
    size_t function_count;
    uint64_t reach;
    bool has_frames, counts_keys, sees_ties;
} WindowPlan;

static uint64_t reach_of(const WindowFunction *function) {
    uint64_t first = llabs(function->first), last = llabs(function->last);
    uint64_t reach = MAX(first < FRAME_UNBOUNDED ? first : 0, last < FRAME_UNBOUNDED ? last : 0);
    return MAX(reach, function->kind != WINDOW_AGGREGATE); /* the first or last value of all is a row's own */
}

static WindowPlan describe_window(Planner *planner, const Rel *rel) {
    const WindowRel *window = &rel->window;
    WindowPlan plan = {{window->sort_keys, window->sort_key_count},
                       needed_columns(planner, rel, 0),
                       rel->inputs[0]->column_count};
    for (size_t f = 0; f < window->function_count; f++) {
        const WindowFunction *function = &window->functions[f];
        if (planner->rowsets[rel->id].columns[plan.column_count + f].id == TYPE_NONE) continue;
        StageAggregate aggregate =
            stage_aggregate(rel, function->aggregate, window_has_argument(function), plan.column_count + f);
        ARENA_PUSH(
            planner_arena(planner), plan.functions, plan.function_count,
            (StageFunction){function->kind, aggregate, function->first, function->last, function->range});
        plan.counts_keys |= function->kind == WINDOW_DENSE_RANK;
        plan.sees_ties |= window_sees_ties(&plan.functions[plan.function_count - 1]);
        if (!window_has_frame(function->kind)) continue;
        plan.has_frames = true;
        plan.reach = MAX(plan.reach, reach_of(function));
    }
    return plan;
}

static DraftStep *with_functions(DraftStep *step, const WindowPlan *plan) {
    step->functions = plan->functions;
    step->function_count = plan->function_count;
    step->step.window.reach = plan->reach;
    return step;
}

static DraftStep *add_window(Planner *planner, DraftStep *input, const Rel *rel, const WindowPlan *plan) {
    DraftStep *window = with_functions(add_last_step(planner, input, STEP_WINDOW, rel), plan);
    set_ordering(window, plan->ordering, plan->columns, plan->column_count);
    window->keys = rel->window.keys;
    window->key_count = rel->window.key_count;
    return window;
}

static DraftStep *add_rank_limit(Planner *planner, DraftStep *input, const Rel *rel, const WindowPlan *plan) {
    DraftStep *top = add_top(planner, input, rel, plan->ordering, rel->window.rank_limit);
    top->step.kept.counting = rel->window.functions[0].kind;
    top->keys = rel->window.keys;
    top->key_count = rel->window.key_count;
    return top;
}

static void plan_partitioned(Planner *planner, const Rel *rel, const WindowPlan *plan) {
    const WindowRel *window = &rel->window;
    Stream input = take_input(planner, rel, 0);
    if (!keeps_groups_together(planner, &input.partitioning, window->keys, window->key_count)) {
        DraftStep *rows = window->rank_limit ? add_rank_limit(planner, input.step, rel, plan) : input.step;
        input = read_shuffled(planner,
                              hash_shuffle(planner, rows, rel, plan->columns, window->keys, window->key_count,
                                           partitions_for(planner, 2 * rows->size.bytes)));
    }
    add_window(planner, input.step, rel, plan);
    keep_partitioning(planner, rel, input.partitioning, 0, plan->column_count);
}

/* Reads only the columns that it needs, and sorts only if the summaries depend on the order within a range.
 */
static PlannedStore *summarise(Planner *planner, const Rel *rel, PlannedStore *ranges,
                               const WindowPlan *plan) {
    Ordering ordering = plan->reach > 0 || plan->counts_keys ? plan->ordering : (Ordering){0};
    Type *columns = sort_key_columns(ordering.keys, ordering.count, plan->columns, plan->column_count,
                                     planner_arena(planner));
    for (const StageFunction *function = plan->functions; function < plan->functions + plan->function_count;
         function++)
        if (function->aggregate.argument_type != TYPE_NONE)
            columns[function->aggregate.function.column] = plan->columns[function->aggregate.function.column];
    DraftStep *read = draft_read_too(&planner->drafts, ranges, rel, columns, plan->column_count);
    size_t count;
    const Type *types =
        window_summary_types(plan->functions, plan->function_count, planner_arena(planner), &count);
    DraftStep *summary =
        with_functions(draft_step(&planner->drafts, read, STEP_WINDOW_SUMMARY, rel, types, count), plan);
    set_ordering(summary, ordering, columns, plan->column_count);
    return draft_sink(&planner->drafts, summary, STEP_BROADCAST, rel, types, 1)->filled;
}

static Status read_ranges(Planner *planner, const Rel *rel, const WindowPlan *plan, DraftStep **read) {
    if (plan->ordering.count == 0) { /* the pieces serve as ranges, once their rows are counted */
        TRY(measure(planner, input_of(planner, rel, 0)));
        *read = take_input(planner, rel, 0).step;
        return STATUS_OK;
    }
    DraftStep *sink;
    if (rel->window.rank_limit && is_top(planner, rel->window.rank_limit))
        sink = gather_top(planner, rel, add_rank_limit(planner, take_input(planner, rel, 0).step, rel, plan));
    else
        TRY(range_shuffle(planner, rel, plan->ordering,
                          plan->has_frames || plan->counts_keys ? MAX(plan->reach, 1) : 0, &sink));
    sink->step.splits_ties = !plan->sees_ties;
    *read = read_after(planner, sink);
    return STATUS_OK;
}

Status plan_window(Planner *planner, const Rel *rel) {
    WindowPlan plan = describe_window(planner, rel);
    if (rel->window.key_count > 0) {
        plan_partitioned(planner, rel, &plan);
        return STATUS_OK;
    }
    DraftStep *read;
    TRY(read_ranges(planner, rel, &plan, &read));
    DraftStep *window = add_window(planner, read, rel, &plan);
    if ((plan.has_frames || plan.counts_keys) && read->read->partition_count > 1)
        window->read = summarise(planner, rel, read->read, &plan);
    return STATUS_OK;
}
