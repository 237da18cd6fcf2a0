#include "formats/survey.h"

#include <float.h>
#include <math.h>

#include "column/charconv.h"
#include "column/cursor.h"
#include "column/decimal.h"
#include "column/name_index.h"
#include "formats/json_schema.h"

#define BIT(type) (1u << (type))
#define FRACTIONS (BIT(TYPE_DOUBLE) | BIT(TYPE_DECIMAL))
#define NUMBERS (BIT(TYPE_LONG) | FRACTIONS)
#define INFERRED (BIT(TYPE_BOOL) | NUMBERS | BIT(TYPE_DATETIME))

enum { LONGEST_CULTURE_NUMBER = 128 };

/* `[sign]digits[.digits][e[sign]digits]` */
typedef struct Spelling {
    Cursor digits; /* with the point */
    size_t whole_digits, fraction_digits;
    int exponent;
    bool has_point, has_exponent;
} Spelling;

ALWAYS_INLINE bool read_spelling(Cursor cursor, Spelling *number) {
    cursor_take_sign(&cursor);
    *number = (Spelling){.digits.at = cursor.at};
    number->whole_digits = cursor_pass_digits(&cursor);
    number->has_point = cursor_take(&cursor, '.');
    if (number->has_point) number->fraction_digits = cursor_pass_digits(&cursor);
    number->digits.end = cursor.at;
    number->has_exponent = cursor_take_word(&cursor, "e");
    if (number->has_exponent) {
        bool negative = cursor_take_sign(&cursor);
        if (!cursor_take_number(&cursor, &number->exponent)) return false;
        if (negative) number->exponent = -number->exponent;
    }
    return cursor_done(&cursor) && number->whole_digits + number->fraction_digits > 0;
}

/* The size of a number as `digits` times 10 to the `power`, with no zero at either end of the digits. */
typedef struct Exact {
    __uint128_t digits; /* only if `count` is at most DECIMAL_MAX_DIGITS */
    int64_t count, power;
} Exact;

static Exact exact_value(const Spelling *number) {
    Exact exact = {.power = number->exponent - (int64_t)number->fraction_digits};
    const char *first = number->digits.at, *end = number->digits.end;
    while (first < end && (*first == '0' || *first == '.')) first++;
    while (first < end && (end[-1] == '0' || end[-1] == '.')) exact.power += *--end == '0';
    for (; first < end; first++) {
        if (*first == '.') continue;
        exact.digits = exact.digits * 10 + (*first - '0');
        exact.count++;
    }
    return exact;
}

/* The two are the same number if their digits are, since one was read from the other. */
bool survey_double_prints_back(double value, const char *text, size_t length) {
    char printed[32];
    printed[charconv_shortest(fabs(value), false, printed, sizeof printed - 1)] = '\0';
    char *digit = printed + (printed[1] == '.');
    *digit = printed[0];
    const char *end = text + length;
    while (text < end && (*text < '1' || *text > '9')) text++;
    for (; text < end && ascii_lower(*text) != 'e'; text++) {
        if (*text == *digit)
            digit++;
        else if (ascii_is_digit(*text) && (*text != '0' || *digit != 'e'))
            return false;
    }
    return *digit == 'e';
}

static bool double_holds(Cursor text, Exact exact) {
    int64_t magnitude = exact.count + exact.power;
    if (exact.count <= DBL_DIG && magnitude > DBL_MIN_10_EXP && magnitude <= DBL_MAX_10_EXP) return true;
    double value;
    return exact.count <= DBL_DECIMAL_DIG &&
           parse_real(TYPE_DOUBLE, REAL_RULES_EXTRACTOR, text.at, cursor_left(&text), &value) == PARSE_OK &&
           survey_double_prints_back(value, text.at, cursor_left(&text));
}

static bool decimal_holds(Exact exact) {
    int64_t zeros = MAX(exact.power, 0);
    return exact.power >= -DECIMAL_MAX_SCALE && exact.count + zeros <= DECIMAL_MAX_DIGITS &&
           exact.digits * decimal_power_of_ten((int)zeros) <= DECIMAL_GREATEST;
}

static bool is_exactly(Cursor text, const char *word) {
    return cursor_left(&text) == strlen(word) && memcmp(text.at, word, strlen(word)) == 0;
}

/* Of the `wanted` types at least, those that hold a number in the invariant culture's spelling. */
static uint32_t number_holders(Cursor text, uint32_t wanted) {
    Spelling number;
    if (!read_spelling(text, &number))
        return is_exactly(text, "NaN") || is_exactly(text, "Infinity") || is_exactly(text, "-Infinity")
                   ? BIT(TYPE_DOUBLE)
                   : 0;
    if (number.whole_digits > 1 && *number.digits.at == '0') return 0;
    bool is_whole = !number.has_point && !number.has_exponent;
    if (LIKELY(number.whole_digits + number.fraction_digits <= DBL_DIG && !number.has_exponent))
        return is_whole ? NUMBERS : FRACTIONS;
    Exact exact = exact_value(&number);
    if (exact.count == 0) return FRACTIONS;
    uint32_t holders = 0;
    if (is_whole && parse_integer(TYPE_LONG, text.at, cursor_left(&text), &(uint64_t){0}) == PARSE_OK)
        holders |= BIT(TYPE_LONG);
    if ((wanted & BIT(TYPE_DOUBLE)) && double_holds(text, exact)) holders |= BIT(TYPE_DOUBLE);
    return decimal_holds(exact) ? holders | BIT(TYPE_DECIMAL) : holders;
}

static uint32_t culture_number_holders(Cursor text, uint32_t wanted, Culture culture) {
    char plain[LONGEST_CULTURE_NUMBER];
    if (cursor_left(&text) > sizeof plain) return 0;
    size_t length = culture_respell_number(culture, text.at, cursor_left(&text), plain);
    return number_holders((Cursor){plain, plain + length}, wanted);
}

/* `yyyy-MM-dd`, or under a culture any three numbers of which one is a whole year. */
static bool pass_plain_date(Cursor *cursor, Culture culture) {
    const char *start = cursor->at;
    size_t digits[3];
    for (size_t i = 0; i < COUNT_OF(digits); i++) {
        if (i > 0 && !cursor_take(cursor, '-') && !cursor_take(cursor, '/') && !cursor_take(cursor, '.'))
            return false;
        cursor_skip_spaces(cursor);
        if (!(digits[i] = cursor_pass_digits(cursor))) return false;
    }
    if (!culture_is_invariant(culture)) return digits[0] == 4 || digits[2] == 4;
    return digits[0] == 4 && digits[1] == 2 && digits[2] == 2 && start[4] == '-' && start[7] == '-';
}

/* Whether what follows a date starts as a time does, and has no digit finer than a tick. */
static bool is_exact_time(Cursor cursor) {
    if (!cursor_take(&cursor, 'T')) cursor_take(&cursor, ',');
    cursor_skip_spaces(&cursor);
    if (!cursor_pass_digits(&cursor) || cursor_peek(&cursor) != ':') return false;
    while (cursor_take(&cursor, ':')) cursor_pass_digits(&cursor);
    if (!cursor_take(&cursor, '.') && !cursor_take(&cursor, ',')) return true;
    for (size_t place = 0; ascii_is_digit(cursor_peek(&cursor)); cursor.at++, place++)
        if (place >= strlen("fffffff") && *cursor.at != '0') return false;
    return true;
}

static bool datetime_holds(Cursor text, Culture culture) {
    Cursor rest = text;
    return pass_plain_date(&rest, culture) && (cursor_done(&rest) || is_exact_time(rest)) &&
           parse_datetime(text.at, cursor_left(&text), culture.order, 0, &(uint64_t){0});
}

/* No text is of two kinds among numbers, bools and dates. */
static uint32_t holders_among(uint32_t wanted, const char *text, size_t length, Culture culture) {
    Cursor cursor = cursor_trimmed(text, length);
    if (wanted & NUMBERS) {
        uint32_t holders = culture_is_invariant(culture) ? number_holders(cursor, wanted)
                                                         : culture_number_holders(cursor, wanted, culture);
        if (holders) return holders & wanted;
    }
    if ((wanted & BIT(TYPE_BOOL)) && parse_bool(text, length, &(bool){false})) return BIT(TYPE_BOOL);
    return (wanted & BIT(TYPE_DATETIME)) && datetime_holds(cursor, culture) ? BIT(TYPE_DATETIME) : 0;
}

void survey_value(SeenColumn *column, const char *text, size_t length, const TextOptions *options) {
    uint32_t left = INFERRED & ~column->misfits;
    column->has_value = true;
    if (left) column->misfits |= left & ~holders_among(left, text, length, options->culture);
}

bool survey_type_holds(TypeId type, const char *text, size_t length, const TextOptions *options) {
    return type == TYPE_STRING || holders_among(BIT(type) & INFERRED, text, length, options->culture);
}

Type survey_type(const SeenColumn *column) {
    static const TypeId order[] = {TYPE_BOOL, TYPE_LONG, TYPE_DOUBLE, TYPE_DECIMAL, TYPE_DATETIME};
    if (column->stated.id != TYPE_NONE) return column->stated;
    for (size_t i = 0; i < COUNT_OF(order) && column->has_value; i++)
        if (!(column->misfits & BIT(order[i]))) return type_nullable(type_of(order[i]));
    return type_of(TYPE_STRING);
}

void survey_free(Survey *survey) {
    arena_free(&survey->arena);
    buffer_free(&survey->news);
    *survey = (Survey){0};
}

static bool has_name(const Survey *survey, size_t index, const char *name, size_t length) {
    const char *known = survey->columns[index].name;
    if (strncmp(known, name, length) == 0 && !known[length]) return true;
    return survey->ignores_case && names_compare(known, strlen(known), name, length) == 0;
}

size_t survey_column(Survey *survey, const char *name, size_t length) {
    length = strnlen(name, length);
    uint64_t hash = survey->ignores_case ? name_hash(name, length) : lookup_hash(name, length);
    FOR_EACH_CANDIDATE(index, &survey->by_name, hash) {
        if (has_name(survey, index, name, length)) return index;
    }
    lookup_add(&survey->arena, &survey->by_name, hash);
    ARENA_PUSH(&survey->arena, survey->columns, survey->count,
               (SeenColumn){arena_text(&survey->arena, name, length)});
    return survey->count - 1;
}

/* Its name follows it. */
typedef struct SavedColumn {
    uint32_t name_length, misfits, stated_shape;
    uint8_t stated_id;
    bool stated_nullable, has_value, ignores_case;
} SavedColumn;

void survey_save(const Survey *survey, Buffer *out) {
    buffer_append(out, survey->news.bytes, survey->news.size);
    for (size_t c = 0; survey->columns && c < survey->count; c++) {
        const SeenColumn *seen = &survey->columns[c];
        SavedColumn saved = {strlen(seen->name),    seen->misfits,   seen->stated.shape,  seen->stated.id,
                             seen->stated.nullable, seen->has_value, survey->ignores_case};
        buffer_append(out, &saved, sizeof saved);
        buffer_append(out, seen->name, saved.name_length);
    }
}

void survey_merge(Survey *survey, const char *saved, size_t size) {
    if (survey->nested) {
        json_schema_merge(survey->nested, saved, size);
        return;
    }
    /* Most files have their columns in one order, which spares the look-up. */
    for (size_t at = 0, index = 0; at < size; index++) {
        SavedColumn other;
        memcpy(&other, saved + at, sizeof other);
        const char *name = saved + at + sizeof other;
        at += sizeof other + other.name_length;
        survey->ignores_case |= other.ignores_case;
        if (index >= survey->count || !has_name(survey, index, name, other.name_length))
            index = survey_column(survey, name, other.name_length);
        SeenColumn *seen = &survey->columns[index];
        seen->has_value |= other.has_value;
        seen->misfits |= other.misfits;
        if (seen->stated.id == TYPE_NONE)
            seen->stated = (Type){other.stated_id, other.stated_nullable, other.stated_shape};
    }
}
