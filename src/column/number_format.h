/* Numbers -> text, as .NET's ToString gives it with the invariant culture. */
#pragma once

#include "base/buffer.h"
#include "base/status.h"
#include "column/decimal.h"

#define CURRENCY_SIGN "\xC2\xA4"

/* The room that the next four need at `out`. They may write all of it, and end the text with no NUL. */
enum { NUMBER_TEXT_ROOM = 40 };

/* ToString(). Each returns the length of the text. */
size_t print_signed(int64_t value, char *out);
size_t print_unsigned(uint64_t value, char *out);
size_t print_double(double value, char *out);
size_t print_float(float value, char *out);

/* Appends ToString(format) of an integer or a real; `word` is as a vector holds it. The format is standard
 * (`F2`), custom (`#,0.00`) or empty. Fails with a run error, whatever the value, if it is not valid for the
 * type. */
MUST_USE Status print_number(TypeId type, uint64_t word, const char *format, size_t format_length,
                             Buffer *out);
MUST_USE Status print_decimal(Decimal value, const char *format, size_t format_length, Buffer *out);
