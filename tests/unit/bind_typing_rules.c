/* What U-SQL adds to C#: IN and LIKE, messages, folding, and the limits on size. */
#include "base/memory.h"
#include "bind/typing.h"
#include "bind_typing.h"

static const char rows[] = "(VALUES (1, (int?)7, -0.0, \"abc\", (DateTime?)null), "
                           "(0, (int?)null, double.NaN, \"a long string of é\", (DateTime?)null), "
                           "(3, (int?)0, 2.5, (string)null, (DateTime?)null)) AS T(i, n, x, s, d)";

TEST(in_is_equality_with_any) {
    static const Expectation list[] = {
        {"n IN (0, 1)", "bool: False|False|True"},
        {"n IN (7, null)", "bool: True|True|False"},
        {"n IN (0.5, 7L, i - 3)", "bool: True|False|True"},
        {"x IN (0, double.NaN)", "bool: True|False|False"},
        {"s IN (\"\", \"a long string of é\", \"ab\")", "bool: False|True|False"},
        {"s IN (\"abc\", \"a long string of è\", \"abc\")", "bool: True|False|False"},
        {"s IN (1)", "does not compile"},
        {"d IN (d)", "does not compile"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(like_matches_the_whole_string) {
    static const Expectation list[] = {
        {"s LIKE \"%\"", "bool: True|True|False"},
        {"s LIKE \"%of _\"", "bool: False|True|False"},
        {"s LIKE \"a[^ ]%\"", "bool: True|False|False"},
        {"s LIKE \"%[à-ÿ-]\"", "bool: False|True|False"},
        {"s LIKE s", "bool: True|True|False"},
        {"s LIKE null", "bool: False|False|False"},
        {"s + \"%\" LIKE \"a_c!%\" ESCAPE '!'", "bool: True|False|False"},
        {"s + \"[\" LIKE \"%c[[]\"", "bool: True|False|False"},
        {"s LIKE \"[a\"", "bool: fails|fails|False"},
        {"s LIKE \"a!\" ESCAPE '!'", "bool: fails|fails|False"},
        {"i LIKE \"1\"", "does not compile"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(the_clock_is_the_jobs) {
    static const Expectation list[] = {
        {"DateTime.UtcNow", "DateTime: 1970-01-02T12:00:00.0000000Z"},
        {"DateTime.Now", "DateTime: 1970-01-02T12:00:00.0000000+00:00"},
        {"DateTime.Today", "DateTime: 1970-01-02T00:00:00.0000000+00:00"},
        {"DateTime.Parse(i + \":30\")", "DateTime: 1970-01-02T01:30:00.0000000"},
    };
    expect_all("(VALUES (1)) AS T(i)", list, COUNT_OF(list));
}

static void expect_error(const char *expression, ErrorKind kind, const char *words) {
    Sample sample = {0};
    Vector result;
    Status status = sample_bind(&sample, rows, expression);
    if (!status.error) status = expr_evaluate(sample.expr, &sample.batch, &sample.arena, &result);
    const Error *error = status.error ? status.error : &(Error){0};
    const char *said = arena_printf(&sample.arena, "%s (%s)", error->message, error->hint);
    if (!strstr(said, words)) fail_msg("%.80s says: %s", expression, said);
    assert_int_equal(error->kind, kind);
    assert_true(error->pos > 0);
    status_free(status);
    arena_free(&sample.arena);
}

TEST(compile_errors_say_what_to_write) {
    expect_error("s.toUpper()", ERROR_COMPILE,
                 "string.toUpper is not built in, or does not exist; did you mean 'ToUpper'?");
    expect_error("d.Year", ERROR_COMPILE, "DateTime? has no member 'Year'; did you mean '.Value.Year'?");
    expect_error("s.Length()", ERROR_COMPILE, "write it without ()");
    expect_error("s.Trim", ERROR_COMPILE, "write () after it");
    expect_error("s.IsNullOrEmpty()", ERROR_COMPILE, "is static");
    expect_error("s.Substring(x)", ERROR_COMPILE,
                 "string.Substring cannot take (double) (it takes (int[, int]))");
    expect_error("Math.Abs(n)", ERROR_COMPILE, ".Value or ??");
    expect_error("s < \"b\"", ERROR_COMPILE, "string.CompareOrdinal(a, b) < 0");
    expect_error("i > 0 ? 1 : null", ERROR_COMPILE, "write (int?)null");
    expect_error("(int)s", ERROR_COMPILE, "use int.Parse");
}

TEST(run_errors_name_the_value) {
    expect_error("(s + \"\").Substring(5)", ERROR_RUN, "Substring(5) is past the end of \"abc\"");
    expect_error("s.Length", ERROR_RUN, "cannot use Length on a null string");
    expect_error("n.Value", ERROR_RUN, "a null int? has no value");
    expect_error("6 / i", ERROR_RUN, "6 / 0 is a division by zero");
    expect_error("int.Parse(s + i)", ERROR_RUN, "Int32.Parse(\"abc1\") is not a valid int");
    expect_error("Convert.ToByte(i * 100)", ERROR_RUN, "Convert.ToByte(300) does not fit in byte");
    expect_error("new DateTime(2021, i, 1)", ERROR_RUN, "new DateTime(2021, 0, 1) is not a valid DateTime");
}

TEST(huge_strings_are_errors) {
    expect_error("\"a\".PadLeft(int.MaxValue - i)", ERROR_RUN, "longer than the limit of 256 MB");
    memory_set_limit(memory_used() + 16 * MIB);
    expect_error("\"a\".PadLeft(100000000 + i)", ERROR_RUN, "out of memory");
    expect_error("\"\".PadLeft(10000).Replace(\" \", \"\".PadLeft(10000 + i))", ERROR_RUN, "out of memory");
    memory_set_limit(SIZE_MAX);
}

TEST(constants_fold_unless_they_fail) {
    Sample sample = {0};
    assert_ok(sample_bind(&sample, rows, "new DateTime(1998, 12, 1).AddDays(-90).Month > 1 ? 2 * 3 : 0"));
    assert_int_equal(sample.expr->kind, EXPR_CONSTANT);
    assert_int_equal(sample.expr->value.i64, 6);
    assert_ok(sample_bind(&sample, rows, "1 / 0"));
    assert_int_equal(sample.expr->kind, EXPR_CALL);
    Value value;
    Status status = typing_constant(&(Typing){.arena = &sample.arena}, sample.expr, &value);
    assert_true(status.error && status.error->kind == ERROR_COMPILE);
    status_free(status);
    arena_free(&sample.arena);
}

/* Returns the last row of `first` followed by `count` times `term`, after checking the memory that it took.
 */
static Value run_chain(const char *first, const char *term, size_t count, size_t batch_rows, Sample *sample) {
    Buffer text = {0}, packed = {0};
    buffer_printf(&text, "%s", first);
    for (size_t t = 0; t < count; t++) buffer_printf(&text, "%s", term);
    assert_ok(sample_bind(sample, rows, text.bytes));
    expr_pack(sample->expr, &packed);
    assert_true(expr_equal(sample->expr, expr_unpack(packed.bytes, &sample->arena)));
    bool used[5] = {0};
    expr_mark_columns(sample->expr, used);
    assert_true(used[0] && !used[1]);

    Selection first_row = {ARENA_NEW(&sample->arena, uint32_t, batch_rows), batch_rows};
    Batch batch = batch_gather(&sample->batch, first_row, &sample->arena);
    size_t before = sample->arena.size;
    Vector result;
    assert_ok(expr_evaluate(sample->expr, &batch, &sample->arena, &result));
    assert_true(sample->arena.size - before < 32 * MIB);
    buffer_free(&text);
    buffer_free(&packed);
    return vector_get(&result, batch_rows - 1);
}

TEST(chains_may_be_of_any_length) {
    enum { TERMS = 100000 };
    Sample sample = {0};
    assert_int_equal(run_chain("i", " + i * 2 - i", TERMS / 2, 64, &sample).i64, TERMS / 2 + 1);
    assert_int_equal(run_chain("i == 0", " OR i == 2", TERMS, 64, &sample).i64, false);
    assert_int_equal(run_chain("i > 0", " AND s.PadLeft(99) != s", TERMS / 10, 128, &sample).i64, true);
    Value text = run_chain("s", " + i", TERMS, 8, &sample);
    assert_int_equal(str_length(&text.str), TERMS + 3);
    arena_free(&sample.arena);
}

TEST(sharing_and_nesting_meet_a_limit) {
    Arena arena = {0};
    Typing typing = {.arena = &arena};
    Expr *column = expr_column(&arena, 1, type_of(TYPE_INT), 0), *shared = column, *nested = column;
    Status status = STATUS_OK;
    for (int level = 0; level < 30 && !status.error; level++)
        status = typing_binary(&typing, 1, BINARY_ADD, shared, shared, &shared);
    assert_true(status.error && strstr(status.error->message, "limit"));
    status_free(status);

    Expr *deepest = column;
    while (!(status = typing_binary(&typing, 1, BINARY_ADD, column, deepest, &nested)).error)
        deepest = nested;
    assert_true(status.error && strstr(status.error->message, "nests"));
    status_free(status);
    Vector ones = vector_repeat(TYPE_INT, (Value){.i64 = 1}, 1, &arena), result;
    assert_ok(expr_evaluate(deepest, &(Batch){1, 1, &ones}, &arena, &result));
    assert_int_equal(result.i64[0], deepest->depth + 1);
    arena_free(&arena);
}

TEST(equal_keys_share_their_bits) {
    Arena arena = {0};
    Typing typing = {.arena = &arena};
    Expr *zero = expr_constant(&arena, 1, type_of(TYPE_DOUBLE), (Value){.f64 = -0.0});
    assert_int_equal(typing_key_form(&typing, zero)->value.u64, 0);
    Expr *number = expr_column(&arena, 1, type_of(TYPE_LONG), 0);
    assert_ptr_equal(typing_key_form(&typing, number), number);
    Type common;
    assert_true(typing_comparison_type(type_of(TYPE_UINT), (Type){TYPE_INT, true}, &common));
    assert_true(type_equal(common, (Type){TYPE_LONG, true}));
    assert_false(typing_comparison_type(type_of(TYPE_ULONG), type_of(TYPE_INT), &common));
    assert_false(typing_common_type(type_of(TYPE_UINT), type_of(TYPE_INT), &common));
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_is_equality_with_any),
        cmocka_unit_test(like_matches_the_whole_string),
        cmocka_unit_test(the_clock_is_the_jobs),
        cmocka_unit_test(compile_errors_say_what_to_write),
        cmocka_unit_test(run_errors_name_the_value),
        cmocka_unit_test(huge_strings_are_errors),
        cmocka_unit_test(constants_fold_unless_they_fail),
        cmocka_unit_test(chains_may_be_of_any_length),
        cmocka_unit_test(sharing_and_nesting_meet_a_limit),
        cmocka_unit_test(equal_keys_share_their_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
