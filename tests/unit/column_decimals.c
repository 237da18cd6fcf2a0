/* The fast paths that read and print columns of decimals must agree with the plain ones. */
#include "base/buffer.h"
#include "column/decimal.h"
#include "column/parse.h"
#include "column/print.h"
#include "unit.h"

enum { ROWS = 501 };

/* Mostly a number, and now and then with a second point or a stray sign. */
static void append_field(Buffer *text, size_t most_digits, uint64_t *seed) {
    size_t digits = next_random(seed) % (most_digits + 1), point = next_random(seed) % (digits + 2);
    if (next_random(seed) % 3 == 0) buffer_append(text, "-", 1);
    for (size_t d = 0; d < digits; d++) {
        if (d == point) buffer_append(text, ".", 1);
        buffer_append(text, &"0000123456789.-"[next_random(seed) % (next_random(seed) % 16 ? 13 : 15)], 1);
    }
}

static void check_printing(const Vector *column) {
    static Cell cells[ROWS];
    print_column(column, ROWS, cells, 1);
    for (size_t row = 0; row < ROWS; row++) {
        char plain[DECIMAL_TEXT_ROOM];
        assert_int_equal(cells[row].length, decimal_print(decimal_unpack(&column->str[row]), plain));
        assert_memory_equal(cells[row].text, plain, cells[row].length);
    }
}

/* Returns how many rows the fast path read. */
static size_t check_column(size_t most_digits, uint64_t *seed, Arena *arena) {
    Buffer text = {0};
    uint32_t marks[ROWS + 1], others[ROWS];
    buffer_printf(&text, "%*s", PARSE_PADDING, "");
    for (size_t row = 0; row <= ROWS; row++) {
        marks[row] = text.size;
        buffer_append(&text, ",", 1);
        append_field(&text, most_digits, seed);
    }
    Vector column = vector_new(TYPE_DECIMAL, ROWS, arena);
    size_t other_count = parse_column(&(FieldColumn){text.bytes, marks, marks + 1, 1, ROWS}, &column, others);
    for (size_t row = 0, next = 0; row < ROWS; row++) {
        Value plain;
        bool valid = parse_value(TYPE_DECIMAL, text.bytes + marks[row] + 1, marks[row + 1] - marks[row] - 1,
                                 0, arena, &plain);
        if (next < other_count && others[next] == row) {
            next++;
            column.str[row] = plain.str;
            continue;
        }
        assert_true(valid);
        assert_memory_equal(&column.str[row], &plain.str, sizeof(Str));
    }
    check_printing(&column);
    buffer_free(&text);
    return ROWS - other_count;
}

TEST(columns_of_every_width) {
    uint64_t seed = 1;
    Arena arena = {0};
    for (size_t digits = 4; digits <= 32; digits++)
        assert_true(check_column(digits, &seed, &arena) > ROWS / 4);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(columns_of_every_width)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
