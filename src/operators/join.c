/* A hash join. The probe side streams through it, and keeps its order. The build side comes from a store:
 * whole if it was broadcast, or else the partition that goes with each piece.
 *
 * If the build side is too large to hold, the probe side's piece is stored too. Both are then split by hash
 * until the parts fit. What no split makes smaller, such as one key, is held a chunk at a time, and all probe
 * rows pass each chunk. */
#include "operators/join_pairs.h"
#include "operators/split.h"

enum { SPLIT_COST = 3 }; /* in passes over the rows */

typedef struct Join {
    JoinPairs pairs;
    bool is_loaded;                     /* a broadcast side, for good */
    Store *waiting;                     /* the piece's probe rows, if the build side does not fit */
    Type *probe_types;                  /* of those */
    Store *unmatched, *still_unmatched; /* probe rows that no chunk has matched so far */
    Split splits[SPLIT_LEVELS][2];
} Join;

static Status join_open(Operator *op) {
    Join *join = op->state;
    join_pairs_init(&join->pairs, op);
    join->probe_types = arena_copy(&op->run->arena, op->columns + join->pairs.probe_first,
                                   join->pairs.probe_count * sizeof(Type));
    return STATUS_OK;
}

/* A union can put other sources' pieces in the same stage. */
static bool is_own_partition(const Operator *op, const Piece *piece) {
    return op->step->join.partitioned && piece->source == op->step->join.source;
}

static StoreCursor read_build_side(const Operator *op) {
    return operator_read_store(op, ((Join *)op->state)->pairs.partition, STEP_ITEMS(op, Type, held_columns),
                               op->step->held_columns.count);
}

static size_t table_bytes(const Join *join, const StoreCursor *build) {
    return join_table_bytes(&join->pairs.table, cursor_partition(build)->rows,
                            cursor_partition(build)->bytes);
}

static Status join_begin_piece(Operator *op, const Piece *piece) {
    Join *join = op->state;
    bool partitioned = op->step->join.partitioned;
    if (partitioned ? !is_own_partition(op, piece) : join->is_loaded) return STATUS_OK;
    join->pairs.partition = partitioned ? piece->partition : 0;
    StoreCursor build = read_build_side(op);
    size_t bytes = table_bytes(join, &build), excess = bytes - MIN(bytes, op->share);
    if (excess > (partitioned ? 0 : op->run->broadcast_room)) {
        join->waiting = store_new(1);
        return STATUS_OK;
    }
    op->run->broadcast_room -= excess;
    join->is_loaded = !partitioned;
    uint64_t rows_left = cursor_partition(&build)->rows;
    return join_pairs_load(&join->pairs, &build, SIZE_MAX, &rows_left);
}

static Status join_push(Operator *op, const Batch *batch) {
    Join *join = op->state;
    if (!join->waiting) return join_pairs_probe(&join->pairs, batch, op->step->join.keeps_unmatched_probe);
    for (size_t k = 0; k < op->step->keys.count; k++) {
        uint32_t key = STEP_ITEMS(op, uint32_t, keys)[k];
        join->probe_types[key] = type_of(batch->columns[key].type);
    }
    Batch wanted = batch_keep(batch, join->probe_types, &op->scratch);
    return store_add_rows(join->waiting, 0, &wanted, 0, wanted.rows);
}

static StoreCursor read_probe_rows(const Join *join, Store *store, size_t partition, bool consumes) {
    return (StoreCursor){store, partition, join->probe_types, join->pairs.probe_count, consumes};
}

/* Leaves in `unmatched` the probe rows that neither this chunk nor an earlier one matches. */
static Status narrow_unmatched(Operator *op, StoreCursor probe) {
    Join *join = op->state;
    if (join->unmatched) probe = read_probe_rows(join, join->unmatched, 0, true);
    join->still_unmatched = store_new(1);
    FOR_EACH_STORED(batch, &probe, &op->scratch) {
        Batch rows = batch_gather(&batch, join_pairs_unmatched(&join->pairs, &batch), &op->scratch);
        TRY(store_add_rows(join->still_unmatched, 0, &rows, 0, rows.rows));
    }
    store_free(join->unmatched);
    join->unmatched = join->still_unmatched;
    join->still_unmatched = NULL;
    return STATUS_OK;
}

static Status probe_with_stored(Operator *op, StoreCursor probe, bool keeps_unmatched) {
    FOR_EACH_STORED(batch, &probe, &op->scratch)
    TRY(join_pairs_probe(&((Join *)op->state)->pairs, &batch, keeps_unmatched));
    return STATUS_OK;
}

static Status join_in_chunks(Operator *op, StoreCursor build, StoreCursor probe) {
    Join *join = op->state;
    const bool keeps_unmatched = op->step->join.keeps_unmatched_probe;
    uint64_t rows_left = cursor_partition(&build)->rows;
    do {
        TRY(join_pairs_load(&join->pairs, &build, op->share, &rows_left));
        bool is_only_chunk = rows_left == 0 && !join->unmatched;
        TRY(probe_with_stored(op, probe, keeps_unmatched && is_only_chunk));
        TRY(join_pairs_emit_unmatched_build(&join->pairs));
        if (keeps_unmatched && !is_only_chunk) TRY(narrow_unmatched(op, probe));
    } while (rows_left > 0);
    store_stop(&build); /* the last chunk may have filled up just before the end */
    if (join->unmatched) TRY(probe_with_stored(op, read_probe_rows(join, join->unmatched, 0, true), true));
    store_free(join->unmatched);
    join->unmatched = NULL;
    return STATUS_OK;
}

static Status split_side(Operator *op, StoreCursor side, const uint32_t *keys, unsigned level, Split *split) {
    *split = (Split){.keys = keys, .key_count = op->step->keys.count, .level = level};
    split_start(split, side.types, side.column_count, op->share / 4);
    FOR_EACH_STORED(batch, &side, &op->scratch) {
        TRY(split_add(split, &batch));
        TRY(op->run->exchange->poll(op->run->exchange));
    }
    return split_finish(split);
}

/* From level SPLIT_LEVELS on, nothing is split. */
static Status join_stored(Operator *op, StoreCursor build, StoreCursor probe, unsigned level) {
    Join *join = op->state;
    const uint64_t build_rows = cursor_partition(&build)->rows, probe_rows = cursor_partition(&probe)->rows;
    if (probe_rows == 0 && !op->step->join.keeps_unmatched_build) return STATUS_OK;
    uint64_t chunks = divide_up(table_bytes(join, &build), op->share);
    if (level == SPLIT_LEVELS || chunks <= SPLIT_COST * (build_rows + probe_rows) / MAX(probe_rows, 1))
        return join_in_chunks(op, build, probe);
    Split *splits = join->splits[level];
    probe.consumes = true;
    TRY(split_side(op, build, STEP_ITEMS(op, uint32_t, join.build_keys), level, &splits[0]));
    TRY(split_side(op, probe, STEP_ITEMS(op, uint32_t, keys), level, &splits[1]));
    for (size_t p = 0; p < SPLIT_WAYS; p++) {
        bool has_shrunk = splits[0].store->partitions[p].rows <= build_rows / 2 ||
                          splits[1].store->partitions[p].rows <= probe_rows / 2;
        TRY(join_stored(op, (StoreCursor){splits[0].store, p, build.types, build.column_count, true},
                        read_probe_rows(join, splits[1].store, p, false),
                        has_shrunk ? level + 1 : SPLIT_LEVELS));
        for (size_t side = 0; side < 2; side++) store_clear(splits[side].store, p);
    }
    for (size_t side = 0; side < 2; side++) split_free(&splits[side]);
    return STATUS_OK;
}

static Status join_end_piece(Operator *op, const Piece *piece) {
    Join *join = op->state;
    if (!join->waiting)
        return is_own_partition(op, piece) ? join_pairs_emit_unmatched_build(&join->pairs) : STATUS_OK;
    StoreCursor build = read_build_side(op);
    build.consumes &= op->step->join.partitioned; /* every piece needs a broadcast side */
    TRY(join_stored(op, build, read_probe_rows(join, join->waiting, 0, false),
                    op->step->keys.count ? 0 : SPLIT_LEVELS));
    store_free(join->waiting);
    join->waiting = NULL;
    return STATUS_OK;
}

static void join_close(Operator *op) {
    Join *join = op->state;
    join_pairs_free(&join->pairs);
    store_free(join->waiting);
    store_free(join->unmatched);
    store_free(join->still_unmatched);
    for (size_t level = 0; level < SPLIT_LEVELS; level++)
        for (size_t side = 0; side < 2; side++) split_free(&join->splits[level][side]);
}

const OperatorType join_operator = {sizeof(Join), join_open,      join_begin_piece,
                                    join_push,    join_end_piece, .close = join_close};
