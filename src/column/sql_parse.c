#include "column/sql_parse.h"

#include <math.h>

#include "column/calendar.h"
#include "column/cursor.h"
#include "column/digits.h"

enum { MICROSECOND_DIGITS = 6, MOST_ZONE_HOURS = 18 };

/* Java counts control characters as white space. */
static Cursor trimmed(const char *text, size_t length) {
    Cursor cursor = {text, text + length};
    while (!cursor_done(&cursor) && (uint8_t)*cursor.at <= ' ') cursor.at++;
    while (!cursor_done(&cursor) && (uint8_t)cursor.end[-1] <= ' ') cursor.end--;
    return cursor;
}

bool sql_parse_integer(TypeId type, const char *text, size_t length, uint64_t *word) {
    Cursor whole = trimmed(text, length), rest = whole;
    cursor_take_sign(&rest);
    bool has_digits = cursor_pass_digits(&rest);
    whole.end = rest.at;
    bool has_point = cursor_take(&rest, '.');
    cursor_pass_digits(&rest);
    *word = 0;
    if (!cursor_done(&rest)) return false;
    return has_digits ? parse_integer(type, whole.at, cursor_left(&whole), word) == PARSE_OK : has_point;
}

bool sql_parse_real(TypeId type, const char *text, size_t length, double *value) {
    Cursor cursor = trimmed(text, length), size = cursor;
    *value = cursor_take_sign(&size) ? -INFINITY : INFINITY;
    if (cursor_is_word(size, "inf")) return true;
    if (cursor_left(&size) < 1 || memchr(text, ',', length)) return false;
    char last = ascii_lower(cursor.end[-1]);
    cursor.end -= (last == 'd' || last == 'f') && cursor_left(&size) > 1 && cursor.end[-2] > ' ';
    return parse_real(type, REAL_RULES_PARSE, cursor.at, cursor_left(&cursor), value) == PARSE_OK;
}

bool sql_parse_decimal(const char *text, size_t length, Decimal *value) {
    Cursor cursor = trimmed(text, length);
    return decimal_parse(cursor.at, cursor_left(&cursor), value) == PARSE_OK;
}

bool sql_parse_bool(const char *text, size_t length, bool *value) {
    static const char *const words[] = {"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"};
    Cursor cursor = trimmed(text, length);
    for (size_t w = 0; w < COUNT_OF(words); w++) {
        *value = w % 2;
        if (cursor_is_word(cursor, words[w])) return true;
    }
    return false;
}

/* One digit or two. */
static bool take_part(Cursor *cursor, int *value) { return cursor_take_number(cursor, value) - 1 < 2; }

/* It stops at the end of the text, or after a day. */
static bool take_date(Cursor *cursor, int64_t *ticks) {
    Date date = {0, 1, 1};
    cursor_take(cursor, '+');
    if (cursor_take_number(cursor, &date.year) < 4) return false;
    if (!cursor_done(cursor) && !(cursor_take(cursor, '-') && take_part(cursor, &date.month))) return false;
    if (!cursor_done(cursor) && !(cursor_take(cursor, '-') && take_part(cursor, &date.day))) return false;
    if (!date_is_valid(date)) return false;
    *ticks = date_to_ticks(date);
    return cursor_done(cursor) || *cursor->at == ' ' || *cursor->at == 'T';
}

bool sql_parse_date(const char *text, size_t length, int64_t *ticks) {
    Cursor cursor = trimmed(text, length);
    return take_date(&cursor, ticks);
}

static int64_t take_fraction(Cursor *cursor) {
    Cursor kept = {cursor->at, cursor->at + MIN(cursor_left(cursor), MICROSECOND_DIGITS)};
    int value;
    size_t digits = cursor_take_number(&kept, &value);
    cursor_pass_digits(cursor);
    return value * (int64_t)power_of_ten(TICK_DIGITS - digits);
}

static bool take_time(Cursor *cursor, int64_t *ticks) {
    int hour, minute = 0, second = 0;
    int64_t fraction = 0;
    if (!take_part(cursor, &hour)) return false;
    if (!cursor_done(cursor) && !(cursor_take(cursor, ':') && take_part(cursor, &minute))) return false;
    if (cursor_take(cursor, ':')) {
        if (!take_part(cursor, &second)) return false;
        if (cursor_take(cursor, '.')) fraction = take_fraction(cursor);
    }
    *ticks += time_to_ticks(hour, minute, second) + fraction;
    return time_is_valid(hour, minute, second);
}

/* All the rest: nothing, Z, or an offset, for which UTC or GMT may stand, or come before. */
static bool read_zone(Cursor cursor, int64_t *ticks) {
    cursor_skip_spaces(&cursor);
    if (cursor_take(&cursor, 'Z')) return cursor_done(&cursor);
    if (!cursor_take_word(&cursor, "UTC")) cursor_take_word(&cursor, "GMT");
    if (cursor_done(&cursor)) return true;
    if (*cursor.at != '+' && *cursor.at != '-') return false;
    int sign = cursor_take_sign(&cursor) ? -1 : 1, hours, minutes = 0;
    size_t digits = cursor_take_number(&cursor, &hours);
    if (digits == 4) {
        minutes = hours % 100;
        hours /= 100;
    } else if (digits - 1 >= 2 || (cursor_take(&cursor, ':') && !take_part(&cursor, &minutes))) {
        return false;
    }
    *ticks -= sign * time_to_ticks(hours, minutes, 0);
    return cursor_done(&cursor) && minutes < 60 && hours * 60 + minutes <= MOST_ZONE_HOURS * 60;
}

bool sql_parse_timestamp(const char *text, size_t length, int64_t *ticks) {
    Cursor cursor = trimmed(text, length);
    if (!take_date(&cursor, ticks)) return false;
    if (cursor_done(&cursor)) return true;
    cursor.at++;
    return take_time(&cursor, ticks) && read_zone(cursor, ticks) && ticks_are_valid(*ticks);
}

bool sql_seconds_to_timestamp(double seconds, int64_t *ticks) {
    if (!(fabs(seconds) < (double)DATETIME_MAX_TICKS / TICKS_PER_SECOND)) return false;
    *ticks = UNIX_EPOCH_TICKS + (int64_t)(seconds * 1e6) * TICKS_PER_MICROSECOND;
    return ticks_are_valid(*ticks);
}
