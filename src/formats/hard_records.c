#include "formats/hard_records.h"

#include "base/memory.h"

enum { OPTIONS = CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL };

static int never(unsigned char byte) {
    (void)byte;
    return 0;
}

void hard_records_init(HardRecords *hard, const RecordSyntax *syntax) {
    *hard = (HardRecords){.syntax = *syntax};
    csv_init(&hard->parser, OPTIONS);
    csv_set_delim(&hard->parser, syntax->delimiter);
    csv_set_quote(&hard->parser, syntax->quote);
    csv_set_space_func(&hard->parser, never); /* fields are not trimmed */
    csv_set_term_func(&hard->parser, never);  /* it is given one record at a time */
    csv_set_realloc_func(&hard->parser, memory_resize);
    csv_set_free_func(&hard->parser, memory_free);
}

void hard_records_free(HardRecords *hard) {
    csv_free(&hard->parser);
    buffer_free(&hard->text);
    buffer_free(&hard->marks);
}

static void add_separator(HardRecords *hard) {
    uint32_t mark = hard->text.size;
    buffer_append(&hard->marks, &mark, sizeof mark);
    buffer_append(&hard->text, "\n", 1);
}

void hard_records_clear(HardRecords *hard) {
    hard->rows = hard->marks.size = hard->text.size = 0;
    buffer_append(&hard->text, (char[WINDOW_PADDING]){0}, WINDOW_PADDING);
    add_separator(hard);
}

/* A quoted field keeps its outer quotes, since they tell "" from nothing. */
static void add_field(void *bytes, size_t length, void *context) {
    HardRecords *hard = context;
    hard->last_field_empty = !bytes;
    if (++hard->fields_seen > hard->syntax.field_count) return;
    /* libcsv does not tell its callback whether a field was quoted, so follow it through the record. */
    bool quoted = bytes && *hard->next_field == '"' && hard->syntax.quote == '"';
    hard->next_field += length + 2 * (size_t)quoted + 1;
    for (size_t i = 0; quoted && i < length; i++) hard->next_field += ((const char *)bytes)[i] == '"';
    buffer_append(&hard->text, "\"", quoted);
    buffer_append(&hard->text, bytes, length);
    buffer_append(&hard->text, "\"", quoted);
    add_separator(hard);
}

static Status quoting_error(HardRecords *hard, const char *what, const char *text, size_t length) {
    csv_set_opts(&hard->parser, 0);
    csv_fini(&hard->parser, NULL, NULL, NULL);
    csv_set_opts(&hard->parser, OPTIONS);
    return status_hint(
        run_error("field %zu %s: %s", hard->fields_seen + 1, what, quote_value(text, length).text),
        "a quote inside quotes is written twice; if quotes are plain text in this file, give the "
        "extractor quoting: false");
}

static Status split_fields(HardRecords *hard, const char *text, size_t length) {
    struct csv_parser *parser = &hard->parser;
    hard->fields_seen = 0;
    hard->next_field = text;
    if (length == 0) add_field(NULL, 0, hard);
    csv_set_blk_size(parser, MAX(length / 8, 128)); /* its buffer grows by this step */
    for (size_t at = 0; (at += csv_parse(parser, text + at, length - at, add_field, NULL, hard)) < length;
         at++) {
        if (parser->quoted) return quoting_error(hard, "has text after its closing quote", text, length);
        /* Strict libcsv also stops at a quote in the middle of an unquoted field, which is data here. */
        csv_set_opts(parser, OPTIONS & ~CSV_STRICT);
        csv_parse(parser, text + at, 1, add_field, NULL, hard);
        csv_set_opts(parser, OPTIONS);
    }
    if (csv_fini(parser, add_field, NULL, hard) == 0) return STATUS_OK;
    return quoting_error(hard, "has a quote that is never closed", text, length);
}

static Status field_count_error(const HardRecords *hard, const char *text, size_t length) {
    static const struct {
        char byte;
        const char *extractor;
    } delimiters[] = {{'\t', "Tsv(), whose delimiter is a tab"},
                      {';', "Text(delimiter: ';')"},
                      {'|', "Text(delimiter: '|')"},
                      {',', "Csv(), whose delimiter is a comma"}};
    size_t seen = hard->fields_seen, expected = hard->syntax.field_count;
    Status status = run_error("the row has %zu field%s, but the EXTRACT expects %zu: %s", seen,
                              seen == 1 ? "" : "s", expected, quote_value(text, length).text);
    for (size_t i = 0; i < COUNT_OF(delimiters) && seen < expected; i++)
        if (delimiters[i].byte != hard->syntax.delimiter && memchr(text, delimiters[i].byte, length))
            return status_hint(status, "the file may have another delimiter: try Extractors.%s",
                               delimiters[i].extractor);
    if (seen == expected + 1 && hard->last_field_empty)
        return status_hint(status,
                           "a delimiter at the end of a row makes one more field: declare a column for it");
    return status_hint(status,
                       "declare a column for each field; skipFirstNRows passes over lines at the top, and "
                       "silent: true drops such rows");
}

Status hard_records_add(HardRecords *hard, const char *text, size_t length, uint64_t offset,
                        bool drops_ragged) {
    size_t text_size = hard->text.size, marks_size = hard->marks.size;
    Status status = split_fields(hard, text, length);
    if (!status.error && hard->fields_seen == hard->syntax.field_count) {
        hard->offsets[hard->rows++] = offset;
        return STATUS_OK;
    }
    hard->text.size = text_size;
    hard->marks.size = marks_size;
    return status.error || drops_ragged ? status : field_count_error(hard, text, length);
}

FieldTable hard_records_table(const HardRecords *hard) {
    return (FieldTable){hard->text.bytes, (const uint32_t *)hard->marks.bytes, hard->syntax.field_count,
                        hard->rows, .has_quotes = hard->syntax.quote != NO_QUOTE};
}
