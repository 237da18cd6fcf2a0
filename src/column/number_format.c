/* .NET's standard number formats: a letter, and an optional precision. */
#include "column/number_format.h"

#include <float.h>
#include <math.h>

#include "column/number_picture.h"
#include "column/number_print.h"

enum {
    NO_PRECISION = -1,
    MAX_PRECISION = 999999,
    ROOM_BEYOND_PRECISION = 512, /* for the largest double with commas, and for 64 bits */
};

typedef struct Standard {
    char letter; /* in lower case */
    bool upper;
    int precision;
} Standard;

typedef struct Number {
    TypeId type;
    uint64_t word;
    bool is_real, negative;
    double real;   /* if it is one */
    Decimal exact; /* if it is not */
} Number;

static Number number_of(TypeId type, uint64_t word) {
    bool negative = type_table[type].is_signed && (int64_t)word < 0;
    return (Number){type,
                    word,
                    type_is_real(type),
                    negative,
                    real_from_word(word),
                    {magnitude_of(word, negative), 0, negative}};
}

static int precision_or(Standard format, int otherwise) {
    return format.precision == NO_PRECISION ? otherwise : format.precision;
}

static void round_to_digits(Numeral *numeral, Number number, int digits) {
    if (number.is_real) {
        numeral_with_digits(numeral, number.real, digits);
    } else {
        numeral_of_decimal(numeral, number.exact);
        numeral_round(numeral, digits);
    }
}

/* F, N, P and C. */
static char *put_fixed(char *out, Number number, Standard format) {
    int decimals = precision_or(format, 2), scale = format.letter == 'p' ? 2 : 0;
    Numeral numeral;
    if (number.is_real)
        numeral_with_decimals(&numeral, number.real, decimals + scale);
    else
        numeral_of_decimal(&numeral, number.exact);
    numeral_scale(&numeral, scale);
    numeral_round(&numeral, (int64_t)numeral.point + decimals);
    number.negative &= number.is_real || numeral.count > 0;
    bool currency = format.letter == 'c';
    if (number.negative) *out++ = currency ? '(' : '-';
    if (currency) out = stpcpy(out, CURRENCY_SIGN);
    out = put_fixed_numeral(out, &numeral, decimals, format.letter != 'f');
    return stpcpy(out, scale ? " %" : currency && number.negative ? ")" : "");
}

static char *put_scientific(char *out, Number number, Standard format) {
    int decimals = precision_or(format, 6);
    Numeral numeral;
    round_to_digits(&numeral, number, decimals + 1);
    return put_scientific_numeral(put_sign(out, number.negative), &numeral, decimals,
                                  format.upper ? 'E' : 'e', 3);
}

static char *put_default(char *out, Number number) {
    if (number.type == TYPE_FLOAT) return out + print_float(number.real, out);
    if (number.type == TYPE_DOUBLE) return out + print_double(number.real, out);
    return out + decimal_print(number.exact, out);
}

/* G and R. */
static char *put_general(char *out, Number number, Standard format) {
    char mark = format.upper ? 'E' : 'e';
    if (format.precision == 0 && number.type == TYPE_DECIMAL) format.precision = DECIMAL_MAX_DIGITS;
    if (format.precision <= 0 || (format.letter == 'r' && number.is_real)) {
        char *end = put_default(out, number), *exponent = memchr(out, 'E', end - out);
        if (exponent) *exponent = mark;
        return end;
    }
    Numeral numeral;
    round_to_digits(&numeral, number, format.precision);
    return put_general_numeral(put_sign(out, number.negative), &numeral, format.precision, mark);
}

static char *put_in_base(char *out, uint64_t number, unsigned base, Standard format) {
    const char *digits = format.upper ? "0123456789ABCDEF" : "0123456789abcdef";
    int count = 1;
    for (uint64_t rest = number; rest >= base; rest /= base) count++;
    count = MAX(count, format.precision);
    for (int i = count; i-- > 0; number /= base) out[i] = digits[number % base];
    return out + count;
}

/* Returns NULL if the type has no such format. */
static char *put_standard(char *out, Number number, Standard format) {
    if (strchr("fnpc", format.letter)) return put_fixed(out, number, format);
    if (format.letter == 'e') return put_scientific(out, number, format);
    if (format.letter == 'g' || format.letter == 'r') return put_general(out, number, format);
    if (!type_is_integer(number.type)) return NULL;
    uint64_t bits = number.word & UINT64_MAX >> (64 - type_table[number.type].bits);
    switch (format.letter) {
    case 'd':
        return put_in_base(put_sign(out, number.negative), (uint64_t)number.exact.magnitude, 10, format);
    case 'x': return put_in_base(out, bits, 16, format);
    case 'b': return put_in_base(out, bits, 2, format);
    default: return NULL;
    }
}

static bool read_standard(Cursor text, Standard *format) {
    char letter = cursor_done(&text) ? 'G' : *text.at++;
    *format = (Standard){.letter = ascii_lower(letter), .upper = letter != ascii_lower(letter)};
    if (!cursor_take_number(&text, &format->precision)) format->precision = NO_PRECISION;
    return format->letter >= 'a' && format->letter <= 'z' && cursor_done(&text);
}

static void append_custom(Buffer *out, Number number, Cursor picture) {
    enum { FLOAT_DIGITS = 7 };
    int digits = number.type == TYPE_DOUBLE ? DBL_DIG : number.is_real ? FLOAT_DIGITS : DECIMAL_MAX_DIGITS;
    Numeral numeral;
    round_to_digits(&numeral, number, digits);
    append_pictured(out, &numeral, number.is_real, picture);
}

static bool append_standard(Buffer *out, Number number, Standard format) {
    if (format.precision > MAX_PRECISION) return false;
    char *start = buffer_reserve(out, ROOM_BEYOND_PRECISION + format.precision);
    char *end = put_standard(start, number, format);
    if (end) out->size += end - start;
    return end != NULL;
}

static Status append_number(Number number, const char *format, size_t format_length, Buffer *out) {
    TypeId type = number.type;
    Cursor text = {format, format + format_length};
    /* NaN and the infinities look the same in every format, but the format is still checked. */
    bool is_named = number.is_real && !isfinite(number.real);
    Number shown = is_named ? number_of(type, 0) : number;
    size_t start = out->size;
    Standard standard;
    if (!read_standard(text, &standard))
        append_custom(out, shown, text);
    else if (!append_standard(out, shown, standard))
        return run_error("%s is not a format for the type %s", quote_value(format, format_length).text,
                         type_table[type].name);
    if (is_named) {
        out->size = start;
        size_t length = print_double(number.real, buffer_reserve(out, NUMBER_TEXT_ROOM));
        out->size += length;
    }
    return STATUS_OK;
}

Status print_number(TypeId type, uint64_t word, const char *format, size_t format_length, Buffer *out) {
    return append_number(number_of(type, word), format, format_length, out);
}

Status print_decimal(Decimal value, const char *format, size_t format_length, Buffer *out) {
    Number number = {TYPE_DECIMAL, .negative = decimal_sign(value) < 0, .exact = value};
    return append_number(number, format, format_length, out);
}
