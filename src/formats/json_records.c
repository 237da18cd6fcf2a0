#include "formats/json_records.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "formats/json_errors.h"

enum { MOST_SPANS = 32 * 1024 }; /* a table stays in the second-level cache */

void json_records_init(JsonRecords *records, const FileColumn *columns, size_t count, JsonWalk *walk) {
    size_t stride = (walk ? walk->width : count) + 1;
    *records = (JsonRecords){.walk = walk, .most_rows = MAX(1, MIN(BATCH_ROWS, MOST_SPANS / stride)), stride};
    records->spans = memory_alloc(records->most_rows * stride * sizeof(JsonSpan));
    if (!walk) json_fields_init(&records->fields, columns, count);
}

void json_records_free(JsonRecords *records) {
    text_window_free(&records->window);
    json_keys_free(&records->fields.keys);
    memory_free(records->spans);
}

/* `length` is of the record at the start of the window, as far as it is known. */
static Status check_length(const TextWindow *window, size_t length) {
    size_t limit = text_row_limit();
    if (length <= limit) return STATUS_OK;
    Status status = run_error("the record is longer than the limit of %.4g MB%s", (double)limit / MIB,
                              limit < STR_MAX_LENGTH ? ", a quarter of --memory" : "");
    return error_in_row(status_hint(status, "%s", json_layout_hint), window->offset);
}

static Status extend(TextWindow *window) {
    TRY(check_length(window, window->length));
    return text_window_extend(window);
}

/* Passes the next LF, or gives up at the end of the extent. */
static Status pass_line(JsonRecords *records) {
    TextWindow *window = &records->window;
    for (;;) {
        const char *end = memchr(window->text, '\n', window->length);
        text_window_pass(window, end ? (size_t)(end + 1 - window->text) : window->length);
        if (end || window->at_end || window->offset >= records->end) return STATUS_OK;
        TRY(extend(window));
    }
}

static Status find_layout(JsonRecords *records) {
    TextWindow *window = &records->window;
    for (;;) {
        text_window_pass(window,
                         json_pass_space(&(JsonCursor){.spans_lines = true}, window->text) - window->text);
        if (*window->text == '[') {
            text_window_pass(window, 1);
            records->layout = LAYOUT_ARRAY;
            records->place = AT_FIRST_ITEM;
            return STATUS_OK;
        }
        const char *next = json_pass_space(&(JsonCursor){0}, window->text + (*window->text == '{'));
        if (*next == '\n') {
            records->layout = LAYOUT_OBJECTS;
            records->place = AT_RECORD;
        }
        if (next < window->text + window->length || window->at_end) return STATUS_OK;
        TRY(extend(window));
    }
}

Status json_records_start(JsonRecords *records, const TextFile *file, Extent extent) {
    records->layout = LAYOUT_LINES;
    records->end = extent.end;
    records->count = records->lines_end = 0;
    Status opened = text_window_open(&records->window, file, extent.begin - (extent.begin > 0), extent.end);
    if (opened.error && strstr(opened.error->hint, "encoding")) /* which this extractor does not take */
        return status_hint(opened, "%s", json_encoding_hint);
    TRY(opened);
    if (extent.begin > 0) return pass_line(records);
    return records->walk ? STATUS_OK : find_layout(records);
}

void json_records_lend(JsonRecords *records, const TextFile *file, const char *text, size_t size,
                       uint64_t offset) {
    records->layout = LAYOUT_LINES;
    records->end = UINT64_MAX;
    records->lines_end = offset + size;
    text_window_lend(&records->window, file, text, size, offset);
}

static Status find_lines_end(JsonRecords *records) {
    TextWindow *window = &records->window;
    const char *first;
    while (!(first = memchr(window->text, '\n', window->length)) && !window->at_end) TRY(extend(window));
    /* Only the first line can have made the window grow. */
    TRY(check_length(window, first ? (size_t)(first - window->text) : window->length));
    const char *last = memrchr(window->text, '\n', window->length);
    records->lines_end = window->offset + (last ? (size_t)(last + 1 - window->text) : window->length);
    return STATUS_OK;
}

Status json_records_have_lines(JsonRecords *records, size_t *size) {
    if (records->lines_end <= records->window.offset) TRY(find_lines_end(records));
    *size = records->lines_end - records->window.offset;
    return STATUS_OK;
}

Status json_records_name(const JsonRecords *records, uint64_t number, Status status) {
    if (!status.error || records->layout == LAYOUT_LINES) return status;
    char *message = status.error->message;
    size_t length = strlen(message);
    snprintf(message + length, sizeof status.error->message - length, ", in record %" PRIu64, number + 1);
    return status;
}

/* The caller counts the row, once it has seen what follows. */
static const char *pass_record(JsonRecords *records, JsonCursor *cursor, const char *at, JsonTable *table) {
    JsonSpan *row = table->spans + table->rows * table->stride;
    const char *end = records->walk ? json_walk_record(records->walk, cursor, at, row)
                                    : json_fields_find(&records->fields, cursor, at, row);
    if (end) row[table->stride - 1] = (JsonSpan){at - 1 - cursor->text, end - cursor->text, JSON_MEMBERS};
    return end;
}

/* Passes lines until the table is full, `size` bytes are passed, or one is at fault. */
static void scan_lines(JsonRecords *records, JsonCursor *cursor, size_t size, JsonTable *table) {
    TextWindow *window = &records->window;
    const char *line = window->text, *end = line + size;
    const char *stop = line + MIN(size, records->end - window->offset);
    while (line < stop && table->rows < records->most_rows) {
        const char *at = json_pass_space(cursor, line);
        if (*at != '\n' && at != end) {
            if (!(at = pass_record(records, cursor, at, table))) break;
            at = json_pass_space(cursor, at);
            if (*at != '\n' && at != end) {
                json_fail(cursor, at, json_line_end);
                break;
            }
            table->rows++;
        }
        line = at + (at != end);
    }
    text_window_pass(window, line - window->text);
}

static Status line_failure(JsonRecords *records, const JsonCursor *cursor, size_t size) {
    if (records->walk) TRY(json_walk_failure(records->walk, cursor));
    return json_syntax_error(cursor, records->window.text, cursor->text + size);
}

static Status next_lines(JsonRecords *records, JsonTable *table) {
    TextWindow *window = &records->window;
    while (table->rows == 0 && window->offset < records->end) {
        size_t size;
        TRY(json_records_have_lines(records, &size));
        if (size == 0) break;
        JsonCursor cursor = {table->text = window->text};
        table->offset = window->offset;
        if (records->walk) json_walk_new_table(records->walk);
        scan_lines(records, &cursor, size, table);
        if (cursor.fault && table->rows == 0)
            return error_in_row(line_failure(records, &cursor, size), window->offset);
    }
    return STATUS_OK;
}

/* Passes one record, comma or bracket. */
static const char *pass_piece(JsonRecords *records, JsonCursor *cursor, const char *at, JsonTable *table) {
    JsonPlace place = records->place;
    if (place == AT_END) return json_fail(cursor, at, "nothing after the array");
    if (place != AT_RECORD && *at == ']') {
        records->place = AT_END;
        return at + 1;
    }
    if (place == AT_COMMA) {
        if (*at != ',') return json_fail(cursor, at, "',' or ']'");
        records->place = AT_RECORD;
        return at + 1;
    }
    if (!(at = pass_record(records, cursor, at, table))) return NULL;
    table->rows++;
    if (records->layout == LAYOUT_ARRAY) records->place = AT_COMMA;
    return at;
}

static void scan_pieces(JsonRecords *records, JsonCursor *cursor, JsonTable *table) {
    TextWindow *window = &records->window;
    bool may_end = !window->at_end || records->layout == LAYOUT_OBJECTS;
    for (const char *at = window->text; at; at = pass_piece(records, cursor, at, table)) {
        at = json_pass_space(cursor, at);
        text_window_pass(window, at - window->text);
        if (table->rows == records->most_rows) break;
        if (window->length == 0 && (may_end || records->place == AT_END)) break;
    }
}

/* A record is not measured first: one that the window cuts short is at fault near the window's end. */
static Status next_pieces(JsonRecords *records, JsonTable *table) {
    TextWindow *window = &records->window;
    for (;;) {
        JsonCursor cursor = {table->text = window->text, true};
        table->offset = window->offset;
        scan_pieces(records, &cursor, table);
        if (table->rows > 0 || (window->at_end && !cursor.fault)) return STATUS_OK;
        const char *end = window->text + window->length;
        if (window->at_end || (cursor.fault && end - cursor.fault > JSON_SHOWN_BYTES)) {
            Status status = json_syntax_error(&cursor, NULL, end);
            if (records->place <= AT_RECORD) status = json_records_name(records, records->count, status);
            return error_in_row(status,
                                window->offset + (cursor.fault < end ? cursor.fault - window->text : 0));
        }
        TRY(extend(window));
    }
}

Status json_records_next(JsonRecords *records, JsonTable *table) {
    *table = (JsonTable){.stride = records->stride, records->spans};
    Status status = (records->layout == LAYOUT_LINES ? next_lines : next_pieces)(records, table);
    if (status.error && records->walk && strcmp(status.error->hint, json_layout_hint) == 0)
        return status_hint(status, "the input must have one whole object on each line");
    TRY(status);
    records->count += table->rows;
    return STATUS_OK;
}

bool json_records_pass_fault(JsonRecords *records) {
    TextWindow *window = &records->window;
    const char *end = records->layout == LAYOUT_LINES ? memchr(window->text, '\n', window->length) : NULL;
    if (end) text_window_pass(window, end + 1 - window->text);
    return end != NULL;
}
