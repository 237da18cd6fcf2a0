#include "column/store.h"

#include "base/memory.h"

Store *store_new(size_t partition_count) {
    Store *store = memory_zeroed(sizeof *store + partition_count * sizeof(Partition));
    store->partition_count = partition_count;
    return store;
}

static void drop_first_block(Store *store, Partition *partition) {
    StoredBlock *block = partition->first;
    BlockHeader header = block_header(block->bytes);
    partition->first = block->next;
    partition->rows -= header.rows;
    partition->bytes -= header.size;
    store->bytes -= header.size;
    memory_free(block);
}

void store_free(Store *store) {
    if (!store) return;
    for (Partition *partition = store->partitions; partition < store->partitions + store->partition_count;
         partition++)
        while (partition->first) drop_first_block(store, partition);
    memory_free(store);
}

Status store_add(Store *store, size_t index, const char *block) {
    BlockHeader header = block_header(block);
    TRY(memory_ask(header.size, "the rows that wait for the next stage"));
    StoredBlock *stored = memory_alloc(sizeof *stored + header.size);
    stored->next = NULL;
    memcpy(stored->bytes, block, header.size);
    Partition *partition = &store->partitions[index];
    *(partition->first ? &partition->last->next : &partition->first) = stored;
    partition->last = stored;
    partition->rows += header.rows;
    partition->bytes += header.size;
    store->bytes += header.size;
    return STATUS_OK;
}

bool store_next(StoreCursor *cursor, Arena *scratch, Batch *batch) {
    Partition *partition = &cursor->store->partitions[cursor->partition];
    const StoredBlock *next = cursor->last_read ? cursor->last_read->next : partition->first;
    if (cursor->last_read && cursor->consumes) drop_first_block(cursor->store, partition);
    cursor->last_read = next;
    arena_reset(scratch);
    if (next) *batch = block_decode(next->bytes, cursor->types, cursor->column_count, scratch);
    return next;
}
