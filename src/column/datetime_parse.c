/* One function for each rule:
 *
 *     datetime := [weekday] date [('T' | spaces | ',') time] [zone] | time [zone]
 *     date     := two or three parts, each a number or the name of a month
 *     time     := hour [':' minute [':' second [('.' | ',') digits]]] ['AM' | 'PM']
 *     zone     := 'Z' | 'GMT' | sign hours [[':'] minutes]
 *
 * Where .NET would guess what a short form means (`1.5`, `4 Mar`, `1.2.3`), the text is refused. */
#include "column/datetime_parse.h"

#include "column/calendar.h"
#include "column/cursor.h"

enum { SHORT_NAME = 3, NOT_FOUND = -1 };

/* Returns the index of the name, which may be whole or short. */
static int take_name(Cursor *cursor, const char *const *names, int count) {
    if (ascii_is_digit(cursor_peek(cursor))) return NOT_FOUND;
    for (int i = 0; i < count; i++)
        if (cursor_take_word(cursor, names[i]) || cursor_take_letters(cursor, names[i], SHORT_NAME)) return i;
    return NOT_FOUND;
}

static bool take_two_digits_at_most(Cursor *cursor, int *value) {
    size_t digits = cursor_take_number(cursor, value);
    return digits == 1 || digits == 2;
}

typedef enum Meridiem { MERIDIEM_NONE, MERIDIEM_AM, MERIDIEM_PM } Meridiem;

static Meridiem take_meridiem(Cursor *cursor) {
    cursor_skip_spaces(cursor);
    if (cursor_take_word(cursor, "AM")) return MERIDIEM_AM;
    return cursor_take_word(cursor, "PM") ? MERIDIEM_PM : MERIDIEM_NONE;
}

static bool starts_time(Cursor cursor) {
    return cursor_pass_digits(&cursor) && (cursor_take(&cursor, ':') || take_meridiem(&cursor));
}

/* Returns the count of digits. They are rounded to a tick. */
static size_t take_fraction(Cursor *cursor, int64_t *ticks) {
    const char *digits = cursor->at;
    size_t count = cursor_pass_digits(cursor);
    int64_t tenths = 0;
    for (size_t i = 0; i <= TICK_DIGITS; i++) tenths = tenths * 10 + (i < count ? digits[i] - '0' : 0);
    *ticks = (tenths + 5) / 10;
    return count;
}

static bool take_time(Cursor *cursor, int64_t *ticks) {
    int hour, minute = 0, second = 0;
    int64_t fraction = 0;
    if (!take_two_digits_at_most(cursor, &hour)) return false;
    if (cursor_take(cursor, ':') && !take_two_digits_at_most(cursor, &minute)) return false;
    if (cursor_take(cursor, ':')) {
        if (!take_two_digits_at_most(cursor, &second)) return false;
        bool has_fraction = cursor_take(cursor, '.') || cursor_take(cursor, ',');
        if (has_fraction && !take_fraction(cursor, &fraction)) return false;
    }
    Meridiem meridiem = take_meridiem(cursor);
    if (meridiem == MERIDIEM_AM && hour > 12) return false;
    if (meridiem == MERIDIEM_AM && hour == 12) hour = 0;
    if (meridiem == MERIDIEM_PM && hour < 12) hour += 12;
    *ticks = time_to_ticks(hour, minute, second) + fraction;
    return time_is_valid(hour, minute, second);
}

/* Gives how far the zone is ahead of UTC. */
static bool take_zone(Cursor *cursor, int64_t *ticks) {
    if (cursor_take_word(cursor, "Z") || cursor_take_word(cursor, "GMT")) return true;
    bool behind = cursor_take(cursor, '-');
    if (!behind && !cursor_take(cursor, '+')) return false;
    int hours, minutes = 0;
    size_t digits = cursor_take_number(cursor, &hours);
    if (digits == 0 || digits > 4) return false;
    if (digits > 2) {
        minutes = hours % 100;
        hours /= 100;
    } else if (cursor_take(cursor, ':') && !take_two_digits_at_most(cursor, &minutes)) {
        return false;
    }
    int64_t size = time_to_ticks(hours, minutes, 0);
    *ticks = behind ? -size : size;
    return minutes < 60 && size <= MAX_ZONE_HOURS * TICKS_PER_HOUR;
}

typedef struct DatePart {
    int value;
    size_t digits; /* 0 for the name of a month */
    char mark;     /* the punctuation before it, or NUL */
} DatePart;

/* Spaces, with at most one mark among them. */
static char take_gap(Cursor *cursor) {
    cursor_skip_spaces(cursor);
    char mark = cursor_peek(cursor);
    if (mark != '-' && mark != '/' && mark != '.' && mark != ',') return '\0';
    cursor->at++;
    cursor_skip_spaces(cursor);
    return mark;
}

/* Moves on only if there is a part. */
static bool take_date_part(Cursor *cursor, bool first, DatePart *part) {
    Cursor ahead = *cursor;
    part->mark = first ? '\0' : take_gap(&ahead);
    if (starts_time(ahead)) return false;
    part->digits = cursor_take_number(&ahead, &part->value);
    if (part->digits == 0) {
        int month = take_name(&ahead, month_names, COUNT_OF(month_names));
        if (month == NOT_FOUND) return false;
        part->value = month + 1;
    }
    *cursor = ahead;
    return true;
}

/* These three give 0, which no valid date has, for a part that is not spelled so. */
static int as_day(DatePart part) { return part.digits == 1 || part.digits == 2 ? part.value : 0; }
static int as_month(DatePart part) { return part.digits <= 2 ? part.value : 0; }
static int as_year(DatePart part) {
    if (part.digits != 2) return part.digits == 4 ? part.value : 0;
    return year_of_two_digits(part.value);
}

static Date date_of_two_parts(const DatePart *parts, int this_year) {
    if (parts[0].digits == 0 && parts[1].digits == 4) return (Date){parts[1].value, parts[0].value, 1};
    if (parts[0].digits == 0) return (Date){this_year, parts[0].value, as_day(parts[1])};
    bool year_first = parts[0].digits == 4 && (parts[1].mark == '-' || parts[1].mark == '/');
    return year_first ? (Date){parts[0].value, as_month(parts[1]), 1} : (Date){0};
}

static Date date_of_three_parts(const DatePart *parts, DateOrder order) {
    bool named = parts[0].digits == 0 || parts[1].digits == 0;
    if (!named && (parts[1].mark != parts[2].mark || !parts[1].mark || parts[1].mark == ','))
        return (Date){0};
    if (parts[0].digits == 4 || (order == YEAR_FIRST && !named && parts[2].digits != 4))
        return (Date){as_year(parts[0]), as_month(parts[1]), as_day(parts[2])};
    size_t month = named ? parts[1].digits == 0 : order == DAY_FIRST;
    return (Date){as_year(parts[2]), as_month(parts[month]), as_day(parts[1 - month])};
}

static bool take_date(Cursor *cursor, DateOrder order, int64_t today, int64_t *ticks) {
    int weekday = take_name(cursor, day_names, COUNT_OF(day_names));
    if (weekday != NOT_FOUND) take_gap(cursor);
    DatePart parts[3];
    size_t count = 0;
    while (count < COUNT_OF(parts) && take_date_part(cursor, count == 0, &parts[count])) count++;
    if (count < 2) return false;
    /* `2021-03-04:05` has a broken day, not a zone. */
    if (count == 2 && cursor_peek(cursor) == '-') return false;
    Date date =
        count == 2 ? date_of_two_parts(parts, ticks_to_date(today).year) : date_of_three_parts(parts, order);
    if (!date_is_valid(date)) return false;
    *ticks = date_to_ticks(date);
    return weekday == NOT_FOUND || weekday == ticks_to_day_of_week(*ticks);
}

static bool take_date_and_time(Cursor *cursor, DateOrder order, int64_t today, int64_t *ticks) {
    int64_t day = today - today % TICKS_PER_DAY, time = 0;
    bool needs_time = false;
    if (!starts_time(*cursor)) {
        if (!take_date(cursor, order, today, &day)) return false;
        needs_time = cursor_take_word(cursor, "T") || cursor_take(cursor, ',');
        cursor_skip_spaces(cursor);
    }
    if (starts_time(*cursor) ? !take_time(cursor, &time) : needs_time) return false;
    *ticks = day + time;
    return ticks_are_valid(*ticks);
}

bool parse_datetime(const char *text, size_t length, DateOrder order, uint64_t today, uint64_t *value) {
    Cursor cursor = cursor_trimmed(text, length);
    int64_t ticks, ahead = 0;
    if (!take_date_and_time(&cursor, order, datetime_ticks(today), &ticks)) return false;
    cursor_skip_spaces(&cursor);
    bool zoned = !cursor_done(&cursor);
    if (zoned && !take_zone(&cursor, &ahead)) return false;
    if (!cursor_done(&cursor) || !ticks_are_valid(ticks - ahead)) return false;
    *value = datetime_make(ticks - ahead, zoned ? KIND_LOCAL : KIND_UNSPECIFIED);
    return true;
}

/* The numbers of a TimeSpan, in the order of `SpanPart`, and its fraction. */
enum SpanPart { SPAN_DAYS, SPAN_HOURS, SPAN_MINUTES, SPAN_SECONDS, SPAN_PARTS };

static bool take_span(Cursor *cursor, int *parts, int64_t *fraction) {
    if (!cursor_take_number(cursor, &parts[SPAN_DAYS])) return false;
    if (cursor_done(cursor)) return true;
    bool has_days = cursor_take(cursor, '.');
    size_t count = 1;
    if (has_days && !cursor_take_number(cursor, &parts[count++])) return false;
    while (count < SPAN_PARTS && cursor_take(cursor, ':'))
        if (!cursor_take_number(cursor, &parts[count++])) return false;
    if (count - has_days < 2) return false;
    bool has_fraction = cursor_take(cursor, '.');
    /* As in .NET, `24:00:00` is 24 days, because it cannot be 24 hours. */
    has_days |= count == SPAN_PARTS || (count == 3 && parts[0] > 23 && !has_fraction);
    if (!has_days) {
        memmove(parts + SPAN_HOURS, parts, count++ * sizeof *parts);
        parts[SPAN_DAYS] = 0;
    }
    if (!has_fraction) return true;
    size_t digits = take_fraction(cursor, fraction);
    return count == SPAN_PARTS && digits >= 1 && digits <= TICK_DIGITS;
}

bool parse_timespan(const char *text, size_t length, int64_t *ticks) {
    Cursor cursor = cursor_trimmed(text, length);
    bool negative = cursor_take(&cursor, '-');
    int parts[SPAN_PARTS] = {0};
    int64_t fraction = 0;
    if (!take_span(&cursor, parts, &fraction) || !cursor_done(&cursor)) return false;
    if (parts[SPAN_DAYS] > INT64_MAX / TICKS_PER_DAY) return false;
    if (!time_is_valid(parts[SPAN_HOURS], parts[SPAN_MINUTES], parts[SPAN_SECONDS])) return false;
    uint64_t size = (uint64_t)parts[SPAN_DAYS] * TICKS_PER_DAY + fraction +
                    time_to_ticks(parts[SPAN_HOURS], parts[SPAN_MINUTES], parts[SPAN_SECONDS]);
    *ticks = negative ? -size : size;
    return size <= (uint64_t)INT64_MAX + negative;
}
