/* The parts of the reader of delimited text. Every row's fields are counted and its encoding is checked; only
 * the columns that matter are converted. The first fault in an extent is the one that is reported.
 *
 * An extent is read as if the file ended where the next one starts. If that leaves a record unfinished, the
 * cut was wrong. If it does not, and this extent started at a record, then so does the next. */
#pragma once

#include "formats/hard_records.h"
#include "formats/reader.h"

#define NO_FIELD UINT32_MAX

/* Where the columns are in the rows of one file. */
typedef struct FieldLayout {
    const char *path; /* of the last file that it was found for */
    Buffer header;    /* the text that it was made from */
    bool is_made;
    Arena arena;
    size_t count;       /* of the spec's columns, or of `names` */
    uint32_t *fields;   /* for each, or NO_FIELD */
    const char **names; /* for a survey */
} FieldLayout;

typedef struct TextReader {
    Reader base;
    const TextOptions *options;
    TextFile file;
    TextWindow window; /* its file ends where the extent does */
    TextWindow probe;  /* looks around a cut */
    Scanner scanner;
    HardRecords hard;
    FieldLayout layout;
    uint32_t *converted; /* the columns that are converted in every row */
    size_t converted_count;
    Vector *vectors;       /* for each column */
    Arena scratch;         /* for one batch */
    size_t rows_to_scan;   /* fewer after a hard record, since the scan past one is wasted */
    size_t hard_rows;      /* to take without the scanner; more while it gets nowhere */
    Status failure;        /* of the row after the last batch */
    uint64_t start_offset; /* of the extent's first record */
    bool at_first_row;     /* until a row of the file has been converted */
} TextReader;

static inline bool is_surveying(const TextReader *self) { return self->base.spec->column_count == 0; }

/* text_reader_head.c: what stands before a file's first row. */

void text_layout_by_position(TextReader *self);
/* Opens the window on the file's bytes up to `end`, makes the layout, and passes on to the first row. */
MUST_USE Status text_open_head(TextReader *self, uint64_t end, uint64_t wanted_end);
/* Makes the layout for a reader that will not start at the file's start. */
MUST_USE Status text_recall_layout(TextReader *self);

/* text_reader_cuts.c: extents. */

MUST_USE Status text_cut_file(TextReader *self, Cutting cutting, ExtentList *list);
/* The extent with both ends moved to where records are taken to start. */
MUST_USE Status text_settle_extent(TextReader *self, Extent *extent);
MUST_USE Status text_open_extent(TextReader *self, Extent settled);

/* text_reader_rows.c: text to tables of fields. */

typedef struct LeftOut {
    size_t start;
    const char *cause;
} LeftOut;

/* A run of whole records. It lives until the next one is found. */
typedef struct FoundRows {
    const char *text;
    size_t size; /* 0 at the end of the extent */
    uint64_t offset;
    FieldTable table;
    size_t marks_per_field;
    const uint32_t *starts; /* of each row in `text`, `start_stride` apart */
    size_t start_stride;
    LeftOut *left_out; /* the bad records, if anyone takes them */
    size_t left_out_count;
} FoundRows;

static inline size_t row_start(const FoundRows *rows, size_t row) {
    return rows->starts[row * rows->start_stride];
}

/* Resets `scratch`, and passes the rows in the window. */
MUST_USE Status text_find_rows(TextReader *self, FoundRows *rows);
/* Measures the record at the start of the window, and checks its encoding. */
MUST_USE Status text_measure_record(TextReader *self, RecordSize *size);

/* text_reader_errors.c */

MUST_USE Status text_misaligned(void);
/* For the record at the start of the window. */
MUST_USE Status text_unexpected_column(const TextReader *self);
MUST_USE Status text_check_encoding(const TextReader *self, const char *text, size_t length);
/* For the record that `hard` has just split. */
MUST_USE Status text_record_error(const TextReader *self, RecordFault fault, const char *text, size_t length);
/* A usual delimiter that is in the text and is not the reader's, or 0. */
char text_other_delimiter(const TextReader *self, const char *text, size_t length);
MUST_USE Status text_hint_delimiter(const TextReader *self, Status status, char delimiter);
MUST_USE Status text_hint_utf16(const TextReader *self, Status status);
/* In place of a hint about the argument `encoding`, for a reader that takes none. */
MUST_USE Status text_hint_resaving(const TextReader *self, Status status);

/* text_reader_survey.c */

MUST_USE Status text_survey(TextReader *self, uint64_t most_bytes, Survey *survey, bool *is_whole);

static inline Status text_take_failure(TextReader *self) {
    Status failure = self->failure;
    self->failure = STATUS_OK;
    return failure;
}
