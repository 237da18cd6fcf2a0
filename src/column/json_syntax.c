#include "column/json_syntax.h"

#include "column/bytes.h"
#include "column/cursor.h"

const char json_too_deep[] = "less nesting";

/* Of a character that is not ASCII, or 0 if it is not UTF-8. */
static size_t character_size(const char *at) {
    uint8_t lead = at[0], second = at[1];
    if (lead < 0xC2 || !utf8_is_trail(at[1])) return 0;
    if (lead < 0xE0) return 2;
    if (!utf8_is_trail(at[2])) return 0;
    if (lead < 0xF0) return (lead == 0xE0 && second < 0xA0) || (lead == 0xED && second >= 0xA0) ? 0 : 3;
    if (!utf8_is_trail(at[3]) || lead > 0xF4) return 0;
    return (lead == 0xF0 && second < 0x90) || (lead == 0xF4 && second >= 0x90) ? 0 : 4;
}

/* 0 if there is no such escape. */
static size_t escape_size(const char *at) {
    static const bool is_simple[256] = {
        ['"'] = 1, ['\\'] = 1, ['/'] = 1, ['b'] = 1, ['f'] = 1, ['n'] = 1, ['r'] = 1, ['t'] = 1};
    if (is_simple[(uint8_t)at[1]]) return 2;
    if (at[1] != 'u') return 0;
    return (hex_value(at[2]) | hex_value(at[3]) | hex_value(at[4]) | hex_value(at[5])) < 16 ? 6 : 0;
}

const char *json_pass_hard_string(JsonCursor *cursor, const char *at, JsonKind *kind) {
    for (size_t size; *at != '"'; at = json_next_stop(at)) {
        if (*at == '\\') {
            *kind = JSON_ESCAPED;
            if (!(size = escape_size(at))) return json_fail(cursor, at, "an escape such as \\n or \\u00e9");
            at += size;
        } else if (*at & 0x80) {
            for (; *at & 0x80; at += size)
                if (!(size = character_size(at))) return json_fail(cursor, at, "text in UTF-8 encoding");
        } else {
            return json_fail(cursor, at, "a closing quote, or an escape for a control character");
        }
    }
    return at + 1;
}

static const char *pass_digits(JsonCursor *cursor, const char *at) {
    if (!ascii_is_digit(*at)) return json_fail(cursor, at, "a digit");
    while (ascii_is_digit(*at)) at++;
    return at;
}

const char *json_pass_hard_number(JsonCursor *cursor, const char *at) {
    const char *digits = at + (*at == '-');
    if (!ascii_is_digit(*digits)) return json_fail(cursor, at, "a value");
    if (*digits == '0' && ascii_is_digit(digits[1]))
        return json_fail(cursor, at, "a number with no leading zero");
    at = pass_digits(cursor, digits);
    if (at && *at == '.') at = pass_digits(cursor, at + 1);
    if (!at || (*at | 0x20) != 'e') return at;
    return pass_digits(cursor, at + 1 + (at[1] == '+' || at[1] == '-'));
}

ALWAYS_INLINE const char *pass_items(JsonCursor *cursor, const char *at, size_t depth, char close) {
    at = json_pass_space(cursor, at);
    if (*at == close) return at + 1;
    for (JsonSpan span;; at = json_pass_space(cursor, at + 1)) {
        if (close == '}') {
            if (!(at = json_pass_key(cursor, at, &span))) return NULL;
            at = json_pass_space(cursor, at);
        }
        if (!(at = json_pass_value(cursor, at, depth, &span))) return NULL;
        at = json_pass_space(cursor, at);
        if (*at == close) return at + 1;
        if (*at != ',') return json_fail(cursor, at, close == '}' ? "',' or '}'" : "',' or ']'");
    }
}

const char *json_pass_nested(JsonCursor *cursor, const char *at, size_t depth) {
    if (depth >= JSON_MOST_DEPTH) return json_fail(cursor, at, json_too_deep);
    return *at == '{' ? pass_items(cursor, at + 1, depth + 1, '}')
                      : pass_items(cursor, at + 1, depth + 1, ']');
}

bool json_next_item(JsonItems *items, JsonSpan *key, JsonSpan *value) {
    JsonCursor *cursor = &items->cursor;
    const char *at = json_pass_space(cursor, items->at);
    if ((*at | 0x20) == '}') return false;
    if (*at == ',') at = json_pass_space(cursor, at + 1);
    if (key && !(at = json_pass_key(cursor, at, key))) return false;
    items->at = json_pass_value(cursor, json_pass_space(cursor, at), 0, value);
    return items->at != NULL;
}
