/* The readers of parse_column for dates. */
#pragma once

#include "column/calendar.h"
#include "column/field_pair.h"

enum { SECONDS_PER_DAY = 86400, SECONDS_TO_NOON = SECONDS_PER_DAY / 2, SECONDS_PER_HOUR = 3600 };

/* Two look-ups check a date and count its days, in a third of the time of the arithmetic. What does not exist
 * has NO_SUCH_DAY, which makes the sum negative. */
enum { NO_SUCH_DAY = -(1 << 30), MONTH_AND_DAY_LIMIT = 2000 };
typedef struct DayTables {
    int32_t before_year[MAX_YEAR + 1];
    uint8_t is_leap[MAX_YEAR + 1];
    int32_t of_year[MONTH_AND_DAY_LIMIT][2]; /* by 100 * month + day, then by is_leap */
} DayTables;

extern DayTables day_tables;
/* Fills them, the first time. */
void prepare_day_tables(void);

/* Compares text with eight characters of a pattern, where a digit stands for any digit up to it. Returns
 * digit words, with zeros for the other characters, and flags `wrong` unless they match. */
ALWAYS_INLINE Lanes match(Lanes text, const char *pattern, Lanes *wrong) {
    uint64_t expected = load_u64(pattern), from_zero = expected ^ ZERO_CHARS;
    uint64_t others = (from_zero + EACH_BYTE(0x7F - 9)) & FLAG_BITS,
             limits = from_zero & ~((others >> 7) * 0xFF);
    Lanes digits = text ^ (expected ^ limits);
    *wrong |= lanes_above(digits, limits);
    return digits;
}

/* `aa-bb-cc` becomes `00aabbcc`. */
ALWAYS_INLINE Lanes close_gaps(Lanes digits) {
    return (digits << 16 & 0xFFFF0000) | (digits << 8 & 0xFFFF00000000) | (digits & 0xFFFF000000000000);
}

ALWAYS_INLINE int64_t days_before(uint64_t date) {
    uint32_t year = date, month_and_day = date >> 32;
    return (int64_t)day_tables.before_year[year] +
           day_tables.of_year[month_and_day][day_tables.is_leap[year]];
}

/* From the digits of `yyyyMMdd`, which have matched a pattern that keeps the month below 20. */
ALWAYS_INLINE bool look_up_dates(Lanes digits, Lanes *ticks) {
    Lanes dates = lanes_weigh(lanes_digit_pairs(digits), 100, 1, 100, 1);
    int64_t first = days_before(dates[0]), second = days_before(dates[1]);
    if (UNLIKELY((first | second) < 0)) return false;
    *ticks = (Lanes){first * TICKS_PER_DAY, second * TICKS_PER_DAY};
    return true;
}

/* Seconds from `HH:mm:ss`. */
ALWAYS_INLINE Lanes match_clock(Lanes text, Lanes *wrong) {
    Lanes pairs = lanes_digit_pairs(close_gaps(match(text, "29:59:59", wrong)));
    Lanes parts = lanes_weigh(pairs, 0, SECONDS_PER_HOUR, 60, 1), seconds = (parts + (parts << 32)) >> 32;
    *wrong |= (SECONDS_PER_DAY - 1 - seconds) >> 56;
    return seconds;
}

ALWAYS_INLINE Lanes seconds_to_ticks(Lanes seconds) {
    return (Lanes){seconds[0] * TICKS_PER_SECOND, seconds[1] * TICKS_PER_SECOND};
}

enum { ISO_DATE_LENGTH = sizeof "yyyy-MM-dd" - 1, ISO_TIME_LENGTH = sizeof "yyyy-MM-ddTHH:mm:ss" - 1 };

/* Which bytes after the seconds are the fraction, with its point. A `Z` may follow. */
ALWAYS_INLINE bool find_fraction(Field field, uint64_t *mask) {
    size_t length = field.length - ISO_TIME_LENGTH - (field.end[-1] == 'Z');
    if (UNLIKELY(length > 1 + TICK_DIGITS || length == 1)) return false;
    *mask = ~tail_mask(8 - length, 0);
    return true;
}

ALWAYS_INLINE bool has_time_mark(Field field) {
    return (field.text[ISO_DATE_LENGTH] == ' ') | (field.text[ISO_DATE_LENGTH] == 'T');
}

/* `( |T)HH:mm:ss[.fffffff][Z]` */
ALWAYS_INLINE bool add_iso_times(FieldPair pair, Lanes *ticks) {
    if (UNLIKELY(!has_time_mark(pair.lane[0]) || !has_time_mark(pair.lane[1]))) return false;
    Lanes wrong = {0};
    *ticks += seconds_to_ticks(match_clock(words_at(pair, ISO_DATE_LENGTH + 1), &wrong));
    if (!lengths_within(pair, ISO_TIME_LENGTH, ISO_TIME_LENGTH)) {
        uint64_t first, second;
        if (!find_fraction(pair.lane[0], &first) || !find_fraction(pair.lane[1], &second)) return false;
        Lanes mask = {first, second};
        Lanes filled = (words_at(pair, ISO_TIME_LENGTH) & mask) | (load_u64(".0000000") & ~mask);
        *ticks += lanes_number(match(filled, ".9999999", &wrong));
    }
    return !lanes_any_flagged(wrong);
}

/* `yyyy-MM-dd`, with or without a time. */
ALWAYS_INLINE bool read_iso_dates(FieldPair pair, const Target *target __attribute__((unused)),
                                  Lanes *ticks) {
    Lanes wrong = {0};
    Lanes century = match(words_at(pair, 0), "9999-19-", &wrong) & 0xFFFF;
    Lanes rest = close_gaps(match(words_at(pair, 2), "99-19-39", &wrong));
    if (UNLIKELY(lanes_any_flagged(wrong)) || !look_up_dates(century | rest, ticks)) return false;
    return lengths_within(pair, ISO_DATE_LENGTH, ISO_DATE_LENGTH) || add_iso_times(pair, ticks);
}

/* Loads text that starts with one or two digits and then `mark`, with a zero in front of a lone digit. Moves
 * on to where the mark should be. */
ALWAYS_INLINE uint64_t load_two_digits(const char **text, char mark) {
    uint64_t lone = (*text)[1] == mark;
    *text += 2 - lone;
    uint64_t word = load_u64(*text - 2);
    return word ^ ((word ^ '0') & 0xFF * lone);
}

/* A field with its parts in fixed places. */
typedef struct American {
    uint64_t date;  /* the text `yyyyMMdd` */
    uint64_t clock; /* the text `HH:mm:ss` */
    bool twelve_hours, afternoon;
} American;

/* `M/d/yyyy[ h:mm:ss[ tt]]`; the digits are not checked. */
ALWAYS_INLINE bool take_apart(Field field, American *parts) {
    const char *text = field.text;
    uint64_t month = (uint16_t)load_two_digits(&text, '/');
    if (UNLIKELY(*text++ != '/')) return false;
    uint64_t day = (uint16_t)load_two_digits(&text, '/');
    if (UNLIKELY(*text++ != '/')) return false;
    *parts =
        (American){.date = (uint32_t)load_u64(text) | month << 32 | day << 48, .clock = load_u64("00:00:00")};
    text += strlen("yyyy");
    if (text == field.end) return true;
    if (UNLIKELY(*text++ != ' ')) return false;
    parts->clock = load_two_digits(&text, ':');
    text += strlen(":mm:ss");
    if (text == field.end) return true;
    parts->twelve_hours = true;
    parts->afternoon = text[1] == 'P';
    return field.end - text == 3 && text[0] == ' ' && text[1] == 'A' + ('P' - 'A') * parts->afternoon &&
           text[2] == 'M';
}

/* What the clock says, from midnight. Not below a day if an hour above 12 has `AM` or `PM`. */
ALWAYS_INLINE uint64_t apply_meridiem(uint64_t seconds, const American *parts) {
    if (!parts->twelve_hours) return seconds;
    if (UNLIKELY(seconds >= SECONDS_TO_NOON + SECONDS_PER_HOUR)) return SECONDS_PER_DAY;
    return seconds + (int64_t)SECONDS_TO_NOON * (parts->afternoon - (seconds >= SECONDS_TO_NOON));
}

ALWAYS_INLINE bool read_american_dates(FieldPair pair, const Target *target __attribute__((unused)),
                                       Lanes *ticks) {
    American a, b;
    if (!take_apart(pair.lane[0], &a) || !take_apart(pair.lane[1], &b)) return false;
    Lanes wrong = {0}, digits = match((Lanes){a.date, b.date}, "99991939", &wrong);
    Lanes clock = match_clock((Lanes){a.clock, b.clock}, &wrong);
    if (UNLIKELY(lanes_any_flagged(wrong)) || !look_up_dates(digits, ticks)) return false;
    uint64_t first = apply_meridiem(clock[0], &a), second = apply_meridiem(clock[1], &b);
    *ticks += seconds_to_ticks((Lanes){first, second});
    return first < SECONDS_PER_DAY && second < SECONDS_PER_DAY;
}
