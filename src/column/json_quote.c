#include "column/json_quote.h"

#include "column/bytes.h"

size_t json_long_string_room(const Str *s) {
    const uint8_t *text = (const uint8_t *)str_bytes(s);
    size_t length = str_length(s), room = length + COPY_PADDING;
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
            if (byte < ' ' || byte == '"' || byte == '\\' || byte == HALF_LEAD_BYTE) break;
            out[plain] = text[plain];
        }
        return plain;
    }
    memcpy(out, text, 16);
    return __builtin_ctz(json_output_stops(bytes_load(text)) | 1 << 16);
}

char *json_put_hard_text(char *out, const char *text, size_t length) {
    for (const char *end = text + length; text < end;) {
        size_t plain = copy_plain(out, text, end - text);
        text += plain;
        out += plain;
        if (plain == 16 || text == end) continue;
        if ((uint8_t)*text != HALF_LEAD_BYTE) {
            out = put_escape(out, *text++);
        } else if (starts_with_half(text, end - text)) {
            out = put_replacement(out);
            text += HALF_BYTES;
        } else {
            *out++ = *text++;
        }
    }
    return out;
}
