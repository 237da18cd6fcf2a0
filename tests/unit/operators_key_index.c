#include "unit.h"

#include <stdio.h>

#include "operators/key_index.h"

/* Enough keys that dozens of pairs share the 32 bits of hash which a slot holds. */
enum { KEYS = 300 * BATCH_ROWS };

static Batch keys_from(TypeId type, size_t first, Arena *arena) {
    Batch batch = batch_new(BATCH_ROWS, 1, arena);
    batch.columns[0] = vector_new(type, BATCH_ROWS, arena);
    for (size_t i = 0; i < BATCH_ROWS; i++) {
        Value value = {.i64 = (int64_t)(first + i)};
        if (type == TYPE_STRING) {
            const char *text = arena_printf(arena, i % 2 ? "%zu" : "a key that is not short %zu", first + i);
            value.str = str_view(text, strlen(text));
        }
        vector_set(&batch.columns[0], i, value);
    }
    return batch;
}

static void check_keys(TypeId type) {
    KeyIndex index;
    Arena arena = {0};
    uint32_t numbers[BATCH_ROWS];
    key_index_init(&index, &(Type){type, true}, 1, "a test");
    for (size_t first = 0; first < 2 * (size_t)KEYS; first += BATCH_ROWS, arena_reset(&arena)) {
        Batch keys = keys_from(type, first % KEYS, &arena);
        assert_ok(key_index_add(&index, &keys, &arena, numbers));
    }
    assert_int_equal(key_index_count(&index), KEYS);
    for (size_t first = 0; first < 2 * (size_t)KEYS; first += BATCH_ROWS, arena_reset(&arena)) {
        Batch keys = keys_from(type, first, &arena);
        key_index_find(&index, &keys, &arena, numbers);
        for (size_t i = 0; i < BATCH_ROWS; i++) {
            assert_int_equal(numbers[i] == NO_KEY, first >= KEYS);
            if (numbers[i] == NO_KEY) continue;
            Value held = vector_get(index.keys.all.columns, numbers[i]), given = vector_get(keys.columns, i);
            assert_true(type == TYPE_STRING ? str_equal(&held.str, &given.str) : held.i64 == given.i64);
        }
    }
    key_index_free(&index);
    arena_free(&arena);
}

TEST(integers_with_equal_hashes_stay_apart) { check_keys(TYPE_LONG); }

TEST(strings_with_equal_hashes_stay_apart) { check_keys(TYPE_STRING); }

TEST(null_is_one_key_and_is_not_zero) {
    KeyIndex index;
    Arena arena = {0};
    uint32_t numbers[4];
    Vector keys = {TYPE_INT, .nulls = (uint8_t[]){0, 1, 1, 0}, .i64 = (int64_t[]){0, 0, 0, 0}};
    key_index_init(&index, &(Type){TYPE_INT, true}, 1, "a test");
    assert_ok(key_index_add(&index, &(Batch){4, 1, &keys}, &arena, numbers));
    assert_memory_equal(numbers, ((uint32_t[]){0, 1, 1, 0}), sizeof numbers);
    key_index_free(&index);
    arena_free(&arena);
}

/* Each column, and a null alone, ends some run; and keys come back in later runs. */
TEST(runs_of_equal_rows_get_their_keys_numbers) {
    enum { RUN = 50, DISTINCT = 12 };
    KeyIndex index;
    Arena arena = {0};
    uint32_t numbers[BATCH_ROWS];
    Batch keys = batch_new(BATCH_ROWS, 2, &arena);
    keys.columns[0] = vector_repeat(TYPE_LONG, (Value){.is_null = true}, BATCH_ROWS, &arena);
    keys.columns[1] = vector_new(TYPE_STRING, BATCH_ROWS, &arena);
    const char *texts[] = {"ending in a", "ending in b", "a key that is not short",
                           "a key that is not small"};
    for (size_t i = 0; i < BATCH_ROWS; i++) {
        size_t key = i / RUN % DISTINCT, step = (key + 2 * (key / 3)) % 3;
        vector_set(&keys.columns[0], i, (Value){step == 0, .u64 = (uint64_t)(step == 2) << 40});
        const char *text = texts[key / 3];
        keys.columns[1].str[i] = str_keep(str_view(text, strlen(text)), &arena);
    }
    key_index_init(&index, (Type[]){{TYPE_LONG, true}, {TYPE_STRING, true}}, 2, "a test");
    assert_ok(key_index_add(&index, &keys, &arena, numbers));
    assert_int_equal(key_index_count(&index), DISTINCT);
    for (size_t i = 0; i < BATCH_ROWS; i++) {
        const Vector *held = index.keys.all.columns;
        assert_int_equal(vector_is_null(held, numbers[i]), vector_is_null(keys.columns, i));
        assert_int_equal(held[0].u64[numbers[i]], keys.columns[0].u64[i]);
        assert_true(str_equal(&held[1].str[numbers[i]], &keys.columns[1].str[i]));
    }
    key_index_free(&index);
    arena_free(&arena);
}

/* Several batches have the same keys; then one row brings a new one, or the index is cleared. */
TEST(few_keys_stay_right_when_others_come) {
    KeyIndex index;
    Arena arena = {0};
    uint32_t numbers[BATCH_ROWS];
    Vector keys = vector_new(TYPE_LONG, BATCH_ROWS, &arena);
    key_index_init(&index, &(Type){TYPE_LONG}, 1, "a test");
    for (size_t round = 0; round < 24; round++) {
        size_t count = round < 12 ? 100 : 7;
        if (round == 12) key_index_clear(&index);
        for (size_t i = 0; i < BATCH_ROWS; i++) keys.u64[i] = (i + round) % count * 1000;
        if (round % 4 == 3) keys.u64[BATCH_ROWS - 1] = round;
        assert_ok(key_index_add(&index, &(Batch){BATCH_ROWS, 1, &keys}, &arena, numbers));
        assert_int_equal(key_index_count(&index), count + (round % 12 + 1) / 4);
        for (size_t i = 0; i < BATCH_ROWS; i++) {
            assert_true(numbers[i] < key_index_count(&index));
            assert_int_equal(index.keys.all.columns[0].u64[numbers[i]], keys.u64[i]);
        }
    }
    key_index_free(&index);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_with_equal_hashes_stay_apart),
        cmocka_unit_test(strings_with_equal_hashes_stay_apart),
        cmocka_unit_test(runs_of_equal_rows_get_their_keys_numbers),
        cmocka_unit_test(few_keys_stay_right_when_others_come),
        cmocka_unit_test(null_is_one_key_and_is_not_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
