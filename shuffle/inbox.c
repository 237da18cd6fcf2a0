#include "shuffle/inbox.h"

#include "base/memory.h"

#define UNMERGED_BYTES (256 * MIB) /* below this, merging once at the end is cheaper */

void inbox_init(Inbox *inbox, const Operator *op) {
    *inbox = (Inbox){0};
    if (!op->step->carries_states) return;
    groups_init(&inbox->groups, op, op->columns, op->column_count);
    inbox->merged_bytes = ARENA_NEW(&op->run->arena, uint64_t, op->step->partition_count);
}

void inbox_free(Inbox *inbox) {
    groups_free(&inbox->groups);
    arena_free(&inbox->scratch);
    buffer_free(&inbox->block);
}

Status inbox_append_entry(Operator *op, uint32_t partition, const Batch *rows, size_t first, size_t count,
                          Buffer *message) {
    buffer_append(message, &partition, sizeof partition);
    size_t start = message->size;
    TRY(block_encode(rows, first, count, message));
    operator_count_block(op, partition, message->bytes + start);
    return STATUS_OK;
}

static Status merge_partition(Inbox *inbox, const Operator *op, uint32_t partition) {
    Store *store = operator_store(op);
    groups_clear(&inbox->groups);
    StoreCursor cursor = {store, partition, op->columns, op->column_count, .consumes = true};
    for (Batch batch; store_next(&cursor, &inbox->scratch, &batch);)
        TRY(groups_merge(&inbox->groups, &batch, &inbox->scratch));
    Batch rows = groups_as_rows(&inbox->groups, &inbox->scratch);
    for (size_t first = 0; first < rows.rows; first += BATCH_ROWS) {
        inbox->block.size = 0;
        TRY(block_encode(&rows, first, MIN(BATCH_ROWS, rows.rows - first), &inbox->block));
        TRY(store_add(store, partition, inbox->block.bytes));
    }
    inbox->merged_bytes[partition] = store->partitions[partition].bytes;
    return STATUS_OK;
}

static bool should_merge(const Inbox *inbox, const Operator *op, uint32_t partition) {
    const Store *store = operator_store(op);
    size_t share = MIN(UNMERGED_BYTES, memory_limit() / 8) /
                   divide_up(store->partition_count, op->run->exchange->rank_count);
    return inbox->merged_bytes &&
           store->partitions[partition].bytes > MAX(share, 2 * inbox->merged_bytes[partition]);
}

Status inbox_receive(Inbox *inbox, const Operator *op, const char *message, size_t size) {
    if (inbox->has_failed) return STATUS_OK;
    inbox->has_failed = true;
    for (const char *end = message + size; message < end; message += block_header(message).size) {
        uint32_t partition;
        memcpy(&partition, message, sizeof partition);
        message += sizeof partition;
        TRY(store_add(operator_store(op), partition, message));
        if (should_merge(inbox, op, partition)) TRY(merge_partition(inbox, op, partition));
    }
    inbox->has_failed = false;
    return STATUS_OK;
}
