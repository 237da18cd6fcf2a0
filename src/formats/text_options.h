/* The arguments of the text extractors and outputters. Flat, so that a stage can carry them. */
#pragma once

#include "base/common.h"

typedef struct TextOptions {
    char delimiter;     /* ASCII. One that also ends rows never separates fields */
    char row_delimiter; /* ASCII, or 0: on input CRLF, LF and CR all end a row, and CRLF is written */
    bool quoting;
    bool has_null_escape;
    char null_escape[64]; /* ended by a NUL, as are the other texts */
    char encoding[32];    /* iconv's name for it, with the byte order stated; empty for UTF-8 */

    /* Extractors */
    bool silent;
    bool empty_string_is_null; /* EmptyStringAsNullWhenQuoting is on, and applies */
    uint64_t skipped_lines;
    uint64_t today; /* a DateTime, for fields that hold only a time */

    /* Outputters */
    bool header;
    char datetime_format[128]; /* empty for "O" */
} TextOptions;
