#include <math.h>

#include "plan/planning.h"

enum { SAMPLES_PER_RANGE = 48, MOST_TOP_CANDIDATES = 1 << 18, BUDGET_PER_TOP_ROW = 2048 };
enum { RANGES_PER_RANK = 8, FEWEST_RANGE_ROWS = 256, SUMMARY_ROW_BYTES = 64 };

void set_ordering(DraftStep *step, Ordering ordering, const Type *columns, size_t column_count) {
    hold(step, columns, column_count);
    step->sort_keys = ordering.keys;
    step->sort_key_count = ordering.count;
}

bool is_top(const Planner *planner, uint64_t count) {
    const PlanOptions *options = &planner->drafts.options;
    return count <=
           MIN((uint64_t)MOST_TOP_CANDIDATES / options->rank_count, options->memory / BUDGET_PER_TOP_ROW);
}

DraftStep *add_top(Planner *planner, DraftStep *input, const Rel *rel, Ordering ordering, uint64_t count) {
    DraftStep *top = draft_step(&planner->drafts, input, STEP_TOP, rel, needed_columns(planner, rel, 0),
                                input->column_count);
    set_ordering(top, ordering, top->columns, top->column_count);
    top->step.kept.end = count;
    return top;
}

DraftStep *gather_top(Planner *planner, const Rel *rel, DraftStep *top) {
    double share = MIN(1, (double)top->step.kept.end / MAX(top->size.rows, 1));
    top->size = (Size){share * top->size.rows, share * top->size.bytes};
    return hash_shuffle(planner, top, rel, top->columns, NULL, 0, 1);
}

/* Every rank sorts the whole sample, whose keys may be as wide as the rows. */
static double most_samples(const Planner *planner, Size size) {
    return (double)planner->drafts.options.memory / 16 / MAX(size.bytes / MAX(size.rows, 1), 1);
}

/* Gives every rank the same sample of the sort keys, from which each picks the same ranges. */
static PlannedStore *sample_keys(Planner *planner, const Rel *rel, Ordering ordering, size_t range_count) {
    const Rowset *rowset = input_of(planner, rel, 0);
    const Type *keys = sort_key_columns(ordering.keys, ordering.count, rowset->columns, rowset->column_count,
                                        planner_arena(planner));
    DraftStep *read = draft_read_too(&planner->drafts, rowset->store, rel, keys, rowset->column_count);
    DraftStep *sample = draft_step(&planner->drafts, read, STEP_SAMPLE, rel, keys, rowset->column_count);
    Size size = rowset->store->size;
    double wanted = MIN((double)(range_count * SAMPLES_PER_RANGE), most_samples(planner, size));
    sample->step.stride = (uint64_t)MAX(1, size.rows / wanted);
    return draft_sink(&planner->drafts, sample, STEP_BROADCAST, rel, keys, 1)->filled;
}

static size_t count_ranges(const Planner *planner, Size size, uint64_t reach) {
    const PlanOptions *options = &planner->drafts.options;
    size_t count = partitions_for(planner, size.bytes + 2 * GUESSED_FIELD_BYTES * size.rows),
           ranks = options->rank_count;
    /* With several for each rank, a range that comes out too large matters little. */
    if (ranks > 1)
        count =
            MAX(count, ranks * (size_t)MIN(RANGES_PER_RANK, size.rows / (double)ranks / FEWEST_RANGE_ROWS));
    count = MIN(count, 1 + (size_t)most_samples(planner, size));
    if (reach == 0) return count;
    /* What a range sees of all others should be no more than its own rows, and must fit in memory with ease.
     */
    double seen_rows = (double)options->memory / 16 / (SUMMARY_ROW_BYTES + size.bytes / MAX(size.rows, 1));
    count = MIN(count, 1 + (size_t)sqrt(size.rows / 2 / (double)reach));
    return MIN(count, (size_t)MAX(1, seen_rows / 2 / (double)reach));
}

Status range_shuffle(Planner *planner, const Rel *rel, Ordering ordering, uint64_t reach, DraftStep **sink) {
    TRY(measure(planner, input_of(planner, rel, 0)));
    size_t range_count = count_ranges(planner, size_of(input_of(planner, rel, 0)), reach);
    PlannedStore *sample = range_count > 1 ? sample_keys(planner, rel, ordering, range_count) : NULL;
    const Type *columns = needed_columns(planner, rel, 0);
    *sink = draft_sink(&planner->drafts, take_input(planner, rel, 0).step, STEP_RANGE_SHUFFLE, rel, columns,
                       range_count);
    set_ordering(*sink, ordering, columns, (*sink)->column_count);
    (*sink)->sample = sample;
    return STATUS_OK;
}

static uint64_t last_kept(const SortRel *sort) {
    return sort->fetch == FETCH_ALL ? FETCH_ALL : sort->offset + sort->fetch;
}

bool sort_runs_stages(const Planner *planner, const Rel *rel) {
    return !rel->sort.is_serial && !is_top(planner, last_kept(&rel->sort));
}

Status plan_sort(Planner *planner, const Rel *rel) {
    Ordering ordering = {rel->sort.keys, rel->sort.key_count};
    DraftStep *sink;
    if (sort_runs_stages(planner, rel))
        TRY(range_shuffle(planner, rel, ordering, 0, &sink));
    else if (!is_top(planner, last_kept(&rel->sort)))
        sink = hash_shuffle(planner, take_input(planner, rel, 0).step, rel, needed_columns(planner, rel, 0),
                            NULL, 0, 1);
    else
        sink = gather_top(
            planner, rel,
            add_top(planner, take_input(planner, rel, 0).step, rel, ordering, last_kept(&rel->sort)));
    sink->step.splits_ties = true;
    DraftStep *sort = add_last_step(planner, read_after(planner, sink), STEP_SORT, rel);
    set_ordering(sort, ordering, sink->columns, sink->column_count);
    sort->step.kept.first = rel->sort.offset;
    sort->step.kept.end = last_kept(&rel->sort);
    return STATUS_OK;
}
