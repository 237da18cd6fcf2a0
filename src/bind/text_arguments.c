/* The built-in text extractors and outputters, and their arguments. */
#include "bind/binder.h"
#include "bind/suggestion.h"
#include "column/print.h"

#define FOR_BOTH (FOR_EXTRACTOR | FOR_OUTPUTTER)

/* One argument of a call. */
typedef struct Argument {
    Binder *binder;
    Direction direction;
    const char *name;
    const Node *node;
    TextOptions *options;
} Argument;

typedef struct Parameter {
    const char *name;
    int directions;
    Status (*read)(const Argument *argument);
} Parameter;

static Status refuse(const Argument *argument) {
    return compile_error(argument->node->pos, "the argument '%s' is not supported yet", argument->name);
}

static Status refuse_value(const Argument *argument, const char *which) {
    return compile_error(argument->node->pos, "'%s' with %s is not supported yet", argument->name, which);
}

static Status read_value(const Argument *argument, Type type, Value *value) {
    Status status = bind_constant(argument->binder, argument->node, type, value);
    return status_hint(status, "'%s' takes a constant %s%s", argument->name, type_name(type).text,
                       type.id == TYPE_CHAR ? ", in single quotes" : "");
}

static Status read_flag(const Argument *argument, bool *flag) {
    Value value;
    TRY(read_value(argument, type_of(TYPE_BOOL), &value));
    *flag = value.i64;
    return STATUS_OK;
}

static Status read_text(const Argument *argument, const char **text) {
    return status_hint(bind_constant_text(argument->binder, argument->node, text),
                       "'%s' takes a constant string", argument->name);
}

static Status store_text(const Argument *argument, const char *text, char *field, size_t size) {
    size_t length = strlen(text);
    if (length >= size)
        return compile_error(argument->node->pos, "'%s' is longer than the limit of %zu bytes",
                             argument->name, size - 1);
    memcpy(field, text, length + 1);
    return STATUS_OK;
}

static Status read_quoting(const Argument *argument) {
    return read_flag(argument, &argument->options->quoting);
}
static Status read_silent(const Argument *argument) {
    return read_flag(argument, &argument->options->silent);
}
static Status read_header(const Argument *argument) {
    return read_flag(argument, &argument->options->header);
}

static Status read_delimiter(const Argument *argument) {
    Value value;
    TRY(read_value(argument, type_of(TYPE_CHAR), &value));
    if (value.i64 > 127) return refuse_value(argument, "a character outside ASCII");
    argument->options->delimiter = (char)value.i64;
    return STATUS_OK;
}

static Status read_row_delimiter(const Argument *argument) {
    const char *text;
    TRY(read_text(argument, &text));
    if (!text) return STATUS_OK;
    if (strcmp(text, "\r\n") == 0)
        return argument->direction == FOR_OUTPUTTER ? STATUS_OK : refuse_value(argument, "\"\\r\\n\"");
    if ((uint8_t)text[0] > 127) return refuse_value(argument, "a character outside ASCII");
    if (strlen(text) > 1) return compile_error(argument->node->pos, "'rowDelimiter' must be one character");
    argument->options->row_delimiter = text[0];
    return STATUS_OK;
}

static Status read_skipped_rows(const Argument *argument) {
    Value value;
    TRY(read_value(argument, type_of(TYPE_INT), &value));
    if (value.i64 < 0) return compile_error(argument->node->pos, "'skipFirstNRows' cannot be negative");
    argument->options->skipped_lines = value.u64;
    return STATUS_OK;
}

static Status read_null_escape(const Argument *argument) {
    TextOptions *options = argument->options;
    const char *text;
    TRY(read_text(argument, &text));
    options->has_null_escape = text != NULL;
    return text ? store_text(argument, text, options->null_escape, sizeof options->null_escape) : STATUS_OK;
}

static Status read_encoding(const Argument *argument) {
    const char *name;
    TRY(bind_encoding(argument->binder, argument->node, &name));
    return store_text(argument, name, argument->options->encoding, sizeof argument->options->encoding);
}

static Status read_datetime_format(const Argument *argument) {
    TextOptions *options = argument->options;
    const char *format;
    TRY(read_text(argument, &format));
    if (!format || word_is_among(format, " O o ")) return STATUS_OK;
    if (!*format) format = "G"; /* as in .NET */
    Buffer sample = {0};
    Status status = print_datetime(0, format, strlen(format), &sample);
    buffer_free(&sample);
    TRY(status_at(status, argument->node->pos));
    return store_text(argument, format, options->datetime_format, sizeof options->datetime_format);
}

static Status read_escape_character(const Argument *argument) {
    Value value;
    TRY(read_value(argument, type_nullable(type_of(TYPE_CHAR)), &value));
    return value.is_null ? STATUS_OK : refuse(argument);
}

static Status read_quote_character(const Argument *argument) {
    Value value;
    TRY(read_value(argument, type_of(TYPE_CHAR), &value));
    return value.i64 == '"' ? STATUS_OK : refuse(argument);
}

static Status read_char_format(const Argument *argument) {
    const char *format;
    TRY(read_text(argument, &format));
    if (!format || strcmp(format, "uint16") == 0) return STATUS_OK;
    if (strcmp(format, "string") == 0) return refuse_value(argument, "\"string\"");
    return compile_error(argument->node->pos, "'charFormat' must be \"uint16\" or \"string\"");
}

static const Parameter parameters[] = {
    {"delimiter", FOR_BOTH, read_delimiter},
    {"rowDelimiter", FOR_BOTH, read_row_delimiter},
    {"quoting", FOR_BOTH, read_quoting},
    {"nullEscape", FOR_BOTH, read_null_escape},
    {"encoding", FOR_BOTH, read_encoding},
    {"escapeCharacter", FOR_BOTH, read_escape_character},
    {"charFormat", FOR_BOTH, read_char_format},
    {"outputHeader", FOR_OUTPUTTER, read_header},
    {"dateTimeFormat", FOR_OUTPUTTER, read_datetime_format},
    {"silent", FOR_EXTRACTOR, read_silent},
    {"skipFirstNRows", FOR_EXTRACTOR, read_skipped_rows},
    {"quoteCharacter", FOR_EXTRACTOR, read_quote_character},
    {"columnHeaderIndex", FOR_EXTRACTOR, refuse},
    {"columnProjection", FOR_EXTRACTOR, refuse},
    {"culture", FOR_EXTRACTOR, refuse},
    {"rejectsTo", FOR_EXTRACTOR, refuse},
    {"maxFailures", FOR_EXTRACTOR, refuse},
    {"defaultFieldType", FOR_EXTRACTOR, refuse},
};

static const char *class_name(Direction direction) {
    return direction == FOR_EXTRACTOR ? "Extractors" : "Outputters";
}

static Status find_parameter(const Node *call, Direction direction, Name name, size_t *index) {
    if (strcmp(name.text, "delimiter") == 0 && strcmp(call->text, "Text") != 0)
        return compile_error(name.pos, "%s has a fixed delimiter; for another, write %s.Text(delimiter: ...)",
                             call->text, class_name(direction));
    Suggestion suggestion = {.wanted = name.text};
    for (*index = 0; *index < COUNT_OF(parameters); ++*index)
        if ((parameters[*index].directions & direction) && strcmp(parameters[*index].name, name.text) == 0)
            return STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        if (parameters[i].directions & direction) suggestion_consider(&suggestion, parameters[i].name);
    return suggestion_offer(&suggestion, compile_error(name.pos, "%s.%s has no argument '%s'",
                                                       class_name(direction), call->text, name.text));
}

/* Only an encoding may go without its name. One that is written out is checked when it is bound. */
static bool is_encoding(const Binder *binder, const Node *node) {
    const Variable *variable = node->kind == NODE_VARIABLE ? find_variable(binder, node->text) : NULL;
    if (variable) return variable->type.id == TYPE_ENCODING;
    return node->kind == NODE_MEMBER || node->kind == NODE_METHOD || node->kind == NODE_VARIABLE;
}

static Status read_arguments(Binder *binder, const Node *call, Direction direction, TextOptions *options) {
    bool given[COUNT_OF(parameters)] = {false};
    for (size_t i = 1; i < call->child_count; i++) {
        const Node *node = call->children[i];
        bool is_named = node->kind == NODE_NAMED;
        if (!is_named && (i > 1 || !is_encoding(binder, node)))
            return compile_error(node->pos, "this argument needs its name, as in delimiter: ';'");
        Name name = {is_named ? node->text : "encoding", node->pos};
        size_t index = 0;
        TRY(find_parameter(call, direction, name, &index));
        if (given[index]) return compile_error(name.pos, "the argument '%s' is given twice", name.text);
        given[index] = true;
        TRY(parameters[index].read(
            &(Argument){binder, direction, name.text, is_named ? node->children[0] : node, options}));
    }
    return STATUS_OK;
}

static Status check_built_in(Binder *binder, const Node *call, Direction direction) {
    const char *class = class_name(direction), *kind = direction == FOR_EXTRACTOR ? "extractor" : "outputter";
    bool has_owner = call->kind == NODE_METHOD || call->kind == NODE_MEMBER;
    const char *owner = has_owner ? dotted_name(binder, call->children[0]) : NULL;
    Suggestion suggestion = {.wanted = owner ? owner : ""};
    suggestion_consider(&suggestion, class);
    if (call->kind == NODE_NEW && strncmp(call->text, class, strlen(class)) == 0)
        return compile_error(call->pos, "a built-in %s is written with no 'new'", kind);
    if (call->kind == NODE_NEW ||
        (owner && !suggestion.best && !word_is_among(owner, " Extractors Outputters ")))
        return compile_error(call->pos, "user-defined %ss, such as %s, are not supported yet", kind,
                             call->text);
    if (!owner || strcmp(owner, class) != 0 || call->kind != NODE_METHOD)
        return compile_error(call->pos, "expected an %s, such as %s.Csv()", kind, class);
    if (word_is_among(call->text, " Csv Tsv Text Json Parquet ")) return STATUS_OK;
    if (word_is_among(call->text, " Json Parquet MsCsv "))
        return compile_error(call->pos, "%s.%s is not supported yet", class, call->text);
    return compile_error(call->pos, "there is no %s.%s; write Csv, Tsv or Text", class, call->text);
}

Status bind_format(Binder *binder, const Node *call, Direction direction, FormatCall *bound) {
    TRY(check_built_in(binder, call, direction));
    TextOptions *options = &bound->format.text;
    memset(bound, 0, sizeof *bound); /* with its padding, as it is sent to other ranks */
    options->delimiter = strcmp(call->text, "Tsv") == 0 ? '\t' : ',';
    options->quoting = true;
    options->quote = '"';
    bound->max_failures = NO_FAILURE_LIMIT;
    bound->format.kind = strcmp(call->text, "Json") == 0      ? FORMAT_JSON
                         : strcmp(call->text, "Parquet") == 0 ? FORMAT_PARQUET
                                                              : FORMAT_TEXT;
    if (bound->format.kind != FORMAT_PARQUET) TRY(read_arguments(binder, call, direction, options));
    if (options->quoting && (options->delimiter == '"' || options->row_delimiter == '"'))
        return compile_error(call->pos, "a quote can be a delimiter only with quoting: false");
    if (direction == FOR_EXTRACTOR) options->today = binder_today(binder);
    return STATUS_OK;
}

Status check_file_column(FormatKind format, const Column *column, Direction direction, SourcePos pos) {
    if (format != FORMAT_TEXT || (column->type.id != TYPE_ARRAY && column->type.id != TYPE_MAP))
        return STATUS_OK;
    bool reads = direction == FOR_EXTRACTOR;
    return status_hint(compile_error(pos, "a text %s cannot %s the column '%s', which is a %s",
                                     reads ? "extractor" : "outputter", reads ? "read" : "write",
                                     column->name, type_name(column->type).text),
                       reads ? "read a string, and split it in a SELECT"
                             : "make rows of it with CROSS APPLY EXPLODE, or a string with string.Join");
}
