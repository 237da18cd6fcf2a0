/* The frames of some rows that stand side by side start in one stretch of the partition and end in another.
 * Only those two stretches are needed row by row. What lies between is in every frame, and is one element,
 * made mostly of the totals of whole chunks. */
#include "operators/long_partition.h"

#include <stdlib.h>

#define PURPOSE "a window"
enum { MOST_CHUNK_ROWS = 1 << 16, CHUNKS_PER_SHARE = 8 };
enum { CHUNK_ROWS, CHUNK_ARGUMENTS, CHUNK_PARTITIONS };

typedef struct Chunk {
    Store *store;
    int64_t first, end;
    size_t bytes;      /* that working on it takes */
    RankEdges edges;   /* within the partition's own rows */
    int64_t first_new; /* its first row that does not tie with the one before, or -1 */
} Chunk;

/* Rows by their place in the partition. The summaries of other ranges stand below 0 and past the last. */
typedef struct Stretch {
    int64_t first, end;
} Stretch;

/* One function, while its elements are gathered. */
typedef struct Gathering {
    LongPartition *partition;
    const StageFunction *function;
    FunctionRows *rows;
    const Batch *totals;
    Neighbours neighbours;
    bool as_one; /* what is added goes into the last element */
} Gathering;

static Chunk *chunk_list(const LongPartition *partition) { return (Chunk *)partition->chunks.bytes; }
static size_t chunk_count(const LongPartition *partition) { return partition->chunks.size / sizeof(Chunk); }
static size_t input_count(const LongPartition *partition) { return partition->op->step->held_columns.count; }

void long_partition_init(LongPartition *partition, Operator *op, FunctionRows *functions) {
    Arena *arena = &op->run->arena;
    size_t count = op->step->held_columns.count;
    *partition = (LongPartition){op, functions, ARENA_NEW(arena, Rows, function_count(op)),
                                 ARENA_NEW(arena, Type, count + 1), ARENA_NEW(arena, Type, count + 1)};
    const Type *types = STEP_ITEMS(op, Type, held_columns);
    memcpy(partition->row_types, op->columns, count * sizeof *types);
    partition->row_types[count] = type_of(TYPE_BOOL);
    for (size_t f = 0; f < function_count(op); f++) {
        const StageAggregate *aggregate = &function_at(op, f)->aggregate;
        frames_init_elements(&partition->totals[f], function_at(op, f));
        if (aggregate->argument_type != TYPE_NONE)
            partition->argument_types[aggregate->function.column] = types[aggregate->function.column];
        const FrameRange *range = &function_at(op, f)->range;
        for (size_t c = 0; range->is_set && c < RANGE_COLUMNS; c++)
            partition->argument_types[range->columns[c].column] = types[range->columns[c].column];
    }
    rows_init(&partition->loaded, partition->row_types, count + 1, PURPOSE);
}

static void clear(LongPartition *partition) {
    for (size_t c = 0; c < chunk_count(partition); c++) store_free(chunk_list(partition)[c].store);
    for (size_t f = 0; f < function_count(partition->op); f++) rows_clear(&partition->totals[f]);
    partition->chunks.size = partition->rows = 0;
    partition->ranks = (RankEdges){0};
}

void long_partition_free(LongPartition *partition) {
    if (!partition->op) return;
    clear(partition);
    for (size_t f = 0; f < function_count(partition->op); f++) rows_free(&partition->totals[f]);
    buffer_free(&partition->chunks);
    rows_free(&partition->loaded);
    arena_free(&partition->scratch);
    arena_free(&partition->reading);
    arena_free(&partition->emitted);
}

static Status start_chunk_if_due(LongPartition *partition) {
    const Chunk *last = partition->rows ? &chunk_list(partition)[chunk_count(partition) - 1] : NULL;
    if (last && last->end - last->first < MOST_CHUNK_ROWS &&
        last->bytes < partition->op->share / CHUNKS_PER_SHARE)
        return STATUS_OK;
    Chunk chunk = {store_new(CHUNK_PARTITIONS), (int64_t)partition->rows, (int64_t)partition->rows,
                   .edges = partition->ranks, -1};
    buffer_append(&partition->chunks, &chunk, sizeof chunk);
    for (size_t f = 0; f < function_count(partition->op); f++)
        TRY(rows_append_blank(&partition->totals[f], 1));
    return STATUS_OK;
}

static void count_ranks(LongPartition *partition, Chunk *chunk, const uint64_t *ties, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (UNLIKELY(chunk->first_new < 0) && !ties[i]) chunk->first_new = (int64_t)(partition->rows + i);
        partition->ranks.rank = ties[i] ? partition->ranks.rank : partition->rows + i + 1;
        partition->ranks.dense_rank += !ties[i];
    }
    partition->rows += count;
    chunk->end = (int64_t)partition->rows;
}

/* The batch's last column is the ties. */
static Status add_block(LongPartition *partition, const Batch *block) {
    const Operator *op = partition->op;
    TRY(start_chunk_if_due(partition));
    Chunk *chunk = &chunk_list(partition)[chunk_count(partition) - 1];
    Batch rows = batch_keep(block, partition->row_types, &partition->scratch),
          arguments = batch_keep(block, partition->argument_types, &partition->scratch);
    TRY(store_add_rows(chunk->store, CHUNK_ROWS, &rows, 0, rows.rows));
    TRY(store_add_rows(chunk->store, CHUNK_ARGUMENTS, &arguments, 0, rows.rows));
    chunk->bytes +=
        batch_bytes(&rows, 0, rows.rows) +
        function_count(op) * (batch_bytes(&arguments, 0, rows.rows) + rows.rows * FUNCTION_ROW_BYTES);
    count_ranks(partition, chunk, block->columns[input_count(partition)].u64, rows.rows);
    for (size_t f = 0; f < function_count(op); f++)
        TRY(frames_fold_rows(&partition->totals[f], function_at(op, f), block, 0, rows.rows,
                             &partition->scratch));
    return STATUS_OK;
}

Status long_partition_add(LongPartition *partition, const Batch *rows, const uint64_t *ties, size_t first,
                          size_t end) {
    for (size_t count; first < end; first += count) {
        arena_reset(&partition->scratch);
        count = store_rows_per_block(rows, first, end - first);
        Batch block = batch_new(count, rows->column_count + 1, &partition->scratch);
        for (size_t c = 0; c < rows->column_count; c++)
            block.columns[c] = vector_from(&rows->columns[c], first);
        block.columns[rows->column_count] = (Vector){TYPE_BOOL, .u64 = (uint64_t *)ties + first};
        TRY(add_block(partition, &block));
    }
    return STATUS_OK;
}

static int compare_row_to_chunk(const void *row, const void *chunk) {
    return (*(const int64_t *)row >= ((const Chunk *)chunk)->end) -
           (*(const int64_t *)row < ((const Chunk *)chunk)->first);
}

/* The nearest, for a row that is in none. */
static size_t chunk_at(const LongPartition *partition, int64_t row) {
    row = MIN(MAX(row, 0), (int64_t)partition->rows - 1);
    const Chunk *chunk =
        bsearch(&row, chunk_list(partition), chunk_count(partition), sizeof(Chunk), compare_row_to_chunk);
    return chunk - chunk_list(partition);
}

static Stretch overlap(Stretch a, int64_t first, int64_t end) {
    return (Stretch){MAX(a.first, first), MIN(a.end, end)};
}

/* Takes those from `first` up to `end` of other elements. */
static Status gather_elements(const Gathering *g, const Batch *from, int64_t first, int64_t end) {
    if (first >= end) return STATUS_OK;
    Arena *arena = &g->partition->reading;
    Batch slice = batch_slice(from, first, end - first, arena);
    return g->as_one ? frames_fold_elements(&g->rows->elements, g->function, &slice, arena)
                     : rows_append(&g->rows->elements, &slice, batch_all_rows(&slice));
}

static Status gather_from_chunk(const Gathering *g, const Chunk *chunk, Stretch wanted) {
    LongPartition *partition = g->partition;
    StoreCursor cursor = {chunk->store, CHUNK_ARGUMENTS, partition->argument_types, input_count(partition)};
    for (int64_t at = chunk->first, next; at < MIN(wanted.end, chunk->end); at = next) {
        const char *block;
        TRY(store_next_block(&cursor, &block));
        next = at + block_header(block).rows;
        Stretch some = overlap(wanted, at, next);
        if (some.first >= some.end) continue;
        arena_reset(&partition->reading);
        Batch rows = block_decode(block, cursor.types, cursor.column_count, &partition->reading);
        TRY((g->as_one ? frames_fold_rows : frames_add_rows)(&g->rows->elements, g->function, &rows,
                                                             some.first - at, some.end - some.first,
                                                             &partition->reading));
    }
    store_stop(&cursor);
    return STATUS_OK;
}

static Status gather_own(const Gathering *g, Stretch wanted) {
    if (wanted.first >= wanted.end) return STATUS_OK;
    const Chunk *chunks = chunk_list(g->partition);
    size_t last = chunk_at(g->partition, wanted.end - 1);
    for (size_t c = chunk_at(g->partition, wanted.first), end; c <= last; c = end) {
        size_t whole_end = last + (chunks[last].end == wanted.end);
        bool has_totals = g->as_one && chunks[c].first >= wanted.first && c < whole_end;
        end = has_totals ? whole_end : c + 1;
        TRY(has_totals ? gather_elements(g, g->totals, (int64_t)c, (int64_t)end)
                       : gather_from_chunk(g, &chunks[c], wanted));
    }
    return STATUS_OK;
}

static Status gather(Gathering *g, Stretch wanted, bool as_one) {
    const int64_t rows = (int64_t)g->partition->rows, before = (int64_t)g->neighbours.before,
                  after = (int64_t)g->neighbours.after;
    g->as_one = as_one;
    if (as_one) TRY(rows_append_blank(&g->rows->elements, 1));
    if (as_one && g->function->kind != WINDOW_AGGREGATE) return STATUS_OK;
    TRY(gather_elements(g, &g->rows->summary, before + wanted.first, before + MIN(wanted.end, 0)));
    TRY(gather_own(g, overlap(wanted, 0, rows)));
    return gather_elements(g, &g->rows->summary, after + MAX(wanted.first - rows, 0),
                           after + wanted.end - rows);
}

static Stretch shift_within(Stretch rows, int64_t offset, Stretch all) {
    return (Stretch){MIN(MAX(rows.first + offset, all.first), all.end),
                     MIN(MAX(rows.end + offset, all.first), all.end)};
}

static int64_t shift_edge(int64_t edge, int64_t by) {
    return llabs(edge) == FRAME_UNBOUNDED ? edge : edge + by;
}

static Status compute_frames(Gathering *g, Stretch rows, Vector *result) {
    StageFunction function = *g->function;
    Stretch all = {-(int64_t)g->neighbours.before,
                   (int64_t)(g->partition->rows + g->rows->summary.rows - g->neighbours.after)};
    Stretch starts = shift_within(rows, function.first, all), ends = shift_within(rows, function.last, all);
    Stretch between = {starts.end, ends.first};
    if (function.kind != WINDOW_AGGREGATE) /* the value at an unbounded edge is picked too */
        between = overlap(between, starts.first + 1, ends.end - 1);
    if (between.first >= between.end) between = (Stretch){ends.end, ends.end};
    rows_clear(&g->rows->elements);
    rows_clear(&g->rows->results);
    TRY(gather(g, (Stretch){starts.first, between.first}, false));
    if (between.first < between.end) TRY(gather(g, between, true));
    TRY(gather(g, (Stretch){between.end, ends.end}, false));
    function.first = shift_edge(function.first, rows.first - starts.first);
    function.last =
        shift_edge(function.last, rows.first - starts.first - MAX(between.end - between.first - 1, 0));
    const uint32_t whole[] = {0, g->rows->elements.all.rows};
    return frames_evaluate(&function, &(Frames){whole, 1, 0, rows.end - rows.first}, &g->rows->elements,
                           &g->rows->results, &g->partition->scratch, result);
}

static Status read_range_key(Gathering *g, int64_t row, size_t column, Str *key) {
    rows_clear(&g->rows->elements);
    TRY(gather(g, (Stretch){row, row + 1}, false));
    *key = str_keep(*frames_range_keys(&g->rows->elements, column), &g->partition->scratch);
    return STATUS_OK;
}

/* The first row whose key is past one of the bounds of a row, or for a first bound, not before it. */
static Status find_range_edge(Gathering *g, int64_t row, size_t column, int64_t *edge) {
    Str bound, key;
    TRY(read_range_key(g, row, column, &bound));
    *edge = 0;
    for (int64_t end = (int64_t)g->partition->rows; *edge < end;) {
        int64_t middle = (*edge + end) / 2;
        TRY(read_range_key(g, middle, RANGE_KEY, &key));
        if (str_compare(&key, &bound) < (column == RANGE_LAST))
            *edge = middle + 1;
        else
            end = middle;
    }
    return STATUS_OK;
}

/* Frames by values. The rows that any of them ends on are held; what is past those on an unbounded side is
 * in all the frames, and is one element, after the row at that end. */
static Status compute_ranges(Gathering *g, Stretch rows, Vector *result) {
    const int64_t count = (int64_t)g->partition->rows;
    bool from_start = g->function->first == -FRAME_UNBOUNDED, to_end = g->function->last == FRAME_UNBOUNDED;
    Stretch held;
    TRY(find_range_edge(g, rows.first, from_start ? RANGE_LAST : RANGE_FIRST, &held.first));
    TRY(find_range_edge(g, rows.end - 1, to_end ? RANGE_FIRST : RANGE_LAST, &held.end));
    held = (Stretch){MAX(MIN(held.first - 1, rows.first), 0), MIN(MAX(held.end + 1, rows.end), count)};
    Rows *elements = &g->rows->elements;
    rows_clear(elements);
    rows_clear(&g->rows->results);
    if (from_start && held.first > 0) TRY(gather(g, (Stretch){0, 1}, false));
    if (from_start && held.first > 1) TRY(gather(g, (Stretch){1, held.first}, true));
    size_t first = elements->all.rows + rows.first - held.first;
    TRY(gather(g, held, false));
    if (to_end && held.end < count - 1) TRY(gather(g, (Stretch){held.end, count - 1}, true));
    if (to_end && held.end < count) TRY(gather(g, (Stretch){count - 1, count}, false));
    const uint32_t whole[] = {0, elements->all.rows};
    return frames_evaluate(g->function, &(Frames){whole, 1, first, rows.end - rows.first}, elements,
                           &g->rows->results, &g->partition->scratch, result);
}

/* Where frames start and end, rows may be much wider than here. Each of those stretches is held to two
 * chunks. */
static int64_t limit_by_edge(const LongPartition *partition, Stretch rows, int64_t edge) {
    size_t next = chunk_at(partition, rows.first + edge) + 1;
    return next + 1 < chunk_count(partition) ? MIN(rows.end, chunk_list(partition)[next].end - edge)
                                             : rows.end;
}

/* ties[i] says whether row i of the chunk ties with the one before. */
static const uint64_t *loaded_ties(const LongPartition *partition) {
    return partition->loaded.all.columns[input_count(partition)].u64;
}

/* The run of rows that tie with one of the loaded chunk's. */
static Stretch peers_of(const LongPartition *partition, const Chunk *chunk, int64_t row) {
    const uint64_t *ties = loaded_ties(partition);
    Stretch peers = {row, row + 1};
    while (peers.first >= chunk->first && ties[peers.first - chunk->first]) peers.first--;
    while (peers.end < chunk->end && ties[peers.end - chunk->first]) peers.end++;
    return (Stretch){peers.first < chunk->first ? (int64_t)chunk->edges.rank - 1 : peers.first,
                     peers.end == chunk->end ? (int64_t)chunk->edges.last_peer : peers.end};
}

/* Ends the rows so that they are whole runs of peers, or lie within one. */
static int64_t limit_by_peers(const LongPartition *partition, const Chunk *chunk, Stretch rows) {
    Stretch first = peers_of(partition, chunk, rows.first), last = peers_of(partition, chunk, rows.end - 1);
    if (first.first < rows.first || first.end >= rows.end) return MIN(first.end, rows.end);
    return last.end > rows.end ? last.first : rows.end;
}

static Status compute_with_peers(Gathering *g, const Chunk *chunk, Stretch rows, Vector *result) {
    Arena *arena = &g->partition->scratch;
    Stretch peers = peers_of(g->partition, chunk, rows.first);
    size_t count = rows.end - rows.first;
    if (peers.end >= rows.end) {
        int64_t longest = g->function->last == 0 ? peers.end - 1 : peers.first;
        TRY(compute_frames(g, (Stretch){longest, longest + 1}, result));
        *result = vector_repeat(result->type, vector_get(result, 0), count, arena);
        return STATUS_OK;
    }
    TRY(compute_frames(g, rows, result));
    *result = frames_share_with_peers(g->function, result,
                                      loaded_ties(g->partition) + (rows.first - chunk->first), count, arena);
    return STATUS_OK;
}

static Status compute_function(Gathering *g, const Chunk *chunk, Stretch rows, Vector *result) {
    if (g->function->range.has_peers) return compute_with_peers(g, chunk, rows, result);
    return (g->function->range.is_set ? compute_ranges : compute_frames)(g, rows, result);
}

/* `out` has the input's columns and the ranks of the whole chunk. */
static Status emit_with_frames(LongPartition *partition, const Chunk *chunk, const Batch *out,
                               Neighbours neighbours) {
    Operator *op = partition->op;
    for (Stretch rows = {chunk->first, chunk->end}; rows.first < chunk->end;
         rows = (Stretch){rows.end, chunk->end}) {
        bool has_peers = false;
        for (size_t f = 0; f < function_count(op); f++) {
            rows.end = limit_by_edge(partition, rows, function_at(op, f)->first);
            rows.end = limit_by_edge(partition, rows, function_at(op, f)->last);
            has_peers |= function_at(op, f)->range.has_peers;
        }
        if (has_peers) rows.end = limit_by_peers(partition, chunk, rows);
        Batch some = batch_slice(out, rows.first - chunk->first, rows.end - rows.first, &partition->scratch);
        for (size_t f = 0; f < function_count(op); f++) {
            Gathering g = {partition, function_at(op, f), &partition->functions[f], &partition->totals[f].all,
                           neighbours};
            if (window_has_frame(g.function->kind))
                TRY(compute_function(&g, chunk, rows, &some.columns[g.function->aggregate.result]));
        }
        TRY(operator_emit_rows(op, &some, batch_all_rows(&some), &partition->emitted));
    }
    return STATUS_OK;
}

static Status emit_chunk(LongPartition *partition, const Chunk *chunk, Neighbours neighbours) {
    const Operator *op = partition->op;
    const Batch *loaded = &partition->loaded.all;
    rows_clear(&partition->loaded);
    StoreCursor cursor = {chunk->store, CHUNK_ROWS, partition->row_types, loaded->column_count, true};
    TRY(rows_append_stored(&partition->loaded, &cursor, &partition->scratch));
    Batch out = batch_new(loaded->rows, op->column_count, &partition->scratch);
    memcpy(out.columns, loaded->columns, input_count(partition) * sizeof *out.columns);
    const uint64_t before = neighbours.rows;
    RankEdges edges = {before + chunk->first, before + chunk->edges.rank,
                       neighbours.distinct_keys + chunk->edges.dense_rank, before + chunk->edges.last_peer};
    for (size_t f = 0; f < function_count(op); f++) {
        const StageFunction *function = function_at(op, f);
        if (window_has_frame(function->kind)) continue;
        Vector ranks = out.columns[function->aggregate.result] =
            vector_new(TYPE_LONG, out.rows, &partition->scratch);
        ranks_fill(function->kind, loaded_ties(partition), out.rows, edges, ranks.u64);
    }
    return emit_with_frames(partition, chunk, &out, neighbours);
}

Status long_partition_emit(LongPartition *partition, Neighbours neighbours) {
    Chunk *chunks = chunk_list(partition);
    uint64_t last_peer = partition->rows;
    for (size_t c = chunk_count(partition); c-- > 0;) {
        chunks[c].edges.last_peer = last_peer;
        if (chunks[c].first_new >= 0) last_peer = chunks[c].first_new;
    }
    for (size_t c = 0; c < chunk_count(partition); c++) TRY(emit_chunk(partition, &chunks[c], neighbours));
    clear(partition);
    return STATUS_OK;
}
