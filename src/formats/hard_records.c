#include "formats/hard_records.h"

#include "base/memory.h"

enum { OPTIONS = CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL };

/* Valid UTF-8 has neither byte. The first encloses the table's quoted and escaped fields. */
#define FENCE '\xFF'
#define NO_DELIMITER '\xFE'

static int never(unsigned char byte) {
    (void)byte;
    return 0;
}

void hard_records_init(HardRecords *hard, const RecordSyntax *syntax, const TextOptions *options) {
    *hard = (HardRecords){*syntax, options};
    const Symbol *special[] = {&syntax->delimiter, &syntax->quote, &syntax->escape};
    for (size_t i = 0; i < COUNT_OF(special); i++)
        if (special[i]->size) hard->is_special[(uint8_t)special[i]->bytes[0]] = true;
    csv_init(&hard->parser, OPTIONS);
    csv_set_delim(&hard->parser, syntax->delimiter.size ? syntax->delimiter.bytes[0] : NO_DELIMITER);
    csv_set_quote(&hard->parser, syntax->quote.size ? syntax->quote.bytes[0] : FENCE);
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

/* Where a field of up to `length` bytes is to be written. */
static char *reserve_field(HardRecords *hard, size_t length) {
    return buffer_reserve(&hard->text, length + 3 + WINDOW_PADDING);
}

static void add_separator(HardRecords *hard, char *at) {
    uint32_t mark = at - hard->text.bytes;
    *at = '\n';
    hard->text.size = mark + 1;
    buffer_append(&hard->marks, &mark, sizeof mark);
}

/* Takes the field that was written up to `end`, if it is needed. */
static void end_field(HardRecords *hard, char *end) {
    hard->last_field_empty = end == hard->text.bytes + hard->text.size;
    if (++hard->fields_seen <= hard->shape.fields) add_separator(hard, end);
}

void hard_records_clear(HardRecords *hard, RowShape shape) {
    hard->shape = shape;
    hard->rows = hard->marks.size = hard->text.size = 0;
    add_separator(hard,
                  (char *)memset(reserve_field(hard, WINDOW_PADDING), 0, WINDOW_PADDING) + WINDOW_PADDING);
}

static void take_from_libcsv(void *bytes, size_t length, void *context) {
    HardRecords *hard = context;
    /* libcsv does not tell its callback whether a field was quoted, so follow it through the record. */
    char quote = (char)hard->parser.quote_char, *out = reserve_field(hard, length);
    bool quoted = bytes && *hard->next_field == quote;
    hard->next_field += length + 2 * (size_t)quoted + 1;
    for (size_t i = 0; quoted && i < length; i++) hard->next_field += ((const char *)bytes)[i] == quote;
    if (quoted) *out++ = FENCE;
    if (bytes) out = mempcpy(out, bytes, length);
    if (quoted) *out++ = FENCE;
    end_field(hard, out);
}

static RecordFault reset_libcsv(struct csv_parser *parser, RecordFault fault) {
    csv_set_opts(parser, 0);
    csv_fini(parser, NULL, NULL, NULL);
    csv_set_opts(parser, OPTIONS);
    return fault;
}

static RecordFault split_with_libcsv(HardRecords *hard, const char *text, size_t length) {
    struct csv_parser *parser = &hard->parser;
    hard->next_field = text;
    if (length == 0) take_from_libcsv(NULL, 0, hard);
    csv_set_blk_size(parser, MAX(length / 8, 128)); /* its buffer grows by this step */
    for (size_t at = 0;
         (at += csv_parse(parser, text + at, length - at, take_from_libcsv, NULL, hard)) < length; at++) {
        if (parser->quoted) return reset_libcsv(parser, RECORD_TEXT_AFTER_QUOTE);
        /* Strict libcsv also stops at a quote in the middle of an unquoted field, which is data here. */
        csv_set_opts(parser, OPTIONS & ~CSV_STRICT);
        csv_parse(parser, text + at, 1, take_from_libcsv, NULL, hard);
        csv_set_opts(parser, OPTIONS);
    }
    return csv_fini(parser, take_from_libcsv, NULL, hard) == 0 ? RECORD_GOOD
                                                               : reset_libcsv(parser, RECORD_OPEN_QUOTE);
}

/* A field on its way from a record to the table. */
typedef struct Copy {
    const char *in, *end;
    char *out;
    bool has_escape;
} Copy;

ALWAYS_INLINE bool is_next(const Copy *copy, const Symbol *symbol) {
    return symbol_at(symbol, copy->in, copy->end - copy->in);
}

ALWAYS_INLINE void copy_bytes(Copy *copy, size_t size) {
    while (size--) *copy->out++ = *copy->in++;
}

ALWAYS_INLINE void undo_escape(const RecordSyntax *syntax, Copy *copy) {
    const char *escaped = copy->in + syntax->escape.size;
    size_t size = escaped_at(syntax, escaped, copy->end - escaped);
    if (size == 0 && !syntax->escapes_like_opencsv) { /* with nothing to escape, it is data */
        copy_bytes(copy, syntax->escape.size);
        return;
    }
    copy->has_escape = true;
    copy->in = escaped;
    copy_bytes(copy, size);
    if (!syntax->escapes_like_opencsv && (*escaped == 'r' || *escaped == 'n'))
        copy->out[-1] = *escaped == 'r' ? '\r' : '\n';
}

/* Copies up to a `stop` that is not escaped, and says whether there is one. */
ALWAYS_INLINE bool copy_until(const HardRecords *hard, Copy *copy, const Symbol *stop) {
    while (copy->in < copy->end) {
        bool is_special = hard->is_special[(uint8_t)*copy->in];
        if (is_special && is_next(copy, stop)) return true;
        if (is_special && is_next(copy, &hard->syntax.escape))
            undo_escape(&hard->syntax, copy);
        else
            copy_bytes(copy, 1);
    }
    return false;
}

ALWAYS_INLINE RecordFault copy_quoted(const HardRecords *hard, Copy *copy) {
    const Symbol *quote = &hard->syntax.quote;
    *copy->out++ = FENCE;
    for (copy->in += quote->size;; copy_bytes(copy, quote->size)) {
        if (!copy_until(hard, copy, quote)) return RECORD_OPEN_QUOTE;
        copy->in += quote->size;
        if (!is_next(copy, quote)) break;
    }
    *copy->out++ = FENCE;
    return copy->in == copy->end || is_next(copy, &hard->syntax.delimiter) ? RECORD_GOOD
                                                                           : RECORD_TEXT_AFTER_QUOTE;
}

ALWAYS_INLINE void copy_unquoted(const HardRecords *hard, Copy *copy) {
    Copy start = *copy;
    copy_until(hard, copy, &hard->syntax.delimiter);
    if (!copy->has_escape) return;
    const char *null_escape = hard->options->null_escape;
    size_t length = copy->in - start.in;
    if (hard->options->has_null_escape && length == strlen(null_escape) &&
        memcmp(start.in, null_escape, length) == 0) {
        copy->out = mempcpy(start.out, start.in, length);
        return;
    }
    memmove(start.out + 1, start.out, copy->out - start.out);
    *start.out = copy->out[1] = FENCE;
    copy->out += 2;
}

static RecordFault split_by_symbols(HardRecords *hard, const char *text, size_t length) {
    for (const char *end = text + length;;) {
        Copy copy = {text, end, reserve_field(hard, end - text)};
        RecordFault fault = RECORD_GOOD;
        if (is_next(&copy, &hard->syntax.quote))
            fault = copy_quoted(hard, &copy);
        else
            copy_unquoted(hard, &copy);
        if (fault) return fault;
        end_field(hard, copy.out);
        if (copy.in == end) return RECORD_GOOD;
        text = copy.in + hard->syntax.delimiter.size;
    }
}

static RecordFault split(HardRecords *hard, const char *text, size_t length) {
    const RecordSyntax *syntax = &hard->syntax;
    hard->fields_seen = 0;
    bool suits_libcsv = syntax->delimiter.size <= 1 && syntax->quote.size <= 1 &&
                        !(syntax->escape.size && memchr(text, syntax->escape.bytes[0], length));
    return (suits_libcsv ? split_with_libcsv : split_by_symbols)(hard, text, length);
}

RecordFault hard_records_add(HardRecords *hard, const char *text, size_t length) {
    size_t text_size = hard->text.size, marks_size = hard->marks.size, fields = hard->shape.fields;
    RecordFault fault = split(hard, text, length);
    if (!fault && (hard->shape.allows_more ? hard->fields_seen < fields : hard->fields_seen != fields))
        fault = RECORD_RAGGED;
    hard->rows += !fault;
    if (fault) {
        hard->text.size = text_size;
        hard->marks.size = marks_size;
    }
    return fault;
}

RecordFault hard_records_take_alone(HardRecords *hard, const char *text, size_t length) {
    hard_records_clear(hard, (RowShape){SIZE_MAX});
    RecordFault fault = split(hard, text, length);
    hard->shape.fields = hard->fields_seen;
    hard->rows = !fault;
    return fault;
}

FieldTable hard_records_table(const HardRecords *hard) {
    return (FieldTable){hard->text.bytes,   (const uint32_t *)hard->marks.bytes,
                        hard->shape.fields, hard->rows,
                        .has_quotes = true, .quote = FENCE};
}
