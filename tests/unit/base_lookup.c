#include "base/lookup.h"
#include "unit.h"

TEST(items_with_one_hash_come_from_the_latest_back) {
    enum { HASHES = 1000, ROUNDS = 3 };
    Arena arena = {0};
    Lookup lookup = {0};
    assert_true(lookup_first(&lookup, 0) == LOOKUP_END);
    for (size_t i = 0; i < (size_t)HASHES * ROUNDS; i++) lookup_add(&arena, &lookup, i % HASHES);
    for (size_t hash = 0; hash < HASHES; hash++) {
        size_t left = ROUNDS;
        FOR_EACH_CANDIDATE(item, &lookup, hash) { assert_int_equal(item, --left * HASHES + hash); }
        assert_int_equal(left, 0);
    }
    assert_true(lookup_first(&lookup, HASHES) == LOOKUP_END);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(items_with_one_hash_come_from_the_latest_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
