#include "formats/json_strings.h"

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
        uint64_t stops = json_mask((Bytes)(json_load(at) == '\\')) |
                         json_mask((Bytes)(json_load(at + 16) == '\\')) << 16 | (uint64_t)1 << 32;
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

size_t json_long_string_room(const Str *s) {
    const uint8_t *text = (const uint8_t *)str_bytes(s);
    size_t length = str_length(s), room = length + JSON_PADDING;
    for (size_t i = 0; i < length; i++) room += 5 * (text[i] < ' ') + (text[i] == '"' || text[i] == '\\');
    return room;
}

static char *put_escape(char *out, char byte) {
    static const char letters[128] = {
        ['"'] = '"', ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    char letter = letters[(uint8_t)byte];
    if (!letter) return hex_write(&byte, 1, false, mempcpy(out, "\\u00", 4));
    out[0] = '\\';
    out[1] = letter;
    return out + 2;
}

/* Of the next 16 bytes, copies those before the first stop. It reads no more than a short Str holds. */
static size_t copy_plain(char *out, const char *text, size_t left) {
    size_t plain = 0;
    if (left < 16) {
        for (; plain < left; plain++) {
            uint8_t byte = text[plain];
            if (byte < ' ' || byte == '"' || byte == '\\' || byte == 0xED) break;
            out[plain] = text[plain];
        }
        return plain;
    }
    memcpy(out, text, 16);
    return __builtin_ctz(json_output_stops(json_load(text)) | 1 << 16);
}

char *json_put_hard_text(char *out, const char *text, size_t length) {
    for (const char *end = text + length; text < end;) {
        size_t plain = copy_plain(out, text, end - text);
        text += plain;
        out += plain;
        if (plain == 16 || text == end) continue;
        if (*text != '\xED') {
            out = put_escape(out, *text++);
        } else if (end - text >= 3 && (uint8_t)text[1] >= 0xA0) {
            out = mempcpy(out, "\xEF\xBF\xBD", 3);
            text += 3;
        } else {
            *out++ = *text++;
        }
    }
    return out;
}
