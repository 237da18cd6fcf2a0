#include "unit.h"

#include "column/store.h"

static const Type types[] = {{TYPE_LONG, true}, {TYPE_NONE, true}, {TYPE_STRING, true}};

static Batch random_batch(uint64_t *seed, size_t rows, Arena *arena) {
    char *text = arena_bytes(arena, 400);
    for (size_t i = 0; i < 400; i++) text[i] = (char)next_random(seed);
    uint64_t base = next_random(seed), spread = UINT64_MAX >> next_random(seed) % 64,
             longest = next_random(seed) % 300;
    bool has_nulls = next_random(seed) % 2;
    Batch batch = batch_new(rows, COUNT_OF(types), arena);
    for (size_t c = 0; c < COUNT_OF(types); c += 2) {
        batch.columns[c] = vector_new(types[c].id, rows, arena);
        if (has_nulls) batch.columns[c].nulls = arena_alloc(arena, rows);
        for (size_t row = 0; row < rows; row++) {
            Value value = {.is_null = has_nulls && next_random(seed) % 4 == 0};
            if (!value.is_null && c == 0) value.u64 = base + (next_random(seed) & spread / 2) - spread / 4;
            if (!value.is_null && c == 2)
                value.str = str_view(text + row % 100, next_random(seed) % (longest + 1));
            vector_set(&batch.columns[c], row, value);
        }
    }
    return batch;
}

TEST(rows_come_back_from_a_store_as_they_were) {
    uint64_t seed = 1;
    for (int round = 0; round < 600; round++) {
        Arena arena = {0}, scratch = {0};
        Buffer block = {0};
        size_t rows = 1 + next_random(&seed) % (round % 2 ? 20 : BATCH_ROWS),
               first = next_random(&seed) % rows;
        Batch batch = random_batch(&seed, rows, &arena), back;
        assert_ok(block_encode(&batch, first, rows - first, &block));
        Store *store = store_new(2);
        assert_ok(store_add(store, 1, block.bytes));
        StoreCursor cursor = {store, 1, types, COUNT_OF(types), .consumes = true};
        assert_ok(store_next(&cursor, &scratch, &back));
        assert_int_equal(back.rows, rows - first);
        for (size_t row = 0; row < back.rows; row++) {
            assert_int_equal(back.columns[0].u64[row], batch.columns[0].u64[first + row]);
            assert_true(str_equal(&back.columns[2].str[row], &batch.columns[2].str[first + row]));
            for (size_t c = 0; c < COUNT_OF(types); c += 2)
                assert_int_equal(vector_is_null(&back.columns[c], row),
                                 vector_is_null(&batch.columns[c], first + row));
        }
        assert_ok(store_next(&cursor, &scratch, &back));
        assert_int_equal(back.rows, 0);
        assert_int_equal(store->resident_bytes, 0);
        store_free(store);
        buffer_free(&block);
        arena_free(&arena);
        arena_free(&scratch);
    }
}

TEST(close_values_take_one_byte_each) {
    int64_t values[1000];
    for (size_t i = 0; i < COUNT_OF(values); i++) values[i] = 5000000000 + (int64_t)(i * 7 % 100);
    Buffer block = {0};
    assert_ok(block_encode(&(Batch){COUNT_OF(values), 1, &(Vector){TYPE_LONG, .i64 = values}}, 0,
                           COUNT_OF(values), &block));
    assert_in_range(block.size, 1000, 1064);
    buffer_free(&block);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_come_back_from_a_store_as_they_were),
        cmocka_unit_test(close_values_take_one_byte_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
