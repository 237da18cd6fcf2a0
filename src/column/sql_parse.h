/* Text -> values, as Spark SQL's CAST reads it. White space around a value is ignored, and the text needs no
 * padding and no NUL. Each gives false for what cannot be read or does not fit. */
#pragma once

#include "column/decimal.h"

/* A fraction is cut off. */
bool sql_parse_integer(TypeId type, const char *text, size_t length, uint64_t *word);
bool sql_parse_real(TypeId type, const char *text, size_t length, double *value);
bool sql_parse_decimal(const char *text, size_t length, Decimal *value);
bool sql_parse_bool(const char *text, size_t length, bool *value);

/* `yyyy[-M[-d]]`. After a whole date, a space or a T may start any text. */
bool sql_parse_date(const char *text, size_t length, int64_t *ticks);
/* `yyyy[-M[-d[ H[:m[:s[.f]]][zone]]]]`, with a space or a T before the time. It is cut to microseconds. */
bool sql_parse_timestamp(const char *text, size_t length, int64_t *ticks);

/* CAST of a number of seconds since 1970 to a timestamp. */
bool sql_seconds_to_timestamp(double seconds, int64_t *ticks);
