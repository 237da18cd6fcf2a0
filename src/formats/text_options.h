/* The arguments of the text extractors and outputters. Flat, so that a stage can carry them. */
#pragma once

#include "column/culture.h"

#define ROW_END_CRLF UINT32_MAX

/* Characters are code points. */
typedef struct TextOptions {
    uint32_t delimiter; /* one that also ends rows never separates fields */
    /* Or ROW_END_CRLF; or 0, where CRLF, LF and CR all end a row, and CRLF is written. */
    uint32_t row_delimiter;
    bool quoting;
    uint32_t quote;
    bool has_escape;
    uint32_t escape;
    bool has_null_escape;
    char null_escape[64]; /* ended by a NUL, as are the other texts */
    char encoding[32];    /* iconv's name for it, with the byte order stated; empty for UTF-8 */
    bool char_as_string;  /* charFormat: "string" */

    /* Extractors */
    bool silent;
    bool drops_bad_rows;       /* rejectsTo, or ms.csv's maxFailures */
    bool empty_string_is_null; /* EmptyStringAsNullWhenQuoting is on, and applies */
    bool is_ms_csv;            /* escapes follow OpenCSV, and messages name ms.csv's keys */
    bool null_word_is_null;    /* ms.csv without keepNullString */
    bool is_reference;         /* a table of a flow: it has no arguments, and an empty line is never a row */
    Culture culture;
    bool has_header;      /* columnHeaderIndex */
    uint64_t header_line; /* from 0 */
    uint64_t skipped_lines;
    uint64_t today; /* a DateTime, for fields that hold only a time */

    /* Outputters */
    bool header;
    char datetime_format[128]; /* empty for "O" */
} TextOptions;
