/* Text -> DateTime and TimeSpan, in every accepted spelling, with the invariant culture.
 * White space around a value is ignored. The text needs no padding and no NUL. */
#pragma once

#include "column/type.h"

enum { LAST_TWO_DIGIT_YEAR = 2049, MAX_ZONE_HOURS = 14 };

static inline int year_of_two_digits(int digits) {
    return LAST_TWO_DIGIT_YEAR - (LAST_TWO_DIGIT_YEAR - digits) % 100;
}

typedef enum DateTimeStyles {
    STYLE_ALLOW_LEADING_WHITE = 1,
    STYLE_ALLOW_TRAILING_WHITE = 2,
    STYLE_ALLOW_INNER_WHITE = 4,
    STYLE_ALLOW_WHITE_SPACES = 7,
    STYLE_NO_CURRENT_DATE = 8,
    STYLE_ADJUST_TO_UNIVERSAL = 16,
    STYLE_ASSUME_LOCAL = 32,
    STYLE_ASSUME_UNIVERSAL = 64,
    STYLE_ROUNDTRIP_KIND = 128,
} DateTimeStyles;

/* YEAR_FIRST is MONTH_FIRST where the last number has four digits, as in .NET. */
typedef enum DateOrder { MONTH_FIRST, DAY_FIRST, YEAR_FIRST } DateOrder;

/* DateTime.Parse, whose order is MONTH_FIRST. A time with a zone is converted to UTC, which is the local
 * zone, and has KIND_LOCAL; any other has KIND_UNSPECIFIED. `today` is a DateTime: it gives the date of a
 * time that has none, and the year of `Mar 4`. */
bool parse_datetime(const char *text, size_t length, DateOrder order, uint64_t today, uint64_t *value);

/* TimeSpan.Parse: `[-]d` or `[-][d.]h:m[:s[.fffffff]]`. False also if a part is out of range. */
bool parse_timespan(const char *text, size_t length, int64_t *ticks);
