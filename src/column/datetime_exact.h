/* DateTime.ParseExact: a format is compiled once, and then reads any number of texts. */
#pragma once

#include "base/arena.h"
#include "column/datetime_parse.h"

typedef struct ExactFormat ExactFormat;

/* Returns NULL if it is not a valid format. */
const ExactFormat *exact_format_compile(const char *format, size_t length, Arena *arena);

/* A time with a zone is converted to UTC, and has KIND_UTC if the zone is a name and KIND_LOCAL if it is an
 * offset. Of `styles`, only those about white space count. 32 bytes must be readable at `text`. */
bool exact_format_read(const ExactFormat *format, const char *text, size_t length, DateTimeStyles styles,
                       uint64_t today, uint64_t *value);
