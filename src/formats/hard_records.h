/* Splits the records that the scanner cannot prove plain, and lays their fields out as it would. libcsv does
 * that, unless the record has an escape or the syntax has a wide character, which libcsv does not know. */
#pragma once

#include <csv.h>

#include "formats/scanner.h"
#include "formats/text_options.h"

typedef enum RecordFault {
    RECORD_GOOD,
    RECORD_RAGGED,
    RECORD_TEXT_AFTER_QUOTE,
    RECORD_OPEN_QUOTE
} RecordFault;

typedef struct HardRecords {
    RecordSyntax syntax;
    const TextOptions *options;
    struct csv_parser parser;
    bool is_special[256]; /* the first bytes of the delimiter, the quote and the escape */
    RowShape shape;
    Buffer text, marks;
    size_t rows;
    size_t fields_seen;     /* in the record that was last split */
    const char *next_field; /* in that record's text */
    bool last_field_empty;
} HardRecords;

void hard_records_init(HardRecords *hard, const RecordSyntax *syntax, const TextOptions *options);
void hard_records_free(HardRecords *hard);
void hard_records_clear(HardRecords *hard, RowShape shape);

/* Adds one record of valid UTF-8, given without its line end, unless it has a fault. */
RecordFault hard_records_add(HardRecords *hard, const char *text, size_t length);
/* Makes the table that one record, with all its `fields_seen`. */
RecordFault hard_records_take_alone(HardRecords *hard, const char *text, size_t length);
FieldTable hard_records_table(const HardRecords *hard);
