/* Tables on disk are cut by these hashes. If one changes, SLICE_HASH_VERSION must too. */
#include "column/slices.h"

#include <math.h>

#include "column/decimal.h"
#include "column/hash.h"
#include "unit.h"

static uint64_t hash_of(TypeId type, Value value, size_t times) {
    Arena arena = {0};
    Batch keys = batch_new(1, times, &arena);
    for (size_t k = 0; k < times; k++) keys.columns[k] = vector_repeat(type, value, 1, &arena);
    uint64_t hash = *slice_hashes(&keys, &arena);
    arena_free(&arena);
    return hash;
}

static Value text(const char *bytes) { return (Value){.str = str_view(bytes, strlen(bytes))}; }

static Value decimal(uint64_t magnitude, uint8_t scale, bool negative) {
    return (Value){.str = decimal_pack((Decimal){magnitude, scale, negative})};
}

TEST(hashes_are_those_of_version_1) {
    const struct {
        TypeId type;
        Value value;
        size_t times;
        uint64_t hash;
    } pinned[] = {
        {TYPE_INT, {.i64 = -7}, 1, 0xA96F9B2FDFCB8625},
        {TYPE_LONG, {.i64 = 5000000000}, 2, 0xBE46D81178FF93F6},
        {TYPE_INT, {.is_null = true}, 1, 0x1137509A84AB7784},
        {TYPE_DOUBLE, {.f64 = 1.5}, 1, 0x33BD85F230E76282},
        {TYPE_DOUBLE, {.f64 = NAN}, 1, 0xD73D1F36770DD7D9},
        {TYPE_DATETIME, {.u64 = datetime_make(636000000000000001, KIND_UTC)}, 1, 0x055572AEF0F9A5DF},
        {TYPE_DECIMAL, decimal(1250, 3, true), 1, 0xA4F96FB7460AC7EC},
        {TYPE_STRING, {.is_null = true}, 1, 0x1137509A84AB7784},
        {TYPE_STRING, text("north"), 1, 0xF9B6BE0F4195DEF1},
        {TYPE_STRING, text("more than fifteen bytes of text"), 2, 0x4EF7FD7D93253E4D},
    };
    assert_int_equal(SLICE_HASH_VERSION, 1);
    for (size_t i = 0; i < COUNT_OF(pinned); i++)
        assert_int_equal(hash_of(pinned[i].type, pinned[i].value, pinned[i].times), pinned[i].hash);
}

static void assert_same_hash(TypeId type, Value a, Value b) {
    assert_int_equal(hash_of(type, a, 1), hash_of(type, b, 1));
}

TEST(equal_keys_have_one_hash) {
    assert_same_hash(TYPE_DOUBLE, (Value){.f64 = 0.0}, (Value){.f64 = -0.0});
    assert_same_hash(TYPE_DOUBLE, (Value){.f64 = NAN}, (Value){.f64 = -NAN});
    assert_same_hash(TYPE_DECIMAL, decimal(15, 1, false), decimal(1500, 3, false));
    assert_same_hash(TYPE_DECIMAL, decimal(0, 0, false), decimal(0, 2, true));
    assert_same_hash(TYPE_DATETIME, (Value){.u64 = datetime_make(9, KIND_LOCAL)}, (Value){.u64 = 9});
}

TEST(a_row_is_in_a_partition_of_its_slice) {
    uint64_t seed = 1;
    for (int round = 0; round < 10000; round++) {
        uint64_t hash = next_random(&seed);
        unsigned bits = next_random(&seed) % (MOST_SLICE_BITS + 1);
        size_t count = 1 << next_random(&seed) % (MOST_SLICE_BITS + 1);
        PartitionRange range = slice_partitions(slice_of(hash, bits), count);
        assert_int_equal(slice_bits(slice_of(hash, bits)), bits);
        assert_in_range(hash_partition(hash, count), range.first, range.end - 1);
        assert_int_equal(range.end - range.first, MAX(count >> bits, 1));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(hashes_are_those_of_version_1),
                                       cmocka_unit_test(equal_keys_have_one_hash),
                                       cmocka_unit_test(a_row_is_in_a_partition_of_its_slice)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
