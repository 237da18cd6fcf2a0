/* Where the lines and the records of delimited text end. A record is a line, or several if a line break is
 * quoted or escaped. This is the plain statement of the rules; the scanner is the fast one. */
#pragma once

#include "partition/window.h"

enum { LONGEST_SYMBOL = 4 };

/* A character as UTF-8, or CRLF. One of size 0 is not in use. */
typedef struct Symbol {
    char bytes[LONGEST_SYMBOL];
    uint32_t size;
} Symbol;

/* No two of the symbols are the same. */
typedef struct RecordSyntax {
    Symbol delimiter, quote, escape;
    Symbol line_end;           /* if it is not in use, CRLF, LF and CR all end a line */
    bool escapes_like_opencsv; /* the quote and itself; else any character but the quote */
} RecordSyntax;

/* These three give a size in bytes, or 0. The text has `left` bytes, and WINDOW_PADDING after them. */

static inline size_t symbol_at(const Symbol *symbol, const char *text, size_t left) {
    uint64_t differences = load_u64(text) ^ load_u64(symbol);
    return symbol->size <= left && (differences & (((uint64_t)1 << 8 * symbol->size) - 1)) == 0 ? symbol->size
                                                                                                : 0;
}

static inline size_t line_end_at(const RecordSyntax *syntax, const char *text, size_t left) {
    if (syntax->line_end.size) return symbol_at(&syntax->line_end, text, left);
    if (left == 0) return 0;
    return *text == '\r' ? 1 + (left > 1 && text[1] == '\n') : *text == '\n';
}

/* The character that an escape just before `text` acts on. */
size_t escaped_at(const RecordSyntax *syntax, const char *text, size_t left);

/* The length without a last CR, which may turn out to be half of a line end. */
static inline size_t settled_length(const RecordSyntax *syntax, const char *text, size_t length) {
    return length - (length > 0 && !syntax->line_end.size && text[length - 1] == '\r');
}

typedef struct RecordSize {
    size_t text;       /* without its line end */
    size_t whole;      /* with it; 0 if the text has no end for it */
    bool is_misquoted; /* text follows a closing quote */
} RecordSize;

/* The first record of some text, or the rest of one if the text starts inside quotes. */
RecordSize record_find(const RecordSyntax *syntax, const char *text, size_t length, bool inside_quotes);
/* The record at the start of the window, as far as the window shows its end. */
RecordSize record_in_window(const RecordSyntax *syntax, const TextWindow *window);
/* The same, but it extends the window as far as need be. The last record of a file needs no line end, so
 * `whole` is 0 only when nothing is left. */
MUST_USE Status record_measure(const RecordSyntax *syntax, TextWindow *window, RecordSize *size);

/* Where the first line end starts, or `length`. */
size_t records_find_line_end(const RecordSyntax *syntax, const char *text, size_t length);
/* These two add the lines that they pass to `*lines`. The first stops when that is `total`. */
MUST_USE Status records_pass_lines(const RecordSyntax *syntax, TextWindow *window, uint64_t total,
                                   uint64_t *lines);
MUST_USE Status records_pass_empty_lines(const RecordSyntax *syntax, TextWindow *window, uint64_t *lines);

/* The line ends in text that neither starts nor ends within one. */
uint64_t records_count_lines(const RecordSyntax *syntax, const char *text, size_t length);
/* The line, from 1, that holds `offset` in a window that was opened at `opened_at`, the start of a line. */
MUST_USE Status records_line_at(const RecordSyntax *syntax, const TextFile *file, uint64_t opened_at,
                                uint64_t offset, uint64_t *line);
