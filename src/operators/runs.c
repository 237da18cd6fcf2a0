/* The merge goes by batches. Each run has one block at hand, and no row still to be read can come before the
 * least of those blocks' last keys. So the rows up to that key are taken from all of them, and sorted. */
#include "operators/runs.h"

#include "base/memory.h"

enum { MOST_MERGED = 64 };

typedef struct RunReader {
    StoreCursor cursor;
    Arena scratch;
    Batch block;
    Str *keys;
    size_t first, end; /* its rows that go into this round */
} RunReader;

typedef struct Merge {
    const Runs *runs;
    Exchange *exchange;
    RunReader readers[MOST_MERGED];
    size_t count;
    Arena round;
} Merge;

static Store **run_list(const Runs *runs) { return (Store **)runs->stores.bytes; }
static size_t run_count(const Runs *runs) { return runs->stores.size / sizeof(Store *); }

void runs_clear(Runs *runs) {
    for (size_t r = 0; r < run_count(runs); r++) store_free(run_list(runs)[r]);
    buffer_free(&runs->stores);
    runs->rows = 0;
}

Status runs_add(Runs *runs, const Batch *rows, const uint32_t *order) {
    Store *run = store_new(1);
    buffer_append(&runs->stores, &run, sizeof(Store *));
    runs->rows += rows->rows;
    Arena scratch = {0};
    Status status = STATUS_OK;
    for (size_t first = 0; first < rows->rows && !status.error; first += BATCH_ROWS, arena_reset(&scratch)) {
        Batch some =
            batch_gather(rows, (Selection){order + first, MIN(BATCH_ROWS, rows->rows - first)}, &scratch);
        status = store_add_rows(run, 0, &some, 0, some.rows);
    }
    arena_free(&scratch);
    return status;
}

static const Str *last_key(const RunReader *reader) { return &reader->keys[reader->block.rows - 1]; }

/* Gives the first reader whose block has the least last key, or NULL at the end. */
static Status refill(Merge *merge, const RunReader **least) {
    *least = NULL;
    for (RunReader *reader = merge->readers; reader < merge->readers + merge->count; reader++) {
        if (reader->end == reader->block.rows && !reader->cursor.has_ended) {
            TRY(store_next(&reader->cursor, &reader->scratch, &reader->block));
            TRY(sort_keys_encode(&merge->runs->order, &reader->block, &reader->scratch, &reader->keys));
            reader->end = 0;
        }
        reader->first = reader->end;
        if (reader->block.rows == 0) continue;
        if (!*least || str_compare(last_key(reader), last_key(*least)) < 0) *least = reader;
    }
    return STATUS_OK;
}

/* The least reader may have more rows with its last key, and those of later runs must wait for them. */
static size_t choose_rows(RunReader *reader, const RunReader *least) {
    for (size_t high = reader->block.rows; reader->end < high;) {
        size_t middle = (reader->end + high) / 2;
        if (str_compare(&reader->keys[middle], last_key(least)) < (reader <= least))
            reader->end = middle + 1;
        else
            high = middle;
    }
    return reader->end - reader->first;
}

/* Column `column_count` is the keys. Long text stays where it is. */
static Vector join_chosen(Merge *merge, size_t column, size_t rows) {
    bool is_key = column == merge->runs->column_count;
    Vector all = vector_new(is_key ? TYPE_BYTES : merge->runs->order.types[column].id, rows, &merge->round);
    size_t at = 0;
    for (RunReader *reader = merge->readers; all.data && reader < merge->readers + merge->count; reader++) {
        if (reader->first == reader->end) continue;
        Vector whole = is_key ? (Vector){TYPE_BYTES, .str = reader->keys} : reader->block.columns[column];
        if (whole.nulls && !all.nulls) all.nulls = arena_zeroed(&merge->round, rows);
        Vector from = vector_from(&whole, reader->first), to = vector_from(&all, at);
        vector_copy(&from, (Selection){NULL, reader->end - reader->first}, &to);
        at += reader->end - reader->first;
    }
    return all;
}

static Status merge_rounds(Merge *merge, SortedTaker take, void *context) {
    const size_t column_count = merge->runs->column_count;
    for (const RunReader *least;; arena_reset(&merge->round)) {
        TRY(refill(merge, &least));
        if (!least) return STATUS_OK;
        size_t rows = 0;
        for (size_t r = 0; r < merge->count; r++) rows += choose_rows(&merge->readers[r], least);
        Batch chosen = batch_new(rows, column_count + 1, &merge->round);
        for (size_t c = 0; c <= column_count; c++) chosen.columns[c] = join_chosen(merge, c, rows);
        uint32_t *order = NULL;
        if (rows > least->end - least->first)
            TRY(sort_keys_order(chosen.columns[column_count].str, rows, merge->exchange, &merge->round,
                                &order));
        Batch sorted = batch_gather(&chosen, (Selection){order, rows}, &merge->round);
        TRY(take(context, &(Batch){rows, column_count, sorted.columns}, sorted.columns[column_count].str));
        TRY(merge->exchange->poll(merge->exchange));
    }
}

/* Frees the runs that it merges. */
static Status merge_some(Runs *runs, const Operator *op, size_t first, size_t count, SortedTaker take,
                         void *context) {
    Merge merge = {runs, op->run->exchange, .count = count};
    Store **stores = run_list(runs) + first;
    for (size_t r = 0; r < count; r++)
        merge.readers[r].cursor = (StoreCursor){stores[r], 0, runs->order.types, runs->column_count, true};
    Status status = merge_rounds(&merge, take, context);
    for (size_t r = 0; r < count; r++) {
        arena_free(&merge.readers[r].scratch);
        store_free(stores[r]);
        stores[r] = NULL;
    }
    arena_free(&merge.round);
    return status;
}

static Status add_to_run(void *run, const Batch *rows, const Str *keys) {
    (void)keys;
    return store_add_rows(run, 0, rows, 0, rows->rows);
}

/* Each run has a frame of the temporary file, a block, and its keys in memory. */
static size_t most_merged(const Runs *runs, const Operator *op) {
    size_t block = store_block_bytes();
    for (size_t r = 0; r < run_count(runs); r++) block = MAX(block, run_list(runs)[r]->largest_block);
    return MIN(MAX(op->share / (5 * block), 2), MOST_MERGED);
}

/* One pass, which stops merging once the runs are few enough for the last. */
static Status make_fewer(Runs *runs, const Operator *op, size_t most) {
    size_t total = run_count(runs), made = 0;
    for (size_t first = 0, count; first < total; first += count) {
        size_t left = total - first, excess = made + left - MIN(made + left, most);
        count = MIN(MIN(excess + 1, most), left);
        Store *run = count > 1 ? store_new(1) : run_list(runs)[first];
        Status status = count > 1 ? merge_some(runs, op, first, count, add_to_run, run) : STATUS_OK;
        run_list(runs)[first] = NULL;
        run_list(runs)[made++] = run;
        TRY(status);
    }
    runs->stores.size = made * sizeof(Store *);
    return STATUS_OK;
}

Status runs_merge(Runs *runs, const Operator *op, SortedTaker take, void *context) {
    size_t most = most_merged(runs, op);
    while (run_count(runs) > most) TRY(make_fewer(runs, op, most));
    TRY(merge_some(runs, op, 0, run_count(runs), take, context));
    runs_clear(runs);
    return STATUS_OK;
}
