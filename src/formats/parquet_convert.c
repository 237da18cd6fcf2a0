#include "formats/parquet_convert.h"

#include <math.h>
#include <stdio.h>

#include "column/bytes.h"
#include "column/calendar.h"
#include "column/half_pair.h"
#include "column/order.h"
#include "expr/text.h"
#include "formats/parquet_values.h"

#define JULIAN_DAY_OF_YEAR_1 1721426
enum { NANOS_PER_TICK = 100 };

#define CONVERSION(name) static size_t name(const Conversion *self, const void *raw, size_t count, void *out)

/* Makes a conversion of the body that follows, which does one value and says whether it fits. All are done
 * before any is looked at, so that the loop can use vectors. */
#define EACH_VALUE(name, Raw, Out)                                                           \
    ALWAYS_INLINE bool name##_one(const Conversion *self, Raw value, Out(*result));          \
    VECTORISED CONVERSION(name) {                                                            \
        const Conversion copy = *self;                                                       \
        size_t misfits = 0, i = 0;                                                           \
        for (size_t k = 0; k < count; k++)                                                   \
            misfits |= !name##_one(&copy, ((const Raw *)raw)[k], (Out *)out + k);            \
        if (!misfits) return count;                                                          \
        while (name##_one(&copy, ((const Raw *)raw)[i], (Out *)out + i)) i++;                \
        return i;                                                                            \
    }                                                                                        \
    ALWAYS_INLINE bool name##_one(const Conversion *self __attribute__((unused)), Raw value, \
                                  Out(*result) __attribute__((unused)))

CONVERSION(keep) { return (void)self, (void)raw, (void)out, count; }
CONVERSION(refuse) { return (void)self, (void)raw, (void)out, (void)count, 0; }

static bool is_unsigned(const Conversion *self) { return self->leaf->element->is_unsigned; }

static __int128_t whole_number(const Conversion *self, uint64_t word) {
    return is_unsigned(self) ? (__int128_t)word : (int64_t)word;
}

VECTORISED CONVERSION(check_range) {
    (void)out;
    const uint64_t *words = raw;
    uint64_t least = is_unsigned(self) ? 0 : type_least(self->type.id), misfits = 0;
    uint64_t span = MIN(type_greatest(self->type.id), is_unsigned(self) ? UINT64_MAX : INT64_MAX) - least;
    for (size_t i = 0; i < count; i++) misfits |= (words[i] - least) & ~span; /* the span is all ones */
    size_t first = misfits ? 0 : count;
    while (first < count && words[first] - least <= span) first++;
    return first;
}

EACH_VALUE(integer_to_real, uint64_t, double) {
    uint64_t magnitude = is_unsigned(self) || (int64_t)value >= 0 ? value : -value;
    *result = is_unsigned(self) ? (double)value : (double)(int64_t)value;
    return magnitude >> __builtin_ctzll(magnitude | SIGN_BIT) >> (self->type.id == TYPE_FLOAT ? 24 : 53) == 0;
}

EACH_VALUE(check_float, double, double) { return (float)value == value || isnan(value); }

EACH_VALUE(half_to_real, Str, double) {
    int exponent = value.words[0] >> 10 & 31, fraction = value.words[0] & 1023;
    double magnitude = exponent == 31 ? fraction ? NAN : INFINITY
                                      : ldexp(fraction + (exponent ? 1024 : 0), MAX(exponent, 1) - 25);
    *result = value.words[0] >> 15 ? -magnitude : magnitude;
    return true;
}

static int32_t scale_of(const Conversion *self) {
    return self->leaf->meaning == MEANS_DECIMAL ? self->leaf->element->scale : 0;
}

/* Drops zeros at the end if that makes it fit, but rounds nothing. */
ALWAYS_INLINE bool make_decimal(__int128_t unscaled, uint8_t scale, Str *result) {
    __uint128_t magnitude = unscaled < 0 ? -(__uint128_t)unscaled : (__uint128_t)unscaled;
    for (; UNLIKELY(magnitude > DECIMAL_GREATEST); magnitude /= 10, scale--)
        if (scale == 0 || magnitude % 10) return false;
    if (UNLIKELY(scale > DECIMAL_MAX_SCALE)) {
        __uint128_t unit = decimal_power_of_ten(MIN(scale - DECIMAL_MAX_SCALE, DECIMAL_MAX_SCALE + 1));
        if (magnitude % unit) return false;
        magnitude /= unit, scale = DECIMAL_MAX_SCALE;
    }
    *result = decimal_pack((Decimal){magnitude, scale, unscaled < 0});
    return true;
}

/* Two's complement, highest byte first. */
ALWAYS_INLINE bool big_endian_number(const Str *stored, __int128_t *number) {
    const char *bytes = str_bytes(stored);
    size_t length = str_length(stored);
    for (; UNLIKELY(length > sizeof *number); bytes++, length--)
        if ((int8_t)bytes[0] != (int8_t)bytes[1] >> 7) return false;
    if (length == 0) return false;
    __uint128_t high = __builtin_bswap64(load_u64(bytes));
    *number =
        (__int128_t)(high << 64 | __builtin_bswap64(load_u64(bytes + 8))) >> 8 * (sizeof *number - length);
    return true;
}

/* For a scale that a decimal can have. */
VECTORISED CONVERSION(signed_to_decimal) {
    const int64_t *restrict numbers = raw;
    uint64_t *restrict words = out, rest = decimal_pack((Decimal){.scale = scale_of(self)}).words[1];
    uint64_t sign = decimal_pack((Decimal){.negative = true}).words[1] ^ decimal_pack((Decimal){0}).words[1];
    for (size_t i = 0; i < count; i++) {
        uint64_t negative = -(uint64_t)(numbers[i] < 0);
        words[2 * i] = (numbers[i] ^ negative) - negative;
        words[2 * i + 1] = rest | (sign & negative);
    }
    return count;
}

EACH_VALUE(integer_to_decimal, uint64_t, Str) {
    return make_decimal(whole_number(self, value), scale_of(self), result);
}

EACH_VALUE(bytes_to_decimal, Str, Str) {
    __int128_t number;
    return big_endian_number(&value, &number) && make_decimal(number, scale_of(self), result);
}

EACH_VALUE(bytes_to_integer, Str, uint64_t) {
    __int128_t number = 0;
    bool is_number = big_endian_number(&value, &number);
    *result = number;
    return is_number && number >= type_least(self->type.id) && number <= type_greatest(self->type.id);
}

EACH_VALUE(from_exact_decimal, Str, Str) { return exact_decimal_load(&value, result); }

EACH_VALUE(from_exact_datetime, uint64_t, uint64_t) {
    *result = exact_datetime_load(value);
    return ticks_are_valid(value >> 2) && datetime_kind(*result) <= KIND_LOCAL;
}

ALWAYS_INLINE bool since_1970(int64_t value, int64_t unit, uint64_t *ticks) {
    uint64_t since_year_1 = (uint64_t)value + UNIX_EPOCH_TICKS / unit;
    *ticks = since_year_1 * unit;
    return since_year_1 <= (uint64_t)(DATETIME_MAX_TICKS / unit);
}

EACH_VALUE(from_days, int64_t, uint64_t) { return since_1970(value, TICKS_PER_DAY, result); }
EACH_VALUE(from_millis, int64_t, uint64_t) { return since_1970(value, TICKS_PER_MILLISECOND, result); }
EACH_VALUE(from_micros, int64_t, uint64_t) { return since_1970(value, TICKS_PER_MICROSECOND, result); }

static int64_t nanos_to_ticks(int64_t nanos) { return nanos / NANOS_PER_TICK - (nanos % NANOS_PER_TICK < 0); }

EACH_VALUE(from_nanos, int64_t, uint64_t) { return since_1970(nanos_to_ticks(value), 1, result); }

/* Nanoseconds of the day, and then the Julian day. */
EACH_VALUE(from_int96, Str, uint64_t) {
    int64_t day = (int64_t)(int32_t)value.words[1] - JULIAN_DAY_OF_YEAR_1;
    __int128_t ticks = (__int128_t)day * TICKS_PER_DAY + nanos_to_ticks((int64_t)value.words[0]);
    *result = ticks;
    return ticks >= 0 && ticks <= DATETIME_MAX_TICKS;
}

VECTORISED static bool is_ascii(const char *bytes, size_t size) {
    uint8_t seen = 0;
    for (size_t i = 0; i < size; i++) seen |= bytes[i];
    return seen < 0x80;
}

static bool is_text(const char *bytes, size_t size, bool allows_half_pairs) {
    for (size_t at = 0; at < size;) {
        uint64_t high = load_u64(bytes + at) & HIGH_BITS;
        at += high ? __builtin_ctzll(high) / 8 : 8;
        if (!high || at >= size) continue;
        bool valid = allows_half_pairs && starts_with_half(bytes + at, size - at);
        at += valid ? HALF_BYTES : utf8_measure(bytes + at, size - at, &valid);
        if (!valid) return false;
    }
    return true;
}

CONVERSION(check_text) {
    (void)out;
    const Str *strings = raw;
    for (size_t i = 0; i < count; i++) {
        if (!((strings[i].words[0] | strings[i].words[1]) & HIGH_BITS)) continue; /* short, and ASCII */
        const Str padded[2] = {strings[i]};
        if (!is_text(str_bytes(padded), str_length(padded), self->allows_half_pairs)) return i;
    }
    return count;
}

bool parquet_text_is_plain(const Conversion *conversion, const char *begin, const char *end) {
    return conversion->run == check_text && is_ascii(begin, end - begin);
}

static Conversion checking(__typeof__(keep) *run) { return (Conversion){run, true}; }
static Conversion changing(__typeof__(keep) *run) { return (Conversion){run, false}; }

static Conversion from_integer(const SchemaElement *element, TypeId type) {
    if (type == TYPE_DECIMAL) return changing(element->is_unsigned ? integer_to_decimal : signed_to_decimal);
    if (type_is_real(type)) return changing(integer_to_real);
    if (!type_is_integer(type) && type != TYPE_CHAR) return (Conversion){0};
    int bits = element->physical == PHYSICAL_INT32 ? 32 : 64;
    bool same_sign = type_table[type].is_signed != element->is_unsigned;
    return checking(same_sign && type_table[type].bits >= bits ? keep : check_range);
}

static Conversion from_decimal(const SchemaElement *element, TypeId type) {
    bool is_bytes = raw_is_str(element->physical);
    if (type == TYPE_DECIMAL && is_bytes) return changing(bytes_to_decimal);
    if (type == TYPE_DECIMAL)
        return changing(element->scale > DECIMAL_MAX_SCALE ? integer_to_decimal : signed_to_decimal);
    if (element->scale != 0 || !type_is_integer(type)) return (Conversion){0};
    return is_bytes ? changing(bytes_to_integer) : from_integer(element, type);
}

static Conversion to_datetime(const SchemaLeaf *leaf) {
    StoredUnit unit = leaf->element->unit;
    if (leaf->meaning == MEANS_EXACT_DATETIME) return changing(from_exact_datetime);
    if (leaf->meaning == MEANS_DATE) return changing(from_days);
    if (leaf->meaning != MEANS_TIMESTAMP) return (Conversion){0};
    if (leaf->element->physical == PHYSICAL_INT96) return changing(from_int96);
    return changing(unit == UNIT_MILLIS ? from_millis : unit == UNIT_MICROS ? from_micros : from_nanos);
}

static Conversion choose(const SchemaLeaf *leaf, TypeId type) {
    const SchemaElement *element = leaf->element;
    Meaning meaning = leaf->meaning;
    if (meaning == MEANS_NULL) return changing(refuse);
    if (type == TYPE_DATETIME) return to_datetime(leaf);
    if (type == TYPE_BYTES && element->physical >= PHYSICAL_BYTE_ARRAY) return checking(keep);
    if (type == TYPE_STRING && (meaning == MEANS_TEXT || meaning == MEANS_BYTES)) return checking(check_text);
    if (type == TYPE_GUID && (meaning == MEANS_UUID || meaning == MEANS_BYTES))
        return checking(parquet_plain_size(element) == GUID_BYTES ? keep : NULL);
    if (type == TYPE_BOOL && meaning == MEANS_BOOL) return checking(keep);
    if (type == TYPE_DECIMAL && meaning == MEANS_EXACT_DECIMAL) return changing(from_exact_decimal);
    if (meaning == MEANS_INTEGER) return from_integer(element, type);
    if (meaning == MEANS_DECIMAL) return from_decimal(element, type);
    if (meaning != MEANS_REAL || !type_is_real(type)) return (Conversion){0};
    if (raw_is_str(element->physical)) return changing(half_to_real);
    return checking(element->physical == PHYSICAL_DOUBLE && type == TYPE_FLOAT ? check_float : keep);
}

bool parquet_conversion_init(Conversion *conversion, const SchemaLeaf *leaf, Type type, bool exact) {
    Conversion chosen = choose(leaf, type.id);
    *conversion = (Conversion){chosen.run, chosen.only_checks, leaf, type, exact};
    return chosen.run;
}

static Quoted shown_number(__int128_t number, int32_t scale) {
    char digits[48], *first = digits + sizeof digits - 1;
    *first = '\0';
    __uint128_t magnitude = number < 0 ? -(__uint128_t)number : (__uint128_t)number;
    do *--first = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    Quoted shown;
    snprintf(shown.text, sizeof shown.text, scale ? "%s%sE-%d" : "%s%s", number < 0 ? "-" : "", first, scale);
    return shown;
}

static Status misfit(const Conversion *self, const void *raw) {
    const SchemaLeaf *leaf = self->leaf;
    TypeName type = type_name(type_of(self->type.id));
    if (leaf->meaning == MEANS_NULL) return parquet_damaged("a column of nulls has a value");
    if (leaf->meaning == MEANS_EXACT_DECIMAL || leaf->meaning == MEANS_EXACT_DATETIME)
        return parquet_damaged("a value is no %s", type.text);
    if (self->type.id == TYPE_DATETIME)
        return run_error("the date is not within the years 1 to 9999 of DateTime");
    if (self->type.id == TYPE_STRING)
        return status_hint(
            run_error("%s is not valid UTF-8", quote_value(str_bytes(raw), str_length(raw)).text),
            "declare the column as byte[]");
    if (leaf->meaning == MEANS_REAL)
        return status_hint(run_error("%.17g does not fit float", *(const double *)raw),
                           "declare the column as double");
    __int128_t number = whole_number(self, *(const uint64_t *)raw);
    if (raw_is_str(leaf->element->physical) && !big_endian_number(raw, &number))
        return run_error("a number of %zu bytes does not fit %s", str_length(raw), type.text);
    return run_error("%s does not fit %s", shown_number(number, scale_of(self)).text, type.text);
}

Status parquet_convert(const Conversion *conversion, const void *raw, size_t count, void *out) {
    size_t good = conversion->run(conversion, raw, count, out);
    if (good == count) return STATUS_OK;
    return fault_at(
        misfit(conversion, (const char *)raw + good * raw_size(conversion->leaf->element->physical)), good);
}
