/* Where the lines and the records of delimited text end. A record is a line, or several if a line break
 * stands inside quotes. This is the plain, byte by byte statement of the rules; the scanner is the fast one.
 */
#pragma once

#include "partition/window.h"

/* Never in valid UTF-8, so it can stand for a delimiter or a quote that the text does not have. */
#define NO_DELIMITER '\xFE'
#define NO_QUOTE '\xFF'

typedef struct RecordSyntax {
    char delimiter, quote;
    char line_ends[2]; /* LF and CR, of which CRLF is one end; or one other byte, twice */
    size_t field_count;
    uint64_t skipped_lines;
} RecordSyntax;

static inline bool is_line_end(const RecordSyntax *syntax, char byte) {
    return byte == syntax->line_ends[0] || byte == syntax->line_ends[1];
}

static inline bool allows_crlf(const RecordSyntax *syntax) {
    return syntax->line_ends[0] != syntax->line_ends[1];
}

/* An empty line is a record only where a record can be one empty field. */
static inline bool skips_empty_lines(const RecordSyntax *syntax) { return syntax->field_count > 1; }

typedef struct RecordSize {
    size_t text;  /* without its line end */
    size_t whole; /* with it; 0 only at the end of the file */
} RecordSize;

/* Measures the record at the start of the window, which it extends as far as need be. */
MUST_USE Status record_measure(const RecordSyntax *syntax, TextWindow *window, RecordSize *size);

/* Passes the next line end. Gives up, somewhere at or after `limit`, if there is none before that offset. */
MUST_USE Status records_pass_line(const RecordSyntax *syntax, TextWindow *window, uint64_t limit);
/* From the start of a file, passes what stands before the first record. */
MUST_USE Status records_pass_preamble(const RecordSyntax *syntax, TextWindow *window);

/* The line, from 1, on which the byte at `offset` stands. */
MUST_USE Status records_line_at(const RecordSyntax *syntax, const TextFile *file, uint64_t offset,
                                uint64_t *line);
