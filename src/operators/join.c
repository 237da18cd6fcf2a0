/* A hash join. The probe side streams through it, and keeps its order. The build side comes from a store:
 * whole if it was broadcast, or else the partition that goes with each piece. */
#include "base/memory.h"
#include "operators/join_table.h"
#include "operators/operator.h"

typedef struct Join {
    JoinTable table;
    size_t probe_first, probe_count, build_first; /* where each side's columns stand in the output */
    uint8_t *matched; /* for each key, if the build side's unmatched rows are kept */
    uint32_t probe_rows[BATCH_ROWS], build_rows[BATCH_ROWS]; /* the pairs that are to be emitted */
    Arena emitted;
} Join;

static Status load_table(Operator *op, size_t partition) {
    Join *join = op->state;
    StoreCursor cursor =
        operator_read_store(op, partition, STEP_ITEMS(op, Type, held_columns), op->step->held_columns.count);
    TRY(join_table_load(&join->table, &cursor, op->run->exchange, &op->scratch));
    if (!op->step->join.keeps_unmatched_build) return STATUS_OK;
    memory_free(join->matched);
    join->matched = memory_zeroed(key_index_count(&join->table.index));
    return STATUS_OK;
}

static Status join_open(Operator *op) {
    Join *join = op->state;
    const JoinStep *step = &op->step->join;
    size_t build_count = op->step->held_columns.count;
    join->probe_count = op->column_count - build_count;
    join->probe_first = step->builds_left ? build_count : 0;
    join->build_first = step->builds_left ? 0 : join->probe_count;
    join_table_init(&join->table, STEP_ITEMS(op, Type, held_columns), op->columns + join->build_first,
                    build_count, STEP_ITEMS(op, uint32_t, join.build_keys), step->build_keys.count,
                    step->keeps_unmatched_probe);
    return STATUS_OK;
}

/* A union can put other sources' pieces in the same stage. */
static bool is_own_partition(const Operator *op, const Piece *piece) {
    return op->step->join.partitioned && piece->source == op->step->join.source;
}

static Status join_begin_piece(Operator *op, const Piece *piece) {
    Join *join = op->state;
    if (op->step->join.partitioned)
        return is_own_partition(op, piece) ? load_table(op, piece->partition) : STATUS_OK;
    bool is_loaded = join->table.rows.capacity > 0;
    return is_loaded ? STATUS_OK : load_table(op, 0);
}

/* With no probe batch, that side's columns are null. */
static Status emit_pairs(Operator *op, const Batch *probe, Selection probe_rows, const uint32_t *build_rows) {
    Join *join = op->state;
    arena_reset(&join->emitted);
    size_t count = probe_rows.count;
    Batch out = batch_new(count, op->column_count, &join->emitted);
    for (size_t c = 0; c < join->probe_count; c++) {
        TypeId type = op->columns[join->probe_first + c].id;
        if (type == TYPE_NONE) continue;
        out.columns[join->probe_first + c] =
            probe ? vector_gather(&probe->columns[c], probe_rows, &join->emitted)
                  : vector_repeat(type, (Value){.is_null = true}, count, &join->emitted);
    }
    const Batch *build = &join->table.rows.all;
    for (size_t c = 0; c < build->column_count; c++)
        out.columns[join->build_first + c] =
            vector_gather(&build->columns[c], (Selection){build_rows, count}, &join->emitted);
    return operator_emit_in_parts(op, &out, &join->emitted);
}

/* No probe row has two partners, so there is no loop over them, and often no row has to move. */
static Status emit_single_matches(Operator *op, const Batch *batch, const uint32_t *keys) {
    Join *join = op->state;
    const bool keeps_unmatched = op->step->join.keeps_unmatched_probe;
    const uint32_t null_row = join->table.row_count;
    size_t count = 0;
    for (size_t i = 0, rows = batch->rows; i < rows; i++) {
        join->probe_rows[count] = i;
        join->build_rows[count] = MIN(keys[i], null_row);
        count += (keys[i] != NO_KEY) | keeps_unmatched;
    }
    return emit_pairs(op, batch, (Selection){count == batch->rows ? NULL : join->probe_rows, count},
                      join->build_rows);
}

static Status emit_all_matches(Operator *op, const Batch *batch, const uint32_t *keys) {
    Join *join = op->state;
    const RowRange unmatched = {join->table.row_count,
                                join->table.row_count + op->step->join.keeps_unmatched_probe};
    RowRange *ranges = ARENA_ARRAY(&op->scratch, RowRange, batch->rows);
    for (size_t i = 0; i < batch->rows; i++)
        ranges[i] = keys[i] == NO_KEY ? unmatched : join_table_rows(&join->table, keys[i]);
    size_t count = 0;
    for (size_t i = 0; i < batch->rows; i++) {
        for (uint32_t row = ranges[i].first; row < ranges[i].end; row++) {
            join->probe_rows[count] = i;
            join->build_rows[count++] = row;
            if (count < BATCH_ROWS) continue;
            TRY(emit_pairs(op, batch, (Selection){join->probe_rows, count}, join->build_rows));
            count = 0;
        }
    }
    return emit_pairs(op, batch, (Selection){join->probe_rows, count}, join->build_rows);
}

static Status join_push(Operator *op, const Batch *batch) {
    Join *join = op->state;
    Batch probe_keys = batch_pick(batch, STEP_ITEMS(op, uint32_t, keys), op->step->keys.count, &op->scratch);
    uint32_t *keys = ARENA_ARRAY(&op->scratch, uint32_t, batch->rows);
    key_index_find(&join->table.index, &probe_keys, &op->scratch, keys);
    for (size_t i = 0; join->matched && i < batch->rows; i++)
        if (keys[i] != NO_KEY) join->matched[keys[i]] = 1;
    return join->table.starts ? emit_all_matches(op, batch, keys) : emit_single_matches(op, batch, keys);
}

static Status join_end_piece(Operator *op, const Piece *piece) {
    Join *join = op->state;
    if (!join->matched || !is_own_partition(op, piece)) return STATUS_OK;
    size_t count = 0;
    for (size_t key = 0; key < key_index_count(&join->table.index); key++) {
        if (join->matched[key]) continue;
        for (RowRange range = join_table_rows(&join->table, key); range.first < range.end; range.first++) {
            join->build_rows[count++] = range.first;
            if (count < BATCH_ROWS) continue;
            TRY(emit_pairs(op, NULL, (Selection){NULL, count}, join->build_rows));
            count = 0;
        }
    }
    return emit_pairs(op, NULL, (Selection){NULL, count}, join->build_rows);
}

static void join_close(Operator *op) {
    Join *join = op->state;
    join_table_free(&join->table);
    memory_free(join->matched);
    arena_free(&join->emitted);
}

const OperatorType join_operator = {sizeof(Join), join_open,      join_begin_piece,
                                    join_push,    join_end_piece, .close = join_close};
