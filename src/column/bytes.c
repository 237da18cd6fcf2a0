#include "column/bytes.h"

#include "column/cursor.h"

static const uint8_t guid_groups[] = {4, 2, 2, 2, 6}; /* bytes between dashes */

bool hex_read(const char *text, size_t count, char *bytes) {
    unsigned seen = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned high = hex_value(text[2 * i]), low = hex_value(text[2 * i + 1]);
        seen |= high | low;
        bytes[i] = (char)(high << 4 | low);
    }
    return seen < 16;
}

char *hex_write(const char *bytes, size_t count, bool upper, char *out) {
    const char *digits = upper ? "0123456789ABCDEF" : "0123456789abcdef";
    for (size_t i = 0; i < count; i++) {
        *out++ = digits[(uint8_t)bytes[i] >> 4];
        *out++ = digits[bytes[i] & 15];
    }
    return out;
}

bool guid_parse(const char *text, size_t length, Arena *arena, Str *guid) {
    Cursor cursor = cursor_trimmed(text, length);
    if (cursor_left(&cursor) == GUID_TEXT_LENGTH + 2) {
        char open = *cursor.at++, close = *--cursor.end;
        if (!(open == '{' && close == '}') && !(open == '(' && close == ')')) return false;
    }
    bool dashes = cursor_left(&cursor) == GUID_TEXT_LENGTH;
    if (!dashes && cursor_left(&cursor) != 2 * (size_t)GUID_BYTES) return false;
    char *bytes = arena_bytes(arena, GUID_BYTES);
    *guid = str_view(bytes, GUID_BYTES);
    for (size_t g = 0; g < COUNT_OF(guid_groups); bytes += guid_groups[g++]) {
        if (dashes && g > 0 && !cursor_take(&cursor, '-')) return false;
        if (!hex_read(cursor.at, guid_groups[g], bytes)) return false;
        cursor.at += 2 * (size_t)guid_groups[g];
    }
    return true;
}

char *guid_write(const Str *guid, bool dashes, char *out) {
    const char *bytes = str_bytes(guid);
    for (size_t g = 0; g < COUNT_OF(guid_groups); bytes += guid_groups[g++]) {
        if (dashes && g > 0) *out++ = '-';
        out = hex_write(bytes, guid_groups[g], false, out);
    }
    return out;
}

bool bytes_parse(const char *text, size_t length, Arena *arena, Str *bytes) {
    Cursor cursor = cursor_trimmed(text, length);
    size_t count = cursor_left(&cursor) / 2;
    char *read = arena_bytes(arena, count);
    if (cursor_left(&cursor) % 2 || !hex_read(cursor.at, count, read)) return false;
    *bytes = str_view(read, count);
    return true;
}
