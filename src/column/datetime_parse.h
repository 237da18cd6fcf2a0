/* Text -> DateTime and TimeSpan, in every accepted spelling, with the invariant culture.
 * White space around a value is ignored. The text needs no padding and no NUL. */
#pragma once

#include "column/type.h"

typedef enum DateOrder { MONTH_FIRST, DAY_FIRST } DateOrder;

/* DateTime.Parse, whose order is MONTH_FIRST. A time with a zone is converted to UTC, which is the local
 * zone, and has KIND_LOCAL; any other has KIND_UNSPECIFIED. `today` is a DateTime: it gives the date of a
 * time that has none, and the year of `Mar 4`. */
bool parse_datetime(const char *text, size_t length, DateOrder order, uint64_t today, uint64_t *value);

/* TimeSpan.Parse: `[-]d` or `[-][d.]h:m[:s[.fffffff]]`. False also if a part is out of range. */
bool parse_timespan(const char *text, size_t length, int64_t *ticks);
