/* A column is read in passes. Each pass has a reader for one family of spellings, and leaves the fields that
 * it refuses to the next. A reader loads whole words from the padded text and branches only to refuse, so
 * that fields of mixed lengths and signs cost no mispredictions. Readers of numbers come in widths of one to
 * three words of digits; a sample of the lengths chooses the width to start with. */
#include "column/parse.h"

#include "column/calendar.h"
#include "column/charconv.h"
#include "column/datetime_parse.h"
#include "column/digits.h"
#include "column/number_parse.h"

typedef struct Field {
    const char *text, *end;
    size_t length;
} Field;

/* What a reader must know besides the field. All but `limits` are constants once it is inlined. */
typedef struct Target {
    size_t words;       /* the width of the reader */
    bool single;        /* float, not double */
    uint64_t limits[2]; /* the largest magnitudes of an integer, positive and negative */
} Target;

typedef bool Reader(Field field, const Target *target, uint64_t *word);

/* ---- Words of text ---- */

enum { MASK_EDGE = 32 };
static const uint64_t mask_bytes[12] = {0,          0,          0,          0,
                                        UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                        UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};

/* Words are counted back from the end of a field: word 0 is its last eight bytes. */
static inline uint64_t word_before(const char *end, size_t index) { return load_u64(end - 8 * (index + 1)); }

/* The part of that word which is among the last `count` bytes. */
static inline uint64_t tail_mask(size_t count, size_t index) {
    return word_before((const char *)mask_bytes + MASK_EDGE + count, index);
}

/* Not zero if a byte is above its limit, which is below 128. */
static inline uint64_t bytes_above(uint64_t word, uint64_t limits) {
    return (word | (word + (EACH_BYTE(0x7F) - limits))) & EACH_BYTE(0x80);
}

/* Compares text with eight characters of a pattern, in which `0` stands for any digit. Returns the digits,
 * with zero for the other bytes, and adds to `wrong` unless they match. */
ALWAYS_INLINE uint64_t match(uint64_t text, const char *pattern, uint64_t *wrong) {
    uint64_t expected = load_u64(pattern);
    uint64_t digit_places = (bytes_above(expected ^ ZERO_CHARS, 0) >> 7) ^ EACH_BYTE(1);
    *wrong |= bytes_above(text ^ expected, digit_places * 9);
    return text ^ expected;
}

static inline int byte_of(uint64_t word, int index) { return (uint8_t)(word >> 8 * index); }

/* ---- Numbers ---- */

/* Reads the `count` digits that end at `end`. With `decimals` below `count` + 1, steps over the byte before
 * the last `decimals` of them. */
ALWAYS_INLINE bool read_digits(const char *end, size_t count, bool skips, size_t decimals, size_t words,
                               uint64_t *number) {
    uint64_t sum = 0, wrong = 0;
#pragma GCC unroll 3
    for (size_t i = words; i-- > 0;) {
        uint64_t text = word_before(end, i);
        if (skips) text ^= (text ^ word_before(end - 1, i)) & ~tail_mask(decimals, i);
        uint64_t digits = (text ^ ZERO_CHARS) & tail_mask(count, i);
        wrong |= bytes_above(digits, EACH_BYTE(9));
        sum = sum * WORD_BASE + digits_to_number(digits);
        if (i == 2) wrong |= sum >= UINT64_MAX / WORD_BASE / WORD_BASE;
    }
    *number = sum;
    return !wrong;
}

ALWAYS_INLINE bool read_integer(Field field, const Target *target, uint64_t *word) {
    uint64_t negative = field.text[0] == '-', count = field.length - negative, magnitude;
    if (UNLIKELY(count - 1 >= 8 * target->words)) return false;
    if (UNLIKELY(!read_digits(field.end, count, false, 0, target->words, &magnitude))) return false;
    *word = (magnitude ^ -negative) + negative;
    return LIKELY(magnitude <= target->limits[negative]);
}

/* How many bytes follow the first of the last `length` that may be a point, or 0 if none may be. Unlike a
 * digit, a point has bit 4 clear. */
ALWAYS_INLINE size_t guess_decimals(const char *end, size_t length, size_t words) {
    size_t decimals = 0;
#pragma GCC unroll 3
    for (size_t i = 0; i < words; i++) {
        uint64_t marks = ~word_before(end, i) & EACH_BYTE(0x10) & tail_mask(length, i);
        size_t here = 8 * i + 7 - (unsigned)__builtin_ctzll(marks | (uint64_t)1 << 63) / 8;
        decimals |= i == 0 ? here : here & -(size_t)(marks != 0);
    }
    return decimals;
}

/* `quotient` is the double of `number`, divided by 10^decimals. Above 2^53 that has rounded twice, and may be
 * one step from the nearest double; the exact remainder, which is small enough to be computed modulo 2^64,
 * tells which way. A power of five is odd, so there is no tie. */
ALWAYS_INLINE bool correct_quotient(uint64_t number, size_t decimals, uint64_t *quotient) {
    uint64_t significand = real_significand(*quotient), inexact = number >> (DOUBLE_FRACTION_BITS + 1) != 0;
    int shift = -real_exponent(*quotient) - (int)decimals;
    int64_t step = powers_of_five[decimals];
    int64_t twice_rest = 2 * ((number << (shift & 63)) - significand * step);
    *quotient += ((twice_rest > step) - (twice_rest < -step)) & -inexact;
    bool steps_halve_below = significand <= ((uint64_t)1 << DOUBLE_FRACTION_BITS) + 1;
    return !(inexact & ((shift < 0) | steps_halve_below));
}

/* Rounding the nearest double again gives the nearest float, unless it lies halfway between two floats. */
ALWAYS_INLINE bool narrow_to_float(uint64_t *word) {
    const uint64_t half = (uint64_t)1 << (DOUBLE_FRACTION_BITS - FLOAT_FRACTION_BITS - 1);
    uint64_t raised = *word + half;
    *word = raised & -(2 * half);
    return *word != raised;
}

/* `[-]digits[.digits]`. Up to 2^53 the digits and the power of ten are exact, so dividing rounds once. */
ALWAYS_INLINE bool read_decimal(Field field, const Target *target, uint64_t *word) {
    size_t words = target->words;
    uint64_t negative = field.text[0] == '-', length = field.length - negative, number;
    if (UNLIKELY(length - 1 > 8 * words)) return false;
    size_t decimals = guess_decimals(field.end, length, words);
    size_t has_point = field.end[-1 - (ptrdiff_t)decimals] == '.', count = length - has_point;
    if (UNLIKELY(count - 1 >= 8 * words || (words > 2 && decimals > MAX_EXACT_POWER))) return false;
    size_t unmoved = decimals | ((has_point - 1) & (MASK_EDGE - 1));
    if (UNLIKELY(!read_digits(field.end, count, true, unmoved, words, &number))) return false;
    if (words > 1 && UNLIKELY(number >> (words == 2 ? DOUBLE_FRACTION_BITS + 1 : 63))) return false;
    uint64_t magnitude = real_to_word((double)(int64_t)number / real_powers_of_ten[decimals]);
    if (words > 2 && UNLIKELY(!correct_quotient(number, decimals, &magnitude))) return false;
    if (target->single && UNLIKELY(!narrow_to_float(&magnitude))) return false;
    *word = magnitude | negative << 63;
    return true;
}

ALWAYS_INLINE bool read_any_real(Field field, const Target *target, uint64_t *word) {
    double value;
    if (!charconv_read(field.text, field.length, target->single, &value)) return false;
    *word = real_to_word(value);
    return true;
}

ALWAYS_INLINE bool read_bool(Field field, const Target *target __attribute__((unused)), uint64_t *word) {
    static const char names[2][9] = {"   false", "    true"};
    *word = field.length & 1 ? 0 : 1;
    if (UNLIKELY(field.length - 4 > 1)) return false;
    uint64_t lower = word_before(field.end, 0) | EACH_BYTE(0x20);
    return LIKELY(((lower ^ load_u64(names[*word])) & tail_mask(field.length, 0)) == 0);
}

/* ---- Dates ---- */

/* `HH:mm:ss` */
ALWAYS_INLINE TimeOfDay match_time(uint64_t text, uint64_t *wrong) {
    uint64_t pairs = digit_pairs(match(text, "00:00:00", wrong));
    return (TimeOfDay){.hour = byte_of(pairs, 0), .minute = byte_of(pairs, 3), .second = byte_of(pairs, 6)};
}

ALWAYS_INLINE bool add_time(TimeOfDay time, uint64_t *ticks) {
    *ticks += time_to_ticks(time.hour, time.minute, time.second) + time.fraction;
    return LIKELY(time_is_valid(time.hour, time.minute, time.second));
}

/* `( |T)HH:mm:ss[.fffffff][Z]` */
ALWAYS_INLINE bool add_iso_time(const char *text, const char *end, uint64_t *ticks) {
    const char *point = text + strlen("THH:mm:ss");
    uint64_t wrong = (text[0] != ' ') & (text[0] != 'T');
    TimeOfDay time = match_time(load_u64(text + 1), &wrong);
    size_t rest = end - (end[-1] == 'Z') - point;
    if (rest) {
        if (UNLIKELY(rest - 2 >= TICK_DIGITS)) return false;
        uint64_t filled = load_u64(point) ^ ((load_u64(point) ^ ZERO_CHARS) & tail_mask(8 - rest, 0));
        time.fraction = digits_to_number(match(filled, ".0000000", &wrong));
    }
    return LIKELY(!wrong) && add_time(time, ticks);
}

/* `yyyy-MM-dd`, with or without a time. */
ALWAYS_INLINE bool read_iso_date(Field field, const Target *target __attribute__((unused)), uint64_t *word) {
    const size_t date_length = strlen("yyyy-MM-dd");
    uint64_t wrong = 0;
    uint64_t head = digit_pairs(match(load_u64(field.text), "0000-00-", &wrong));
    uint64_t tail = digit_pairs(match(load_u64(field.text + 2), "00-00-00", &wrong));
    Date date = {byte_of(head, 0) * 100 + byte_of(tail, 0), byte_of(tail, 3), byte_of(tail, 6)};
    if (UNLIKELY(wrong || !date_is_valid(date))) return false;
    *word = date_to_ticks(date);
    if (field.length == date_length) return true;
    return field.length > date_length && add_iso_time(field.text + date_length, field.end, word);
}

/* Loads text that starts with one or two digits and then `mark`, with a zero in front of a lone digit.
 * Moves on to the mark. */
ALWAYS_INLINE uint64_t load_two_digits(const char **text, char mark) {
    uint64_t lone = (*text)[1] == mark;
    *text += 2 - lone;
    uint64_t word = load_u64(*text - 2);
    return word ^ ((word ^ '0') & 0xFF * lone);
}

/* ` h:mm:ss tt` or ` H:mm:ss` */
ALWAYS_INLINE bool add_american_time(const char *text, const char *end, uint64_t *ticks) {
    uint64_t wrong = *text++ != ' ';
    TimeOfDay time = match_time(load_two_digits(&text, ':'), &wrong);
    text += strlen(":mm:ss");
    if (text != end) {
        bool afternoon = text[1] == 'P';
        wrong |= (end - text != 3) | (text[0] != ' ') | (!afternoon & (text[1] != 'A')) | (text[2] != 'M');
        wrong |= time.hour > 12;
        time.hour += 12 * (afternoon - (time.hour == 12));
    }
    return LIKELY(!wrong) && add_time(time, ticks);
}

/* `M/d/yyyy`, with or without a time. */
ALWAYS_INLINE bool read_american_date(Field field, const Target *target __attribute__((unused)),
                                      uint64_t *word) {
    const char *text = field.text;
    uint64_t wrong = 0, month = load_two_digits(&text, '/');
    text++;
    uint64_t day = load_two_digits(&text, '/');
    uint64_t head = digit_pairs(match((month & 0xFFFFFF) | day << 24, "00/00/00", &wrong));
    text += strlen("/yyyy");
    uint64_t tail = digit_pairs(match(word_before(text, 0) >> 32 | ZERO_CHARS << 32, "00000000", &wrong));
    Date date = {byte_of(tail, 0) * 100 + byte_of(tail, 2), byte_of(head, 0), byte_of(head, 3)};
    if (UNLIKELY(wrong || !date_is_valid(date))) return false;
    *word = date_to_ticks(date);
    return text == field.end || add_american_time(text, field.end, word);
}

/* ---- Passes ---- */

typedef struct Passes {
    FieldColumn fields;
    uint64_t *words;
    uint32_t *left; /* the rows not yet read, once `started` */
    size_t left_count;
    bool started;
} Passes;

ALWAYS_INLINE Field field_at(const FieldColumn *fields, size_t place) {
    size_t start = (uint32_t)(fields->befores[place] + 1), end = fields->ends[place];
    return (Field){fields->text + start, fields->text + end, end - start};
}

ALWAYS_INLINE void run_pass(Passes *passes, Reader *read, Target target) {
    const FieldColumn fields = passes->fields;
    uint64_t *restrict words = passes->words;
    uint32_t *left = passes->left;
    size_t refused = 0;
    if (passes->started) {
        for (size_t i = 0, count = passes->left_count; i < count; i++) {
            size_t row = left[i];
            if (!read(field_at(&fields, row * fields.stride), &target, &words[row])) left[refused++] = row;
        }
    } else {
        for (size_t row = 0, place = 0; row < fields.rows; row++, place += fields.stride)
            if (UNLIKELY(!read(field_at(&fields, place), &target, &words[row]))) left[refused++] = row;
    }
    passes->left_count = refused;
    passes->started = true;
}

/* The narrowest width that suits nearly all of a sample. `extra` bytes of a field are not digits. */
static size_t usual_width(const FieldColumn *fields, size_t extra) {
    enum { SAMPLES = 16, OUTLIERS = 1 };
    size_t above_one = 0, above_two = 0;
    for (size_t row = 0; row < fields->rows; row += fields->rows / SAMPLES + 1) {
        Field field = field_at(fields, row * fields->stride);
        size_t length = field.length - (field.text[0] == '-');
        above_one += length > 8 + extra;
        above_two += length > 16 + extra;
    }
    return 1 + (above_one > OUTLIERS) + (above_two > OUTLIERS);
}

ALWAYS_INLINE void run_widths(Passes *passes, Reader *read, Target target, size_t first) {
    target.words = 1;
    if (first <= 1) run_pass(passes, read, target);
    target.words = 2;
    if (first <= 2) run_pass(passes, read, target);
    target.words = 3;
    run_pass(passes, read, target);
}

static void read_integers(Passes *passes, TypeId type) {
    Target target = {.limits = {integer_max(type), integer_max_negated(type)}};
    run_widths(passes, read_integer, target, usual_width(&passes->fields, 0));
}

ALWAYS_INLINE void read_reals(Passes *passes, Target target) {
    run_widths(passes, read_decimal, target, usual_width(&passes->fields, strlen(".")));
    run_pass(passes, read_any_real, target);
}

static void read_dates(Passes *passes) {
    run_pass(passes, read_iso_date, (Target){0});
    run_pass(passes, read_american_date, (Target){0});
}

size_t parse_column(const FieldColumn *fields, Vector *out, uint32_t *others) {
    Passes passes = {.fields = *fields, .words = out->u64, .left = others};
    switch (out->type) {
    case TYPE_BOOL: run_pass(&passes, read_bool, (Target){0}); break;
    case TYPE_FLOAT: read_reals(&passes, (Target){.single = true}); break;
    case TYPE_DOUBLE: read_reals(&passes, (Target){.single = false}); break;
    case TYPE_DATETIME: read_dates(&passes); break;
    default: read_integers(&passes, out->type); break;
    }
    return passes.left_count;
}

bool parse_field(TypeId type, const char *text, size_t length, uint64_t today, uint64_t *word) {
    bool truth;
    double real;
    switch (type) {
    case TYPE_BOOL:
        if (!parse_bool(text, length, &truth)) return false;
        *word = truth;
        return true;
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        if (parse_real(type, REAL_RULES_EXTRACTOR, text, length, &real) != PARSE_OK) return false;
        *word = real_to_word(real);
        return true;
    case TYPE_DATETIME:
        if (!parse_datetime(text, length, MONTH_FIRST, today, word)) return false;
        *word = datetime_ticks(*word);
        return true;
    default: return parse_integer(type, text, length, word) == PARSE_OK;
    }
}

bool parse_is_day_first_date(const char *text, size_t length) {
    uint64_t value;
    return parse_datetime(text, length, DAY_FIRST, 0, &value);
}
