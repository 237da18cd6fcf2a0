#include "shuffle/inbox.h"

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
    inbox->merged_bytes[partition] = UINT64_MAX / 2;
    StoreCursor cursor = {store, partition, op->columns, op->column_count};
    FOR_EACH_STORED(batch, &cursor, &inbox->scratch) {
        TRY(groups_merge(&inbox->groups, &batch, &inbox->scratch));
        if (groups_bytes(&inbox->groups) <= op->share) continue;
        store_stop(&cursor);
        return STATUS_OK;
    }
    store_clear(store, partition);
    Batch rows = groups_as_rows(&inbox->groups, &inbox->scratch);
    TRY(store_add_rows(store, partition, &rows, 0, rows.rows));
    inbox->merged_bytes[partition] = store->partitions[partition].bytes;
    return STATUS_OK;
}

static bool should_merge(const Inbox *inbox, const Operator *op, uint32_t partition) {
    const Store *store = operator_store(op);
    size_t share =
        MIN(UNMERGED_BYTES, 2 * op->share) / divide_up(store->partition_count, op->run->exchange->rank_count);
    const Partition *held = &store->partitions[partition];
    if (store->largest_block > op->share) return false; /* a merge could not hold even that */
    return inbox->merged_bytes && held->resident_bytes == held->bytes &&
           held->bytes > MAX(share, 2 * inbox->merged_bytes[partition]);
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
