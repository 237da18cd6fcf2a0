#include "base/memory.h"
#include "base/spill.h"
#include "column/store.h"
#include "unit.h"

enum { PARTITIONS = 7, BLOCK_ROWS = 500 };
#define BUDGET (2 * MIB)

static const Type types[] = {{TYPE_LONG}};

/* Each partition's values are the random numbers of its own seed. */
static void add_blocks(Store *store, size_t count, uint64_t *seeds) {
    uint64_t values[BLOCK_ROWS];
    for (size_t b = 0; b < count; b++) {
        size_t partition = b % store->partition_count;
        for (size_t i = 0; i < BLOCK_ROWS; i++) values[i] = next_random(&seeds[partition]);
        assert_ok(store_add_rows(
            store, partition, &(Batch){BLOCK_ROWS, 1, &(Vector){TYPE_LONG, .u64 = values}}, 0, BLOCK_ROWS));
    }
}

/* It asks for the whole budget now and then, while the cursor holds a block. */
static void check_partition(Store *store, size_t partition, bool consumes) {
    StoreCursor cursor = {store, partition, .consumes = consumes};
    uint64_t seed = partition, rows = 0, wanted_rows = cursor_partition(&cursor)->rows;
    Arena scratch = {0};
    for (const char *block; assert_ok(store_next_block(&cursor, &block)), block; arena_reset(&scratch)) {
        if (rows % 7 == 3) assert_ok(memory_ask(BUDGET, "a test"));
        Batch batch = block_decode(block, types, 1, &scratch);
        for (size_t i = 0; i < batch.rows; i++) assert_int_equal(batch.columns[0].u64[i], next_random(&seed));
        rows += batch.rows;
    }
    assert_int_equal(rows, wanted_rows);
    arena_free(&scratch);
}

static void check_store(size_t block_count) {
    size_t used = memory_used();
    memory_set_limit(used + BUDGET);
    Store *store = store_new(PARTITIONS);
    uint64_t seeds[PARTITIONS] = {0, 1, 2, 3, 4, 5, 6};
    add_blocks(store, block_count, seeds);
    assert_in_range(memory_used() - used, 0, BUDGET);
    for (size_t p = 0; p < PARTITIONS; p++) check_partition(store, p, false);
    add_blocks(store, PARTITIONS * (size_t)20, seeds);
    for (size_t p = 1; p < PARTITIONS; p++) check_partition(store, p, true);
    assert_true(spill_take_totals().bytes >= block_count * BLOCK_ROWS * sizeof(uint64_t) / 2);
    store_free(store);
    spill_close();
    assert_int_equal(memory_used(), used);
}

TEST(a_store_holds_ten_times_the_budget_in_order) {
    check_store(10 * BUDGET / BLOCK_ROWS / sizeof(uint64_t));
}

TEST(a_partition_can_spill_while_it_is_read) { check_store(BUDGET / 2 / BLOCK_ROWS / sizeof(uint64_t)); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_store_holds_ten_times_the_budget_in_order),
        cmocka_unit_test(a_partition_can_spill_while_it_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
