/* The sending end. Rows are ordered by partition, and sent rank by rank. */
#include "shuffle/shuffle.h"

#include "column/hash.h"
#include "operators/scatter.h"
#include "shuffle/inbox.h"
#include "shuffle/ranges.h"
#include "shuffle/skew.h"

#define MESSAGE_BYTES (256 * KIB)
#define USUAL_COLLECTED_BYTES (16 * MIB)

typedef struct Shuffle {
    Scatter scatter;
    Skew skew;
    Buffer message;
    Ranges ranges;
    Inbox inbox;
} Shuffle;

static Status shuffle_open(Operator *op) {
    Shuffle *shuffle = op->state;
    size_t partition_count = op->step->partition_count;
    scatter_init(&shuffle->scatter, op->columns, op->column_count, partition_count,
                 MIN(op->share, MAX(USUAL_COLLECTED_BYTES, partition_count * FAIR_BLOCK_BYTES)));
    skew_init(&shuffle->skew, op);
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

static Status send_collected(Operator *op) {
    Scatter *scatter = &((Shuffle *)op->state)->scatter;
    const Exchange *exchange = op->run->exchange;
    if (scatter->collected.all.rows == 0) return STATUS_OK;
    const uint32_t *starts;
    Batch rows = scatter_order(scatter, &starts);
    for (int i = 1; i <= exchange->rank_count; i++) { /* each rank starts with another, so none is swamped */
        int to = (exchange->rank + i) % exchange->rank_count;
        for (size_t p = to; p < scatter->partition_count; p += exchange->rank_count)
            TRY(send_rows(op, to, p, &rows, starts[p], starts[p + 1]));
        TRY(send_message(op, to));
    }
    scatter_clear(scatter);
    return STATUS_OK;
}

static Status collect(Operator *op, const Batch *batch, Selection selection, const uint32_t *partitions) {
    Scatter *scatter = &((Shuffle *)op->state)->scatter;
    TRY(scatter_add(scatter, batch, selection, partitions));
    return scatter_is_full(scatter) ? send_collected(op) : STATUS_OK;
}

static Status collect_copies(Operator *op, const Batch *batch, const uint64_t *hashes) {
    Selection copied = skew_copied_rows(op, hashes, batch->rows);
    const uint32_t partition_count = op->step->partition_count;
    uint32_t *partitions = ARENA_ARRAY(&op->scratch, uint32_t, copied.count);
    for (size_t turn = 1; turn < op->step->skew.width && copied.count > 0; turn++) {
        for (size_t i = 0; i < copied.count; i++)
            partitions[i] =
                (hash_partition(hashes[copied.rows[i]], partition_count) + turn) % partition_count;
        TRY(collect(op, batch, copied, partitions));
    }
    return STATUS_OK;
}

static Status hash_push(Operator *op, const Batch *batch) {
    Batch keys = operator_keys(op, batch);
    const uint64_t *hashes = hash_keys(&keys, &op->scratch);
    uint32_t *partitions = ARENA_ARRAY(&op->scratch, uint32_t, keys.rows),
             partition_count = op->step->partition_count;
    for (size_t i = 0; i < keys.rows; i++) partitions[i] = hash_partition(hashes[i], partition_count);
    TRY(skew_spread(&((Shuffle *)op->state)->skew, op, &keys, hashes, partitions));
    TRY(collect(op, batch, batch_all_rows(batch), partitions));
    return collect_copies(op, batch, hashes);
}

static Status range_push(Operator *op, const Batch *batch) {
    uint32_t *partitions = ARENA_ARRAY(&op->scratch, uint32_t, batch->rows);
    TRY(ranges_assign(&((Shuffle *)op->state)->ranges, op, batch, partitions));
    return collect(op, batch, batch_all_rows(batch), partitions);
}

static Status broadcast_push(Operator *op, const Batch *batch) {
    Batch wanted = batch_keep(batch, op->columns, &op->scratch);
    return send_rows(op, ALL_OTHER_RANKS, 0, &wanted, 0, wanted.rows);
}

static Status broadcast_finish(Operator *op) { return send_message(op, ALL_OTHER_RANKS); }

static void shuffle_close(Operator *op) {
    Shuffle *shuffle = op->state;
    scatter_free(&shuffle->scatter);
    skew_free(&shuffle->skew);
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
