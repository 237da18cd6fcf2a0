/* How the Data Accelerator dialect spells values. */
#include <math.h>
#include <stdlib.h>

#include "column/calendar.h"
#include "column/collection.h"
#include "column/decimal.h"
#include "column/shape.h"
#include "column/sql_spelling.h"
#include "unit.h"

/* Alone, and in a column. */
static void expect(Spelling spelling, Type type, Value value, const char *wanted) {
    Arena arena = {0};
    Buffer text = {0};
    assert_ok(spell_value(spelling, type, value, &text));
    assert_string_equal(arena_text(&arena, text.bytes, text.size), wanted);
    Vector column = vector_repeat(type.id, value, 300, &arena);
    assert_ok(spell_column(spelling, type, &column, 300, &arena, &column));
    assert_string_equal(arena_text(&arena, str_bytes(&column.str[299]), str_length(&column.str[299])),
                        wanted);
    buffer_free(&text);
    arena_free(&arena);
}

TEST(reals_have_the_layout_of_java) {
    static const struct {
        double value;
        const char *text;
    } doubles[] = {{3, "3.0"},
                   {0, "0.0"},
                   {-0.0, "-0.0"},
                   {0.125, "0.125"},
                   {0.001, "0.001"},
                   {5e-4, "5.0E-4"},
                   {9999999, "9999999.0"},
                   {1e7, "1.0E7"},
                   {-2.5e7, "-2.5E7"},
                   {12345678.9, "1.23456789E7"},
                   {1e23, "1.0E23"},
                   {1e-300, "1.0E-300"},
                   {5e-324, "4.9E-324"},
                   {1.7976931348623157e308, "1.7976931348623157E308"},
                   {NAN, "NaN"},
                   {-INFINITY, "-Infinity"}},
      floats[] = {
          {0.1f, "0.1"}, {9999999.f, "9999999.0"}, {1e10f, "1.0E10"}, {1e-3f, "0.001"}, {1e-45f, "1.4E-45"}};
    for (size_t i = 0; i < COUNT_OF(doubles); i++)
        expect(SPELL_CAST, sql_type(TYPE_DOUBLE), (Value){.f64 = doubles[i].value}, doubles[i].text);
    for (size_t i = 0; i < COUNT_OF(floats); i++)
        expect(SPELL_CAST, sql_type(TYPE_FLOAT), (Value){.f64 = floats[i].value}, floats[i].text);
    expect(SPELL_JSON, sql_type(TYPE_DOUBLE), (Value){.f64 = NAN}, "\"NaN\"");
    expect(SPELL_BARE, sql_type(TYPE_DOUBLE), (Value){.f64 = INFINITY}, "Infinity");
}

TEST(every_double_reads_back) {
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        Value value = {.u64 = next_random(&seed)};
        if (i % 2) value.f64 = (double)(value.i64 >> i % 64) / pow(10, i % 13);
        if (!isfinite(value.f64)) continue;
        Cell cell;
        spell_cells(SPELL_JSON, sql_type(TYPE_DOUBLE), &(Vector){TYPE_DOUBLE, .f64 = &value.f64}, 1, &cell,
                    1);
        cell.text[cell.length] = '\0';
        assert_true(strtod(cell.text, NULL) == value.f64);
        assert_non_null(strchr(cell.text, '.'));
    }
}

TEST(times_keep_the_digits_that_they_need) {
    int64_t day = date_to_ticks((Date){2024, 2, 29}), second = day + time_to_ticks(23, 44, 50);
    expect(SPELL_CAST, type_date(), (Value){.i64 = day}, "2024-02-29");
    expect(SPELL_JSON, type_date(), (Value){.i64 = day}, "\"2024-02-29\"");
    expect(SPELL_CAST, type_timestamp(), (Value){.i64 = second}, "2024-02-29 23:44:50");
    expect(SPELL_CAST, type_timestamp(), (Value){.i64 = second + 5000000}, "2024-02-29 23:44:50.5");
    expect(SPELL_BARE, type_timestamp(), (Value){.i64 = second}, "2024-02-29T23:44:50.000Z");
    expect(SPELL_JSON, type_timestamp(), (Value){.i64 = second + 1234000}, "\"2024-02-29T23:44:50.123400Z\"");
    expect(SPELL_TO_JSON, type_timestamp(), (Value){.i64 = second + 1239990}, "\"2024-02-29T23:44:50.123Z\"");
}

static void expect_decimal(Spelling spelling, Decimal value, const char *wanted) {
    expect(spelling, type_decimal(20, value.scale), (Value){.str = decimal_pack(value)}, wanted);
}

TEST(only_sinks_never_give_a_decimal_an_exponent) {
    expect_decimal(SPELL_CAST, (Decimal){150, 2}, "1.50");
    expect_decimal(SPELL_CAST, (Decimal){10, 7}, "0.0000010");
    expect_decimal(SPELL_CAST, (Decimal){0, 6}, "0.000000");
    expect_decimal(SPELL_CAST, (Decimal){120, 9, true}, "-1.20E-7");
    expect_decimal(SPELL_CAST, (Decimal){0, 8}, "0E-8");
    expect_decimal(SPELL_JSON, (Decimal){1, 8}, "0.00000001");
}

static Value pack(const Vector *items, size_t count, Arena *arena) {
    Value array = {0};
    assert_ok(array_pack_row(items, count, 0, arena, &array.str));
    return array;
}

TEST(nested_values) {
    Arena arena = {0};
    Type number = sql_type(TYPE_INT), text = sql_type(TYPE_STRING);
    Vector one = vector_repeat(TYPE_INT, (Value){.i64 = 1}, 1, &arena),
           none = vector_repeat(TYPE_INT, (Value){.is_null = true}, 1, &arena),
           word = vector_repeat(TYPE_STRING, (Value){.str = str_view("a\"\n", 3)}, 1, &arena);
    Vector list = vector_repeat(TYPE_ARRAY, pack((Vector[]){one, none}, 2, &arena), 1, &arena),
           keys = vector_repeat(TYPE_ARRAY, pack(&one, 1, &arena), 1, &arena),
           items = vector_repeat(TYPE_ARRAY, pack(&none, 1, &arena), 1, &arena),
           map = vector_repeat(TYPE_MAP, pack((Vector[]){keys, items}, 2, &arena), 1, &arena);
    Type fields[] = {number, text, type_holding(TYPE_ARRAY, number),
                     type_generic(TYPE_MAP, (Type[]){number, number}, 2)};
    Type type = type_struct((const char *[]){"n", "s\\", "l", "m"}, fields, 4);
    Value value = pack((Vector[]){none, word, list, map}, 4, &arena);
    expect(SPELL_CAST, type, value, "{null, a\"\n, [1, null], {1 -> null}}");
    expect(SPELL_BARE, type, value, "{\"n\":null,\"s\\\\\":\"a\\\"\\n\",\"l\":[1,null],\"m\":{\"1\":null}}");
    expect(SPELL_TO_JSON, type, value, "{\"s\\\\\":\"a\\\"\\n\",\"l\":[1,null],\"m\":{\"1\":null}}");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_have_the_layout_of_java), cmocka_unit_test(every_double_reads_back),
        cmocka_unit_test(times_keep_the_digits_that_they_need),
        cmocka_unit_test(only_sinks_never_give_a_decimal_an_exponent), cmocka_unit_test(nested_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
