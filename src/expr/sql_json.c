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
    bool takes_all; /* the path has [*], so what is found is listed as JSON */
    size_t found;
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

static Status append_found(Search *search, JsonSpan span) {
    buffer_append(search->out, ",", search->found++ > 0);
    if (search->takes_all || !json_is_string(span.kind)) return append_json(search, span);
    Str s = json_text(search->text, span, search->scratch);
    buffer_append(search->out, str_bytes(&s), str_length(&s));
    return STATUS_OK;
}

static bool has_name(const Search *search, JsonSpan key, Cursor name) {
    Str given = json_text(search->text, key, search->scratch), wanted = str_view(name.at, cursor_left(&name));
    return str_equal(&given, &wanted);
}

static Status follow(Search *search, JsonSpan span, Cursor path) {
    Step step;
    if (!take_step(&path, &step)) return append_found(search, span);
    if (span.kind != step.within) return STATUS_OK;
    JsonItems items = json_items(search->text, span);
    JsonSpan key, value;
    bool is_list = span.kind == JSON_LIST;
    size_t before = search->found;
    for (int k = 0; json_next_item(&items, is_list ? NULL : &key, &value); k++) {
        bool leads_on = is_list ? step.index < 0 || step.index == k
                                : value.kind != JSON_NIL && has_name(search, key, step.name);
        if (leads_on) TRY(follow(search, value, path));
        if (search->found > before && step.index >= 0) break;
    }
    return STATUS_OK;
}

typedef struct Outline {
    int wildcards;     /* -1 if it is no path */
    bool always_lists; /* [*] follows an index, so Spark puts even one value in brackets */
} Outline;

static Outline outline_of(Cursor path) {
    Outline outline = {0};
    if (!cursor_take(&path, '$')) return (Outline){-1};
    for (Step step, before = {0}; !cursor_done(&path); before = step) {
        if (!take_step(&path, &step)) return (Outline){-1};
        outline.wildcards += step.index < 0;
        outline.always_lists |= step.index < 0 && before.within == JSON_LIST;
    }
    return outline;
}

SCRATCH_KERNEL(get_json_object) {
    Text json = arg_points(call, 0, i), written = arg_points(call, 1, i);
    Cursor path = {written.bytes, written.bytes + written.size};
    Outline outline = outline_of(path);
    if (outline.wildcards > 1)
        return run_error("the JSON path %s has more than one [*], which is not supported",
                         arg_shown(call, 1, i).text);
    TRY(text_begin(call, json.size));
    char *text = arena_bytes(scratch, json.size + 1 + JSON_PADDING);
    memset(mempcpy(text, json.bytes, json.size), 0, 1 + JSON_PADDING);
    JsonCursor cursor = {text, true};
    JsonSpan whole;
    Search search = {text, scratch, call->buffer, outline.wildcards > 0};
    buffer_append(search.out, "[", 1);
    if (outline.wildcards >= 0 && json_pass_value(&cursor, json_pass_space(&cursor, text), 0, &whole))
        TRY(follow(&search, whole, (Cursor){path.at + 1, path.end}));
    buffer_append(search.out, "]", 1);
    size_t brackets = search.found < 2 && !outline.always_lists; /* to leave out, at each end */
    TRY(text_allow(search.out->size));
    out->str[i] =
        str_keep(str_view(search.out->bytes + brackets, search.out->size - 2 * brackets), call->text);
    return null_unless(search.found > 0, call, i, out);
}

const Builtin sql_json_builtins[] = {
    SQL_FAILING("get_json_object", get_json_object, .result = TYPE_STRING, {TYPE_STRING, TYPE_STRING}),
    SQL_FUNCTION("get_json_object", get_json_object),
    {0},
};
