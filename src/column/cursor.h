/* A place in a short text that is read a byte at a time: a value or a format string. */
#pragma once

#include "base/common.h"

typedef struct Cursor {
    const char *at, *end;
} Cursor;

static inline bool ascii_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool ascii_is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
static inline bool utf8_is_trail(char byte) { return (byte & 0xC0) == 0x80; }
static inline char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? c | 0x20 : c; }

static inline bool cursor_done(const Cursor *cursor) { return cursor->at == cursor->end; }
static inline size_t cursor_left(const Cursor *cursor) { return cursor->end - cursor->at; }
/* NUL at the end. */
static inline char cursor_peek(const Cursor *cursor) { return cursor_done(cursor) ? '\0' : *cursor->at; }

static inline void cursor_skip_spaces(Cursor *cursor) {
    while (ascii_is_space(cursor_peek(cursor))) cursor->at++;
}

/* The text without the white space around it. */
static inline Cursor cursor_trimmed(const char *text, size_t length) {
    Cursor cursor = {text, text + length};
    cursor_skip_spaces(&cursor);
    while (!cursor_done(&cursor) && ascii_is_space(cursor.end[-1])) cursor.end--;
    return cursor;
}

/* The rest move on only if they find what they look for. */

static inline bool cursor_take(Cursor *cursor, char c) {
    if (cursor_done(cursor) || *cursor->at != c) return false;
    cursor->at++;
    return true;
}

/* Returns how many times the character stood there. */
static inline size_t cursor_take_run(Cursor *cursor, char c) {
    size_t count = 0;
    while (cursor_take(cursor, c)) count++;
    return count;
}

/* The first `length` letters of `word`, in any case. */
static inline bool cursor_take_letters(Cursor *cursor, const char *word, size_t length) {
    if (cursor_left(cursor) < length) return false;
    for (size_t i = 0; i < length; i++)
        if (ascii_lower(cursor->at[i]) != ascii_lower(word[i])) return false;
    cursor->at += length;
    return true;
}

static inline bool cursor_take_word(Cursor *cursor, const char *word) {
    return cursor_take_letters(cursor, word, strlen(word));
}

/* Whether all that is left is the word, in any case. */
static inline bool cursor_is_word(Cursor cursor, const char *word) {
    return cursor_take_word(&cursor, word) && cursor_done(&cursor);
}

/* Takes `+` or `-`, and returns whether it was `-`. */
static inline bool cursor_take_sign(Cursor *cursor) {
    return !cursor_take(cursor, '+') && cursor_take(cursor, '-');
}

/* Returns how many there were. */
static inline size_t cursor_pass_digits(Cursor *cursor) {
    const char *start = cursor->at;
    while (ascii_is_digit(cursor_peek(cursor))) cursor->at++;
    return cursor->at - start;
}

/* Takes every digit, and returns how many there were. The value stops growing at INT32_MAX. */
static inline size_t cursor_take_number(Cursor *cursor, int *value) {
    const char *start = cursor->at;
    int64_t number = 0;
    for (; ascii_is_digit(cursor_peek(cursor)); cursor->at++)
        number = MIN(number * 10 + (*cursor->at - '0'), INT32_MAX);
    *value = number;
    return cursor->at - start;
}
