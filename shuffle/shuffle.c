/* The sending end. Rows are collected until there are enough for each partition to get a fair block, then
 * ordered by partition a column at a time, and sent rank by rank. One buffer serves any number of ranks. */
#include "shuffle/shuffle.h"

#include "base/memory.h"
#include "column/hash.h"
#include "shuffle/inbox.h"
#include "shuffle/ranges.h"

#define MESSAGE_BYTES (256 * KIB)
#define MOST_COLLECTED_BYTES (16 * MIB)
enum { ROWS_PER_BLOCK = 256 };

typedef struct Shuffle {
    Rows collected;
    Buffer partitions; /* uint32_t, for each collected row */
    Arena ordered;
    Buffer message;
    Ranges ranges;
    Inbox inbox;
} Shuffle;

static Status shuffle_open(Operator *op) {
    Shuffle *shuffle = op->state;
    rows_init(&shuffle->collected, op->columns, op->column_count, "a shuffle");
    inbox_init(&shuffle->inbox, op);
    return op->step->kind == STEP_RANGE_SHUFFLE ? ranges_init(&shuffle->ranges, op) : STATUS_OK;
}

static Status shuffle_receive(Operator *op, const char *message, size_t size) {
    return inbox_receive(&((Shuffle *)op->state)->inbox, op, message, size);
}

/* ALL_OTHER_RANKS stands for this one too. */
static Status send_message(Operator *op, int to) {
    Buffer *message = &((Shuffle *)op->state)->message;
    Exchange *exchange = op->run->exchange;
    size_t size = message->size;
    if (size == 0) return STATUS_OK;
    message->size = 0;
    if (to != exchange->rank) exchange->send(exchange, to, operator_index(op), message->bytes, size);
    if (to == exchange->rank || to == ALL_OTHER_RANKS) TRY(shuffle_receive(op, message->bytes, size));
    return exchange->poll(exchange);
}

static Status send_rows(Operator *op, int to, uint32_t partition, const Batch *rows, size_t first,
                        size_t end) {
    Buffer *message = &((Shuffle *)op->state)->message;
    for (; first < end; first += BATCH_ROWS) {
        TRY(inbox_append_entry(op, partition, rows, first, MIN(BATCH_ROWS, end - first), message));
        if (message->size >= MESSAGE_BYTES) TRY(send_message(op, to));
    }
    return STATUS_OK;
}

/* A counting sort. Partition p then has the rows from starts[p] up to starts[p + 1]. */
static Batch order_by_partition(Operator *op, uint32_t *starts) {
    Shuffle *shuffle = op->state;
    const uint32_t *partitions = (const uint32_t *)shuffle->partitions.bytes;
    const size_t rows = shuffle->collected.all.rows;
    uint32_t *order = ARENA_ARRAY(&shuffle->ordered, uint32_t, rows);
    for (size_t i = 0; i < rows; i++) starts[partitions[i] + 2]++;
    for (size_t p = 2; p < op->step->partition_count + 2; p++) starts[p] += starts[p - 1];
    for (size_t i = 0; i < rows; i++) order[starts[partitions[i] + 1]++] = i;
    return batch_gather(&shuffle->collected.all, (Selection){order, rows}, &shuffle->ordered);
}

static Status send_collected(Operator *op) {
    Shuffle *shuffle = op->state;
    const Exchange *exchange = op->run->exchange;
    if (shuffle->collected.all.rows == 0) return STATUS_OK;
    arena_reset(&shuffle->ordered);
    size_t partition_count = op->step->partition_count;
    uint32_t *starts = ARENA_NEW(&shuffle->ordered, uint32_t, partition_count + 2);
    Batch rows = order_by_partition(op, starts);
    for (int i = 1; i <= exchange->rank_count; i++) { /* each rank starts with another, so none is swamped */
        int to = (exchange->rank + i) % exchange->rank_count;
        for (size_t p = to; p < partition_count; p += exchange->rank_count)
            TRY(send_rows(op, to, p, &rows, starts[p], starts[p + 1]));
        TRY(send_message(op, to));
    }
    rows_clear(&shuffle->collected);
    shuffle->partitions.size = 0;
    return STATUS_OK;
}

static uint32_t *add_partitions(Operator *op, size_t rows) {
    Buffer *partitions = &((Shuffle *)op->state)->partitions;
    uint32_t *added = (uint32_t *)buffer_reserve(partitions, rows * sizeof *added);
    partitions->size += rows * sizeof *added;
    return added;
}

static Status collect(Operator *op, const Batch *batch) {
    Rows *collected = &((Shuffle *)op->state)->collected;
    TRY(rows_append(collected, batch, batch_all_rows(batch)));
    bool is_full = collected->all.rows >= MAX(ROWS_PER_BLOCK * op->step->partition_count, BATCH_ROWS) ||
                   rows_bytes(collected) >= MIN(MOST_COLLECTED_BYTES, memory_limit() / 32);
    return is_full ? send_collected(op) : STATUS_OK;
}

static Status hash_push(Operator *op, const Batch *batch) {
    Batch keys = batch_pick(batch, STEP_ITEMS(op, uint32_t, keys), op->step->keys.count, &op->scratch);
    uint64_t *hashes = ARENA_ARRAY(&op->scratch, uint64_t, keys.rows);
    hash_rows(&keys, hashes);
    uint32_t *partitions = add_partitions(op, keys.rows), partition_count = op->step->partition_count;
    for (size_t i = 0; i < keys.rows; i++) partitions[i] = hash_partition(hashes[i], partition_count);
    return collect(op, batch);
}

static Status range_push(Operator *op, const Batch *batch) {
    TRY(ranges_assign(&((Shuffle *)op->state)->ranges, op, batch, add_partitions(op, batch->rows)));
    return collect(op, batch);
}

static Status broadcast_push(Operator *op, const Batch *batch) {
    Batch wanted = batch_keep(batch, op->columns, &op->scratch);
    return send_rows(op, ALL_OTHER_RANKS, 0, &wanted, 0, wanted.rows);
}

static Status broadcast_finish(Operator *op) { return send_message(op, ALL_OTHER_RANKS); }

static void shuffle_close(Operator *op) {
    Shuffle *shuffle = op->state;
    rows_free(&shuffle->collected);
    buffer_free(&shuffle->partitions);
    arena_free(&shuffle->ordered);
    buffer_free(&shuffle->message);
    inbox_free(&shuffle->inbox);
}

#define SHUFFLE(push_rows, send_rest)                                                     \
    {                                                                                     \
        sizeof(Shuffle), shuffle_open, .push = (push_rows), .finish = (send_rest),        \
                                       .receive = shuffle_receive, .close = shuffle_close \
    }

const OperatorType hash_shuffle_operator = SHUFFLE(hash_push, send_collected);
const OperatorType range_shuffle_operator = SHUFFLE(range_push, send_collected);
const OperatorType broadcast_operator = SHUFFLE(broadcast_push, broadcast_finish);
