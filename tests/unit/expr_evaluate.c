/* The evaluator on whole batches, against plain loops. */
#include <fnmatch.h>

#include "expr/builtin.h"
#include "expr/expr.h"
#include "expr/value_set.h"
#include "unit.h"

static Arena arena;

static Expr *number(int64_t value) {
    return expr_constant(&arena, 1, type_of(TYPE_INT), (Value){.i64 = value});
}

static Expr *text(const char *bytes, size_t length) {
    return expr_constant(&arena, 1, type_of(TYPE_STRING), (Value){.str = str_view(bytes, length)});
}

/* The first overload of an operator is the one for int. */
static Expr *call(const char *name, Expr *left, Expr *right) {
    uint32_t function = builtin_named(name).first;
    return expr_call(&arena, 42, function, type_of(builtin_at(function)->result), (Expr *[]){left, right}, 2);
}

/* A column that nobody reads, then ints from -range to range. */
static Batch random_ints(int64_t range) {
    uint64_t seed = 1;
    Batch batch = batch_new(BATCH_ROWS, 2, &arena);
    batch.columns[1] = vector_new(TYPE_INT, BATCH_ROWS, &arena);
    for (size_t i = 0; i < BATCH_ROWS; i++)
        batch.columns[1].i64[i] = (int64_t)(next_random(&seed) % (2 * range + 1)) - range;
    return batch;
}

TEST(select_runs_each_test_on_the_rows_that_are_left) {
    Batch batch = random_ints(20);
    Expr *x = expr_column(&arena, 1, type_of(TYPE_INT), 1), *divides = call("%", number(60), x);
    Expr *tests[] = {call("!=", x, number(0)), call("==", divides, number(0)), call(">", x, number(-6))};
    Selection kept;
    assert_ok(
        expr_select(expr_node(&arena, 1, EXPR_AND, type_of(TYPE_BOOL), tests, 3), &batch, &arena, &kept));
    size_t count = 0;
    for (size_t i = 0; i < batch.rows; i++) {
        int64_t value = batch.columns[1].i64[i];
        if (value != 0 && 60 % value == 0 && value > -6) assert_int_equal(kept.rows[count++], i);
    }
    assert_int_equal(kept.count, count);

    Status status = expr_select(tests[1], &batch, &arena, &kept);
    assert_true(status.error && status.error->kind == ERROR_RUN && status.error->pos == 42);
    status_free(status);
}

TEST(a_constant_result_has_every_row) {
    Batch batch = random_ints(1);
    Vector result;
    assert_ok(expr_evaluate(call("*", number(6), number(7)), &batch, &arena, &result));
    assert_true(result.constant);
    for (size_t i = 0; i < batch.rows; i++) assert_int_equal(result.i64[i], 42);
    batch.rows = 0;
    assert_ok(expr_evaluate(call("/", number(1), number(0)), &batch, &arena, &result));
}

TEST(equality_ignores_places_only) {
    Expr *sum = call("+", number(1), number(2)), *moved = call("+", number(1), number(2));
    moved->pos = 7;
    assert_true(expr_equal(sum, moved));
    assert_false(expr_equal(sum, call("-", number(1), number(2))));
    assert_false(expr_equal(sum, call("+", number(3), number(2))));
    assert_false(expr_equal(sum, call("+", number(1), number(3))));
    assert_false(
        expr_equal(text("", 0), expr_constant(&arena, 1, type_of(TYPE_STRING), (Value){.is_null = true})));
}

TEST(a_large_set_holds_just_its_values) {
    enum { COUNT = 20000 };
    Value *values = ARENA_NEW(&arena, Value, COUNT);
    for (int64_t v = 0; v < COUNT; v++) values[v].i64 = 3 * (v - COUNT / 2);
    Buffer set = {0};
    value_set_build(TYPE_INT, values, COUNT, &set);
    Batch batch = random_ints(3 * COUNT / 2 - 1);
    Expr *test = call("in", expr_column(&arena, 1, type_of(TYPE_INT), 1), text(set.bytes, set.size));
    buffer_free(&set);
    Vector result;
    assert_ok(expr_evaluate(test, &batch, &arena, &result));
    for (size_t i = 0; i < batch.rows; i++) assert_int_equal(result.i64[i], batch.columns[1].i64[i] % 3 == 0);
}

TEST(like_agrees_with_fnmatch) {
    static const char *const pieces[][2] = {{"a", "a"}, {"b", "b"},         {"%", "*"},      {"%", "*"},
                                            {"_", "?"}, {"[b-c]", "[b-c]"}, {"[^a]", "[!a]"}};
    enum { ROWS = 128, LONGEST = 8 };
    uint64_t seed = 2;
    Vector strings = vector_new(TYPE_STRING, ROWS, &arena), result;
    for (size_t i = 0; i < ROWS; i++) {
        char letters[LONGEST];
        for (size_t at = 0; at < LONGEST; at++) letters[at] = "aabbc"[next_random(&seed) % 5];
        strings.str[i] = str_view(letters, i % LONGEST);
    }
    for (int round = 0; round < 2000; round++) {
        const char *pattern = "", *glob = "";
        for (int p = 0; p < round % 7; p++) {
            const char *const *piece = pieces[next_random(&seed) % COUNT_OF(pieces)];
            pattern = arena_printf(&arena, "%s%s", pattern, piece[0]);
            glob = arena_printf(&arena, "%s%s", glob, piece[1]);
        }
        Expr *like =
            call("like", expr_column(&arena, 1, type_of(TYPE_STRING), 0), text(pattern, strlen(pattern)));
        assert_ok(expr_evaluate(like, &(Batch){ROWS, 1, &strings}, &arena, &result));
        for (size_t i = 0; i < ROWS; i++)
            if (result.i64[i] != (fnmatch(glob, str_bytes(&strings.str[i]), 0) == 0))
                fail_msg("%s LIKE %s", str_bytes(&strings.str[i]), pattern);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(select_runs_each_test_on_the_rows_that_are_left),
        cmocka_unit_test(a_constant_result_has_every_row),
        cmocka_unit_test(equality_ignores_places_only),
        cmocka_unit_test(a_large_set_holds_just_its_values),
        cmocka_unit_test(like_agrees_with_fnmatch),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
