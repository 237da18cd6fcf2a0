/* Finds the fields of delimited text, 64 bytes at a time.
 *
 * Each block gives a bit mask of its delimiters, line ends and quotes. A running XOR of the quote mask tells
 * which bytes are inside quotes, and the offset of each separator outside them is noted. That is right only
 * while every quote opens a field, closes it or is doubled, and nothing is escaped, so the scanner checks
 * this, and that each record has the expected fields. It stops before the first record that it cannot prove
 * to be so plain. */
#pragma once

#include "partition/records.h"

/* Rows of fields. Field f of row r lies strictly between the offsets marks[r * stride + f] and the next. A
 * separator of several bytes has a mark for each, and so empty fields within it that are never read. */
typedef struct FieldTable {
    const char *text;
    const uint32_t *marks;
    size_t stride;
    size_t rows;
    bool has_quotes;         /* a field that starts with `quote` is quoted or escaped, and ends with it */
    bool has_doubled_quotes; /* two inside such a field stand for one */
    char quote;
} FieldTable;

/* What each record must be. */
typedef struct RowShape {
    size_t fields; /* at least 1 */
    bool allows_more;
    bool skips_empty_lines;
} RowShape;

typedef enum ScanPath { SCAN_FASTEST, SCAN_PORTABLE } ScanPath;

typedef struct Scanner {
    RecordSyntax syntax;
    ScanPath path;
    RowShape shape; /* the caller's to set */
    size_t marks_per_field;
    size_t line_ends_per_row; /* 2 if the last rows ended in CR and LF */
    Buffer marks, copies;
} Scanner;

typedef struct Scan {
    /* Its text starts one byte before what was scanned, so a row starts at its first mark. */
    FieldTable fields;
    size_t size; /* of the rows and the empty lines among them */
    bool all_ascii;
    bool met_hard_record; /* else it stopped for want of text or of room */
} Scan;

void scanner_init(Scanner *scanner, const RecordSyntax *syntax, ScanPath path);
void scanner_free(Scanner *scanner);

/* `text` starts with a record, and has WINDOW_PADDING around it. The result is good until the next scan. */
Scan scanner_scan(Scanner *scanner, const char *text, size_t length, size_t most_rows);

/* The bytes of all the records, plain or not, whose line ends the window shows. */
size_t scanner_whole_records(const Scanner *scanner, const TextWindow *window);
