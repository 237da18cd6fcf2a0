/* DateTime and TimeSpan -> text, as .NET's ToString gives it with the invariant culture.
 *
 * A format is standard (one letter), custom, or empty for ToString(). One that is not valid is a run error,
 * whatever the value. The text is appended to `out`. */
#pragma once

#include "base/buffer.h"
#include "base/status.h"
#include "column/type.h"

MUST_USE Status print_datetime(uint64_t value, const char *format, size_t format_length, Buffer *out);
MUST_USE Status print_timespan(int64_t ticks, const char *format, size_t format_length, Buffer *out);

/* The custom format that a letter stands for, or NULL. */
const char *standard_datetime_format(char letter);

/* The format "O", which is that of outputters. May write all of the room, and returns the length. */
enum { DATETIME_TEXT_ROOM = 40 };
size_t print_round_trip(uint64_t value, char *out);
