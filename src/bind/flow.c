#include "bind/flow.h"

#include <jansson.h>
#include <strings.h>

#include "bind/suggestion.h"
#include "bind/text_arguments.h"
#include "column/name_index.h"
#include "column/sql_parse.h"

#define JSON_BLANKS " \t\r\n"

/* A value in the file, with the way to it. */
typedef struct Entry {
    const struct Entry *parent; /* NULL for the whole file */
    const char *key;
    json_t *value; /* NULL if the key is missing */
    const Script *file;
    Arena *arena;
} Entry;

static Entry entry_in(const Entry *parent, const char *key) {
    return (Entry){parent, key, json_object_get(parent->value, key), parent->file, parent->arena};
}

/* "sinks.lake.path" */
static const char *path_of(const Entry *entry) {
    if (!entry->parent) return "";
    return arena_printf(entry->arena, "%s%s%s", path_of(entry->parent), entry->parent->parent ? "." : "",
                        entry->key);
}

/* Passes over one value, and the punctuation after it. Says whether it is the string `text`. */
static bool pass_value(const Script *file, const char **at, const char *text) {
    json_error_t end;
    json_t *value =
        json_loadb(*at, file->text + file->length - *at, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &end);
    bool matches = json_is_string(value) && strcmp(json_string_value(value), text) == 0;
    json_decref(value);
    *at += end.position;
    *at += strspn(*at, JSON_BLANKS ":,");
    return matches;
}

/* Where the value starts, or its object does if it is missing. Jansson keeps no places. */
static const char *start_of(const Entry *entry) {
    if (!entry->parent) return entry->file->text + strspn(entry->file->text, JSON_BLANKS);
    const char *at = start_of(entry->parent);
    if (!entry->value) return at;
    for (at++; !pass_value(entry->file, &at, entry->key);) pass_value(entry->file, &at, "");
    return at;
}

static Status placed(const Entry *entry, Status failure) {
    const Script *file = entry->file;
    error_set_place(failure.error, file->name, script_locate(file, start_of(entry) - file->text + 1).line);
    return failure;
}

static Status must_be(const Entry *entry, const char *what) {
    if (!entry->parent) return placed(entry, compile_error(0, "a flow file must hold %s", what));
    return placed(entry, compile_error(0, entry->value ? "'%s' must be %s" : "'%s' is missing; it must be %s",
                                       path_of(entry), what));
}

/* `keys` ends with NULL. */
static Status check_keys(const Entry *object, const char *const *keys) {
    if (!json_is_object(object->value)) return must_be(object, "an object");
    const char *key;
    json_t *value;
    json_object_foreach(object->value, key, value) {
        Suggestion suggestion = {.wanted = key};
        const char *const *known = keys, *list = "";
        for (; *known && strcmp(*known, key) != 0; known++) {
            suggestion_consider(&suggestion, *known);
            list = arena_printf(object->arena, "%s%s%s", list, *list ? ", " : "", *known);
        }
        if (*known) continue;
        Entry unknown = entry_in(object, key);
        Status failure =
            suggestion_offer(&suggestion, compile_error(0, "unknown key '%s'", path_of(&unknown)));
        return placed(&unknown, status_hint(failure, "the keys here are %s", list));
    }
    return STATUS_OK;
}
#define CHECK_KEYS(object, ...) check_keys(object, (const char *const[]){__VA_ARGS__, NULL})

static const char *keep_text(const Entry *owner, const char *text) {
    return text ? arena_text(owner->arena, text, strlen(text)) : NULL;
}

static Status read_text(const Entry *object, const char *key, const char **text) {
    Entry entry = entry_in(object, key);
    *text = keep_text(object, json_string_value(entry.value));
    return *text && **text ? STATUS_OK : must_be(&entry, "a string that is not empty");
}

/* `*text` stays as it is if the key is missing. */
static Status read_optional_text(const Entry *object, const char *key, const char **text) {
    return json_object_get(object->value, key) ? read_text(object, key, text) : STATUS_OK;
}

/* `formats` ends with NULL, and `list` names them all. */
static Status read_format(const Entry *object, const char *const *formats, const char *list, size_t *index) {
    Entry entry = entry_in(object, "format");
    const char *given = json_string_value(entry.value);
    for (*index = 0; given && formats[*index]; ++*index)
        if (strcmp(formats[*index], given) == 0) return STATUS_OK;
    if (given) list = arena_printf(object->arena, "%s, not %s", list, quote_value(given, strlen(given)).text);
    return must_be(&entry, list);
}

static Status check_format(const Entry *object, const char *format) {
    return read_format(object, (const char *const[]){format, NULL}, format, &(size_t){0});
}

static Status read_input(const Entry *entry, FlowInput *input) {
    TRY(CHECK_KEYS(entry, "path", "format", "timestampColumn"));
    TRY(read_text(entry, "path", &input->path));
    TRY(check_format(entry, "json"));
    return read_optional_text(entry, "timestampColumn", &input->timestamp_column);
}

static Status read_reference(const Entry *entry, Flow *flow) {
    FlowReference reference = {keep_text(entry, entry->key), .delimiter = ","};
    if (strcasecmp(reference.name, FLOW_INPUT) == 0)
        return placed(entry, compile_error(0, "a reference table cannot be named " FLOW_INPUT));
    TRY(CHECK_KEYS(entry, "path", "format", "delimiter"));
    TRY(read_text(entry, "path", &reference.path));
    TRY(check_format(entry, "csv"));
    TRY(read_optional_text(entry, "delimiter", &reference.delimiter));
    Entry delimiter = entry_in(entry, "delimiter");
    if (!text_is_character(reference.delimiter, &(uint32_t){0}) || strchr("\"\r\n", *reference.delimiter))
        return must_be(&delimiter, "one character, and no quote or line break");
    ARENA_PUSH(entry->arena, flow->references, flow->reference_count, reference);
    return STATUS_OK;
}

/* Azure's name for the service that a word stands for, or NULL. */
static const char *service_in(const char *word) {
    if (!word) return NULL;
    if (strcasestr(word, "cosmos")) return "Cosmos DB";
    if (strcasestr(word, "event") && strcasestr(word, "hub")) return "Event Hubs";
    return strcasestr(word, "blob") ? "blob storage" : NULL;
}

/* Data Accelerator tells the kind of a sink by a key, or by the value of `type`. */
static Status check_not_of_azure(const Entry *sink) {
    const char *key;
    json_t *value;
    json_object_foreach(sink->value, key, value) {
        const char *service =
            service_in(word_is_among(key, " format type ") ? json_string_value(value) : key);
        if (service)
            return placed(
                sink, compile_error(0,
                                    "the sink '%s' is for %s, which cannot be written here; give that name "
                                    "a file or a command sink, and load from there",
                                    sink->key, service));
    }
    return STATUS_OK;
}

static Status read_command(const Entry *entry, FlowSink *sink) {
    TRY(CHECK_KEYS(entry, "command", "format"));
    if (json_object_get(entry->value, "format")) TRY(check_format(entry, "json"));
    Entry command = entry_in(entry, "command");
    size_t count = json_array_size(command.value), i = 0;
    const char **words = ARENA_NEW(entry->arena, const char *, count + 1);
    while (i < count && (words[i] = keep_text(entry, json_string_value(json_array_get(command.value, i)))))
        i++;
    sink->kind = SINK_COMMAND;
    sink->command = words;
    return i == count && i > 0 && *words[0]
               ? STATUS_OK
               : must_be(&command, "an array of strings: a program and its arguments");
}

static Status read_file_sink(const Entry *entry, FlowSink *sink) {
    static const char *const formats[] = {
        [SINK_JSON] = "json", [SINK_CSV] = "csv", [SINK_PARQUET] = "parquet", [SINK_SQLITE] = "sqlite", NULL};
    size_t kind;
    TRY(CHECK_KEYS(entry, "format", "path", "table", "command"));
    TRY(read_format(entry, formats, "json, csv, parquet or sqlite", &kind));
    sink->kind = (FlowSinkKind)kind;
    TRY(read_text(entry, "path", &sink->path));
    return sink->kind == SINK_SQLITE ? read_text(entry, "table", &sink->table)
                                     : CHECK_KEYS(entry, "format", "path");
}

static Status read_sink(const Entry *entry, Flow *flow) {
    FlowSink sink = {keep_text(entry, entry->key)};
    TRY(check_not_of_azure(entry));
    TRY(json_object_get(entry->value, "command") ? read_command(entry, &sink) : read_file_sink(entry, &sink));
    ARENA_PUSH(entry->arena, flow->sinks, flow->sink_count, sink);
    return STATUS_OK;
}

/* An object whose keys are names that a script uses. */
static Status read_each(const Entry *object, Status (*read_one)(const Entry *, Flow *), Flow *flow) {
    if (!json_is_object(object->value)) return must_be(object, "an object");
    NameIndex names = {0};
    const char *key;
    json_t *value;
    json_object_foreach(object->value, key, value) {
        Entry entry = entry_in(object, key);
        name_index_add(&names, key, object->arena);
        size_t same = name_index_find(&names, key, names.count - 1);
        if (same != LOOKUP_END)
            return placed(&entry, compile_error(0, "'%s' has both '%s' and '%s', but names ignore case",
                                                object->key, names.names[same], key));
        TRY(read_one(&entry, flow));
    }
    return STATUS_OK;
}

static Status read_flow(const Entry *root, Flow *flow) {
    TRY(CHECK_KEYS(root, "name", "batchTime", "input", "reference", "sinks"));
    Entry name = entry_in(root, "name"), time = entry_in(root, "batchTime"), input = entry_in(root, "input"),
          references = entry_in(root, "reference"), sinks = entry_in(root, "sinks");
    if (name.value && !(flow->name = keep_text(root, json_string_value(name.value))))
        return must_be(&name, "a string");
    flow->has_batch_time = time.value;
    if (time.value && (!json_is_string(time.value) ||
                       !sql_parse_timestamp(json_string_value(time.value), json_string_length(time.value),
                                            &flow->batch_time)))
        return must_be(&time, "a time, such as \"2025-03-01T12:00:00Z\"");
    TRY(read_input(&input, &flow->input));
    if (references.value) TRY(read_each(&references, read_reference, flow));
    return read_each(&sinks, read_sink, flow);
}

Status flow_parse(const Script *file, Arena *arena, Flow *flow) {
    *flow = (Flow){file->name, file->text, ""};
    json_error_t fault;
    Entry root = {.value = json_loadb(file->text, file->length, JSON_REJECT_DUPLICATES, &fault), file, arena};
    Status status =
        root.value ? read_flow(&root, flow) : compile_error(0, "this is not valid JSON: %s", fault.text);
    if (!root.value) error_set_place(status.error, file->name, MAX(fault.line, 1));
    json_decref(root.value);
    return status;
}

Status flow_load(const char *path, Arena *arena, Flow *flow) {
    Script file;
    TRY(script_load_as("the flow file", path, arena, &file));
    return flow_parse(&file, arena, flow);
}
