#include "column/json_strings.h"

#include <utf8proc.h>

#include "column/bytes.h"

static int32_t read_unit(const char *escape) {
    return (int32_t)(hex_value(escape[2]) << 12 | hex_value(escape[3]) << 8 | hex_value(escape[4]) << 4 |
                     hex_value(escape[5]));
}

/* Passes \uXXXX, or two of them that make a pair. */
static int32_t read_point(const char **at) {
    int32_t first = read_unit(*at);
    *at += strlen("\\u0000");
    if ((first & 0xFC00) != 0xD800 || memcmp(*at, "\\u", 2) != 0) return first;
    int32_t second = read_unit(*at);
    if ((second & 0xFC00) != 0xDC00) return first;
    *at += strlen("\\u0000");
    return 0x10000 + ((first & 0x3FF) << 10) + (second & 0x3FF);
}

static char *unescape(const char *at, const char *end, char *out) {
    static const char meanings[128] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                       ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    for (;;) {
        memcpy(out, at, 32);
        uint64_t stops = bytes_mask((Bytes)(bytes_load(at) == '\\')) |
                         bytes_mask((Bytes)(bytes_load(at + 16) == '\\')) << 16 | (uint64_t)1 << 32;
        ptrdiff_t plain = __builtin_ctzll(stops);
        if (plain >= end - at) return out + (end - at);
        at += plain;
        out += plain;
        if (plain == 32) continue;
        if (at[1] == 'u') {
            out += utf8proc_encode_char(read_point(&at), (uint8_t *)out);
        } else {
            *out++ = meanings[(uint8_t)at[1]];
            at += 2;
        }
    }
}

static char *compact(const char *at, const char *end, char *out) {
    while (at < end) {
        if (*at == '"') {
            JsonKind kind;
            const char *after = json_pass_string(&(JsonCursor){0}, at, &kind);
            copy_text_padded(out, at, after - at);
            out += after - at;
            at = after;
        } else {
            *out = *at;
            out += *at++ > ' ';
        }
    }
    return out;
}

Str json_rewritten_text(const char *text, JsonSpan span, Arena *arena) {
    const char *begin = json_bytes(text, span);
    char *bytes = arena_bytes(arena, json_length(span) + COPY_PADDING);
    char *end = (span.kind == JSON_ESCAPED ? unescape : compact)(begin, begin + json_length(span), bytes);
    arena_give_back(arena, end);
    return str_view_padded(bytes, end - bytes);
}
