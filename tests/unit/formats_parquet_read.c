/* What the Parquet reader must handle, and today's writers do not write. */
#include "base/memory.h"
#include "formats/parquet_integers.h"
#include "formats/parquet_statistics.h"
#include "unit.h"

static void expect_0_to_7(Runs runs) {
    uint32_t numbers[8];
    assert_true(runs_read(&runs, numbers, 3) && runs_read(&runs, numbers + 3, 5));
    for (size_t i = 0; i < COUNT_OF(numbers); i++) assert_int_equal(numbers[i], i);
    assert_false(runs_read(&runs, numbers, 1));
}

TEST(both_orders_of_bits) {
    static const char lowest_first[MEMORY_SLACK] = "\x03\x88\xC6\xFA",
                      highest_first[MEMORY_SLACK] = "\x05\x39\x77";
    expect_0_to_7(runs_of(input_of(lowest_first, 4), 3));
    expect_0_to_7(runs_of_bits(input_of(highest_first, 3), 3, true));
}

TEST(every_width_from_every_start) {
    enum { COUNT = 40 };
    char bytes[COUNT * sizeof(uint32_t) + MEMORY_SLACK];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (char)(i * i * 37 + 11);
    for (unsigned width = 1; width <= RUNS_WIDEST; width++)
        for (size_t first = 0; first <= 8; first++) {
            Runs runs = runs_of_bits(input_of(bytes, COUNT * width / 8), width, false);
            uint32_t numbers[COUNT];
            assert_true(runs_read(&runs, numbers, first) && runs_read(&runs, numbers + first, COUNT - first));
            for (size_t bit = 0; bit < COUNT * width; bit++)
                assert_int_equal(numbers[bit / width] >> bit % width & 1, bytes[bit / 8] >> bit % 8 & 1);
        }
}

static SchemaElement group(const char *name, Repetition repetition, LogicalType logical, uint32_t children) {
    return (SchemaElement){input_of(name, strlen(name)), repetition, children, .logical = logical};
}

static SchemaElement number(const char *name, Repetition repetition) {
    return (SchemaElement){input_of(name, strlen(name)), repetition, .is_leaf = true, PHYSICAL_INT32};
}

TEST(old_layouts_of_lists) {
    SchemaElement elements[] = {
        group("root", REPETITION_REQUIRED, LOGICAL_NONE, 7),
        number("bare", REPETITION_REPEATED),
        group("two", REPETITION_OPTIONAL, LOGICAL_LIST, 1),
        number("element", REPETITION_REPEATED),
        group("twice", REPETITION_OPTIONAL, LOGICAL_LIST, 1),
        group("array", REPETITION_REPEATED, LOGICAL_LIST, 1),
        number("array", REPETITION_REPEATED),
        group("avro", REPETITION_OPTIONAL, LOGICAL_LIST, 1),
        group("array", REPETITION_REPEATED, LOGICAL_NONE, 1),
        number("n", REPETITION_REQUIRED),
        group("thrift", REPETITION_OPTIONAL, LOGICAL_LIST, 1),
        group("thrift_tuple", REPETITION_REPEATED, LOGICAL_NONE, 1),
        number("n", REPETITION_REQUIRED),
        group("misnamed", REPETITION_OPTIONAL, LOGICAL_LIST, 1),
        group("element", REPETITION_REPEATED, LOGICAL_NONE, 1),
        number("n", REPETITION_OPTIONAL),
        group("set", REPETITION_OPTIONAL, LOGICAL_MAP, 1),
        group("key_value", REPETITION_REPEATED, LOGICAL_NONE, 1),
        number("key", REPETITION_REQUIRED),
    };
    static const char *const wanted[][2] = {
        {"bare", "SQL.ARRAY<int>"},   {"two", "SQL.ARRAY<int>"},      {"twice", "SQL.ARRAY<SQL.ARRAY<int>>"},
        {"avro.n", "SQL.ARRAY<int>"}, {"thrift.n", "SQL.ARRAY<int>"}, {"misnamed", "SQL.ARRAY<int?>"},
        {"set", "SQL.ARRAY<int>"},
    };
    Arena arena = {0};
    ParquetSchema schema;
    assert_ok(parquet_read_schema(&(Footer){.element_count = COUNT_OF(elements), .elements = elements},
                                  &arena, &schema));
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        const SchemaColumn *column;
        assert_ok(parquet_find_column(&schema, &(FileColumn){wanted[i][0]}, true, &column));
        assert_non_null(column);
        TypeName stated = type_name(parquet_stated_type(column));
        assert_string_equal(stated.text, wanted[i][1]);
    }
    arena_free(&arena);
}

typedef struct BoundsCase {
    SchemaElement element;
    TypeId type;
    const char *least, *greatest; /* 4 bytes each */
    bool is_trusted_if_old, is_trusted;
    const char *writer;
} BoundsCase;

static bool has_bounds(const BoundsCase *test, bool is_old) {
    Arena arena = {0};
    SchemaElement elements[] = {group("root", REPETITION_REQUIRED, LOGICAL_NONE, 1), test->element};
    elements[1].name = input_of("a", 1), elements[1].is_leaf = true;
    Footer footer = {
        .element_count = 2, .order_count = !is_old, elements, .orders = &(ColumnOrder){COLUMN_ORDER_TYPE}};
    if (test->writer) footer.writer = input_of(test->writer, strlen(test->writer));
    ParquetSchema schema;
    assert_ok(parquet_read_schema(&footer, &arena, &schema));
    Conversion conversion;
    assert_true(parquet_conversion_init(&conversion, schema.leaves, type_of(test->type), false));
    StoredBounds bounds = {input_of(arena_copy(&arena, test->least, 4), 4),
                           input_of(arena_copy(&arena, test->greatest, 4), 4)};
    ColumnChunk chunk = {.physical = test->element.physical, .bounds = bounds, .signed_bounds = bounds};
    bool result = parquet_chunk_range(&footer, &chunk, &conversion, &arena).has_bounds;
    arena_free(&arena);
    return result;
}

TEST(only_safe_bounds_are_trusted) {
    SchemaElement whole = {.physical = PHYSICAL_INT32}, real = {.physical = PHYSICAL_FLOAT};
    SchemaElement natural = {.physical = PHYSICAL_INT32, .is_unsigned = true},
                  text = {.physical = PHYSICAL_BYTE_ARRAY};
    SchemaElement decimal = {.physical = PHYSICAL_FIXED_LEN_BYTE_ARRAY, 4, LOGICAL_DECIMAL};
    const BoundsCase tests[] = {
        {whole, TYPE_INT, "\1\0\0", "\2\1\0", true, true},
        {whole, TYPE_INT, "\2\0\0", "\1\0\0"},
        {whole, TYPE_BYTE, "\1\0\0", "\2\1\0"},
        {natural, TYPE_UINT, "\1\0\0", "\2\0\0", false, true},
        {real, TYPE_DOUBLE, "\0\0\0", "\0\0\x80\x3F", true, true},
        {real, TYPE_DOUBLE, "\0\0\xC0\x7F", "\0\0\x80\x3F"},
        {text, TYPE_STRING, "abcd", "abce", false, true},
        {text, TYPE_STRING, "abcd", "abc\xC3"},
        {decimal, TYPE_DECIMAL, "\0\0\0\1", "\0\0\0\2", false, true},
        {decimal, TYPE_DECIMAL, "\0\0\0\1", "\0\0\0\2", .writer = "parquet-cpp version 1.5.1"},
    };
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        assert_int_equal(has_bounds(&tests[i], true), tests[i].is_trusted_if_old);
        assert_int_equal(has_bounds(&tests[i], false), tests[i].is_trusted);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_orders_of_bits),
        cmocka_unit_test(every_width_from_every_start),
        cmocka_unit_test(old_layouts_of_lists),
        cmocka_unit_test(only_safe_bounds_are_trusted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
