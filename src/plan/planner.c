#include "plan/planner.h"

#include <stdlib.h>

#include "plan/draft.h"
#include "plan/usage.h"

#define GUESSED_FIELD_BYTES 8.0
#define GUESSED_FILTER_SHARE 0.5
#define PARTITION_BYTES (1.0 * MIB) /* so that a partition is sorted or hashed within the caches */
#define ALWAYS_BROADCAST_BYTES (1.0 * MIB)
enum { USUAL_MOST_PARTITIONS = 256, SAMPLES_PER_RANGE = 48, MOST_TOP_CANDIDATES = 1 << 18 };
enum { DEEPEST_STEP = 500 }; /* each step calls the next, so a longer chain is cut by storing its rows */

typedef struct Planner {
    Drafts drafts;
    Usage *usages;   /* by Rel.id */
    Rowset *rowsets; /* the same */
} Planner;

static Rowset *input_of(Planner *planner, const Rel *rel, size_t input) {
    return &planner->rowsets[rel->inputs[input]->id];
}

static Size size_of(const Rowset *rowset) { return rowset->tip ? rowset->tip->size : rowset->store->size; }

static const Type *needed_columns(Planner *planner, const Rel *rel, size_t input) {
    return usage_of_input(planner->usages, rel, input, &planner->drafts.arena);
}

/* A step that gives the rows of one of the Rel's inputs. That input then has one consumer less to wait for.
 */
static DraftStep *take_input(Planner *planner, const Rel *rel, size_t input) {
    Rowset *rowset = input_of(planner, rel, input);
    rowset->waiting--;
    if (rowset->tip) return rowset->tip;
    return draft_read(&planner->drafts, rowset->store, rel, needed_columns(planner, rel, input),
                      rowset->column_count);
}

/* Has the rowset computed and stored, so that its real size is known. */
static Status measure(Planner *planner, const Rowset *rowset) {
    return rowset->tip ? draft_run(&planner->drafts, rowset->tip->draft) : STATUS_OK;
}

/* The step that gives the Rel's own rows. */
static DraftStep *add_last_step(Planner *planner, DraftStep *input, StepKind kind, const Rel *rel) {
    Rowset *rowset = &planner->rowsets[rel->id];
    rowset->tip = draft_step(&planner->drafts, input, kind, rel, rowset->columns, rowset->column_count);
    rowset->tip->rowset = rowset;
    return rowset->tip;
}

static DraftStep *read_after(Planner *planner, const DraftStep *sink) {
    return draft_read(&planner->drafts, sink->filled, sink->rel, sink->columns, sink->column_count);
}

static void hold(DraftStep *step, const Type *columns, size_t count) {
    step->held_columns = columns;
    step->held_count = count;
}

static size_t partitions_for(const Planner *planner, double bytes) {
    size_t ranks = planner->drafts.options.rank_count;
    /* Past the usual number, each shuffled block gets small; but one partition must fit in memory with ease.
     */
    double most =
        MAX(USUAL_MOST_PARTITIONS, MIN(16 * bytes / (double)planner->drafts.options.memory, 1 << 16));
    return round_up((size_t)MIN(1 + bytes / PARTITION_BYTES, most), ranks);
}

static double live_share(const Type *columns, size_t count) {
    double live = 0;
    for (size_t c = 0; c < count; c++) live += columns[c].id != TYPE_NONE;
    return live / (double)count;
}

static void plan_source(Planner *planner, const Rel *rel) {
    bool is_extract = rel->kind == REL_EXTRACT;
    DraftStep *step = add_last_step(planner, NULL, is_extract ? STEP_EXTRACT : STEP_VALUES, rel);
    double row_bytes = GUESSED_FIELD_BYTES * (double)rel->column_count;
    double rows = is_extract ? (double)extract_bytes(rel) / row_bytes : (double)rel->values.rows;
    step->size = (Size){rows, rows * row_bytes * live_share(step->columns, step->column_count)};
}

static void plan_filter(Planner *planner, const Rel *rel) {
    DraftStep *step = add_last_step(planner, take_input(planner, rel, 0), STEP_FILTER, rel);
    step->size.rows *= GUESSED_FILTER_SHARE;
    step->size.bytes *= GUESSED_FILTER_SHARE;
}

static Status plan_union(Planner *planner, const Rel *rel) {
    for (size_t i = 0; i < rel->input_count; i++) {
        const Rowset *rowset = input_of(planner, rel, i);
        if (rowset->tip) TRY(draft_run_inputs(&planner->drafts, rowset->tip->draft));
    }
    DraftStep **inputs = ARENA_NEW(&planner->drafts.arena, DraftStep *, rel->input_count);
    for (size_t i = 0; i < rel->input_count; i++) inputs[i] = take_input(planner, rel, i);
    Rowset *rowset = &planner->rowsets[rel->id];
    rowset->tip = draft_union(&planner->drafts, inputs, rel->input_count, rel, rowset->columns);
    rowset->tip->rowset = rowset;
    return STATUS_OK;
}

static DraftStep *hash_shuffle(Planner *planner, DraftStep *input, const Rel *rel, const Type *columns,
                               const uint32_t *keys, size_t key_count, size_t partition_count) {
    DraftStep *sink =
        draft_sink(&planner->drafts, input, STEP_HASH_SHUFFLE, rel, columns, key_count ? partition_count : 1);
    sink->keys = keys;
    sink->key_count = key_count;
    return sink;
}

static void plan_aggregate(Planner *planner, const Rel *rel) {
    const AggregateRel *aggregate = &rel->aggregate;
    const Type *results = planner->rowsets[rel->id].columns;
    Arena *arena = &planner->drafts.arena;
    size_t key_count = aggregate->key_count, count = key_count;
    Type *columns = ARENA_NEW(arena, Type, key_count + MOST_STATE_COLUMNS * aggregate->aggregate_count);
    uint32_t *first_columns = ARENA_NEW(arena, uint32_t, key_count);
    for (size_t k = 0; k < key_count; k++) {
        columns[k] = rel->inputs[0]->columns[aggregate->keys[k]].type;
        first_columns[k] = k;
    }
    for (size_t a = 0; a < aggregate->aggregate_count; a++)
        if (results[key_count + a].id != TYPE_NONE)
            count += aggregate_state_types(aggregate->aggregates[a].kind, aggregate_argument_type(rel, a),
                                           columns + count);

    DraftStep *partial = draft_step(&planner->drafts, take_input(planner, rel, 0), STEP_PARTIAL_AGGREGATE,
                                    rel, columns, count);
    partial->keys = aggregate->keys;
    partial->key_count = key_count;
    if (key_count == 0) partial->size = (Size){1, GUESSED_FIELD_BYTES * (double)count};
    DraftStep *sink = hash_shuffle(planner, partial, rel, columns, first_columns, key_count,
                                   partitions_for(planner, partial->size.bytes));
    sink->step.carries_states = true;
    DraftStep *final = add_last_step(planner, read_after(planner, sink), STEP_FINAL_AGGREGATE, rel);
    final->keys = first_columns;
    final->key_count = key_count;
    hold(final, columns, count);
    partial->results = sink->results = final->results = results;
}

/* The smaller side, but one whose unmatched rows are kept only if it is much smaller: it cannot be broadcast.
 */
static size_t choose_build_side(Planner *planner, const Rel *rel) {
    double cost[2];
    for (size_t side = 0; side < 2; side++) {
        cost[side] = size_of(input_of(planner, rel, side)).bytes;
        if (rel->join.keeps_unmatched[side]) cost[side] = 4 * cost[side] + ALWAYS_BROADCAST_BYTES;
    }
    return cost[1] <= cost[0];
}

static bool should_broadcast(Planner *planner, const Rel *rel, size_t build) {
    if (rel->join.key_count == 0) return true;
    if (rel->join.keeps_unmatched[build]) return false;
    const PlanOptions *options = &planner->drafts.options;
    Size size = size_of(input_of(planner, rel, build));
    double in_memory =
        2 * size.bytes + size.rows * (48 + GUESSED_FIELD_BYTES * (double)rel->inputs[build]->column_count);
    if (in_memory > (double)options->memory / 4) return false;
    /* Every rank builds the whole table; in return the probe side does not move. */
    double probe_bytes = size_of(input_of(planner, rel, !build)).bytes;
    return size.bytes <= ALWAYS_BROADCAST_BYTES || size.bytes * (options->rank_count - 1) <= probe_bytes / 2;
}

static DraftStep *shuffle_join_side(Planner *planner, const Rel *rel, size_t side, size_t partition_count) {
    return hash_shuffle(planner, take_input(planner, rel, side), rel, needed_columns(planner, rel, side),
                        rel->join.keys[side], rel->join.key_count, partition_count);
}

static Status plan_join(Planner *planner, const Rel *rel) {
    size_t build;
    while (input_of(planner, rel, build = choose_build_side(planner, rel))->tip)
        TRY(measure(planner, input_of(planner, rel, build)));
    Size build_size = size_of(input_of(planner, rel, build)),
         probe_size = size_of(input_of(planner, rel, !build));
    bool partitioned = !should_broadcast(planner, rel, build);
    size_t partition_count = partitions_for(planner, 4 * build_size.bytes + probe_size.bytes / 4);
    DraftStep *sink = partitioned ? shuffle_join_side(planner, rel, build, partition_count)
                                  : draft_sink(&planner->drafts, take_input(planner, rel, build),
                                               STEP_BROADCAST, rel, needed_columns(planner, rel, build), 1);
    TRY(draft_run(&planner->drafts, sink->draft));

    DraftStep *probe = partitioned
                           ? read_after(planner, shuffle_join_side(planner, rel, !build, partition_count))
                           : take_input(planner, rel, !build);
    DraftStep *join = add_last_step(planner, probe, STEP_JOIN, rel);
    join->read = sink->filled;
    hold(join, sink->columns, sink->column_count);
    join->keys = rel->join.keys[!build];
    join->key_count = rel->join.key_count;
    join->step.join = (JoinStep){.builds_left = build == 0,
                                 .partitioned = partitioned,
                                 .keeps_unmatched_probe = rel->join.keeps_unmatched[!build],
                                 .keeps_unmatched_build = rel->join.keeps_unmatched[build]};
    double rows = join->key_count ? MAX(probe_size.rows, build_size.rows) : probe_size.rows * build_size.rows;
    join->size = (Size){rows, rows * (probe_size.bytes / MAX(probe_size.rows, 1) +
                                      build_size.bytes / MAX(build_size.rows, 1))};
    return STATUS_OK;
}

/* Gives every rank the same sample of the sort keys, from which each picks the same ranges. */
static PlannedStore *sample_keys(Planner *planner, const Rel *rel, size_t partition_count) {
    const Rowset *rowset = input_of(planner, rel, 0);
    Type *keys = ARENA_NEW(&planner->drafts.arena, Type, rowset->column_count);
    for (size_t k = 0; k < rel->sort.key_count; k++)
        keys[rel->sort.keys[k].column] = rowset->columns[rel->sort.keys[k].column];
    rowset->store->users++;
    DraftStep *read = draft_read(&planner->drafts, rowset->store, rel, keys, rowset->column_count);
    DraftStep *sample = draft_step(&planner->drafts, read, STEP_SAMPLE, rel, keys, rowset->column_count);
    sample->step.stride =
        (uint64_t)MAX(1, rowset->store->size.rows / (double)(partition_count * SAMPLES_PER_RANGE));
    return draft_sink(&planner->drafts, sample, STEP_BROADCAST, rel, keys, 1)->filled;
}

static uint64_t last_kept(const SortRel *sort) {
    return sort->fetch == FETCH_ALL ? FETCH_ALL : sort->offset + sort->fetch;
}

/* Few enough rows are wanted that one rank can sort every rank's best. */
static bool is_top(const Planner *planner, const Rel *rel) {
    return last_kept(&rel->sort) <= (uint64_t)MOST_TOP_CANDIDATES / planner->drafts.options.rank_count;
}

static Status plan_sort(Planner *planner, const Rel *rel) {
    const Type *columns = needed_columns(planner, rel, 0);
    DraftStep *sink;
    if (is_top(planner, rel)) {
        DraftStep *top = draft_step(&planner->drafts, take_input(planner, rel, 0), STEP_TOP, rel, columns,
                                    rel->column_count);
        hold(top, columns, rel->column_count);
        top->step.kept.end = last_kept(&rel->sort);
        double share = MIN(1, (double)top->step.kept.end / MAX(top->size.rows, 1));
        top->size = (Size){share * top->size.rows, share * top->size.bytes};
        sink = draft_sink(&planner->drafts, top, STEP_RANGE_SHUFFLE, rel, columns, 1);
    } else {
        TRY(measure(planner, input_of(planner, rel, 0)));
        Size size = size_of(input_of(planner, rel, 0));
        size_t partition_count = partitions_for(planner, size.bytes + 2 * GUESSED_FIELD_BYTES * size.rows);
        PlannedStore *sample = partition_count > 1 ? sample_keys(planner, rel, partition_count) : NULL;
        sink = draft_sink(&planner->drafts, take_input(planner, rel, 0), STEP_RANGE_SHUFFLE, rel, columns,
                          partition_count);
        sink->sample = sample;
    }
    DraftStep *sort = add_last_step(planner, read_after(planner, sink), STEP_SORT, rel);
    hold(sort, columns, rel->column_count);
    hold(sink, columns, rel->column_count);
    sort->step.kept.first = rel->sort.offset;
    sort->step.kept.end = last_kept(&rel->sort);
    return STATUS_OK;
}

static Status plan_rel(Planner *planner, const Rel *rel) {
    for (size_t i = 0; i < rel->input_count; i++) {
        const Rowset *rowset = input_of(planner, rel, i);
        if (rowset->tip && rowset->tip->depth >= DEEPEST_STEP) TRY(measure(planner, rowset));
    }
    switch (rel->kind) {
    case REL_EXTRACT:
    case REL_VALUES: plan_source(planner, rel); break;
    case REL_FILTER: plan_filter(planner, rel); break;
    case REL_PROJECT: add_last_step(planner, take_input(planner, rel, 0), STEP_PROJECT, rel); break;
    case REL_AGGREGATE: plan_aggregate(planner, rel); break;
    case REL_OUTPUT: add_last_step(planner, take_input(planner, rel, 0), STEP_OUTPUT, rel); break;
    case REL_JOIN: return plan_join(planner, rel);
    case REL_UNION: return plan_union(planner, rel);
    case REL_SORT: return plan_sort(planner, rel);
    }
    return STATUS_OK;
}

typedef struct Turn {
    uint32_t depth; /* how many Rels that run stages lead up to this one, itself included */
    uint32_t id;
} Turn;

static int compare_turns(const void *a, const void *b) {
    const Turn *x = a, *y = b;
    return x->depth != y->depth ? (x->depth > y->depth) - (x->depth < y->depth)
                                : (x->id > y->id) - (x->id < y->id);
}

/* Rels that make stages run come as late as they can, so that the most consumers share each pass. */
static Turn *order_rels(Planner *planner, const LogicalPlan *plan) {
    Turn *turns = ARENA_NEW(&planner->drafts.arena, Turn, plan->rel_count);
    for (size_t i = 0; i < plan->rel_count; i++) {
        const Rel *rel = plan->rels[i];
        turns[i].id = i;
        for (size_t input = 0; input < rel->input_count; input++)
            turns[i].depth = MAX(turns[i].depth, turns[rel->inputs[input]->id].depth);
        turns[i].depth += rel->kind == REL_JOIN || rel->kind == REL_UNION ||
                          (rel->kind == REL_SORT && !is_top(planner, rel));
    }
    qsort(turns, plan->rel_count, sizeof *turns, compare_turns);
    return turns;
}

static Status plan_rels(Planner *planner, const LogicalPlan *plan) {
    Turn *turns = order_rels(planner, plan);
    for (size_t i = 0; i < plan->rel_count; i++) {
        const Rel *rel = plan->rels[turns[i].id];
        const Usage *usage = &planner->usages[rel->id];
        planner->rowsets[rel->id] =
            (Rowset){usage->consumers, usage->columns, .column_count = rel->column_count};
        if (usage_is_live(planner->usages, rel)) TRY(plan_rel(planner, rel));
    }
    for (size_t i = 0; i < planner->drafts.count; i++)
        TRY(draft_run(&planner->drafts, planner->drafts.all[i]));
    return STATUS_OK;
}

Status plan_job(const LogicalPlan *plan, const PlanOptions *options, Dispatcher *dispatcher) {
    Planner planner = {.drafts = {.options = *options, .dispatcher = dispatcher}};
    planner.usages = usage_find(plan, &planner.drafts.arena);
    planner.rowsets = ARENA_NEW(&planner.drafts.arena, Rowset, plan->rel_count);
    Status status = plan_rels(&planner, plan);
    arena_free(&planner.drafts.arena);
    return status;
}
