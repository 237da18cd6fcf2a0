/* Finds the records of a JSON file, a table of them at a time. How the file starts tells its layout. */
#pragma once

#include "formats/json_fields.h"
#include "formats/json_walk.h"
#include "partition/extents.h"
#include "partition/window.h"

typedef enum JsonLayout {
    LAYOUT_LINES,   /* an object on each line: the one layout that can be cut */
    LAYOUT_ARRAY,   /* one array of objects */
    LAYOUT_OBJECTS, /* objects that follow each other, the first of which has `{` alone on its line */
} JsonLayout;

/* What comes next in a file that is not in lines. */
typedef enum JsonPlace { AT_FIRST_ITEM, AT_RECORD, AT_COMMA, AT_END } JsonPlace;

/* It lives until the window moves. */
typedef struct JsonTable {
    const char *text;
    uint64_t offset; /* of `text` in the file */
    size_t rows, stride;
    JsonSpan *spans; /* for each row, those of the columns, and then that of the whole record */
} JsonTable;

typedef struct JsonRecords {
    TextWindow window;
    JsonFields fields;
    JsonWalk *walk; /* if not NULL, it takes the place of `fields`, and the layout is always lines */
    JsonLayout layout;
    JsonPlace place;
    uint64_t end;       /* a line that starts here or later is another extent's */
    uint64_t count;     /* of the records that were given since the start */
    uint64_t lines_end; /* the window is known to hold whole lines up to this offset */
    size_t most_rows, stride;
    JsonSpan *spans;
} JsonRecords;

void json_records_init(JsonRecords *records, const FileColumn *columns, size_t count, JsonWalk *walk);
void json_records_free(JsonRecords *records);

/* Leaves the window at the extent's first line, or at the file's first record. */
MUST_USE Status json_records_start(JsonRecords *records, const TextFile *file, Extent extent);
/* Lines in memory, the last of which has its LF. */
void json_records_lend(JsonRecords *records, const TextFile *file, const char *text, size_t size,
                       uint64_t offset);

/* The table has no rows at the end. A fault comes after the rows before it, and stays where it is. */
MUST_USE Status json_records_next(JsonRecords *records, JsonTable *table);
/* Extends the window until it starts with whole lines, of `size` bytes in all. That is 0 at the end. */
MUST_USE Status json_records_have_lines(JsonRecords *records, size_t *size);
/* After a fault, passes its line. False if there is no way on. */
bool json_records_pass_fault(JsonRecords *records);

/* Where a line does not tell which record is at fault, adds its number, from 0, to the message. */
MUST_USE Status json_records_name(const JsonRecords *records, uint64_t number, Status status);

static inline JsonSpan json_record(const JsonTable *table, size_t row) {
    return table->spans[(row + 1) * table->stride - 1];
}
