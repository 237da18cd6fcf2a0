/* Finds the next run of records, with the scanner if it gets far enough, and else one record at a time. */
#include "formats/text_reader.h"

/* Enough to make a batch worth its cost, and few enough that a rare hard record costs little. */
enum { FEW_ROWS = 32 };

Status text_measure_record(TextReader *self, RecordSize *size) {
    TextWindow *window = &self->window;
    TRY(record_measure(&self->scanner.syntax, window, size));
    if (size->text > 0 && size->text == size->whole && window->file.size < self->file.size)
        return text_misaligned();
    return error_in_row(text_check_encoding(self, window->text, size->text), window->offset);
}

static bool is_dropped(const TextReader *self, RecordFault fault) {
    return is_surveying(self) || self->options->drops_bad_rows ||
           (self->options->silent && fault == RECORD_RAGGED);
}

/* With no header, a file's first row tells EXTRACT * how many columns there are. */
static bool shows_more_columns(const TextReader *self) {
    return self->at_first_row && self->window.offset == self->start_offset && !self->options->has_header &&
           !is_surveying(self) && self->base.spec->columns[0].guess >= GUESS_NAME &&
           self->hard.fields_seen > self->scanner.shape.fields;
}

/* Takes the record at the start of the window. One that fails leaves no trace. */
static Status take_hard_record(TextReader *self, RecordSize size, uint32_t *starts, FoundRows *rows) {
    if (size.text == 0 && self->scanner.shape.skips_empty_lines) return STATUS_OK;
    const char *text = self->window.text;
    starts[self->hard.rows] = rows->size;
    RecordFault fault = hard_records_add(&self->hard, text, size.text);
    if (fault == RECORD_RAGGED && shows_more_columns(self)) return text_unexpected_column(self);
    if (!fault || (is_dropped(self, fault) && !self->base.spec->take_bad_row)) return STATUS_OK;
    Status status = text_record_error(self, fault, text, size.text);
    if (!is_dropped(self, fault)) return error_in_row(status, self->window.offset);
    const char *cause = arena_text(&self->scratch, status.error->message, strlen(status.error->message));
    ARENA_PUSH(&self->scratch, rows->left_out, rows->left_out_count, (LeftOut){rows->size, cause});
    status_free(status);
    return STATUS_OK;
}

/* Only the first record may extend the window, so that the text of all stays where it is. */
static Status find_hard_rows(TextReader *self, FoundRows *rows) {
    TextWindow *window = &self->window;
    RecordSize size;
    TRY(text_measure_record(self, &size));
    uint32_t *starts = ARENA_ARRAY(&self->scratch, uint32_t, self->hard_rows);
    *rows = (FoundRows){window->text, 0, window->offset, .marks_per_field = 1, starts, 1};
    hard_records_clear(&self->hard, self->scanner.shape);
    for (size_t count = 0; size.whole > 0 && count < self->hard_rows; count++) {
        Status status = count > 0 ? text_check_encoding(self, window->text, size.text) : STATUS_OK;
        if (!status.error) status = take_hard_record(self, size, starts, rows);
        if (status.error && count == 0) return status;
        status_free(status); /* it comes up again, after the rows before it have had their turn */
        if (status.error) break;
        rows->size += size.whole;
        text_window_pass(window, size.whole);
        size = record_in_window(&self->scanner.syntax, window);
    }
    rows->table = hard_records_table(&self->hard);
    return STATUS_OK;
}

static void stop_at_invalid_text(const TextReader *self, Scan *scan) {
    FieldTable *table = &scan->fields;
    size_t valid = valid_text_length(self->window.text, scan->size, encoding_is_ascii(self->file.encoding));
    scan->met_hard_record |= valid < scan->size;
    while (table->rows > 0 && scan->size > valid) scan->size = table->marks[--table->rows * table->stride];
}

static Status scan_rows(TextReader *self, Scan *scan) {
    TextWindow *window = &self->window;
    for (;;) {
        *scan = scanner_scan(&self->scanner, window->text, window->length, self->rows_to_scan);
        if (scan->size > 0 || scan->met_hard_record || window->at_end) break;
        /* The scanner may not see the last few bytes, and what comes after them may be damaged. */
        if (record_in_window(&self->scanner.syntax, window).whole > 0) break;
        TRY(text_window_extend(window));
    }
    if (!scan->all_ascii) stop_at_invalid_text(self, scan);
    size_t rows = scan->met_hard_record ? scan->fields.rows + FEW_ROWS : MAX(self->rows_to_scan, FEW_ROWS);
    self->rows_to_scan = MIN(BATCH_ROWS, 2 * rows);
    return STATUS_OK;
}

Status text_find_rows(TextReader *self, FoundRows *rows) {
    TextWindow *window = &self->window;
    *rows = (FoundRows){0};
    if (window->length == 0 && window->at_end) return STATUS_OK;
    arena_reset(&self->scratch);
    Scan scan;
    TRY(scan_rows(self, &scan));
    if (scan.size == 0 || (scan.met_hard_record && scan.fields.rows < FEW_ROWS)) {
        self->hard_rows = MIN(BATCH_ROWS, MAX(FEW_ROWS, 2 * self->hard_rows));
        return find_hard_rows(self, rows);
    }
    self->hard_rows = 0;
    *rows = (FoundRows){
        window->text,      scan.size,         window->offset, scan.fields, self->scanner.marks_per_field,
        scan.fields.marks, scan.fields.stride};
    text_window_pass(window, scan.size);
    return STATUS_OK;
}
