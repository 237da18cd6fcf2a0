#include "column/store.h"

#include "base/memory.h"
#include "base/spill.h"

#define PURPOSE "the rows that wait for the next stage"

/* One block in memory, or several that are one frame of the temporary file. */
struct StoredBlocks {
    StoredBlocks *next;
    uint32_t readers; /* cursors that stand on it */
    bool is_spilled;
    _Alignas(8) char bytes[]; /* the block, or a Spilled */
};

typedef struct Spilled {
    SpillFrame frame;
    char *loaded; /* while it has readers */
} Spilled;

static Status reclaim(size_t bytes);

static struct {
    Store *newest;
    Reclaimer reclaimer;
} stores = {.reclaimer.reclaim = reclaim};

static Spilled *spilled(StoredBlocks *blocks) { return (Spilled *)blocks->bytes; }

static StoredBlocks *new_blocks(const void *bytes, size_t size, bool is_spilled) {
    StoredBlocks *blocks = memory_alloc(sizeof *blocks + size);
    *blocks = (StoredBlocks){.is_spilled = is_spilled};
    memcpy(blocks->bytes, bytes, size);
    return blocks;
}

static void count_resident(Store *store, Partition *partition, int64_t change) {
    partition->resident_bytes += change;
    store->resident_bytes += change;
    stores.reclaimer.bytes += change;
}

static void free_blocks(Store *store, Partition *partition, StoredBlocks *blocks) {
    if (blocks->is_spilled) {
        spill_release(spilled(blocks)->frame);
        memory_free(spilled(blocks)->loaded);
    } else {
        count_resident(store, partition, -(int64_t)block_header(blocks->bytes).size);
    }
    memory_free(blocks);
}

static void drop_first(Store *store, Partition *partition) {
    StoredBlocks *blocks = partition->first;
    partition->first = blocks->next;
    if (partition->settled == blocks) partition->settled = NULL;
    free_blocks(store, partition, blocks);
    if (!partition->first) *partition = (Partition){0};
}

Store *store_new(size_t partition_count) {
    Store *store = memory_zeroed(sizeof *store + partition_count * sizeof(Partition));
    store->partition_count = partition_count;
    store->older = stores.newest;
    if (store->older) store->older->newer = store;
    memory_set_reclaimer(&stores.reclaimer);
    return stores.newest = store;
}

void store_clear(Store *store, size_t partition) {
    while (store->partitions[partition].first) drop_first(store, &store->partitions[partition]);
}

void store_free(Store *store) {
    if (!store) return;
    for (size_t p = 0; p < store->partition_count; p++) store_clear(store, p);
    *(store->newer ? &store->newer->older : &stores.newest) = store->older;
    if (store->older) store->older->newer = store->newer;
    memory_free(store);
}

size_t store_block_bytes(void) { return MIN(MAX(memory_limit() / 256, 16 * KIB), 128 * KIB); }

static size_t frame_bytes(void) { return 2 * store_block_bytes(); }

static bool can_spill(const StoredBlocks *blocks) {
    return blocks && !blocks->is_spilled && blocks->readers == 0;
}

/* Puts one frame in the place of the blocks that start at `*link`. */
static Status spill_frame(Store *store, Partition *partition, StoredBlocks **link, Buffer *joined) {
    StoredBlocks *first = *link, *end = first->next;
    size_t size = block_header(first->bytes).size;
    for (; can_spill(end) && size + block_header(end->bytes).size <= frame_bytes(); end = end->next)
        size += block_header(end->bytes).size;
    joined->size = 0;
    for (StoredBlocks *block = first; first->next != end && block != end; block = block->next)
        buffer_append(joined, block->bytes, block_header(block->bytes).size);
    Spilled written = {0};
    TRY(spill_write(joined->size ? joined->bytes : first->bytes, size, &written.frame));
    *link = new_blocks(&written, sizeof written, true);
    (*link)->next = end;
    if (!end) partition->last = *link;
    for (StoredBlocks *next; first != end; first = next) {
        next = first->next;
        free_blocks(store, partition, first);
    }
    return STATUS_OK;
}

static Status spill_partition(Store *store, Partition *partition, size_t target, Buffer *joined) {
    StoredBlocks **link = partition->settled ? &partition->settled->next : &partition->first;
    for (bool settles = true; *link && stores.reclaimer.bytes > target; link = &(*link)->next) {
        if (can_spill(*link)) TRY(spill_frame(store, partition, link, joined));
        settles &= (*link)->is_spilled;
        if (settles) partition->settled = *link;
    }
    return STATUS_OK;
}

/* The fullest partitions go first, as they make the largest frames; and of those, the ones read last. */
static Status spill_down_to(size_t target, Buffer *joined) {
    for (size_t least = frame_bytes(); least > 0; least /= 2)
        for (Store *store = stores.newest; store; store = store->older)
            for (size_t p = store->partition_count; p-- > 0 && store->resident_bytes >= least;) {
                if (stores.reclaimer.bytes <= target) return STATUS_OK;
                if (store->partitions[p].resident_bytes >= least)
                    TRY(spill_partition(store, &store->partitions[p], target, joined));
            }
    return STATUS_OK;
}

static Status reclaim(size_t bytes) {
    Buffer joined = {0};
    Status status = spill_down_to(stores.reclaimer.bytes - MIN(bytes, stores.reclaimer.bytes), &joined);
    buffer_free(&joined);
    return status;
}

Status store_add(Store *store, size_t index, const char *block) {
    BlockHeader header = block_header(block);
    TRY(memory_ask(header.size, PURPOSE));
    StoredBlocks *stored = new_blocks(block, header.size, false);
    Partition *partition = &store->partitions[index];
    *(partition->first ? &partition->last->next : &partition->first) = stored;
    partition->last = stored;
    partition->rows += header.rows;
    partition->bytes += header.size;
    count_resident(store, partition, (int64_t)header.size);
    store->largest_block = MAX(store->largest_block, header.size);
    return STATUS_OK;
}

size_t store_rows_per_block(const Batch *rows, size_t first, size_t most) {
    size_t count = MIN(most, BATCH_ROWS);
    while (count > 1 && batch_bytes(rows, first, count) > store_block_bytes()) count /= 2;
    return count;
}

Status store_add_rows(Store *store, size_t partition, const Batch *rows, size_t first, size_t count) {
    Buffer block = {0};
    Status status = STATUS_OK;
    for (size_t end = first + count; first < end && !status.error; first += count, block.size = 0) {
        count = store_rows_per_block(rows, first, end - first);
        status = block_encode(rows, first, count, &block);
        if (!status.error) status = store_add(store, partition, block.bytes);
    }
    buffer_free(&block);
    return status;
}

void store_stop(StoreCursor *cursor) {
    StoredBlocks *at = cursor->at;
    cursor->at = NULL;
    cursor->has_ended = true;
    if (!at || --at->readers > 0 || !at->is_spilled) return;
    memory_free(spilled(at)->loaded);
    spilled(at)->loaded = NULL;
}

static Status load(Spilled *blocks) {
    TRY(memory_ask(blocks->frame.size, PURPOSE));
    blocks->loaded = memory_alloc(blocks->frame.size);
    return spill_read(blocks->frame, blocks->loaded);
}

static Status move_on(StoreCursor *cursor) {
    Partition *partition = &cursor->store->partitions[cursor->partition];
    StoredBlocks *passed = cursor->at, *next = passed ? passed->next : partition->first;
    store_stop(cursor);
    if (passed && cursor->consumes) drop_first(cursor->store, partition);
    if (!next) return STATUS_OK;
    cursor->has_ended = false;
    cursor->at = next;
    cursor->offset = 0;
    return next->readers++ == 0 && next->is_spilled ? load(spilled(next)) : STATUS_OK;
}

Status store_next_block(StoreCursor *cursor, const char **block) {
    *block = NULL;
    bool has_more = cursor->at && cursor->at->is_spilled && cursor->offset < spilled(cursor->at)->frame.size;
    if (!has_more && !cursor->has_ended) TRY(move_on(cursor));
    if (!cursor->at) return STATUS_OK;
    *block = (cursor->at->is_spilled ? spilled(cursor->at)->loaded : cursor->at->bytes) + cursor->offset;
    cursor->offset += block_header(*block).size;
    return STATUS_OK;
}

Status store_next(StoreCursor *cursor, Arena *scratch, Batch *batch) {
    const char *block;
    TRY(store_next_block(cursor, &block));
    arena_reset(scratch);
    *batch = block ? block_decode(block, cursor->types, cursor->column_count, scratch) : (Batch){0};
    return STATUS_OK;
}
