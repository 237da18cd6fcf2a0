#include "formats/text_reader.h"

#include <utf8proc.h>

RecordSyntax text_record_syntax(const TextOptions *options, size_t field_count) {
    RecordSyntax syntax = {options->delimiter,
                           options->quoting ? '"' : NO_QUOTE,
                           {'\n', '\r'},
                           field_count,
                           options->skipped_lines};
    if (options->row_delimiter) syntax.line_ends[0] = syntax.line_ends[1] = options->row_delimiter;
    if (is_line_end(&syntax, syntax.delimiter)) syntax.delimiter = NO_DELIMITER;
    return syntax;
}

void text_reader_init(TextReader *reader, const TextOptions *options, const TextColumn *columns,
                      size_t field_count, ScanPath path) {
    *reader = (TextReader){.options = options, .columns = columns, .rows_to_scan = BATCH_ROWS};
    RecordSyntax syntax = text_record_syntax(options, field_count);
    scanner_init(&reader->scanner, &syntax, path);
    hard_records_init(&reader->hard, &syntax);
}

void text_reader_free(TextReader *reader) {
    text_window_free(&reader->window);
    scanner_free(&reader->scanner);
    hard_records_free(&reader->hard);
    status_free(reader->failure);
}

Status text_reader_start(TextReader *reader, const TextFile *file, Extent extent) {
    reader->extent = extent;
    reader->at_first_row = extent.begin == 0;
    bool seeks_line = extent.begin > 0 && !extent.exact;
    TRY(text_window_open(&reader->window, file, extent.begin - seeks_line, extent.end));
    if (seeks_line) return records_pass_line(&reader->scanner.syntax, &reader->window, extent.end);
    return extent.begin == 0 ? records_pass_preamble(&reader->scanner.syntax, &reader->window) : STATUS_OK;
}

/* How many bytes, from the first, are valid text. */
static size_t valid_length(const TextReader *reader, const char *text, size_t length) {
    bool only_ascii = encoding_is_ascii(reader->options->encoding);
    size_t at = 0;
    while (at < length) {
        uint64_t high_bits = load_u64(text + at) & 0x8080808080808080;
        at += high_bits ? __builtin_ctzll(high_bits) / 8 : 8;
        if (!high_bits || at >= length) continue;
        int32_t point;
        ssize_t size = utf8proc_iterate((const uint8_t *)text + at, (ssize_t)(length - at), &point);
        if (size < 0 || only_ascii) return at;
        at += size;
    }
    return length;
}

static Status check_encoding(const TextReader *reader, const char *text, size_t length) {
    size_t valid = valid_length(reader, text, length), shown = valid - MIN(valid, 20);
    if (valid == length) return STATUS_OK;
    while (shown < valid && (text[shown] & 0xC0) == 0x80) shown++;
    return status_hint(
        run_error("the text is not valid %s: %s", *reader->options->encoding ? "ASCII" : "UTF-8",
                  quote_value(text + shown, length - shown).text),
        "give the extractor the file's real encoding, such as encoding: Encoding.GetEncoding(1252)");
}

/* Passes `size` bytes of whole records, the last of which has `text_size` bytes before its line end. The next
 * extent's reader starts after the first line end from its own begin - 1 on, which must be that one. */
static Status pass_records(TextReader *reader, size_t text_size, size_t size) {
    TextWindow *window = &reader->window;
    if (!reader->extent.exact)
        for (uint64_t at = reader->extent.end - 1 - window->offset; at < text_size; at++)
            if (is_line_end(&reader->scanner.syntax, window->text[at]))
                return (Status){error_new(ERROR_MISALIGNED, 0, "an extent starts inside a quoted field")};
    text_window_pass(window, size);
    return STATUS_OK;
}

static bool has_records(const TextReader *reader) {
    const TextWindow *window = &reader->window;
    return window->offset < reader->extent.end && (window->length > 0 || !window->at_end);
}

static Status read_hard_record(TextReader *reader) {
    TextWindow *window = &reader->window;
    const RecordSyntax *syntax = &reader->scanner.syntax;
    RecordSize size;
    TRY(record_measure(syntax, window, &size));
    if (size.whole == 0) return STATUS_OK;
    if (size.text > 0 || !skips_empty_lines(syntax)) {
        TRY(error_in_row(check_encoding(reader, window->text, size.text), window->offset));
        TRY(error_in_row(
            hard_records_add(&reader->hard, window->text, size.text, window->offset, reader->options->silent),
            window->offset));
    }
    return pass_records(reader, size.text, size.whole);
}

static Status read_hard_records(TextReader *reader) {
    HardRecords *hard = &reader->hard;
    hard_records_clear(hard);
    while (hard->rows < HARD_ROWS && hard->text.size < MIB && has_records(reader)) {
        Status status = read_hard_record(reader);
        if (!status.error) continue;
        if (hard->rows == 0 || status.error->kind == ERROR_MISALIGNED) return status;
        status_free(status); /* it comes up again, after the rows before it have had their turn */
        break;
    }
    return STATUS_OK;
}

/* Leaves the table with no rows if the next record is a hard one. */
static Status scan_plain_records(TextReader *reader, FieldTable *table) {
    TextWindow *window = &reader->window;
    Scan scan;
    for (;;) {
        scan = scanner_scan(&reader->scanner, window->text, window->length, reader->rows_to_scan);
        if (scan.fields.rows > 0 || scan.met_hard_record || window->at_end) break;
        TRY(text_window_extend(window));
    }
    *table = scan.fields;
    reader->rows_to_scan =
        MIN(BATCH_ROWS, 2 * (scan.met_hard_record ? table->rows + HARD_ROWS : reader->rows_to_scan));
    while (table->rows > 0 && window->offset + field_table_size(table, table->rows - 1) >= reader->extent.end)
        table->rows--;
    if (scan.all_ascii) return STATUS_OK;
    size_t valid = valid_length(reader, window->text, field_table_size(table, table->rows));
    while (field_table_size(table, table->rows) > valid) table->rows--;
    return STATUS_OK;
}

/* Returns the first row that does not convert, or the row count. */
static size_t convert_rows(const TextReader *reader, FieldTable table, Arena *scratch, Batch *batch,
                           size_t *bad_field) {
    size_t good_rows = table.rows;
    *batch = batch_new(table.rows, reader->scanner.syntax.field_count, scratch);
    for (size_t field = 0; field < batch->column_count && good_rows > 0; field++) {
        const TextColumn *column = &reader->columns[field];
        bool must_check = reader->options->silent && !column->type.nullable;
        table.rows = column->wanted || must_check ? good_rows : reader->at_first_row;
        if (table.rows == 0) continue;
        Vector vector;
        size_t converted =
            text_fields_convert(&table, field, column->type, reader->options, scratch, &vector);
        if (column->wanted) batch->columns[field] = vector;
        if (converted == table.rows) continue;
        good_rows = converted;
        *bad_field = field;
    }
    return good_rows;
}

static Status take_failure(TextReader *reader) {
    Status failure = reader->failure;
    reader->failure = STATUS_OK;
    return failure;
}

Status text_reader_next(TextReader *reader, Arena *scratch, Batch *batch) {
    *batch = (Batch){0};
    TRY(take_failure(reader));
    if (!has_records(reader)) return STATUS_OK;
    FieldTable table;
    TRY(scan_plain_records(reader, &table));
    uint64_t offset = reader->window.offset;
    bool is_plain = table.rows > 0;
    if (is_plain) {
        size_t size = field_table_size(&table, table.rows);
        TRY(pass_records(reader, size - (table.stride - reader->scanner.syntax.field_count + 1), size));
    } else {
        TRY(read_hard_records(reader));
        table = hard_records_table(&reader->hard);
    }
    size_t field = 0, row = convert_rows(reader, table, scratch, batch, &field);
    if (row < table.rows)
        reader->failure = error_in_row(
            text_fields_error(&table, row, field, &reader->columns[field],
                              reader->at_first_row && row == 0 && !reader->options->skipped_lines),
            is_plain ? offset + field_table_size(&table, row) : reader->hard.offsets[row]);
    reader->at_first_row = false;
    batch->rows = row; /* the rows before a bad one go first, as one of them may fail in a later step */
    return row > 0 ? STATUS_OK : take_failure(reader);
}
