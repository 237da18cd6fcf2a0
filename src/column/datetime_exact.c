/* A format becomes a list of steps. One that is all digits, short month names and literals in fixed places,
 * as most are, also becomes a template, which checks eight bytes at once. */
#include "column/datetime_exact.h"

#include "column/calendar.h"
#include "column/cursor.h"
#include "column/datetime_format.h"
#include "column/digits.h"

typedef enum Part { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, FRACTION, WEEKDAY, AFTERNOON, ZONE, PARTS } Part;
enum { UNSET = INT32_MIN, TEMPLATE_SIZE = 32, SHORT_NAME = 3 };

/* `count` of a letter of the format. With a count of 0, the letter stands for itself. */
typedef struct Step {
    char letter;
    uint32_t count;
} Step;

typedef struct Template {
    size_t length; /* 0 if there is none */
    char expected[TEMPLATE_SIZE], limits[TEMPLATE_SIZE], used[TEMPLATE_SIZE];
    uint8_t starts[FRACTION + 1], widths[FRACTION + 1];
} Template;

struct ExactFormat {
    Step *steps;
    size_t count;
    bool is_universal; /* it implies the zone UTC */
    Template template;
};

static void add_step(ExactFormat *format, char letter, size_t count) {
    format->steps[format->count++] = (Step){letter, (uint32_t)count};
}

static bool add_literal(ExactFormat *format, Cursor *text) {
    if (cursor_done(text)) return false;
    add_step(format, *text->at++, 0);
    return true;
}

static bool add_item(ExactFormat *format, Cursor *text) {
    char c = *text->at++;
    if (c == '\\') return add_literal(format, text);
    if (c == '%') return !cursor_done(text) && *text->at != '%';
    if (c == '\'' || c == '"') {
        while (!cursor_take(text, c)) {
            cursor_take(text, '\\');
            if (!add_literal(format, text)) return false;
        }
    } else if (c == 'G' && cursor_left(text) >= 2 && memcmp(text->at, "MT", 2) == 0) {
        text->at += 2;
        add_step(format, 'G', 1);
    } else if (c && strchr("yMdhHmsfFtzg", c)) {
        size_t count = 1 + cursor_take_run(text, c);
        add_step(format, c, count);
        return ascii_lower(c) != 'f' || count <= TICK_DIGITS;
    } else { /* a point before FF may be left out with them */
        bool is_optional = c == '.' && cursor_left(text) >= 2 && memcmp(text->at, "FF", 2) == 0;
        add_step(format, c, is_optional || c == 'K' || c == 'Z');
    }
    return true;
}

static bool add_to_template(Template *template, Step step) {
    static const char letters[] = "yMdHmsf";
    size_t start = template->length, width = MAX(step.count, 1);
    if (start + width > TEMPLATE_SIZE) return false;
    template->length += width;
    bool is_name = step.letter == 'M' && width == SHORT_NAME;
    memset(template->used + start, is_name ? 0 : 0x80, width);
    memset(template->expected + start, step.count ? '0' : step.letter, width);
    if (!step.count) return true;
    const char *found = strchr(letters, step.letter);
    Part part = found ? found - letters : PARTS;
    if (!found || template->widths[part] || (part != FRACTION && !is_name && width != (part == YEAR ? 4 : 2)))
        return false;
    memset(template->limits + start, 9, width);
    template->starts[part] = start;
    template->widths[part] = width;
    return true;
}

const ExactFormat *exact_format_compile(const char *format, size_t length, Arena *arena) {
    bool is_universal = length == 1 && *format == 'U';
    if (length == 1) {
        format = standard_datetime_format(*format);
        length = format ? strlen(format) : 0;
    }
    if (length == 0) return NULL;
    ExactFormat *compiled = ARENA_NEW(arena, ExactFormat, 1);
    compiled->is_universal = is_universal;
    compiled->steps = ARENA_ARRAY(arena, Step, length);
    for (Cursor text = {format, format + length}; !cursor_done(&text);)
        if (!add_item(compiled, &text)) return NULL;
    Template *template = &compiled->template;
    bool fixed = true;
    for (size_t s = 0; fixed && s < compiled->count; s++)
        fixed = add_to_template(template, compiled->steps[s]);
    if (!fixed || !template->widths[YEAR] || !template->widths[MONTH] || !template->widths[DAY])
        template->length = 0;
    return compiled;
}

ALWAYS_INLINE bool join_parts(const int *parts, int64_t *ticks) {
    Date date = {parts[YEAR], parts[MONTH], parts[DAY]};
    if (!date_is_valid(date) || !time_is_valid(parts[HOUR], parts[MINUTE], parts[SECOND])) return false;
    *ticks = date_to_ticks(date) + time_to_ticks(parts[HOUR], parts[MINUTE], parts[SECOND]) + parts[FRACTION];
    return true;
}

static inline int two_digits(const char *text) { return 10 * (text[0] - '0') + text[1] - '0'; }

/* 0 if it is none. The sum of its last two letters tells which name to expect. */
static inline int month_of_short_name(const char *text) {
    static const uint8_t months[32] = {[15] = 1, [7] = 2,  [19] = 3, [2] = 4,   [26] = 5, [3] = 6,
                                       [1] = 7,  [28] = 8, [21] = 9, [23] = 10, [5] = 11, [8] = 12};
    static const char names[] = "    jan feb mar apr may jun jul aug sep oct nov dec ";
    size_t month = months[(text[1] + text[2]) & 31];
    const char *name = names + 4 * month;
    return (text[0] | 0x20) == name[0] && (text[1] | 0x20) == name[1] && (text[2] | 0x20) == name[2]
               ? (int)month
               : 0;
}

static inline bool read_template(const Template *template, const char *text, int64_t *ticks) {
    uint64_t wrong = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < TEMPLATE_SIZE; at += 8) {
        uint64_t digits = load_u64(text + at) ^ load_u64(template->expected + at);
        uint64_t raised = (digits & EACH_BYTE(0x7F)) + (EACH_BYTE(0x7F) - load_u64(template->limits + at));
        wrong |= (digits | raised) & load_u64(template->used + at);
    }
    if (wrong) return false;
    int parts[FRACTION + 1] = {0};
#pragma GCC unroll 6
    for (Part p = YEAR; p < FRACTION; p++)
        if (template->widths[p]) parts[p] = two_digits(text + template->starts[p]);
    parts[YEAR] = 100 * parts[YEAR] + two_digits(text + template->starts[YEAR] + 2);
    if (template->widths[MONTH] == SHORT_NAME)
        parts[MONTH] = month_of_short_name(text + template->starts[MONTH]);
    size_t decimals = template->widths[FRACTION];
    for (size_t d = 0; d < decimals; d++)
        parts[FRACTION] = 10 * parts[FRACTION] + text[template->starts[FRACTION] + d] - '0';
    parts[FRACTION] *= (int)power_of_ten(TICK_DIGITS - decimals);
    return join_parts(parts, ticks);
}

typedef struct Reading {
    Cursor text;
    int parts[PARTS]; /* the zone is in minutes ahead of UTC */
    bool twelve_hours, named_zone, lacks_point;
} Reading;

/* A part that is given twice must agree. */
static bool set_part(Reading *reading, Part part, int value) {
    bool agrees = reading->parts[part] == UNSET || reading->parts[part] == value;
    reading->parts[part] = value;
    return agrees;
}

/* Returns how many it took. */
static size_t take_digits(Cursor *text, size_t most, int *value) {
    Cursor window = {text->at, text->at + MIN(most, cursor_left(text))};
    size_t count = cursor_take_number(&window, value);
    text->at += count;
    return count;
}

/* A width of 1 takes one digit or two. */
static bool take_width(Cursor *text, size_t width, int *value) {
    return take_digits(text, MAX(width, 2), value) >= width;
}

static bool read_number(Reading *reading, Part part, size_t width) {
    int value;
    if (!take_width(&reading->text, width, &value)) return false;
    return set_part(reading, part, part == YEAR && width <= 2 ? year_of_two_digits(value) : value);
}

static bool read_name(Reading *reading, Part part, size_t letters) {
    const char *const *names = part == MONTH ? month_names : day_names;
    for (int n = 0, count = part == MONTH ? 12 : 7; n < count; n++)
        if (cursor_take_letters(&reading->text, names[n],
                                letters == SHORT_NAME ? SHORT_NAME : strlen(names[n])))
            return set_part(reading, part, n + (part == MONTH));
    return false;
}

static bool read_fraction(Reading *reading, Step step) {
    if (reading->lacks_point) return true;
    int value;
    size_t digits = take_digits(&reading->text, step.count, &value);
    return (step.letter == 'F' || digits == step.count) &&
           set_part(reading, FRACTION, value * (int)power_of_ten(TICK_DIGITS - digits));
}

static bool read_meridiem(Reading *reading, size_t letters) {
    Cursor *text = &reading->text;
    bool morning = letters == 1 ? cursor_take(text, 'A') : cursor_take_word(text, "AM");
    if (!morning && !(letters == 1 ? cursor_take(text, 'P') : cursor_take_word(text, "PM"))) return false;
    return set_part(reading, AFTERNOON, !morning);
}

static bool starts_offset(const Cursor *text) { return cursor_peek(text) == '+' || cursor_peek(text) == '-'; }

static bool read_offset(Reading *reading, size_t letters) {
    Cursor *text = &reading->text;
    if (!starts_offset(text)) return false;
    int sign = cursor_take_sign(text) ? -1 : 1, hours, minutes = 0;
    if (!take_width(text, letters == 2 ? 2 : 1, &hours)) return false;
    if (letters > 2) cursor_take(text, ':');
    if (letters > 2 && !take_width(text, 2, &minutes)) return false;
    return minutes < 60 && 60 * hours + minutes <= 60 * MAX_ZONE_HOURS &&
           set_part(reading, ZONE, sign * (60 * hours + minutes));
}

static bool name_zone(Reading *reading) {
    reading->named_zone = true;
    return set_part(reading, ZONE, 0);
}

static bool read_step(Reading *reading, Step step) {
    Cursor *text = &reading->text;
    size_t width = MIN(step.count, 2);
    if (!step.count) return cursor_take(text, step.letter);
    reading->lacks_point &= step.letter == 'F';
    switch (step.letter) {
    case 'y': return read_number(reading, YEAR, step.count);
    case 'M':
        return step.count > 2 ? read_name(reading, MONTH, step.count) : read_number(reading, MONTH, width);
    case 'd':
        return step.count > 2 ? read_name(reading, WEEKDAY, step.count) : read_number(reading, DAY, width);
    case 'h': reading->twelve_hours = true; return read_number(reading, HOUR, width);
    case 'H': return read_number(reading, HOUR, width);
    case 'm': return read_number(reading, MINUTE, width);
    case 's': return read_number(reading, SECOND, width);
    case '.': reading->lacks_point = !cursor_take(text, '.'); return true;
    case 't': return read_meridiem(reading, step.count);
    case 'g': return cursor_take_word(text, "A.D.") || cursor_take_word(text, "AD");
    case 'z': return read_offset(reading, step.count);
    case 'G': return cursor_take_word(text, "GMT") && set_part(reading, ZONE, 0);
    case 'Z': return (cursor_take_word(text, "GMT") || cursor_take_word(text, "Z")) && name_zone(reading);
    case 'K':
        return cursor_take(text, 'Z') ? name_zone(reading) : !starts_offset(text) || read_offset(reading, 3);
    default: return read_fraction(reading, step);
    }
}

static bool is_space(Step step) { return !step.count && step.letter == ' '; }

static bool read_steps(const ExactFormat *format, DateTimeStyles styles, Reading *reading) {
    const Step *step = format->steps, *end = step + format->count;
    Cursor trimmed = cursor_trimmed(reading->text.at, cursor_left(&reading->text));
    if (styles & STYLE_ALLOW_LEADING_WHITE) {
        reading->text.at = trimmed.at;
        while (step < end && is_space(*step)) step++;
    }
    if (styles & STYLE_ALLOW_TRAILING_WHITE) {
        reading->text.end = trimmed.end;
        while (step < end && is_space(end[-1])) end--;
    }
    for (bool loose = styles & STYLE_ALLOW_INNER_WHITE; step < end; step++) {
        if (loose) cursor_skip_spaces(&reading->text);
        if (!(loose && is_space(*step)) && !read_step(reading, *step)) return false;
    }
    return cursor_done(&reading->text);
}

/* Fills in what the text left out, and puts the hour on the clock of 24. */
static bool complete(Reading *reading, Date today) {
    int *parts = reading->parts;
    bool dated = parts[YEAR] != UNSET || parts[MONTH] != UNSET || parts[DAY] != UNSET;
    const int defaults[FRACTION + 1] = {today.year, dated ? 1 : today.month, dated ? 1 : today.day};
    for (Part p = YEAR; p <= FRACTION; p++)
        if (parts[p] == UNSET) parts[p] = defaults[p];
    if (!reading->twelve_hours) return parts[AFTERNOON] == UNSET || parts[AFTERNOON] == (parts[HOUR] >= 12);
    if (parts[HOUR] > 12) return false;
    parts[HOUR] = parts[HOUR] % 12 + (parts[AFTERNOON] == true ? 12 : 0);
    return true;
}

/* Out of line, so that the template's path stays lean. */
__attribute__((noinline)) static bool read_in_steps(const ExactFormat *format, Cursor text,
                                                    DateTimeStyles styles, uint64_t today, uint64_t *value) {
    Reading reading = {text};
    int *parts = reading.parts;
    for (Part p = YEAR; p < PARTS; p++) parts[p] = UNSET;
    if (format->is_universal) name_zone(&reading);
    int64_t ticks;
    if (!read_steps(format, styles, &reading) || !complete(&reading, ticks_to_date(datetime_ticks(today))) ||
        !join_parts(parts, &ticks))
        return false;
    if (parts[WEEKDAY] != UNSET && parts[WEEKDAY] != ticks_to_day_of_week(ticks)) return false;
    if (parts[ZONE] != UNSET) ticks -= parts[ZONE] * TICKS_PER_MINUTE;
    *value = datetime_make(ticks, parts[ZONE] == UNSET ? KIND_UNSPECIFIED
                                  : reading.named_zone ? KIND_UTC
                                                       : KIND_LOCAL);
    return ticks_are_valid(ticks);
}

bool exact_format_read(const ExactFormat *format, const char *text, size_t length, DateTimeStyles styles,
                       uint64_t today, uint64_t *value) {
    if (length && length == format->template.length &&
        read_template(&format->template, text, (int64_t *)value))
        return true;
    return read_in_steps(format, (Cursor){text, text + length}, styles, today, value);
}
