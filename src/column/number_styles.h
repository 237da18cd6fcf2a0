/* Text -> numbers, under .NET's NumberStyles and in other bases. */
#pragma once

#include "base/buffer.h"
#include "column/number_parse.h"
#include "column/vector.h"

typedef enum NumberStyles {
    ALLOW_LEADING_WHITE = 1,
    ALLOW_TRAILING_WHITE = 2,
    ALLOW_LEADING_SIGN = 4,
    ALLOW_TRAILING_SIGN = 8,
    ALLOW_PARENTHESES = 16,
    ALLOW_POINT = 32,
    ALLOW_THOUSANDS = 64,
    ALLOW_EXPONENT = 128,
    ALLOW_CURRENCY = 256,
    ALLOW_HEX = 512,
    STYLES_WHITE = ALLOW_LEADING_WHITE | ALLOW_TRAILING_WHITE,
    STYLES_INTEGER = STYLES_WHITE | ALLOW_LEADING_SIGN,
    STYLES_HEX = STYLES_WHITE | ALLOW_HEX,
    STYLES_FLOAT = STYLES_INTEGER | ALLOW_POINT | ALLOW_EXPONENT,
    STYLES_NUMBER = STYLES_INTEGER | ALLOW_TRAILING_SIGN | ALLOW_POINT | ALLOW_THOUSANDS,
    STYLES_CURRENCY = STYLES_NUMBER | ALLOW_PARENTHESES | ALLOW_CURRENCY,
    STYLES_ANY = STYLES_CURRENCY | ALLOW_EXPONENT,
} NumberStyles;

static inline bool number_styles_are_valid(TypeId type, uint64_t styles) {
    return styles <= STYLES_ANY || (type_is_integer(type) && (styles | STYLES_WHITE) == STYLES_HEX);
}

/* For an integer type, a real or decimal. `scratch` is overwritten. */
ParseResult parse_styled(TypeId type, NumberStyles styles, const char *text, size_t length, Buffer *scratch,
                         Value *value);

/* Convert.ToInt32(text, base) and its kin. Outside base 10 the digits are the bits, and there is no minus. */
ParseResult parse_in_base(TypeId type, unsigned base, const char *text, size_t length, uint64_t *word);
