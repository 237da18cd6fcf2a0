/* Text in a style is checked and spelled plainly, and then read by the parser of its type. */
#include "column/number_styles.h"

#include "column/bytes.h"
#include "column/cursor.h"
#include "column/decimal.h"
#include "column/number_format.h"

/* What stands around the digits. */
typedef struct Marks {
    bool sign, negative, open, currency;
} Marks;

static bool take_sign(Cursor *cursor, Marks *marks) {
    char sign = cursor_peek(cursor);
    if (marks->sign || (sign != '+' && sign != '-')) return false;
    marks->negative = cursor_take_sign(cursor);
    return marks->sign = true;
}

static bool take_currency(Cursor *cursor, NumberStyles styles, Marks *marks) {
    if (!(styles & ALLOW_CURRENCY) || marks->currency) return false;
    return marks->currency = cursor_take_word(cursor, CURRENCY_SIGN);
}

static bool take_leading_mark(Cursor *cursor, NumberStyles styles, Marks *marks) {
    if ((styles & ALLOW_LEADING_WHITE) && (!marks->sign || marks->currency)) cursor_skip_spaces(cursor);
    if ((styles & ALLOW_LEADING_SIGN) && take_sign(cursor, marks)) return true;
    if ((styles & ALLOW_PARENTHESES) && !marks->sign && cursor_take(cursor, '('))
        return marks->sign = marks->negative = marks->open = true;
    return take_currency(cursor, styles, marks);
}

static bool take_trailing_mark(Cursor *cursor, NumberStyles styles, Marks *marks) {
    if (styles & ALLOW_TRAILING_WHITE) cursor_skip_spaces(cursor);
    if ((styles & ALLOW_TRAILING_SIGN) && take_sign(cursor, marks)) return true;
    if (!marks->open || !cursor_take(cursor, ')')) return take_currency(cursor, styles, marks);
    marks->open = false;
    return true;
}

static char *copy_digits(Cursor *cursor, bool skips_commas, char *out) {
    while (ascii_is_digit(cursor_peek(cursor))) {
        *out++ = *cursor->at++;
        if (skips_commas) cursor_take_run(cursor, ',');
    }
    return out;
}

/* Writes `sign[digits][.digits][e sign digits]`, which may lack digits. Returns its end, or NULL. */
static char *spell_plainly(Cursor cursor, NumberStyles styles, char *plain) {
    Marks marks = {0};
    while (take_leading_mark(&cursor, styles, &marks)) continue;
    char *out = copy_digits(&cursor, styles & ALLOW_THOUSANDS, plain + 1);
    if ((styles & ALLOW_POINT) && cursor_take(&cursor, '.'))
        out = copy_digits(&cursor, false, stpcpy(out, "."));
    if ((styles & ALLOW_EXPONENT) && cursor_take_word(&cursor, "e"))
        out = copy_digits(&cursor, false, stpcpy(out, cursor_take_sign(&cursor) ? "e-" : "e+"));
    while (take_trailing_mark(&cursor, styles, &marks)) continue;
    *plain = marks.negative ? '-' : '+';
    return cursor_done(&cursor) && !marks.open ? out : NULL;
}

static ParseResult parse_bits(TypeId type, unsigned base, Cursor cursor, uint64_t *word) {
    __uint128_t bits = 0, limit = (__uint128_t)1 << type_table[type].bits;
    if (cursor_done(&cursor)) return PARSE_MALFORMED;
    for (; !cursor_done(&cursor); cursor.at++) {
        if (hex_value(*cursor.at) >= base) return PARSE_MALFORMED;
        bits = MIN(bits * base + hex_value(*cursor.at), limit);
    }
    *word = (uint64_t)(bits > type_greatest(type) ? bits - limit : bits);
    return bits < limit ? PARSE_OK : PARSE_OUT_OF_RANGE;
}

/* From the first digit that is not zero to the last. */
static size_t count_significant(const char *plain, const char *end) {
    size_t seen = 0, significant = 0;
    for (const char *at = plain + 1; at < end && *at != 'e'; at++) {
        seen += *at != '.' && (seen || *at != '0');
        if (*at > '0') significant = seen;
    }
    return significant;
}

/* A fraction is allowed if it is zero, and not just rounded to that. */
static ParseResult to_integer(TypeId type, Decimal d, size_t significant, uint64_t *word) {
    d = decimal_reduce(d);
    if (significant && d.magnitude < decimal_power_of_ten((int)MIN(significant - 1, DECIMAL_MAX_SCALE)))
        return PARSE_OUT_OF_RANGE;
    *word = (uint64_t)(d.negative ? -d.magnitude : d.magnitude);
    bool fits = d.scale == 0 && d.magnitude <= (d.negative ? integer_max_negated(type) : type_greatest(type));
    return fits ? PARSE_OK : PARSE_OUT_OF_RANGE;
}

ParseResult parse_styled(TypeId type, NumberStyles styles, const char *text, size_t length, Buffer *scratch,
                         Value *value) {
    Cursor cursor = {text, text + length}, trimmed = cursor_trimmed(text, length);
    if (styles & ALLOW_HEX) {
        if (styles & ALLOW_LEADING_WHITE) cursor.at = trimmed.at;
        if (styles & ALLOW_TRAILING_WHITE) cursor.end = trimmed.end;
        return parse_bits(type, 16, cursor, &value->u64);
    }
    scratch->size = 0;
    char *plain = buffer_reserve(scratch, length + sizeof "+e+"), *end = spell_plainly(cursor, styles, plain);
    if (type_is_real(type)) {
        if (end) return parse_real(type, REAL_RULES_PARSE, plain, end - plain, &value->f64);
        bool is_named = length && ascii_lower(trimmed.end[-1]) >= 'a'; /* NaN and Infinity suit every style */
        return is_named ? parse_real(type, REAL_RULES_PARSE, text, length, &value->f64) : PARSE_MALFORMED;
    }
    Decimal d;
    ParseResult result = end ? decimal_parse(plain, end - plain, &d) : PARSE_MALFORMED;
    if (result != PARSE_OK) return result;
    if (type != TYPE_DECIMAL) return to_integer(type, d, count_significant(plain, end), &value->u64);
    value->str = decimal_pack(d);
    return PARSE_OK;
}

ParseResult parse_in_base(TypeId type, unsigned base, const char *text, size_t length, uint64_t *word) {
    Cursor cursor = {text, text + length}, trimmed = cursor_trimmed(text, length);
    if (cursor_left(&trimmed) != length) return PARSE_MALFORMED;
    if (!type_table[type].is_signed && cursor_peek(&cursor) == '-') return PARSE_OUT_OF_RANGE;
    if (base == 10) return parse_integer(type, text, length, word);
    cursor_take(&cursor, '+');
    if (base == 16) cursor_take_word(&cursor, "0x");
    return parse_bits(type, base, cursor, word);
}
