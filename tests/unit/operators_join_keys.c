/* The two ways round a hash table: dense keys and the sieve. */
#include "operators/dense_keys.h"
#include "operators/key_sieve.h"
#include "unit.h"

static DenseKeys dense_of(Vector keys, size_t count, size_t most_bytes) {
    DenseKeys dense = {0};
    assert_ok(dense_keys_make(&dense, &(Rows){{count, 1, &keys}, .purpose = "a test"}, most_bytes));
    return dense;
}

TEST(dense_keys_are_numbered_in_order_anywhere_in_the_range) {
    const int64_t firsts[] = {INT64_MIN, -33, 0, INT64_MAX - 100};
    for (size_t f = 0; f < COUNT_OF(firsts); f++) {
        uint64_t at = firsts[f], held[] = {at + 100, at + 31, at, at + 32, at + 31};
        uint64_t asked[] = {at - 1,   at,       at + 1,   at + 31,       at + 32,
                            at + 100, at + 101, at + 128, at ^ INT64_MIN};
        uint32_t numbers[COUNT_OF(asked)], wanted[] = {NO_KEY, 0, NO_KEY, 1, 2, 3, NO_KEY, NO_KEY, NO_KEY};
        DenseKeys dense = dense_of((Vector){TYPE_LONG, .u64 = held}, COUNT_OF(held), KIB);
        assert_int_equal(dense.count, 4);
        dense_keys_find(&dense, &(Vector){TYPE_LONG, .u64 = asked}, COUNT_OF(asked), numbers);
        assert_memory_equal(numbers, wanted, sizeof wanted);
        dense_keys_free(&dense);
    }
}

TEST(a_null_does_not_match_a_dense_zero) {
    uint32_t numbers[2];
    Vector zeros = {TYPE_INT, .nulls = (uint8_t[]){0, 1}, .i64 = (int64_t[]){0, 0}};
    DenseKeys dense = dense_of(zeros, 1, KIB);
    dense_keys_find(&dense, &zeros, 2, numbers);
    assert_memory_equal(numbers, ((uint32_t[]){0, NO_KEY}), sizeof numbers);
    dense_keys_free(&dense);
    assert_null(dense_of(zeros, 2, KIB).cells);
}

TEST(keys_far_apart_are_not_dense) {
    assert_null(dense_of((Vector){TYPE_LONG, .i64 = (int64_t[]){INT64_MIN, INT64_MAX}}, 2, MIB).cells);
    assert_null(dense_of((Vector){TYPE_LONG, .i64 = (int64_t[]){0, 4 * KIB}}, 2, KIB).cells);
}

TEST(a_sieve_passes_its_own_keys_and_few_others) {
    Arena arena = {0};
    KeySieve sieve;
    Vector column = vector_new(TYPE_LONG, BATCH_ROWS, &arena);
    Batch keys = {BATCH_ROWS, 1, &column};
    for (int64_t i = 0; i < BATCH_ROWS; i++) column.i64[i] = 2 * i;
    key_sieve_start(&sieve, BATCH_ROWS);
    key_sieve_add(&sieve, &keys, &arena);
    assert_int_equal(key_sieve_pass(&sieve, &keys, &arena).count, BATCH_ROWS);
    for (size_t i = 0; i < BATCH_ROWS; i++) column.i64[i]++;
    assert_in_range(key_sieve_pass(&sieve, &keys, &arena).count, 0, BATCH_ROWS / 50);
    key_sieve_free(&sieve);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dense_keys_are_numbered_in_order_anywhere_in_the_range),
        cmocka_unit_test(a_null_does_not_match_a_dense_zero),
        cmocka_unit_test(keys_far_apart_are_not_dense),
        cmocka_unit_test(a_sieve_passes_its_own_keys_and_few_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
