/* What an extent shows EXTRACT * of its columns. */
#include "formats/survey.h"
#include "formats/text_fields.h"
#include "formats/text_reader.h"

/* The other delimiter in a record of one field, unless that is quoted. */
static char delimiter_in_field(const TextReader *self, const char *text, size_t length) {
    return symbol_at(&self->scanner.syntax.quote, text, length) ? 0
                                                                : text_other_delimiter(self, text, length);
}

/* One column is more likely a wrong delimiter if its name holds another, or if its first two values do. */
static Status check_single_column(const TextReader *self) {
    const TextOptions *options = self->options;
    const Buffer *first = &self->layout.header;
    bool is_usual = options->delimiter == ',' || options->delimiter == ';' || options->delimiter == '\t' ||
                    options->delimiter == '|';
    char delimiter = delimiter_in_field(self, first->bytes, first->size);
    if (!is_usual || !delimiter || self->base.spec->projection_count) return STATUS_OK;
    if (!options->has_header) {
        TextWindow rest = self->window;
        text_window_pass(&rest, record_in_window(&self->scanner.syntax, &rest).whole);
        size_t length = record_in_window(&self->scanner.syntax, &rest).text;
        if (length > 0 && !memchr(rest.text, delimiter, length)) return STATUS_OK;
    }
    Status status =
        run_error("%s only one column in %s", options->is_reference ? "there is" : "EXTRACT * finds",
                  quote_value(first->bytes, first->size).text);
    status = text_hint_delimiter(self, status, delimiter);
    error_set_place(status.error, self->file.path.shown,
                    1 + (options->has_header ? options->header_line : self->base.lines));
    Error before = *status.error;
    return status_hint(status, "%.200s; if it does have one column, %s", before.hint,
                       options->is_reference ? "put its name in quotes" : "declare that");
}

/* A fault in the text ends the survey of the extent, and fails the job only if it reads so far. */
static Status pass_over_fault(Status status) {
    if (!status.error || !status.error->in_input) return status;
    status_free(status);
    return STATUS_OK;
}

static void survey_rows(const TextReader *self, const FoundRows *rows, Survey *survey) {
    const FieldLayout *layout = &self->layout;
    for (size_t c = 0; c < layout->count; c++) {
        size_t column = survey_column(survey, layout->names[c], strlen(layout->names[c]));
        if (rows)
            text_column_survey(&rows->table, layout->fields[c] * rows->marks_per_field, self->options,
                               &survey->columns[column]);
    }
}

Status text_survey(TextReader *self, uint64_t most_bytes, Survey *survey, bool *is_whole) {
    TextWindow *window = &self->window;
    *is_whole = true;
    survey->ignores_case = true;
    TRY(text_take_failure(self));
    if (self->at_first_row && self->layout.count == 1) TRY(check_single_column(self));
    if (most_bytes == 0) survey_rows(self, NULL, survey);
    while (window->offset - self->start_offset < most_bytes) {
        FoundRows rows;
        Status status = text_find_rows(self, &rows);
        if (status.error || rows.size == 0) return pass_over_fault(status);
        if (rows.table.rows > 0) survey_rows(self, &rows, survey);
    }
    *is_whole = window->length == 0 && window->at_end;
    return STATUS_OK;
}
