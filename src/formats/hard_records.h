/* Reads, with libcsv, the records that the scanner cannot prove plain, and lays their fields out as it would.
 */
#pragma once

#include <csv.h>

#include "formats/scanner.h"

/* Enough to make a batch worth its cost, and few enough that a rare hard record costs little. */
enum { HARD_ROWS = 32 };

typedef struct HardRecords {
    RecordSyntax syntax;
    struct csv_parser parser;
    Buffer text, marks;
    size_t rows;
    uint64_t offsets[HARD_ROWS]; /* where each row starts in its file */
    size_t fields_seen;          /* in the record that was last added */
    const char *next_field;      /* in that record's text */
    bool last_field_empty;
} HardRecords;

void hard_records_init(HardRecords *hard, const RecordSyntax *syntax);
void hard_records_free(HardRecords *hard);
void hard_records_clear(HardRecords *hard);

/* Adds one record of valid UTF-8, given without its line end. Bad quoting fails. So does a wrong field count,
 * unless `drops_ragged`. A record that fails is not added. */
MUST_USE Status hard_records_add(HardRecords *hard, const char *text, size_t length, uint64_t offset,
                                 bool drops_ragged);
FieldTable hard_records_table(const HardRecords *hard);
