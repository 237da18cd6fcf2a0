/* Spark's get_json_object. A text that is no JSON, a path that is none, and a path that leads nowhere all
 * give null. */
#include "column/cursor.h"
#include "column/json_strings.h"
#include "column/number_parse.h"
#include "column/shape.h"
#include "column/sql_spelling.h"
#include "expr/sql_kernel.h"
#include "expr/text.h"

/* `.name` or `['name']`, `[index]`, or `[*]`. */
typedef struct Step {
    JsonKind within;
    Cursor name;
    int index; /* -1 for every item */
} Step;

static bool take_step(Cursor *path, Step *step) {
    *step = (Step){JSON_LIST, .index = -1};
    bool is_quoted = cursor_take_word(path, "['");
    if (is_quoted || cursor_take(path, '.')) {
        const char *begin = path->at;
        while (!cursor_done(path) && (is_quoted ? *path->at != '\'' : *path->at != '.' && *path->at != '['))
            path->at++;
        *step = (Step){JSON_MEMBERS, {begin, path->at}};
        return path->at > begin && (!is_quoted || cursor_take_word(path, "']"));
    }
    return cursor_take(path, '[') && (cursor_take(path, '*') || cursor_take_number(path, &step->index)) &&
           cursor_take(path, ']');
}

typedef struct Search {
    const char *text;
    Arena *scratch;
    Buffer *out;
} Search;

/* Compactly, with numbers and escapes spelled anew. */
static Status append_json(const Search *search, JsonSpan span) {
    const char *bytes = json_bytes(search->text, span);
    Buffer *out = search->out;
    if (json_is_string(span.kind))
        return spell_value(SPELL_JSON, sql_type(TYPE_STRING),
                           (Value){.str = json_text(search->text, span, search->scratch)}, out);
    if (span.kind == JSON_NUMBER && strspn(bytes, "-0123456789") < json_length(span)) {
        Value number = {0};
        parse_real(TYPE_DOUBLE, REAL_RULES_PARSE, bytes, json_length(span), &number.f64);
        return spell_value(SPELL_JSON, sql_type(TYPE_DOUBLE), number, out);
    }
    if (span.kind < JSON_LIST) {
        bool is_minus_zero = bytes[0] == '-' && bytes[1] == '0';
        buffer_append(out, bytes + is_minus_zero, json_length(span) - is_minus_zero);
        return STATUS_OK;
    }
    JsonItems items = json_items(search->text, span);
    JsonSpan key, value;
    buffer_append(out, bytes, 1);
    for (size_t k = 0; json_next_item(&items, span.kind == JSON_MEMBERS ? &key : NULL, &value); k++) {
        buffer_append(out, ",", k > 0);
        if (span.kind == JSON_MEMBERS) TRY(append_json(search, key));
        buffer_append(out, ":", span.kind == JSON_MEMBERS);
        TRY(append_json(search, value));
    }
    buffer_append(out, bytes + json_length(span) - 1, 1);
    return STATUS_OK;
}

/* Where a value that is found stands. */
typedef enum Place {
    ALONE,     /* so a string has no quotes */
    LISTED,    /* in the list of a [*] */
    FLATTENED, /* in the list of [*][*], which takes an array's items one by one */
} Place;

static void append_separator(Buffer *out) {
    buffer_append(out, ",", out->size > 0 && out->bytes[out->size - 1] != '[');
}

static Status append_found(const Search *search, JsonSpan span, Place place) {
    append_separator(search->out);
    if (place != ALONE || !json_is_string(span.kind)) return append_json(search, span);
    Str s = json_text(search->text, span, search->scratch);
    buffer_append(search->out, str_bytes(&s), str_length(&s));
    return STATUS_OK;
}

static bool has_name(const Search *search, JsonSpan key, Cursor name) {
    Str given = json_text(search->text, key, search->scratch), wanted = str_view(name.at, cursor_left(&name));
    return str_equal(&given, &wanted);
}

static Status follow(const Search *search, JsonSpan span, Cursor path, Place place, bool *found);

/* `count` gets how many items lead to something. */
static Status follow_each(const Search *search, JsonSpan list, Cursor path, Place place, size_t *count) {
    JsonItems items = json_items(search->text, list);
    *count = 0;
    for (JsonSpan item; json_next_item(&items, NULL, &item);) {
        bool found;
        TRY(follow(search, item, path, place, &found));
        *count += found;
    }
    return STATUS_OK;
}

/* The outermost [*] has no brackets around one value, and gives nothing for none. */
static Status follow_wildcard(const Search *search, JsonSpan list, Cursor path, Place place, size_t *count) {
    Buffer *out = search->out;
    bool flattens = cursor_take_word(&path, "[*]");
    size_t before = out->size;
    append_separator(out);
    size_t start = out->size;
    buffer_append(out, "[", 1);
    TRY(follow_each(search, list, path, flattens || place == FLATTENED ? FLATTENED : LISTED, count));
    if (flattens || place == LISTED || *count > 1)
        buffer_append(out, "]", 1);
    else if (*count == 0)
        out->size = before;
    else
        memmove(out->bytes + start, out->bytes + start + 1, --out->size - start);
    return STATUS_OK;
}

static Status follow_one(const Search *search, JsonSpan span, Step step, Cursor path, Place place,
                         bool *found) {
    bool is_list = span.kind == JSON_LIST;
    Cursor ahead = path;
    if (is_list && cursor_take_word(&ahead, "[*]")) place = LISTED;
    JsonItems items = json_items(search->text, span);
    JsonSpan key, value;
    for (int k = 0; !*found && json_next_item(&items, is_list ? NULL : &key, &value); k++)
        if (is_list ? step.index == k : value.kind != JSON_NIL && has_name(search, key, step.name))
            TRY(follow(search, value, path, place, found));
    return STATUS_OK;
}

static Status follow(const Search *search, JsonSpan span, Cursor path, Place place, bool *found) {
    Step step;
    size_t count = 0;
    *found = false;
    if (take_step(&path, &step)) {
        if (span.kind != step.within) return STATUS_OK;
        if (step.index >= 0) return follow_one(search, span, step, path, place, found);
        TRY(follow_wildcard(search, span, path, place, &count));
    } else if (place == FLATTENED && span.kind == JSON_LIST) {
        TRY(follow_each(search, span, path, place, &count));
    } else {
        TRY(append_found(search, span, place));
        count = 1;
    }
    *found = count > 0;
    return STATUS_OK;
}

static bool are_steps(Cursor path) {
    for (Step step; !cursor_done(&path);)
        if (!take_step(&path, &step)) return false;
    return true;
}

SCRATCH_KERNEL(get_json_object) {
    Text json = arg_points(call, 0, i), written = arg_points(call, 1, i);
    Cursor path = {written.bytes, written.bytes + written.size};
    TRY(text_begin(call, json.size));
    char *text = arena_bytes(scratch, json.size + 1 + JSON_PADDING);
    memset(mempcpy(text, json.bytes, json.size), 0, 1 + JSON_PADDING);
    JsonCursor cursor = {text, true};
    JsonSpan whole;
    bool found = false;
    if (cursor_take(&path, '$') && are_steps(path) &&
        json_pass_value(&cursor, json_pass_space(&cursor, text), 0, &whole))
        TRY(follow(&(Search){text, scratch, call->buffer}, whole, path, ALONE, &found));
    TRY(text_allow(call->buffer->size));
    out->str[i] = text_end(call);
    return null_unless(found, call, i, out);
}

const Builtin sql_json_builtins[] = {
    SQL_FUNCTION("get_json_object", get_json_object, .result = TYPE_STRING, {TYPE_STRING, TYPE_STRING}),
    {0},
};
