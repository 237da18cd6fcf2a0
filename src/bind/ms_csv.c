/* The argument of Extractors.MsCsv: an `ms.csv` object of LinkedIn's data-integration-library. */
#include <jansson.h>

#include "bind/suggestion.h"
#include "bind/text_arguments.h"
#include "column/bytes.h"
#include "column/cursor.h"
#include "column/number_parse.h"

typedef struct Settings {
    Arena *arena;
    FormatCall *bound;
    TextOptions *options;
    int64_t lines_to_skip; /* -1 if it is not given */
    const char *key;       /* the one that is being read */
    const char *text;      /* its value, which may have been a JSON number or bool */
} Settings;

static Status bad_value(const Settings *settings, const char *expected) {
    return compile_error(0, "'%s' must be %s, not %s", settings->key, expected,
                         quote_value(settings->text, strlen(settings->text)).text);
}

/* White space around a character does not count, unless it is the character. */
static Status read_character(const Settings *settings, uint32_t *point) {
    if (text_is_character(settings->text, point)) return STATUS_OK;
    Cursor cursor = cursor_trimmed(settings->text, strlen(settings->text));
    if (text_is_character(arena_text(settings->arena, cursor.at, cursor_left(&cursor)), point))
        return STATUS_OK;
    uint8_t code[2];
    if (cursor_take_word(&cursor, "u") && cursor_left(&cursor) == 4 && hex_read(cursor.at, 2, (char *)code)) {
        *point = (uint32_t)code[0] << 8 | code[1];
        return STATUS_OK;
    }
    return bad_value(settings, "one character, or u and four hex digits");
}

static Status read_number(const Settings *settings, int64_t least, int64_t *number) {
    uint64_t word;
    if (parse_integer(TYPE_INT, settings->text, strlen(settings->text), &word) != PARSE_OK ||
        (int64_t)word < least)
        return bad_value(settings, least ? "a whole number, from -1 up" : "a whole number, from 0 up");
    *number = (int64_t)word;
    return STATUS_OK;
}

static Status read_separator(Settings *settings) {
    return read_character(settings, &settings->options->delimiter);
}
static Status read_quote(Settings *settings) { return read_character(settings, &settings->options->quote); }
static Status read_escape(Settings *settings) { return read_character(settings, &settings->options->escape); }
static Status read_lines(Settings *settings) { return read_number(settings, 0, &settings->lines_to_skip); }
static Status read_type(Settings *settings) { return set_default_type(settings->text, settings->bound); }

static Status read_projection(Settings *settings) {
    return set_projection(settings->arena, settings->text, settings->bound);
}

static Status read_record_separator(Settings *settings) {
    if (strcmp(settings->text, "\r\n") == 0)
        return set_row_delimiter(settings->key, settings->text, settings->options);
    TRY(read_character(settings, &settings->options->row_delimiter));
    return settings->options->row_delimiter ? STATUS_OK : bad_value(settings, "another character");
}

static Status read_header_index(Settings *settings) {
    int64_t index = 0;
    TRY(read_number(settings, -1, &index));
    settings->options->has_header = index >= 0;
    settings->options->header_line = MAX(index, 0);
    return STATUS_OK;
}

static Status read_max_failures(Settings *settings) {
    int64_t count = 0;
    TRY(read_number(settings, 0, &count));
    settings->bound->max_failures = count;
    settings->options->drops_bad_rows = count > 0;
    return STATUS_OK;
}

static Status read_keep_null(Settings *settings) {
    bool keeps;
    if (!parse_bool(settings->text, strlen(settings->text), &keeps))
        return bad_value(settings, "true or false");
    settings->options->null_word_is_null = !keeps;
    return STATUS_OK;
}

static const struct {
    const char *name;
    Status (*read)(Settings *settings);
} keys[] = {
    {"fieldSeparator", read_separator},       {"quoteCharacter", read_quote},
    {"escapeCharacter", read_escape},         {"recordSeparator", read_record_separator},
    {"columnHeaderIndex", read_header_index}, {"linesToSkip", read_lines},
    {"columnProjection", read_projection},    {"defaultFieldType", read_type},
    {"maxFailures", read_max_failures},       {"keepNullString", read_keep_null},
};

static const char *text_of_json(const json_t *value, Arena *arena) {
    if (json_is_string(value)) return json_string_value(value);
    size_t size = json_dumpb(value, NULL, 0, JSON_ENCODE_ANY);
    char *text = arena_zeroed(arena, size + 1);
    json_dumpb(value, text, size, JSON_ENCODE_ANY);
    return text;
}

/* A null or an empty string leaves the default. */
static Status read_key(Settings *settings, const char *key, const json_t *value) {
    Suggestion suggestion = {.wanted = key};
    settings->key = key;
    settings->text = text_of_json(value, settings->arena);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (strcmp(keys[i].name, key) == 0)
            return json_is_null(value) || !*settings->text ? STATUS_OK : keys[i].read(settings);
        suggestion_consider(&suggestion, keys[i].name);
    }
    const char *names = keys[0].name;
    for (size_t i = 1; i < COUNT_OF(keys); i++)
        names = arena_printf(settings->arena, "%s, %s", names, keys[i].name);
    Status failure = compile_error(0, "ms.csv has no key %s", quote_value(key, strlen(key)).text);
    return status_hint(suggestion_offer(&suggestion, failure), "its keys are %s", names);
}

static Status read_object(Settings *settings, json_t *object) {
    if (!json_is_object(object)) return compile_error(0, "the argument of MsCsv must be a JSON object");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        TRY(read_key(settings, json_object_iter_key(at), json_object_iter_value(at)));
    TextOptions *options = settings->options;
    int64_t least = options->has_header ? (int64_t)options->header_line + 1 : 0;
    if (settings->lines_to_skip >= 0 && settings->lines_to_skip < least)
        return compile_error(0, "'linesToSkip' must be greater than 'columnHeaderIndex', to pass the header");
    options->skipped_lines = MAX(settings->lines_to_skip, least);
    return STATUS_OK;
}

Status bind_ms_csv(Binder *binder, const Node *node, FormatCall *bound) {
    const char *text;
    TRY(argument_text(&(Argument){binder, "MsCsv", node}, &text));
    json_error_t error;
    json_t *object = json_loads(text ? text : "null", JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    if (!object)
        return compile_error(node->pos, "the argument of MsCsv is not valid JSON, at character %d: %s",
                             error.position, error.text);
    Status status = read_object(&(Settings){binder->arena, bound, &bound->format.text, -1}, object);
    json_decref(object);
    return status_at(status, node->pos);
}
