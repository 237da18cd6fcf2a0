/* A standard format stands for a custom one. A custom format is a row of items: a run of one letter, which
 * is a part of the value, or literal text. */
#include "column/datetime_format.h"

#include "column/calendar.h"
#include "column/cursor.h"
#include "column/number_format.h"
#include "column/number_print.h"

/* What "K" writes. The local zone is UTC. */
static const struct {
    char text[8];
    size_t length;
} kind_suffixes[4] = {[KIND_UTC] = {"Z", 1}, [KIND_LOCAL] = {"+00:00", 6}};

/* The digits of a number below 100, from byte `place` of a word on. */
static inline uint64_t two_digits_at(unsigned number, int place) {
    return (uint64_t)(four_digits[number] >> 16) << 8 * place;
}

size_t print_round_trip(uint64_t value, char *out) {
    int64_t ticks = datetime_ticks(value);
    Date date = ticks_to_date(ticks);
    store_u64(out, four_digits[date.year] | two_digits_at(date.month, 5) | load_u64("0000-00-"));
    store_u64(out + 8, two_digits_at(date.day, 0) | load_u64("00T00:00"));
    uint64_t clock = 0, fraction = 0;
    if ((uint64_t)ticks % TICKS_PER_DAY) { /* many columns hold only dates */
        TimeOfDay time = ticks_to_time(ticks);
        clock = two_digits_at(time.hour, 0) | two_digits_at(time.minute, 3) | two_digits_at(time.second, 6);
        fraction = number_to_digits(time.fraction);
    }
    store_u64(out + 11, clock | load_u64("00:00:00"));
    store_u64(out + 19, fraction | load_u64(".0000000"));
    memcpy(out + 27, kind_suffixes[datetime_kind(value)].text, sizeof kind_suffixes[0].text);
    return 27 + kind_suffixes[datetime_kind(value)].length;
}

static void append_text(Buffer *out, const char *text) { buffer_append(out, text, strlen(text)); }

static void append_padded(Buffer *out, uint64_t number, size_t digits) {
    char text[NUMBER_TEXT_ROOM];
    size_t length = print_unsigned(number, text);
    for (size_t i = length; i < digits; i++) buffer_append(out, "0", 1);
    buffer_append(out, text, length);
}

static void append_name(Buffer *out, const char *name, size_t letters) {
    buffer_append(out, name, letters == 3 ? 3 : strlen(name));
}

/* `f` cuts the fraction to `digits`, and `F` also drops trailing zeros. */
static bool append_fraction(Buffer *out, int fraction, char letter, size_t digits) {
    if (digits > TICK_DIGITS) return false;
    uint64_t cut = fraction / power_of_ten(TICK_DIGITS - digits);
    for (; letter == 'F' && digits > 0 && cut % 10 == 0; digits--) cut /= 10;
    if (digits) append_padded(out, cut, digits);
    return true;
}

/* A DateTime or a TimeSpan, taken apart. */
typedef struct Moment {
    uint64_t datetime;
    Date date;
    uint64_t days; /* of a TimeSpan */
    TimeOfDay time;
    size_t start; /* the size of the buffer before this value */
} Moment;

/* Appends what `count` of `letter` stand for, or returns false if they are not allowed. */
typedef bool AppendRun(Buffer *out, const Moment *moment, char letter, size_t count);

static bool append_datetime_fraction(Buffer *out, const Moment *moment, char letter, size_t count) {
    size_t before = out->size;
    if (!append_fraction(out, moment->time.fraction, letter, count)) return false;
    if (out->size == before && before > moment->start && out->bytes[before - 1] == '.') out->size--;
    return true;
}

static bool append_datetime_run(Buffer *out, const Moment *moment, char letter, size_t count) {
    Date date = moment->date;
    TimeOfDay time = moment->time;
    size_t width = MIN(count, 2);
    if (letter == 'M' && count > 2) {
        append_name(out, month_names[date.month - 1], count);
        return true;
    }
    if (letter == 'd' && count > 2) {
        append_name(out, day_names[ticks_to_day_of_week(datetime_ticks(moment->datetime))], count);
        return true;
    }
    switch (letter) {
    case 'y': append_padded(out, count <= 2 ? date.year % 100 : date.year, count); break;
    case 'M': append_padded(out, date.month, width); break;
    case 'd': append_padded(out, date.day, width); break;
    case 'H': append_padded(out, time.hour, width); break;
    case 'h': append_padded(out, (time.hour + 11) % 12 + 1, width); break;
    case 'm': append_padded(out, time.minute, width); break;
    case 's': append_padded(out, time.second, width); break;
    case 'f':
    case 'F': return append_datetime_fraction(out, moment, letter, count);
    case 't': buffer_append(out, time.hour < 12 ? "AM" : "PM", width); break;
    case 'g': append_text(out, "A.D."); break;
    case 'z': buffer_append(out, "+00:00", count > 2 ? strlen("+00:00") : 1 + count); break;
    case 'K':
        while (count--) append_text(out, kind_suffixes[datetime_kind(moment->datetime)].text);
        break;
    default:
        while (count--) buffer_append(out, &letter, 1);
    }
    return true;
}

static bool append_timespan_run(Buffer *out, const Moment *moment, char letter, size_t count) {
    switch (letter) {
    case 'd': append_padded(out, moment->days, count); return count <= 8;
    case 'h': append_padded(out, moment->time.hour, count); return count <= 2;
    case 'm': append_padded(out, moment->time.minute, count); return count <= 2;
    case 's': append_padded(out, moment->time.second, count); return count <= 2;
    case 'f':
    case 'F': return append_fraction(out, moment->time.fraction, letter, count);
    default: return false;
    }
}

static bool append_next_byte(Buffer *out, Cursor *format) {
    if (cursor_done(format)) return false;
    buffer_append(out, format->at++, 1);
    return true;
}

static bool append_quoted(Buffer *out, Cursor *format, char quote) {
    while (!cursor_take(format, quote)) {
        cursor_take(format, '\\');
        if (!append_next_byte(out, format)) return false;
    }
    return true;
}

static bool append_item(Buffer *out, const Moment *moment, Cursor *format, AppendRun *append_run) {
    char c = *format->at++;
    switch (c) {
    case '\'':
    case '"': return append_quoted(out, format, c);
    case '\\': return append_next_byte(out, format);
    case '%': /* the next character is an item by itself */
        if (cursor_done(format) || strchr("%'\"\\", *format->at)) return false;
        return append_run(out, moment, *format->at++, 1);
    default: return append_run(out, moment, c, 1 + cursor_take_run(format, c));
    }
}

static bool append_custom(Buffer *out, const Moment *moment, const char *format, size_t length,
                          AppendRun *append_run) {
    Cursor cursor = {format, format + length};
    while (!cursor_done(&cursor))
        if (!append_item(out, moment, &cursor, append_run)) return false;
    return true;
}

/* Leaves nothing of the value in the buffer. */
static Status bad_format(Buffer *out, const Moment *moment, TypeId type, const char *format, size_t length) {
    out->size = moment->start;
    return run_error("%s is not a format for a %s", quote_value(format, length).text, type_table[type].name);
}

const char *standard_datetime_format(char letter) {
    switch (letter) {
    case 'd': return "MM/dd/yyyy";
    case 'D': return "dddd, dd MMMM yyyy";
    case 'f': return "dddd, dd MMMM yyyy HH:mm";
    case 'F':
    case 'U': return "dddd, dd MMMM yyyy HH:mm:ss";
    case 'g': return "MM/dd/yyyy HH:mm";
    case 'G': return "MM/dd/yyyy HH:mm:ss";
    case 'm':
    case 'M': return "MMMM dd";
    case 'o':
    case 'O': return "yyyy-MM-ddTHH:mm:ss.fffffffK";
    case 'r':
    case 'R': return "ddd, dd MMM yyyy HH:mm:ss 'GMT'";
    case 's': return "yyyy-MM-ddTHH:mm:ss";
    case 't': return "HH:mm";
    case 'T': return "HH:mm:ss";
    case 'u': return "yyyy-MM-dd HH:mm:ss'Z'";
    case 'y':
    case 'Y': return "yyyy MMMM";
    default: return NULL;
    }
}

Status print_datetime(uint64_t value, const char *format, size_t format_length, Buffer *out) {
    if (format_length == 1 && ascii_lower(*format) == 'o') {
        size_t length = print_round_trip(value, buffer_reserve(out, DATETIME_TEXT_ROOM));
        out->size += length;
        return STATUS_OK;
    }
    int64_t ticks = datetime_ticks(value);
    Moment moment = {value, ticks_to_date(ticks), .time = ticks_to_time(ticks), .start = out->size};
    bool valid;
    if (format_length > 1) {
        valid = append_custom(out, &moment, format, format_length, append_datetime_run);
    } else {
        const char *custom = standard_datetime_format(format_length ? *format : 'G');
        valid = custom && append_custom(out, &moment, custom, strlen(custom), append_datetime_run);
    }
    return valid ? STATUS_OK : bad_format(out, &moment, TYPE_DATETIME, format, format_length);
}

static bool append_timespan_pieces(Buffer *out, const Moment *moment, const char *days, const char *time,
                                   const char *fraction) {
    const char *pieces[] = {days, time, fraction};
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        if (!append_custom(out, moment, pieces[i], strlen(pieces[i]), append_timespan_run)) return false;
    return true;
}

static bool append_standard_timespan(Buffer *out, const Moment *moment, char letter) {
    bool days = moment->days != 0, fraction = moment->time.fraction != 0;
    switch (letter) {
    case 'c':
    case 't':
    case 'T':
        return append_timespan_pieces(out, moment, days ? "d'.'" : "", "hh':'mm':'ss",
                                      fraction ? "'.'fffffff" : "");
    case 'g':
        return append_timespan_pieces(out, moment, days ? "d':'" : "", "h':'mm':'ss",
                                      fraction ? "'.'FFFFFFF" : "");
    case 'G': return append_timespan_pieces(out, moment, "d':'", "hh':'mm':'ss", "'.'fffffff");
    default: return false;
    }
}

Status print_timespan(int64_t ticks, const char *format, size_t format_length, Buffer *out) {
    uint64_t size = magnitude_of(ticks, ticks < 0);
    Moment moment = {
        .days = size / TICKS_PER_DAY, .time = ticks_to_time(size % TICKS_PER_DAY), .start = out->size};
    bool valid;
    if (format_length > 1) {
        valid = append_custom(out, &moment, format, format_length, append_timespan_run);
    } else {
        if (ticks < 0) append_text(out, "-");
        valid = append_standard_timespan(out, &moment, format_length ? *format : 'c');
    }
    return valid ? STATUS_OK : bad_format(out, &moment, TYPE_TIMESPAN, format, format_length);
}
