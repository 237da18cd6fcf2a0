/* Each spelling of a boolean, a number or a time starts from that of text files, which is fast, and mends it.
 */
#include <math.h>

#include "column/numeral.h"
#include "column/shape.h"
#include "column/sql_spelling.h"

/* Places in `2024-02-29T23:44:59.1234567`. */
enum { DATE_END = 10, SECOND_END = 19, MILLISECOND_END = 23, MICROSECOND_END = 26 };

static void quote_cell(Cell *cell) {
    memmove(cell->text + 1, cell->text, sizeof cell->text - 1);
    cell->text[0] = cell->text[cell->length + 1] = '"';
    cell->length += 2;
}

static void put_java_exponent(char *out, int exponent, Cell *cell) {
    cell->length = put_exponent(out, exponent, 'E', false, 1) - cell->text;
}

static void put_java_scientific(double value, bool single, Cell *cell) {
    Numeral numeral;
    numeral_shortest(&numeral, value, single);
    /* Java shows two digits in any case, and takes the nearest two: 4.9E-324. */
    if (numeral.count == 1 && fabs(value) < 1e-40) numeral_with_digits(&numeral, value, 2);
    char *out = cell->text;
    if (value < 0) *out++ = '-';
    *out++ = numeral.digits[0];
    *out++ = '.';
    for (int i = 1; i < MAX(numeral.count, 2); i++) *out++ = numeral_digit(&numeral, i);
    put_java_exponent(out, numeral.point - 1, cell);
}

static void mend_reals(const Vector *values, size_t rows, Cell *cell, size_t stride) {
    for (size_t row = 0; row < rows; row++, cell += stride) {
        double size = fabs(values->f64[row]);
        if (LIKELY(size < 1e7 && (size >= 1e-3 || size == 0))) {
            memcpy(cell->text + cell->length, ".0", 2);
            cell->length += 2 * (size == (double)(int)size);
        } else if (isfinite(size)) {
            put_java_scientific(values->f64[row], values->type == TYPE_FLOAT, cell);
        }
    }
}

/* Java's BigDecimal has an exponent if its first digit is more than six places after the point. */
static void mend_small_decimal(Cell *cell) {
    static const char zeros[] = "0.000000";
    const Cell plain = *cell;
    size_t sign = *plain.text == '-', first = sign + strlen(zeros);
    if (plain.length <= first || memcmp(plain.text + sign, zeros, strlen(zeros)) != 0) return;
    while (first + 1 < plain.length && plain.text[first] == '0') first++;
    char *out = cell->text + sign;
    *out++ = plain.text[first];
    if (first + 1 < plain.length) *out++ = '.';
    out = mempcpy(out, plain.text + first + 1, plain.length - first - 1);
    put_java_exponent(out, (int)sign + 1 - (int)first, cell);
}

static void mend_timestamp(Spelling spelling, Cell *cell) {
    size_t end = MICROSECOND_END;
    if (spelling == SPELL_CAST) {
        cell->text[DATE_END] = ' ';
        while (cell->text[end - 1] == '0') end--;
        cell->length = end - (end == SECOND_END + 1);
        return;
    }
    if (spelling == SPELL_TO_JSON || memcmp(cell->text + MILLISECOND_END, "000", 3) == 0)
        end = MILLISECOND_END;
    cell->text[end] = 'Z';
    cell->length = end + 1;
}

static void mend_for_spark(Spelling spelling, Type type, const Vector *values, size_t rows, Cell *cells,
                           size_t stride) {
    if (type_is_real(type.id)) mend_reals(values, rows, cells, stride);
    if (type_is_date(type))
        for (size_t row = 0; row < rows; row++) cells[row * stride].length = DATE_END;
    if (type_is_timestamp(type))
        for (size_t row = 0; row < rows; row++) mend_timestamp(spelling, &cells[row * stride]);
    if (type.id == TYPE_DECIMAL && (spelling == SPELL_CAST || spelling == SPELL_TO_JSON))
        for (size_t row = 0; row < rows; row++) mend_small_decimal(&cells[row * stride]);
}

static void quote_for_json(const Vector *values, size_t rows, Cell *cells, size_t stride) {
    if (values->type == TYPE_DATETIME || values->type == TYPE_GUID)
        for (size_t row = 0; row < rows; row++) quote_cell(&cells[row * stride]);
    if (type_is_real(values->type))
        for (size_t row = 0; row < rows; row++)
            if (UNLIKELY(!isfinite(values->f64[row]))) quote_cell(&cells[row * stride]);
}

void spell_cells(Spelling spelling, Type type, const Vector *values, size_t rows, Cell *cells,
                 size_t stride) {
    static const Cell null = {"null", 4};
    print_column(values, rows, cells, stride);
    if (type.id == TYPE_BOOL)
        for (size_t row = 0; row < rows; row++) cells[row * stride].text[0] |= 0x20;
    if (spelling != SPELL_USQL_JSON) mend_for_spark(spelling, type, values, rows, cells, stride);
    if (spelling_has_quotes(spelling)) quote_for_json(values, rows, cells, stride);
    for (size_t row = 0; values->nulls && row < rows; row++)
        if (values->nulls[row]) cells[row * stride] = null;
}
