/* The built-in extractors and outputters: what may follow USING with no C#. */
#include "bind/formats.h"

#include "bind/text_arguments.h"
#include "column/shape.h"

typedef struct BuiltIn {
    const char *name;
    FormatKind kind;
    char delimiter;
    uint32_t reader, writer; /* its bit among the users of text_parameters; 0 if there is no such built-in */
} BuiltIn;

static const BuiltIn built_ins[] = {
    {"Csv", FORMAT_TEXT, ',', READS_CSV, WRITES_CSV},
    {"Tsv", FORMAT_TEXT, '\t', READS_CSV, WRITES_CSV},
    {"Text", FORMAT_TEXT, ',', READS_TEXT, WRITES_TEXT},
    {"MsCsv", FORMAT_TEXT, ',', READS_MS_CSV, 0},
    {"Json", FORMAT_JSON, ',', TAKES_NONE, TAKES_NONE},
    {"Parquet", FORMAT_PARQUET, ',', TAKES_NONE, TAKES_NONE},
};

static uint32_t user_of(const BuiltIn *row, Direction direction) {
    return direction == FOR_EXTRACTOR ? row->reader : row->writer;
}

static const BuiltIn *built_in_named(const char *name) {
    for (const BuiltIn *row = built_ins; row < built_ins + COUNT_OF(built_ins); row++)
        if (strcmp(row->name, name) == 0) return row;
    return NULL;
}

bool is_built_in_format(const char *name) { return built_in_named(name) != NULL; }

const char *built_in_format(Direction direction, size_t index) {
    for (const BuiltIn *row = built_ins; row < built_ins + COUNT_OF(built_ins); row++)
        if (user_of(row, direction) && index-- == 0) return row->name;
    return NULL;
}

ParameterTable format_parameters(Direction direction, const char *name) {
    const BuiltIn *row = built_in_named(name);
    if (!row) return (ParameterTable){0};
    if (direction == FOR_OUTPUTTER && row->kind == FORMAT_PARQUET) return parquet_parameters();
    return text_parameters(user_of(row, direction));
}

static const char *class_of(Direction direction) {
    return direction == FOR_EXTRACTOR ? "Extractors" : "Outputters";
}
static const char *noun_of(Direction direction) {
    return direction == FOR_EXTRACTOR ? "extractor" : "outputter";
}

/* Fails unless it is a call of some method of the class. */
static Status check_form(Binder *binder, const Node *call, Direction direction) {
    const char *class = class_of(direction);
    if (call->kind == NODE_NEW && has_prefix(call->text, class))
        return compile_error(call->pos, "a built-in %s is written with no 'new'", noun_of(direction));
    const char *owner = call->kind == NODE_METHOD ? dotted_name(binder, call->children[0]) : NULL;
    if (owner && strcmp(owner, class) == 0) return STATUS_OK;
    return compile_error(call->pos, "expected an %s, such as %s.Csv()", noun_of(direction), class);
}

static Status unknown_format(Binder *binder, const Node *call, Direction direction) {
    const char *names = built_in_format(direction, 0), *name;
    for (size_t i = 1; (name = built_in_format(direction, i)); i++)
        names = arena_printf(binder->arena, "%s%s%s", names,
                             built_in_format(direction, i + 1) ? ", " : " or ", name);
    return compile_error(call->pos, "there is no %s.%s; write %s", class_of(direction), call->text, names);
}

void start_format(FormatKind kind, FormatCall *bound) {
    memset(bound, 0, sizeof *bound); /* with its padding, as it is sent to other ranks */
    bound->format.kind = kind;
    bound->max_failures = NO_FAILURE_LIMIT;
}

Status bind_format(Binder *binder, const Node *call, Direction direction, FormatCall *bound) {
    TRY(check_form(binder, call, direction));
    const BuiltIn *row = built_in_named(call->text);
    if (!row || !user_of(row, direction)) return unknown_format(binder, call, direction);
    start_format(row->kind, bound);
    TextOptions *options = &bound->format.text;
    options->delimiter = (uint8_t)row->delimiter;
    options->quoting = true;
    options->quote = '"';
    if (direction == FOR_EXTRACTOR) options->today = binder_today(binder);
    if (direction == FOR_OUTPUTTER && row->kind == FORMAT_PARQUET) return STATUS_OK;
    return bind_text_arguments(binder, call, user_of(row, direction), bound);
}

Status check_file_column(FormatKind format, const Column *column, Direction direction, SourcePos pos) {
    if (type_holds_user(column->type))
        return status_hint(
            compile_error(pos, "a built-in %s cannot take the column '%s' of the user-defined type %s",
                          noun_of(direction), column->name, type_name(column->type).text),
            "convert it from or to a string in a SELECT");
    if (format != FORMAT_TEXT || (column->type.id != TYPE_ARRAY && column->type.id != TYPE_MAP))
        return STATUS_OK;
    bool reads = direction == FOR_EXTRACTOR;
    return status_hint(compile_error(pos, "a text %s cannot %s the column '%s', which is a %s",
                                     noun_of(direction), reads ? "read" : "write", column->name,
                                     type_name(column->type).text),
                       reads ? "read a string, and split it in a SELECT"
                             : "make rows of it with CROSS APPLY EXPLODE, or a string with string.Join");
}
