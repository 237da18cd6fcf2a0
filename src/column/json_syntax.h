/* The tokens of JSON (RFC 8259), checked in full, UTF-8 included.
 *
 * Nothing here knows where the text ends. It must end with a NUL, or with LF if `spans_lines` is not set, and
 * JSON_PADDING bytes after that must be readable. Each step takes a place and returns the place after what it
 * has passed, or NULL once it has noted a fault. */
#pragma once

#include "column/lanes.h"

enum { JSON_PADDING = 48, JSON_MOST_DEPTH = 1000 };

typedef enum JsonKind {
    JSON_MISSING,
    JSON_NIL,
    JSON_BOOL,
    JSON_NUMBER,
    JSON_PLAIN,   /* a string with no escape */
    JSON_ESCAPED, /* any other */
    JSON_LIST,
    JSON_MEMBERS,
} JsonKind;

/* A value is the bytes between two offsets, as a field is to parse_column. A string's are its quotes. */
typedef struct JsonSpan {
    uint32_t before, end;
    JsonKind kind;
} JsonSpan;

typedef struct JsonCursor {
    const char *text;             /* what spans count from */
    bool spans_lines;             /* whether LF is white space */
    const char *fault, *expected; /* where it went wrong, and what belongs there */
} JsonCursor;

static inline const char *json_bytes(const char *text, JsonSpan span) { return text + (span.before + 1); }
static inline size_t json_length(JsonSpan span) { return span.end - span.before - 1; }
static inline bool json_is_string(JsonKind kind) { return kind == JSON_PLAIN || kind == JSON_ESCAPED; }

static inline const char *json_fail(JsonCursor *cursor, const char *at, const char *expected) {
    cursor->fault = at;
    cursor->expected = expected;
    return NULL;
}

typedef int8_t SignedBytes __attribute__((vector_size(16)));

/* Quotes, backslashes, control characters and what is not ASCII. */
ALWAYS_INLINE uint32_t json_string_stops(const char *at) {
    SignedBytes bytes = (SignedBytes)bytes_load(at);
    return bytes_mask((Bytes)((bytes == '\\') | ((bytes ^ 2) <= ' '))); /* the XOR swaps quote and space */
}

ALWAYS_INLINE const char *json_next_stop(const char *at) {
    for (;; at += 32) {
        uint32_t stops = json_string_stops(at) | json_string_stops(at + 16) << 16;
        if (LIKELY(stops)) return at + __builtin_ctz(stops);
    }
}

ALWAYS_INLINE uint32_t json_non_digits(const char *at) {
    return bytes_mask((Bytes)((SignedBytes)(bytes_load(at) + (0x80 - '0')) > INT8_MIN + 9));
}

ALWAYS_INLINE const char *json_pass_space(const JsonCursor *cursor, const char *at) {
    if (LIKELY((uint8_t)*at > ' ')) return at;
    while (*at == ' ' || *at == '\t' || *at == '\r' || (*at == '\n' && cursor->spans_lines)) at++;
    return at;
}

/* The slow halves of the steps below. The first starts at a stop inside a string. */
const char *json_pass_hard_string(JsonCursor *cursor, const char *at, JsonKind *kind);
const char *json_pass_hard_number(JsonCursor *cursor, const char *at);
/* An array or an object, which stands inside `depth` others. */
const char *json_pass_nested(JsonCursor *cursor, const char *at, size_t depth);

ALWAYS_INLINE const char *json_pass_string(JsonCursor *cursor, const char *quote, JsonKind *kind) {
    const char *stop = json_next_stop(quote + 1);
    *kind = JSON_PLAIN;
    return LIKELY(*stop == '"') ? stop + 1 : json_pass_hard_string(cursor, stop, kind);
}

ALWAYS_INLINE const char *json_pass_number(JsonCursor *cursor, const char *at) {
    size_t sign = *at == '-';
    uint64_t others = json_non_digits(at) | json_non_digits(at + 16) << 16 | (uint64_t)3 << 30;
    others ^= sign;
    size_t point = __builtin_ctzll(others), end = point;
    bool is_hard = (point == sign) | ((at[sign] == '0') & (point > sign + 1));
    if (at[point] == '.') {
        end = __builtin_ctzll(others & (others - 1));
        is_hard |= end == point + 1;
    }
    is_hard |= (end >= 30) | ((at[end] | 0x20) == 'e');
    return UNLIKELY(is_hard) ? json_pass_hard_number(cursor, at) : at + end;
}

/* Any value, inside `depth` arrays and objects. `at` is not white space. */
ALWAYS_INLINE const char *json_pass_value(JsonCursor *cursor, const char *at, size_t depth, JsonSpan *span) {
    const char *end;
    uint32_t begin = at - cursor->text;
    if (*at == '"') {
        end = json_pass_string(cursor, at, &span->kind);
        span->before = begin;
        span->end = (uintptr_t)end - (uintptr_t)cursor->text - 1;
        return end;
    }
    if (*at <= '9') {
        span->kind = JSON_NUMBER;
        end = json_pass_number(cursor, at);
    } else if (*at == 'n' && memcmp(at, "null", 4) == 0) {
        span->kind = JSON_NIL;
        end = at + 4;
    } else if ((*at | 0x20) == '{') {
        span->kind = *at == '[' ? JSON_LIST : JSON_MEMBERS;
        end = json_pass_nested(cursor, at, depth);
    } else {
        size_t is_false = *at == 'f';
        span->kind = JSON_BOOL;
        end = memcmp(at + is_false, &"truealse"[4 * is_false], 4) == 0 ? at + 4 + is_false
                                                                       : json_fail(cursor, at, "a value");
    }
    span->before = begin - 1;
    span->end = (uintptr_t)end - (uintptr_t)cursor->text;
    return end;
}

/* A key and its colon. */
ALWAYS_INLINE const char *json_pass_key(JsonCursor *cursor, const char *at, JsonSpan *key) {
    if (UNLIKELY(*at != '"')) return json_fail(cursor, at, "a key in double quotes");
    key->before = at - cursor->text;
    if (UNLIKELY(!(at = json_pass_string(cursor, at, &key->kind)))) return NULL;
    key->end = at - 1 - cursor->text;
    at = json_pass_space(cursor, at);
    return LIKELY(*at == ':') ? at + 1 : json_fail(cursor, at, "':'");
}

/* Goes through an array or an object that has been checked. */
typedef struct JsonItems {
    JsonCursor cursor;
    const char *at;
} JsonItems;

static inline JsonItems json_items(const char *text, JsonSpan nested) {
    return (JsonItems){{text, true}, json_bytes(text, nested) + 1};
}

/* False after the last. `key` is NULL for an array. */
bool json_next_item(JsonItems *items, JsonSpan *key, JsonSpan *value);

extern const char json_too_deep[]; /* the `expected` of that fault */
