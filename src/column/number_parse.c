#include "column/number_parse.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "column/charconv.h"
#include "column/cursor.h"

ParseResult parse_integer(TypeId type, const char *text, size_t length, uint64_t *word) {
    Cursor cursor = cursor_trimmed(text, length);
    bool negative = cursor_take_sign(&cursor), overflow = false;
    if (cursor_done(&cursor)) return PARSE_MALFORMED;
    uint64_t magnitude = 0;
    for (; !cursor_done(&cursor); cursor.at++) {
        if (!ascii_is_digit(*cursor.at)) return PARSE_MALFORMED;
        overflow |= __builtin_mul_overflow(magnitude, 10, &magnitude);
        overflow |= __builtin_add_overflow(magnitude, *cursor.at - '0', &magnitude);
    }
    if (overflow || magnitude > (negative ? integer_max_negated(type) : type_greatest(type)))
        return PARSE_OUT_OF_RANGE;
    *word = negative ? -magnitude : magnitude;
    return PARSE_OK;
}

/* No number halfway between two doubles has this many digits, so of any further ones it matters only whether
 * they are all zero. */
enum { DECIDING_DIGITS = 770 };

/* A real as an integer times a power of ten. Having no point, it means the same to strtod in any locale. */
typedef struct PlainReal {
    char text[DECIDING_DIGITS + 32]; /* no leading zeros; has room for the exponent */
    size_t length;
    int64_t exponent;
} PlainReal;

static void add_digit(PlainReal *real, char digit) {
    if (real->length <= DECIDING_DIGITS) {
        if (real->length || digit != '0') real->text[real->length++] = digit;
        return;
    }
    if (digit != '0') real->text[DECIDING_DIGITS] = '1';
    real->exponent++;
}

static bool take_significand(Cursor *cursor, RealRules rules, PlainReal *real) {
    bool any = false;
    while (ascii_is_digit(cursor_peek(cursor))) {
        add_digit(real, *cursor->at++);
        any = true;
        if (rules == REAL_RULES_PARSE) cursor_take_run(cursor, ',');
    }
    if (!cursor_take(cursor, '.')) return any;
    while (ascii_is_digit(cursor_peek(cursor))) {
        add_digit(real, *cursor->at++);
        any = true;
        real->exponent--;
    }
    return any;
}

static bool take_exponent(Cursor *cursor, RealRules rules, PlainReal *real) {
    bool marked =
        cursor_take_word(cursor, "e") || (rules == REAL_RULES_EXTRACTOR && cursor_take_word(cursor, "d"));
    if (!marked) return true;
    bool negative = cursor_take_sign(cursor);
    int exponent;
    if (!cursor_take_number(cursor, &exponent)) return false;
    real->exponent += negative ? -exponent : exponent;
    return true;
}

/* Unlike from_chars, strtod tells too large from too small. */
static ParseResult parse_magnitude(TypeId type, RealRules rules, Cursor cursor, double *value) {
    *value = INFINITY;
    if (cursor_is_word(cursor, "Infinity")) return PARSE_OK;
    PlainReal real;
    real.length = real.exponent = 0;
    if (!take_significand(&cursor, rules, &real) || !take_exponent(&cursor, rules, &real) ||
        !cursor_done(&cursor))
        return PARSE_MALFORMED;
    if (real.length == 0) real.text[real.length++] = '0';
    snprintf(real.text + real.length, sizeof real.text - real.length, "e%" PRId64, real.exponent);
    *value = type == TYPE_FLOAT ? strtof(real.text, NULL) : strtod(real.text, NULL);
    return isinf(*value) && rules == REAL_RULES_EXTRACTOR ? PARSE_OUT_OF_RANGE : PARSE_OK;
}

ParseResult parse_real(TypeId type, RealRules rules, const char *text, size_t length, double *value) {
    Cursor cursor = cursor_trimmed(text, length);
    if (charconv_read(cursor.at, cursor_left(&cursor), type == TYPE_FLOAT, value)) return PARSE_OK;
    bool negative = cursor_take_sign(&cursor);
    *value = NAN;
    if (cursor_is_word(cursor, "NaN")) return PARSE_OK;
    ParseResult result = parse_magnitude(type, rules, cursor, value);
    if (negative) *value = -*value;
    return result;
}

bool parse_bool(const char *text, size_t length, bool *value) {
    Cursor cursor = cursor_trimmed(text, length);
    *value = cursor_is_word(cursor, "true");
    return *value || cursor_is_word(cursor, "false");
}
