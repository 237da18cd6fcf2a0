/* The arguments of the built-in extractors and outputters for text. */
#include "bind/text_arguments.h"

#include <iconv.h>
#include <utf8proc.h>

#include "column/cursor.h"
#include "column/print.h"
#include "expr/encoding.h"

enum { PROJECTION_LIMIT = 1000000 };

bool text_is_character(const char *text, uint32_t *point) {
    int32_t found;
    if (!*text || utf8proc_iterate((const uint8_t *)text, -1, &found) != (ssize_t)strlen(text)) return false;
    *point = (uint32_t)found;
    return true;
}

Status set_row_delimiter(const char *name, const char *text, TextOptions *options) {
    if (strcmp(text, "\r\n") == 0)
        options->row_delimiter = ROW_END_CRLF;
    else if (*text && !text_is_character(text, &options->row_delimiter))
        return compile_error(0, "'%s' must be one character or \"\\r\\n\", not %s", name,
                             quote_value(text, strlen(text)).text);
    return STATUS_OK;
}

static bool take_range(Cursor *cursor, bool must_rise, int *first, int *last) {
    if (!cursor_take_number(cursor, first)) return false;
    *last = *first;
    return !cursor_take(cursor, '-') || (cursor_take_number(cursor, last) && *last - must_rise >= *first);
}

Status set_projection(Arena *arena, const char *text, FormatCall *bound) {
    Cursor cursor = {text, text + strlen(text)};
    uint32_t *fields = NULL;
    bool is_valid;
    do {
        int first, last;
        is_valid = take_range(&cursor, bound->format.text.is_ms_csv, &first, &last);
        if (!is_valid) break;
        if (last >= PROJECTION_LIMIT || bound->projection_count + (last - first) >= PROJECTION_LIMIT)
            return compile_error(0, "'columnProjection' is past the limit of %d fields", PROJECTION_LIMIT);
        for (int field = first; field <= last; field++)
            ARENA_PUSH(arena, fields, bound->projection_count, (uint32_t)field);
    } while (cursor_take(&cursor, ','));
    bound->projection = fields;
    if (is_valid && cursor_done(&cursor)) return STATUS_OK;
    return status_hint(
        compile_error(0, "'columnProjection' cannot be %s", quote_value(text, strlen(text)).text),
        "list fields from 0 and rising ranges, with no spaces, as in \"0,2-4\"");
}

Status set_default_type(const char *name, FormatCall *bound) {
    static const TypeId types[] = {TYPE_STRING, TYPE_INT, TYPE_LONG, TYPE_DOUBLE, TYPE_FLOAT, TYPE_BOOL};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(name, type_table[types[i]].name) == 0) bound->default_type = types[i];
    if (strcmp(name, "boolean") == 0) bound->default_type = TYPE_BOOL;
    if (bound->default_type != TYPE_NONE) return STATUS_OK;
    return compile_error(0, "'defaultFieldType' must be string, int, long, double, float or boolean, not %s",
                         quote_value(name, strlen(name)).text);
}

static FormatCall *bound_of(const Argument *argument) { return argument->target; }
static TextOptions *options_of(const Argument *argument) { return &bound_of(argument)->format.text; }

static Status store_text(const Argument *argument, const char *text, char *field, size_t size) {
    size_t length = strlen(text);
    if (length >= size)
        return compile_error(argument->node->pos, "'%s' is longer than the limit of %zu bytes",
                             argument->name, size - 1);
    memcpy(field, text, length + 1);
    return STATUS_OK;
}

static Status read_character(const Argument *argument, uint32_t *point) {
    Value value;
    TRY(argument_value(argument, type_of(TYPE_CHAR), &value));
    *point = (uint32_t)value.u64;
    return STATUS_OK;
}

static Status read_quoting(const Argument *argument) {
    return argument_flag(argument, &options_of(argument)->quoting);
}
static Status read_silent(const Argument *argument) {
    return argument_flag(argument, &options_of(argument)->silent);
}
static Status read_header(const Argument *argument) {
    return argument_flag(argument, &options_of(argument)->header);
}
static Status read_delimiter(const Argument *argument) {
    return read_character(argument, &options_of(argument)->delimiter);
}
static Status read_quote(const Argument *argument) {
    return read_character(argument, &options_of(argument)->quote);
}
static Status read_skipped_rows(const Argument *argument) {
    return argument_number(argument, 0, INT32_MAX, &options_of(argument)->skipped_lines);
}
static Status read_max_failures(const Argument *argument) {
    return argument_number(argument, 0, INT64_MAX, &bound_of(argument)->max_failures);
}

static Status read_header_index(const Argument *argument) {
    options_of(argument)->has_header = true;
    return argument_number(argument, 0, INT32_MAX, &options_of(argument)->header_line);
}

static Status read_row_delimiter(const Argument *argument) {
    const char *text;
    TRY(argument_text(argument, &text));
    return status_at(set_row_delimiter(argument->name, text ? text : "", options_of(argument)),
                     argument->node->pos);
}

static Status read_null_escape(const Argument *argument) {
    TextOptions *options = options_of(argument);
    const char *text;
    TRY(argument_text(argument, &text));
    options->has_null_escape = text != NULL;
    return text ? store_text(argument, text, options->null_escape, sizeof options->null_escape) : STATUS_OK;
}

/* Gives iconv's name for it, or "" for UTF-8. */
static Status bind_encoding(Binder *binder, const Node *node, const char **name) {
    const char *written = node->kind == NODE_MEMBER ? dotted_name(binder, node) : NULL;
    *name = "UTF-7"; /* which only files can have */
    if (written && word_is_among(written, " Encoding.UTF7 System.Text.Encoding.UTF7 ")) return STATUS_OK;
    if (written && word_is_among(written, " Encoding.Default System.Text.Encoding.Default "))
        return status_hint(compile_error(node->pos, "Encoding.Default depends on the machine"),
                           "name the encoding, as in Encoding.UTF8 or Encoding.GetEncoding(1252)");
    Value value;
    TRY(bind_constant(binder, node, type_of(TYPE_ENCODING), &value));
    *name = value.is_null ? "" : encoding_of_value(&value.str)->iconv_name;
    return STATUS_OK;
}

static Status read_encoding(const Argument *argument) {
    TextOptions *options = options_of(argument);
    const char *name;
    TRY(bind_encoding(argument->binder, argument->node, &name));
    return store_text(argument, name, options->encoding, sizeof options->encoding);
}

static Status read_datetime_format(const Argument *argument) {
    TextOptions *options = options_of(argument);
    const char *format;
    TRY(argument_text(argument, &format));
    if (!format || word_is_among(format, " O o ")) return STATUS_OK;
    if (!*format) format = "G"; /* as in .NET */
    Buffer sample = {0};
    Status status = print_datetime(0, format, strlen(format), &sample);
    buffer_free(&sample);
    TRY(status_at(status, argument->node->pos));
    return store_text(argument, format, options->datetime_format, sizeof options->datetime_format);
}

static Status read_escape(const Argument *argument) {
    Value value;
    TRY(argument_value(argument, type_nullable(type_of(TYPE_CHAR)), &value));
    options_of(argument)->has_escape = !value.is_null;
    options_of(argument)->escape = (uint32_t)value.u64;
    return STATUS_OK;
}

static Status read_char_format(const Argument *argument) {
    const char *format;
    TRY(argument_text(argument, &format));
    if (format && strcmp(format, "uint16") != 0 && strcmp(format, "string") != 0)
        return compile_error(argument->node->pos, "'charFormat' must be \"uint16\" or \"string\", not %s",
                             quote_value(format, strlen(format)).text);
    options_of(argument)->char_as_string = format && strcmp(format, "string") == 0;
    return STATUS_OK;
}

static Status read_projection(const Argument *argument) {
    const char *text;
    TRY(argument_text(argument, &text));
    if (!text) return STATUS_OK;
    return status_at(set_projection(argument->binder->arena, text, bound_of(argument)), argument->node->pos);
}

static Status read_default_type(const Argument *argument) {
    const char *name;
    TRY(argument_text(argument, &name));
    return name ? status_at(set_default_type(name, bound_of(argument)), argument->node->pos) : STATUS_OK;
}

static Status read_culture(const Argument *argument) {
    const char *name;
    TRY(argument_text(argument, &name));
    if (!name || culture_named(name, &options_of(argument)->culture)) return STATUS_OK;
    return status_hint(
        compile_error(argument->node->pos, "the culture %s is not known",
                      quote_value(name, strlen(name)).text),
        "name one that spells values alike: en-US (1,234.5 and 12/31/2020), en-GB (1,234.5 and "
        "31/12/2020), de-DE (1.234,5 and 31.12.2020) or fr-FR (1 234,5 and 31/12/2020)");
}

static Status read_rejects_path(const Argument *argument) {
    FormatCall *bound = bound_of(argument);
    TRY(argument_text(argument, &bound->rejects_path));
    bound->rejects_pos = argument->node->pos;
    bound->format.text.drops_bad_rows |= bound->rejects_path != NULL;
    return STATUS_OK;
}

static const Parameter parameters[] = {
    {"delimiter", read_delimiter, READS_TEXT | WRITES_TEXT},
    {"rowDelimiter", read_row_delimiter, READS | WRITES},
    {"quoting", read_quoting, READS | WRITES},
    {"escapeCharacter", read_escape, READS | WRITES},
    {"nullEscape", read_null_escape, READS | WRITES | READS_MS_CSV},
    {"encoding", read_encoding, READS | WRITES | READS_MS_CSV},
    {"charFormat", read_char_format, READS | WRITES | READS_MS_CSV},
    {"outputHeader", read_header, WRITES},
    {"dateTimeFormat", read_datetime_format, WRITES},
    {"silent", read_silent, READS},
    {"skipFirstNRows", read_skipped_rows, READS},
    {"quoteCharacter", read_quote, READS},
    {"columnHeaderIndex", read_header_index, READS},
    {"columnProjection", read_projection, READS},
    {"culture", read_culture, READS | READS_MS_CSV},
    {"rejectsTo", read_rejects_path, READS | READS_MS_CSV},
    {"maxFailures", read_max_failures, READS},
    {"defaultFieldType", read_default_type, READS},
};

ParameterTable text_parameters(uint32_t user) {
    return (ParameterTable){parameters, COUNT_OF(parameters), user};
}

static bool ends_rows(const TextOptions *options, uint32_t point) {
    bool is_custom = options->row_delimiter && options->row_delimiter != ROW_END_CRLF;
    return is_custom ? point == options->row_delimiter : point == '\r' || point == '\n';
}

static bool separates(const TextOptions *options, uint32_t point) {
    return point == options->delimiter || ends_rows(options, point);
}

/* Half of a surrogate pair is in no encoding. */
static bool can_encode(const char *encoding, uint32_t point) {
    if (!utf8proc_codepoint_valid((int32_t)point)) return false;
    iconv_t encoder = iconv_open(*encoding ? encoding : "UTF-8", "UTF-32LE");
    if ((intptr_t)encoder == -1) return true; /* the reader or the writer reports that */
    char bytes[16], *in = (char *)&point, *out = bytes;
    size_t result = iconv(encoder, &in, &(size_t){sizeof point}, &out, &(size_t){sizeof bytes});
    iconv_close(encoder);
    return result != (size_t)-1;
}

static Status check_characters(const TextOptions *options) {
    const uint32_t row_end = options->row_delimiter == ROW_END_CRLF ? 0 : options->row_delimiter;
    const uint32_t points[] = {options->delimiter, row_end, options->quote, options->escape};
    for (size_t i = 0; i < COUNT_OF(points); i++)
        if (points[i] > 127 && !can_encode(options->encoding, points[i]))
            return compile_error(0, "the encoding %s has no character U+%04X",
                                 *options->encoding ? options->encoding : "UTF-8", points[i]);
    if (options->quoting && separates(options, options->quote))
        return compile_error(0, options->is_ms_csv ? "'quoteCharacter' cannot be a separator too"
                                                   : "a quote can be a delimiter only with quoting: false");
    if (options->has_escape && separates(options, options->escape))
        return compile_error(0, "'escapeCharacter' cannot be a delimiter too");
    return STATUS_OK;
}

/* Refuses arguments that contradict each other, and drops those that change nothing. */
static Status reconcile(FormatCall *bound) {
    TextOptions *options = &bound->format.text;
    if (options->quoting && options->escape == options->quote) { /* a quote is doubled in any case */
        options->has_escape = false;
        options->escape = 0;
    }
    TRY(check_characters(options));
    if (bound->max_failures == NO_FAILURE_LIMIT || options->silent || options->drops_bad_rows)
        return STATUS_OK;
    bound->max_failures = NO_FAILURE_LIMIT;
    if (options->is_ms_csv) return STATUS_OK; /* whose limit is 0 */
    return compile_error(0, "'maxFailures' needs 'rejectsTo' or silent: true, which drop bad rows");
}

/* Gives the count of arguments that it has read. */
static Status start_ms_csv(Binder *binder, const Node *call, FormatCall *bound, size_t *passed) {
    TextOptions *options = &bound->format.text;
    options->is_ms_csv = options->has_escape = options->null_word_is_null = true;
    options->escape = '\\';
    *passed = call->child_count > 1 && call->children[1]->kind != NODE_NAMED;
    return *passed ? bind_ms_csv(binder, call->children[1], bound) : STATUS_OK;
}

Status bind_text_arguments(Binder *binder, const Node *call, uint32_t user, FormatCall *bound) {
    ParameterTable table = text_parameters(user);
    if (user == READS_MS_CSV) TRY(start_ms_csv(binder, call, bound, &table.passed));
    TRY(bind_arguments(binder, call, table, bound));
    return status_at(reconcile(bound), call->pos);
}
