/* Finds the fields of delimited text, 64 bytes at a time.
 *
 * Each block gives a bit mask of its delimiters, line ends and quotes. A running XOR of the quote mask tells
 * which bytes are inside quotes, and the offset of each separator outside them is noted. That is right only
 * while every quote opens a field, closes it or is doubled, so the scanner checks this, and that each record
 * has the expected fields. It stops before the first record that it cannot prove to be so plain. */
#pragma once

#include "partition/records.h"

/* Rows of fields. Field f of row r lies strictly between the offsets marks[r * stride + f] and the next. */
typedef struct FieldTable {
    const char *text;
    const uint32_t *marks;
    size_t stride; /* the field count, and one more where rows end in CRLF */
    size_t rows;
    bool has_quotes;         /* a field that starts with a quote is quoted, and ends with one */
    bool has_doubled_quotes; /* two quotes inside such a field stand for one */
} FieldTable;

typedef enum ScanPath { SCAN_FASTEST, SCAN_PORTABLE } ScanPath;

typedef struct Scanner {
    RecordSyntax syntax;
    ScanPath path;
    uint32_t *marks;
    size_t most_rows; /* that `marks` has room for */
} Scanner;

typedef struct Scan {
    FieldTable fields; /* its text starts one byte before the text that was scanned */
    bool all_ascii;
    bool met_hard_record; /* else it stopped for want of text or of room */
} Scan;

void scanner_init(Scanner *scanner, const RecordSyntax *syntax, ScanPath path);
void scanner_free(Scanner *scanner);

/* `text` starts with a record, and has WINDOW_PADDING around it. The result is good until the next scan. */
Scan scanner_scan(Scanner *scanner, const char *text, size_t length, size_t most_rows);

/* The bytes that the first `rows` rows take, which is also where the next one starts. */
static inline size_t field_table_size(const FieldTable *fields, size_t rows) {
    return fields->marks[rows * fields->stride];
}
