/* The built-in extractors and outputters, and the arguments of those for text. */
#include "bind/text_arguments.h"

#include <iconv.h>
#include <utf8proc.h>

#include "column/cursor.h"
#include "column/print.h"
#include "column/shape.h"

/* The users of parameters. */
enum {
    READS_TEXT = 1,
    READS_CSV = 2, /* or TSV */
    READS_MS_CSV = 4,
    WRITES_TEXT = 8,
    WRITES_CSV = 16,
    TAKES_NONE = 32,
    READS = READS_TEXT | READS_CSV,
    WRITES = WRITES_TEXT | WRITES_CSV,
};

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

static const struct BuiltIn {
    const char *name;
    FormatKind kind;
    char delimiter;
    uint32_t reader, writer; /* the user of parameters; 0 if there is no such built-in */
} built_ins[] = {
    {"Csv", FORMAT_TEXT, ',', READS_CSV, WRITES_CSV},
    {"Tsv", FORMAT_TEXT, '\t', READS_CSV, WRITES_CSV},
    {"Text", FORMAT_TEXT, ',', READS_TEXT, WRITES_TEXT},
    {"MsCsv", FORMAT_TEXT, ',', READS_MS_CSV, 0},
    {"Json", FORMAT_JSON, ',', TAKES_NONE, TAKES_NONE},
    {"Parquet", FORMAT_PARQUET, ',', TAKES_NONE, TAKES_NONE},
};

const char *built_in_format(Direction direction, size_t index) {
    for (size_t i = 0; i < COUNT_OF(built_ins); i++)
        if ((direction == FOR_EXTRACTOR || built_ins[i].writer) && index-- == 0) return built_ins[i].name;
    return NULL;
}

ParameterTable format_parameters(Direction direction, const char *name) {
    for (const struct BuiltIn *row = built_ins; row < built_ins + COUNT_OF(built_ins); row++) {
        if (strcmp(row->name, name) != 0) continue;
        if (direction == FOR_OUTPUTTER && row->kind == FORMAT_PARQUET) return parquet_parameters();
        return (ParameterTable){parameters, COUNT_OF(parameters),
                                direction == FOR_EXTRACTOR ? row->reader : row->writer};
    }
    return (ParameterTable){0};
}

static Status find_built_in(Binder *binder, const Node *call, Direction direction, size_t *index) {
    const char *class = direction == FOR_EXTRACTOR ? "Extractors" : "Outputters";
    const char *kind = direction == FOR_EXTRACTOR ? "extractor" : "outputter";
    bool has_owner = call->kind == NODE_METHOD || call->kind == NODE_MEMBER;
    const char *owner = has_owner ? dotted_name(binder, call->children[0]) : NULL;
    if (call->kind == NODE_NEW && strncmp(call->text, class, strlen(class)) == 0)
        return compile_error(call->pos, "a built-in %s is written with no 'new'", kind);
    if (!owner || strcmp(owner, class) != 0 || call->kind != NODE_METHOD)
        return compile_error(call->pos, "expected an %s, such as %s.Csv()", kind, class);
    for (*index = 0; *index < COUNT_OF(built_ins); ++*index)
        if (strcmp(built_ins[*index].name, call->text) == 0 &&
            (direction == FOR_EXTRACTOR || built_ins[*index].writer))
            return STATUS_OK;
    return compile_error(call->pos, "there is no %s.%s; write Csv, Tsv, Text, %sJson or Parquet", class,
                         call->text, direction == FOR_EXTRACTOR ? "MsCsv, " : "");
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

Status bind_format(Binder *binder, const Node *call, Direction direction, FormatCall *bound) {
    size_t index = 0;
    TRY(find_built_in(binder, call, direction, &index));
    const struct BuiltIn *built_in = &built_ins[index];
    TextOptions *options = &bound->format.text;
    memset(bound, 0, sizeof *bound); /* with its padding, as it is sent to other ranks */
    bound->format.kind = built_in->kind;
    bound->max_failures = NO_FAILURE_LIMIT;
    options->delimiter = (uint8_t)built_in->delimiter;
    options->quoting = true;
    options->quote = '"';
    if (direction == FOR_EXTRACTOR) options->today = binder_today(binder);
    if (direction == FOR_OUTPUTTER && built_in->kind == FORMAT_PARQUET) return STATUS_OK;

    ParameterTable table = format_parameters(direction, built_in->name);
    if (table.user == READS_MS_CSV) TRY(start_ms_csv(binder, call, bound, &table.passed));
    TRY(bind_arguments(binder, call, table, bound));
    return status_at(reconcile(bound), call->pos);
}

Status check_file_column(FormatKind format, const Column *column, Direction direction, SourcePos pos) {
    if (type_holds_user(column->type))
        return status_hint(
            compile_error(pos, "a built-in %s cannot take the column '%s' of the user-defined type %s",
                          direction == FOR_EXTRACTOR ? "extractor" : "outputter", column->name,
                          type_name(column->type).text),
            "convert it from or to a string in a SELECT");
    if (format != FORMAT_TEXT || (column->type.id != TYPE_ARRAY && column->type.id != TYPE_MAP))
        return STATUS_OK;
    bool reads = direction == FOR_EXTRACTOR;
    return status_hint(compile_error(pos, "a text %s cannot %s the column '%s', which is a %s",
                                     reads ? "extractor" : "outputter", reads ? "read" : "write",
                                     column->name, type_name(column->type).text),
                       reads ? "read a string, and split it in a SELECT"
                             : "make rows of it with CROSS APPLY EXPLODE, or a string with string.Join");
}
