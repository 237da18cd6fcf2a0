/* The exact encoding gives back every value bit for bit, within the bounds that it states. */
#include <stdlib.h>
#include <unistd.h>

#include "column/bytes.h"
#include "column/calendar.h"
#include "column/collection.h"
#include "column/order.h"
#include "column/shape.h"
#include "formats/parquet_format.h"
#include "formats/reader.h"
#include "formats/writer.h"
#include "tests/unit/unit.h"

enum { PARTS = 2, GROUP_ROWS = 20000 };

static Arena arena;

static Value random_value(Type type, uint64_t *seed);

static Str random_array(Type item, size_t count, uint64_t *seed) {
    Vector items = vector_new(item.id, count, &arena);
    items.nulls = arena_zeroed(&arena, count);
    for (size_t i = 0; i < count; i++) vector_set(&items, i, random_value(item, seed));
    Str array;
    assert_ok(array_pack(&items, 0, count, &arena, &array));
    return array;
}

/* It has one key, so that the keys are in order. */
static Str random_map(Type type, uint64_t *seed) {
    Vector pair = vector_new(TYPE_ARRAY, 2, &arena);
    for (size_t p = 0; p < 2; p++) pair.str[p] = random_array(type_part(type, p), 1, seed);
    Str map;
    assert_ok(array_pack(&pair, 0, 2, &arena, &map));
    return map;
}

/* Text with first halves of surrogate pairs. */
static Str random_text(size_t characters, uint64_t *seed) {
    static const char *const choices[] = {"abc", "\xED\xA0\xBD", "\xED\x9E\xA3", "\xEF\xBF\xBF"};
    char *text = arena_bytes(&arena, 3 * characters);
    for (size_t i = 0; i < characters; i++) memcpy(text + 3 * i, choices[next_random(seed) % 4], 3);
    return str_view(text, 3 * characters);
}

static Value random_value(Type type, uint64_t *seed) {
    uint64_t words[2] = {next_random(seed), next_random(seed)}, a = words[0], b = words[1];
    if (type.nullable && next_random(seed) % 5 == 0) return (Value){.is_null = true};
    __uint128_t magnitude = ((__uint128_t)b << 64 | a) >> 32 >> b % 97;
    switch (type.id) {
    case TYPE_INT: return (Value){.i64 = (int32_t)a};
    case TYPE_UINT: return (Value){.i64 = (uint32_t)a};
    case TYPE_LONG: return (Value){.u64 = a >> b % 64};
    case TYPE_DOUBLE:
        return (Value){.u64 = b % 4 == 0 ? a | REAL_INFINITY_BITS : b % 4 == 1 ? a & SIGN_BIT : a};
    case TYPE_DATETIME: return (Value){.u64 = datetime_make(a % DATETIME_MAX_TICKS, b % 3)};
    case TYPE_DECIMAL: return (Value){.str = decimal_pack((Decimal){magnitude, a % 29, b >> 63})};
    case TYPE_GUID: return (Value){.str = str_view(arena_copy(&arena, words, GUID_BYTES), GUID_BYTES)};
    case TYPE_STRING: return (Value){.str = random_text(a % 30, seed)};
    case TYPE_ARRAY: return (Value){.str = random_array(type_part(type, 0), a % 4, seed)};
    default: return (Value){.str = random_map(type, seed)};
    }
}

static void assert_same(Type type, Value a, Value b) {
    assert_int_equal(a.is_null, b.is_null);
    if (type.id != TYPE_ARRAY && type.id != TYPE_MAP) {
        assert_true(holds_text(type.id) ? str_equal(&a.str, &b.str) : a.u64 == b.u64);
        return;
    }
    ArrayView x = array_open(&a.str), y = array_open(&b.str);
    assert_int_equal(x.count, y.count);
    for (size_t i = 0; i < x.count; i++) {
        Type item = type.id == TYPE_MAP ? type_holding(TYPE_ARRAY, type_part(type, i)) : type_part(type, 0);
        assert_same(item, array_item(&x, i, item.id), array_item(&y, i, item.id));
    }
}

static bool is_in_order(TypeId type, Value a, Value b) {
    if (type == TYPE_DECIMAL) return decimal_compare(decimal_unpack(&a.str), decimal_unpack(&b.str)) <= 0;
    if (holds_text(type)) return str_compare(&a.str, &b.str) <= 0;
    if (type == TYPE_DOUBLE) return !(a.f64 > b.f64);
    return type == TYPE_DATETIME ? datetime_ticks(a.u64) <= datetime_ticks(b.u64) : a.i64 <= b.i64;
}

typedef struct Trip {
    FileFormat format;
    FileColumn column;
    Vector values;
    size_t rows;
    ValueRange range; /* of all row groups */
} Trip;

static bool note_range(void *context, const ValueRange *range) {
    Trip *trip = context;
    TypeId type = trip->column.type.id;
    if (!range->has_bounds) return true;
    Value least = range->least, greatest = range->greatest;
    if (holds_text(type)) least.str = str_keep(least.str, &arena);
    if (holds_text(type)) greatest.str = str_keep(greatest.str, &arena);
    if (!trip->range.has_bounds || is_in_order(type, least, trip->range.least)) trip->range.least = least;
    if (!trip->range.has_bounds || is_in_order(type, trip->range.greatest, greatest))
        trip->range.greatest = greatest;
    trip->range.has_bounds = true;
    return true;
}

static Buffer write_file(const Trip *trip, size_t memory) {
    WriteSpec spec = {&trip->format, 1, &trip->column, memory};
    Writer *writer = writer_new(&spec);
    Buffer file = {0}, indexes[PARTS] = {0};
    WrittenPart parts[PARTS];
    assert_ok(writer->type->head(writer, &file));
    for (size_t p = 0, row = 0; p < PARTS; p++) {
        uint64_t offset = file.size;
        for (size_t end = trip->rows * (p + 1) / PARTS, count; row < end; row += count) {
            Vector column = vector_from(&trip->values, row);
            count = MIN(end - row, BATCH_ROWS);
            assert_ok(writer->type->rows(writer, &(Batch){count, 1, &column}, &file));
        }
        assert_ok(writer->type->end_part(writer, &file, &indexes[p]));
        parts[p] = (WrittenPart){offset, indexes[p].bytes, indexes[p].size};
    }
    assert_ok(writer->type->tail(writer, parts, PARTS, &file));
    for (size_t p = 0; p < PARTS; p++) buffer_free(&indexes[p]);
    writer_free(writer);
    return file;
}

static void read_and_compare(Trip *trip, const InputFile *file) {
    ReadSpec spec = {&trip->format, 1, &trip->column, .context = trip, .may_match = note_range};
    Reader *reader = reader_new(&spec);
    ExtentList list = {&arena};
    assert_ok(reader->type->cut(reader, file, (Cutting){.size = MIB}, &list));
    size_t row = 0;
    for (size_t e = 0; e < list.count; e++) {
        assert_ok(reader->type->start(reader, file, list.extents[e]));
        for (Batch batch = {1}; batch.rows;) {
            assert_ok(reader->type->next(reader, &arena, &batch));
            assert_true(row + batch.rows <= trip->rows);
            for (size_t i = 0; i < batch.rows; i++)
                assert_same(trip->column.type, vector_get(batch.columns, i),
                            vector_get(&trip->values, row++));
        }
    }
    assert_int_equal(row, trip->rows);
    reader_free(reader);
}

static void check_range(const Trip *trip) {
    TypeId type = trip->column.type.id;
    if (!type_is_comparable(type)) return;
    assert_true(trip->range.has_bounds);
    for (size_t i = 0; i < trip->rows; i++) {
        Value value = vector_get(&trip->values, i);
        assert_true(value.is_null || (is_in_order(type, trip->range.least, value) &&
                                      is_in_order(type, value, trip->range.greatest)));
    }
}

static void round_trip(Type type, size_t rows, size_t distinct, size_t memory) {
    Trip trip = {{FORMAT_PARQUET, .parquet = {128 * MIB, GROUP_ROWS, true}}, {"c", type, true}, .rows = rows};
    trip.values = vector_new(type.id, rows, &arena);
    trip.values.nulls = arena_zeroed(&arena, rows);
    for (uint64_t i = 0, seed = rows; i < rows; i++)
        vector_set(&trip.values, i, random_value(type, &(uint64_t){next_random(&seed) % distinct}));
    Buffer bytes = write_file(&trip, memory);
    char path[] = "/tmp/usql-exact-XXXXXX";
    int descriptor = mkstemp(path);
    assert_int_equal(write(descriptor, bytes.bytes, bytes.size), bytes.size);
    close(descriptor);
    read_and_compare(&trip, &(InputFile){{path, path, path}, bytes.size});
    unlink(path);
    check_range(&trip);
    buffer_free(&bytes);
    arena_free(&arena);
}

static void round_trips(Type type) {
    round_trip(type, 2 * GROUP_ROWS + 2, SIZE_MAX, 64 * MIB);
    round_trip(type, 5000, 40, 64 * MIB);
    round_trip(type, 9000, 900, 100 * KIB);
}

TEST(scalars) {
    const TypeId types[] = {TYPE_INT,      TYPE_UINT,    TYPE_LONG, TYPE_DOUBLE,
                            TYPE_DATETIME, TYPE_DECIMAL, TYPE_GUID, TYPE_STRING};
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        round_trips(type_of(types[t]));
        if (!type_is_reference(types[t])) round_trips(type_nullable(type_of(types[t])));
    }
}

TEST(collections) {
    Type dates = type_holding(TYPE_ARRAY, type_nullable(type_of(TYPE_DATETIME)));
    Type map = type_generic(TYPE_MAP, (Type[]){type_of(TYPE_DECIMAL), dates}, 2);
    round_trips(type_holding(TYPE_ARRAY, map));
    round_trips(type_holding(TYPE_ARRAY, type_holding(TYPE_ARRAY, type_of(TYPE_STRING))));
}

/* Stored tables depend on these bytes. */
TEST(stored_forms) {
    Str value = decimal_pack((Decimal){150, 2, true}), stored = exact_decimal_store(&value);
    assert_int_equal(str_length(&stored), 2);
    assert_memory_equal(str_bytes(&stored), "\x82\x96", 2);
    stored = exact_decimal_store(&(Str){0});
    assert_int_equal(str_length(&stored), 1);
    assert_int_equal(exact_datetime_store(datetime_make(5, KIND_LOCAL)), 22);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(scalars), cmocka_unit_test(collections),
                                       cmocka_unit_test(stored_forms)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
