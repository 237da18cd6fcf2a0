#include "plan/planning.h"

#define ALWAYS_BROADCAST_BYTES (1.0 * MIB)
#define TABLES_IN_BUDGET 6
#define SIEVES_IN_BUDGET 16
#define LEAST_SIEVED_SHARE 0.125 /* of the probe rows, as a guess, where no filter is known */

/* How both sides of a partitioned join are hashed. */
typedef struct Hashing {
    const uint32_t *keys; /* which of the join's keys, in order */
    size_t partition_count;
    uint32_t spread_width; /* see SkewStep. All shuffles of the join must agree on it */
} Hashing;

static double unfiltered_rows(const Rowset *rowset) {
    return MAX(MAX(rowset->unfiltered_rows, size_of(rowset).rows), 1);
}

static double kept_share(const Rowset *rowset) { return size_of(rowset).rows / unfiltered_rows(rowset); }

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

/* The hashing that a side already has. Its `keys` are NULL if it has none that serves the join. */
static Hashing present_hashing(Planner *planner, const Rel *rel, size_t side) {
    const Partitioning *partitioning = &input_of(planner, rel, side)->partitioning;
    return (Hashing){partitioning_on(planner, partitioning, rel->join.keys[side], rel->join.key_count),
                     partitioning->partition_count};
}

static bool is_hashed(Planner *planner, const Rel *rel, size_t side, Hashing wanted) {
    Hashing present = present_hashing(planner, rel, side);
    return present.keys && present.partition_count == wanted.partition_count &&
           memcmp(present.keys, wanted.keys, rel->join.key_count * sizeof *wanted.keys) == 0;
}

static double table_bytes(Planner *planner, const Rel *rel, size_t build) {
    Size size = size_of(input_of(planner, rel, build));
    return 2 * size.bytes + size.rows * (48 + GUESSED_FIELD_BYTES * (double)rel->inputs[build]->column_count);
}

/* A side's own hashing is kept, unless its partitions would be far too large. */
static Hashing choose_hashing(Planner *planner, const Rel *rel, size_t build) {
    double build_bytes = size_of(input_of(planner, rel, build)).bytes,
           probe_bytes = size_of(input_of(planner, rel, !build)).bytes;
    size_t needed = partitions_for(planner, build_bytes);
    for (size_t i = 0; i < 2; i++) {
        Hashing present = present_hashing(planner, rel, i == 0 ? !build : build);
        if (present.keys && 4 * present.partition_count >= needed) return present;
    }
    const uint32_t *keys = numbers_from(0, rel->join.key_count, planner_arena(planner));
    /* Past the usual number, partitions are only as many as it takes for each table to fit: blocks get small.
     */
    const PlanOptions *options = &planner->drafts.options;
    double enough = MAX(USUAL_MOST_PARTITIONS,
                        TABLES_IN_BUDGET * table_bytes(planner, rel, build) / (double)options->memory);
    size_t count = partitions_for(planner, 4 * build_bytes + probe_bytes / 4);
    return (Hashing){keys, MIN(count, round_up((size_t)MIN(enough, 1e9), options->rank_count))};
}

static bool should_broadcast(Planner *planner, const Rel *rel, size_t build, Hashing hashing) {
    if (rel->join.key_count == 0) return true;
    if (rel->join.keeps_unmatched[build] || is_hashed(planner, rel, !build, hashing)) return false;
    const PlanOptions *options = &planner->drafts.options;
    Size size = size_of(input_of(planner, rel, build));
    const DraftStep *probe = input_of(planner, rel, !build)->tip;
    double held = probe ? probe->draft->broadcast_bytes : 0;
    if (held + table_bytes(planner, rel, build) > (double)options->memory / 4) return false;
    /* Every rank builds the whole table; in return the probe side does not move. */
    double probe_bytes = size_of(input_of(planner, rel, !build)).bytes;
    return size.bytes <= ALWAYS_BROADCAST_BYTES || size.bytes * (options->rank_count - 1) <= probe_bytes / 2;
}

static const uint32_t *hashed_keys(Planner *planner, const Rel *rel, size_t side, Hashing hashing) {
    uint32_t *keys = ARENA_ARRAY(planner_arena(planner), uint32_t, rel->join.key_count);
    for (size_t k = 0; k < rel->join.key_count; k++) keys[k] = rel->join.keys[side][hashing.keys[k]];
    return keys;
}

static DraftStep *shuffle_side(Planner *planner, DraftStep *input, const Rel *rel, size_t side,
                               Hashing hashing) {
    DraftStep *sink =
        hash_shuffle(planner, input, rel, needed_columns(planner, rel, side),
                     hashed_keys(planner, rel, side, hashing), rel->join.key_count, hashing.partition_count);
    uint32_t width = hashing.spread_width;
    sink->step.skew = (SkewStep){width, .spreads_any = width > 1, (uint64_t)MIN(input->size.rows, 1e18)};
    return sink;
}

/* The build side is stored already. This moves it to where it is needed, unless it is there. */
static Status place_build_side(Planner *planner, const Rel *rel, size_t build, const Hashing *hashing,
                               PlannedStore **store) {
    if (hashing && is_hashed(planner, rel, build, *hashing)) {
        Rowset *rowset = input_of(planner, rel, build);
        rowset->waiting--;
        *store = rowset->store;
        return STATUS_OK;
    }
    DraftStep *input = take_input(planner, rel, build).step;
    DraftStep *sink = hashing ? shuffle_side(planner, input, rel, build, *hashing)
                              : draft_sink(&planner->drafts, input, STEP_BROADCAST, rel,
                                           needed_columns(planner, rel, build), 1);
    *store = sink->filled;
    return draft_run(&planner->drafts, sink->draft);
}

/* Every rank gets all the build side's keys, which must cost less than shuffling the rows that they drop. */
static bool should_sieve(Planner *planner, const Rel *rel, size_t build) {
    const PlanOptions *options = &planner->drafts.options;
    const Rowset *built = input_of(planner, rel, build);
    double keys = size_of(built).rows;
    double dropped =
        size_of(input_of(planner, rel, !build)).rows * MAX(1 - kept_share(built), LEAST_SIEVED_SHARE);
    return !rel->join.keeps_unmatched[!build] && 2 * keys * options->rank_count < dropped &&
           SIEVES_IN_BUDGET * SIEVE_BYTES_PER_KEY * keys <= (double)options->memory;
}

static const Type *key_columns(Planner *planner, const Rel *rel, size_t side) {
    Type *types = ARENA_NEW(planner_arena(planner), Type, rel->inputs[side]->column_count);
    for (const uint32_t *key = rel->join.keys[side]; key < rel->join.keys[side] + rel->join.key_count; key++)
        types[*key] = rel->inputs[side]->columns[*key].type;
    return types;
}

static Status broadcast_keys(Planner *planner, const Rel *rel, size_t build, PlannedStore **keys) {
    PlannedStore *store = input_of(planner, rel, build)->store;
    const Type *columns = key_columns(planner, rel, build);
    DraftStep *read = draft_read_too(&planner->drafts, store, rel, columns, rel->inputs[build]->column_count);
    DraftStep *sink = draft_sink(&planner->drafts, read, STEP_BROADCAST, rel, columns, 1);
    *keys = sink->filled;
    return draft_run(&planner->drafts, sink->draft);
}

static DraftStep *add_sieve(Planner *planner, DraftStep *input, const Rel *rel, size_t build,
                            PlannedStore *keys) {
    DraftStep *sieve = draft_step(&planner->drafts, input, STEP_SIEVE, rel,
                                  needed_columns(planner, rel, !build), input->column_count);
    hold(sieve, key_columns(planner, rel, build), rel->inputs[build]->column_count);
    sieve->read = keys;
    sieve->keys = rel->join.keys[!build];
    sieve->build_keys = rel->join.keys[build];
    sieve->key_count = rel->join.key_count;
    return sieve;
}

static HeavyKeys keys_without(HeavyKeys all, HeavyKeys unwanted) {
    HeavyKeys rest = {all.hashes};
    for (size_t i = 0, u = 0; i < all.count; i++) {
        while (u < unwanted.count && unwanted.hashes[u] < all.hashes[i]) u++;
        if (u == unwanted.count || unwanted.hashes[u] != all.hashes[i])
            rest.hashes[rest.count++] = all.hashes[i];
    }
    return rest;
}

/* Shuffles the probe side, with copies for the keys that the build side has spread. If it has heavy keys too,
 * the build side is shuffled once more: to copy those that the probe side has spread, which `copied` then
 * lists, and to spread its own from their first row on, since each of those rows may have very many partners.
 */
static Status move_probe_side(Planner *planner, const Rel *rel, size_t build, Hashing hashing,
                              PlannedStore *sieve, PlannedStore **store, HeavyKeys *copied, Stream *probe) {
    DraftStep *input = take_input(planner, rel, !build).step;
    if (sieve) input = add_sieve(planner, input, rel, build, sieve);
    DraftStep *sink = shuffle_side(planner, input, rel, !build, hashing);
    sink->copied = (*store)->heavy;
    *probe = read_shuffled(planner, sink);
    if (!sink->step.skew.spreads_any) return STATUS_OK;
    TRY(draft_run_inputs(&planner->drafts, probe->step->draft));
    if (sink->filled->heavy.count == 0) return STATUS_OK;
    *copied = keys_without(sink->filled->heavy, sink->copied);
    DraftStep *read = draft_read(&planner->drafts, *store, rel, needed_columns(planner, rel, build),
                                 rel->inputs[build]->column_count);
    DraftStep *again = shuffle_side(planner, read, rel, build, hashing);
    again->step.skew.spreads_any = false;
    again->spread = (*store)->heavy;
    again->copied = *copied;
    *store = again->filled;
    return draft_run(&planner->drafts, again->draft);
}

/* A side's keys still tell the partition unless that side can be padded with nulls. */
static void pass_partitioning_on(Planner *planner, const Rel *rel, size_t build, Partitioning probe) {
    const JoinRel *join = &rel->join;
    size_t firsts[2] = {0, rel->inputs[0]->column_count};
    uint32_t *sources = ARENA_ARRAY(planner_arena(planner), uint32_t, rel->column_count);
    for (size_t c = 0; c < rel->column_count; c++) sources[c] = NO_COLUMN;
    for (size_t c = 0; c < rel->inputs[!build]->column_count && !join->keeps_unmatched[build]; c++)
        sources[firsts[!build] + c] = c;
    for (size_t k = 0; k < join->key_count && !join->keeps_unmatched[!build]; k++)
        sources[firsts[build] + join->keys[build][k]] = join->keys[!build][k];
    map_partitioning(planner, rel, probe, sources, rel->column_count);
}

/* But for filters, each row of the larger side is taken to have one partner. */
static Size guess_result(Planner *planner, const Rel *rel) {
    const Rowset *sides[] = {input_of(planner, rel, 0), input_of(planner, rel, 1)};
    double left = unfiltered_rows(sides[0]), right = unfiltered_rows(sides[1]), row_bytes = 0;
    double all = rel->join.key_count ? MAX(left, right) : left * right;
    double rows = all * kept_share(sides[0]) * kept_share(sides[1]);
    for (size_t side = 0; side < 2; side++) {
        Size size = size_of(sides[side]);
        if (rel->join.keeps_unmatched[side]) rows = MAX(rows, size.rows);
        row_bytes += size.bytes / MAX(size.rows, 1);
    }
    if (rel->join.key_count && sides[right > left]->unfiltered_rows > 0)
        planner->rowsets[rel->id].unfiltered_rows = all;
    return (Size){rows, rows * row_bytes};
}

/* Stores the side that looks smaller. If that proves wrong, the other is stored too. */
static Status store_build_side(Planner *planner, const Rel *rel, size_t *build) {
    /* What waits for a shuffle is guessed far better once that has run, as it must anyway. */
    for (size_t side = 0; side < 2; side++) {
        const DraftStep *tip = input_of(planner, rel, side)->tip;
        if (tip) TRY(draft_run_inputs(&planner->drafts, tip->draft));
    }
    while (input_of(planner, rel, *build = choose_build_side(planner, rel))->tip)
        TRY(measure(planner, input_of(planner, rel, *build)));
    return STATUS_OK;
}

Status plan_join(Planner *planner, const Rel *rel) {
    size_t build;
    TRY(store_build_side(planner, rel, &build));
    Size size = guess_result(planner, rel);
    Hashing hashing = choose_hashing(planner, rel, build);
    hashing.spread_width = MIN((size_t)planner->drafts.options.rank_count, hashing.partition_count);
    bool partitioned = !should_broadcast(planner, rel, build, hashing);
    double held = partitioned ? 0 : table_bytes(planner, rel, build);
    PlannedStore *store, *sieve = NULL;
    if (partitioned && !is_hashed(planner, rel, !build, hashing) && should_sieve(planner, rel, build))
        TRY(broadcast_keys(planner, rel, build, &sieve));
    TRY(place_build_side(planner, rel, build, partitioned ? &hashing : NULL, &store));

    HeavyKeys spread = store->heavy, copied = {0};
    Stream probe;
    if (partitioned && (sieve || spread.count > 0 || !is_hashed(planner, rel, !build, hashing)))
        TRY(move_probe_side(planner, rel, build, hashing, sieve, &store, &copied, &probe));
    else
        probe = take_input(planner, rel, !build);
    DraftStep *join = add_last_step(planner, probe.step, STEP_JOIN, rel);
    hold(join, needed_columns(planner, rel, build), rel->inputs[build]->column_count);
    join->read = store;
    join->source = partitioned ? probe.partitioning.source : NULL;
    join->keys = hashed_keys(planner, rel, !build, hashing);
    join->build_keys = hashed_keys(planner, rel, build, hashing);
    join->spread = spread;
    join->copied = copied;
    join->key_count = rel->join.key_count;
    join->size = size;
    join->draft->broadcast_bytes += held;
    join->step.join = (JoinStep){.builds_left = build == 0,
                                 .partitioned = partitioned,
                                 .keeps_unmatched_probe = rel->join.keeps_unmatched[!build],
                                 .keeps_unmatched_build = rel->join.keeps_unmatched[build]};
    if (spread.count + copied.count == 0) pass_partitioning_on(planner, rel, build, probe.partitioning);
    return STATUS_OK;
}
