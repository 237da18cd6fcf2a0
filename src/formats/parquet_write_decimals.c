#include "formats/parquet_write_decimals.h"

#include "column/collection.h"
#include "column/decimal.h"
#include "column/digits.h"
#include "column/shape.h"

enum { DIGITS_IN_128_BITS = 38 };

uint8_t parquet_precision_step(int digits) {
    if (digits <= PARQUET_INT64_DIGITS) return PARQUET_INT64_DIGITS;
    return digits <= DIGITS_IN_128_BITS ? DIGITS_IN_128_BITS : PARQUET_MAX_PRECISION;
}

static Decimal rounded(Decimal d, const ParquetColumn *options) {
    return d.scale <= options->scale ? d : decimal_round(d, options->scale, ROUND_AWAY_FROM_ZERO);
}

/* `d` has no more than the column's scale. */
static bool fits(Decimal d, const ParquetColumn *options) {
    int digits = options->precision - options->scale + d.scale;
    return digits >= DECIMAL_MAX_DIGITS || d.magnitude < decimal_power_of_ten(digits);
}

static void widen(const Str *values, size_t count, ParquetColumn *needed) {
    Decimal bound = {0, DECIMAL_MAX_SCALE}; /* no value is larger */
    uint8_t scale = 0;
    for (size_t i = 0; i < count; i++) {
        Decimal d = decimal_unpack(&values[i]);
        bound.magnitude |= d.magnitude;
        bound.scale = MIN(bound.scale, d.magnitude ? d.scale : DECIMAL_MAX_SCALE);
        scale = MAX(scale, d.scale);
    }
    if (!needed->has_scale)
        needed->scale = MAX(needed->scale, needed->has_precision ? MIN(scale, needed->precision) : scale);
    if (needed->has_precision) return;
    needed->precision = parquet_precision_step(MAX(needed->precision, needed->scale));
    if (fits(rounded(bound, needed), needed)) return;
    for (size_t i = 0; i < count; i++)
        while (!fits(rounded(decimal_unpack(&values[i]), needed), needed))
            needed->precision = parquet_precision_step(needed->precision + 1);
}

static void widen_value(const Str *value, Type type, ParquetColumn *needed);

static void widen_items(const Str *array, Type item, ParquetColumn *needed) {
    if (!type_contains(item, TYPE_DECIMAL)) return;
    ArrayView view = array_open(array);
    for (size_t i = 0; i < view.count; i++) {
        Str value = array_str(&view, i);
        widen_value(&value, item, needed);
    }
}

static void widen_value(const Str *value, Type type, ParquetColumn *needed) {
    if (type.id == TYPE_DECIMAL) widen(value, 1, needed);
    if (type.id == TYPE_ARRAY) widen_items(value, type_part(type, 0), needed);
    if (type.id != TYPE_MAP) return;
    ArrayView pair = array_open(value);
    for (size_t p = 0; p < pair.count; p++) {
        Str items = array_str(&pair, p);
        widen_items(&items, type_part(type, p), needed);
    }
}

bool parquet_widen_decimal(const FileColumn *column, const Vector *values, size_t rows,
                           ParquetColumn *needed) {
    if ((needed->has_precision && needed->has_scale) || !type_contains(column->type, TYPE_DECIMAL))
        return false;
    const ParquetColumn before = *needed;
    if (column->type.id == TYPE_DECIMAL) {
        widen(values->str, rows, needed);
    } else {
        uint8_t scale;
        do {
            scale = needed->scale;
            for (size_t i = 0; i < rows; i++) widen_value(&values->str[i], column->type, needed);
        } while (needed->scale != scale);
    }
    return needed->precision != before.precision || needed->scale != before.scale;
}

void parquet_merge_decimal(ParquetColumn *into, ParquetColumn other) {
    into->precision = MAX(into->precision, other.precision);
    into->scale = MAX(into->scale, other.scale);
}

/* Gives the value with no more than the column's scale. */
static Status make_fit(const FileColumn *column, const Str *value, Decimal *out) {
    const ParquetColumn *options = &column->parquet;
    Decimal d = decimal_unpack(value);
    *out = rounded(d, options);
    bool may_round = options->has_scale || d.scale == out->scale || decimal_compare(d, *out) == 0;
    if (may_round && fits(*out, options)) return STATUS_OK;
    char text[DECIMAL_TEXT_ROOM];
    int length = decimal_print(d, text);
    return status_hint(run_error("the value %.*s of the column '%s' does not fit Parquet's DECIMAL(%d, %d)",
                                 length, text, column->name, options->precision, options->scale),
                       "give it a larger precision in columnOptions, or none");
}

Status parquet_decimal_words(const FileColumn *column, const Str *values, size_t count, int64_t *out) {
    const unsigned scale = column->parquet.scale, whole_digits = column->parquet.precision - scale;
    for (size_t i = 0; i < count; i++) {
        Decimal d = decimal_unpack(&values[i]);
        if (UNLIKELY(d.scale > scale || d.magnitude >= power_of_ten(whole_digits + d.scale))) {
            Decimal fitted;
            TRY(make_fit(column, &values[i], &fitted));
            d = fitted;
        }
        int64_t sign = -(int64_t)d.negative, number = (uint64_t)d.magnitude * power_of_ten(scale - d.scale);
        out[i] = (number ^ sign) - sign;
    }
    return STATUS_OK;
}

Status parquet_decimal_bytes(const FileColumn *column, const Str *values, size_t count, size_t width,
                             Arena *arena, Str *out) {
    enum { WORDS = 3, SIZE = WORDS * sizeof(uint64_t) };
    char *bytes = arena_bytes(arena, count * SIZE);
    for (size_t i = 0; i < count; i++, bytes += SIZE) {
        Decimal d;
        TRY(make_fit(column, &values[i], &d));
        __int128_t number = d.negative ? -(__int128_t)d.magnitude : (__int128_t)d.magnitude;
        uint64_t sign = -(uint64_t)(number < 0);
        Wide wide = {{(uint64_t)number, (uint64_t)(number >> 64), sign, sign}};
        if (d.scale < column->parquet.scale) wide = wide_scale_up(wide, column->parquet.scale - d.scale);
        for (size_t w = 0; w < WORDS; w++)
            store_u64(bytes + w * sizeof(uint64_t), __builtin_bswap64(wide.words[WORDS - 1 - w]));
        out[i] = str_view_padded(bytes + SIZE - width, width);
    }
    return STATUS_OK;
}
