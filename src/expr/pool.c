#include "expr/pool.h"

struct PoolBlock {
    PoolBlock *next;
    PoolBlock **home; /* the list that it goes back to */
    char items[];
};

static void push(PoolBlock **list, PoolBlock *block) {
    block->next = *list;
    *list = block;
}

static PoolBlock *pop(PoolBlock **list) {
    PoolBlock *block = *list;
    *list = block->next;
    return block;
}

void *pool_take(Pool *pool, size_t width) {
    PoolBlock **home = &pool->spare[__builtin_ctzl(width)];
    PoolBlock *block = *home ? pop(home) : arena_alloc(pool->arena, sizeof *block + pool->rows * width);
    block->home = home;
    push(&pool->taken, block);
    return block->items;
}

void pool_release(Pool *pool, const PoolBlock *mark, const Vector *kept) {
    PoolBlock *survivors = NULL;
    while (pool->taken != mark) {
        PoolBlock *block = pop(&pool->taken);
        bool survives = kept && (kept->data == block->items || (char *)kept->nulls == block->items);
        push(survives ? &survivors : block->home, block);
    }
    while (survivors) push(&pool->taken, pop(&survivors));
}
