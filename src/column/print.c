/* A column of numbers starts with the narrowest printer, and moves to the next for good when values do not
 * suit it. So no branch depends on the size of each value. */
#include "column/print.h"

#include "column/bytes.h"
#include "column/decimal.h"
#include "column/lanes.h"
#include "column/number_format.h"
#include "column/number_print.h"
#include "column/order.h"

_Static_assert(sizeof((Cell *)0)->text >= MAX((size_t)NUMBER_TEXT_ROOM, (size_t)DATETIME_TEXT_ROOM),
               "a cell must have the room that printers need");

/* The values that are still to be printed, and where the first of them goes. */
typedef struct Run {
    const uint64_t *word, *end;
    Cell *cell;
    size_t stride;
} Run;

ALWAYS_INLINE void end_cell(Run *run, size_t length) {
    run->cell->length = length;
    run->cell += run->stride;
    run->word++;
}

ALWAYS_INLINE void print_integers_that_fit(Run *run, bool is_signed, size_t words) {
    while (run->word < run->end) {
        bool negative = is_signed && (int64_t)*run->word < 0;
        uint64_t magnitude = magnitude_of(*run->word, negative);
        if (words < MAX_DIGIT_WORDS && magnitude >= (words == 1 ? WORD_BASE : WORD_BASE * WORD_BASE)) return;
        char *text = run->cell->text;
        end_cell(run, put_natural(put_sign(text, negative), magnitude, words) - text);
    }
}

ALWAYS_INLINE void print_small_naturals(Run *run) {
    while (run->word < run->end && *run->word < COUNT_OF(four_digits)) {
        char *text = run->cell->text;
        end_cell(run, put_digits(text, (DigitWords){{(uint64_t)four_digits[*run->word] << 32}}, 1, 1) - text);
    }
}

ALWAYS_INLINE void print_integers(Run run, bool is_signed) {
    print_small_naturals(&run);
    print_integers_that_fit(&run, is_signed, 1);
    print_integers_that_fit(&run, is_signed, 2);
    print_integers_that_fit(&run, is_signed, MAX_DIGIT_WORDS);
}

/* Reals with few decimals, such as prices, are printed as integers with a point put in. */
typedef struct Scaling {
    size_t decimals;
    double factor; /* 10^decimals */
    double limit;  /* below this, neighbouring reals are less than 1 apart once scaled */
    size_t words;  /* of digits, up to the limit; with two, one is for each side of the point */
    bool single;
} Scaling;

static const Scaling float_cents = {2, 1e2, 0x1p23, 1, .single = true};
static const Scaling double_cents = {2, 1e2, 1e8, 1, .single = false};
static const Scaling double_millionths = {6, 1e6, 1e14, 2, .single = false};

enum { MISFIT = -1, CHUNK = 64 };

/* The size of each real times the factor, if that integer reads back as the real; the division is what a
 * reader would do. Below the limit no other integer does, so no text with fewer decimals is missed. Else
 * MISFIT. */
ALWAYS_INLINE Lanes scale_reals(Lanes reals, const Scaling *scaling) {
    typedef float FloatLanes __attribute__((vector_size(LANES * sizeof(float))));
    RealLanes size = (RealLanes)(reals & ~SIGN_BIT), scaled = size * scaling->factor;
    RealLanes raised = scaled + 0x1p52; /* rounds to an integer, which is then in the low bits */
    RealLanes rounded = raised - 0x1p52, back = rounded / scaling->factor;
    if (scaling->single) back = __builtin_convertvector(__builtin_convertvector(back, FloatLanes), RealLanes);
    Lanes misfit = (Lanes)(back != size) | (Lanes)(rounded >= scaling->limit);
    if (scaling->decimals > 4)
        misfit |= (Lanes)(size < 1e-4) & (Lanes)(size != 0); /* these get an exponent */
    return ((Lanes)raised ^ real_to_word(0x1p52)) | misfit;
}

ALWAYS_INLINE char *put_scaled(char *out, uint64_t number, const Scaling *scaling) {
    size_t decimals = scaling->decimals;
    uint64_t unit = (uint64_t)scaling->factor,
             last = number_to_digits(scaling->words == 1 ? number : number % unit);
    char *point = scaling->words == 1 ? put_digits(out, (DigitWords){{last}}, 1, decimals + 1) - decimals
                                      : put_natural(out, number / unit, 1);
    uint64_t fraction = last >> 8 * (8 - decimals) << 8;
    store_u64(point, fraction | load_u64(".0000000"));
    return point + significant_bytes(fraction);
}

ALWAYS_INLINE void print_any_real(Run *run, bool single) {
    double value = real_from_word(*run->word);
    end_cell(run, single ? print_float(value, run->cell->text) : print_double(value, run->cell->text));
}

/* Returns the count of misfits. In one loop, the two steps make too long a chain for the processor to
 * overlap. */
ALWAYS_INLINE size_t print_scaled_chunk(Run *run, const Scaling *scaling) {
    int64_t numbers[CHUNK];
    size_t count = MIN(run->end - run->word, CHUNK), misfits = 0;
    for (size_t i = 0; i < count; i += LANES) {
        Lanes scaled = scale_reals((Lanes){run->word[i], run->word[MIN(i + 1, count - 1)]}, scaling);
        memcpy(&numbers[i], &scaled, sizeof scaled);
    }
    for (size_t i = 0; i < count; i++) {
        char *text = run->cell->text;
        if (UNLIKELY(numbers[i] == MISFIT)) {
            print_any_real(run, scaling->single);
            misfits++;
        } else {
            end_cell(run, put_scaled(put_sign(text, *run->word >> 63), numbers[i], scaling) - text);
        }
    }
    return misfits;
}

/* Runs are short, so a few values are tried before a whole chunk is. */
ALWAYS_INLINE bool seems_to_fit(const Run *run, const Scaling *scaling) {
    size_t last = run->end - run->word - 1;
    Lanes some = scale_reals((Lanes){run->word[0], run->word[last / 3]}, scaling),
          others = scale_reals((Lanes){run->word[last - last / 3], run->word[last]}, scaling);
    Lanes misfits = (some >> 63) + (others >> 63);
    return misfits[0] + misfits[1] <= 1;
}

ALWAYS_INLINE void print_reals_that_fit(Run *run, const Scaling *scaling) {
    if (run->word == run->end || !seems_to_fit(run, scaling)) return;
    for (size_t misfits = 0; run->word < run->end && misfits <= CHUNK / 4;)
        misfits = print_scaled_chunk(run, scaling);
}

static void print_doubles(Run run) {
    print_reals_that_fit(&run, &double_cents);
    print_reals_that_fit(&run, &double_millionths);
    while (run.word < run.end) print_any_real(&run, false);
}

static void print_floats(Run run) {
    print_reals_that_fit(&run, &float_cents);
    while (run.word < run.end) print_any_real(&run, true);
}

static void print_bools(Run run) {
    static const char names[2][8] = {"False", "True"};
    while (run.word < run.end) {
        size_t truth = *run.word != 0;
        memcpy(run.cell->text, names[truth], sizeof names[0]);
        end_cell(&run, strlen("False") - truth);
    }
}

static void print_datetimes(Run run) {
    while (run.word < run.end) end_cell(&run, print_round_trip(*run.word, run.cell->text));
}

/* Returns how many it printed. */
ALWAYS_INLINE size_t print_decimals_that_fit(const Str *values, size_t rows, Cell *cell, size_t stride,
                                             size_t words) {
    for (size_t row = 0; row < rows; row++, cell += stride) {
        Decimal d = decimal_unpack(&values[row]);
        if (LIKELY(d.magnitude < (words == 1 ? WORD_BASE : WORD_BASE * WORD_BASE) && d.scale < 8)) {
            char *digits = put_sign(cell->text, d.negative & (d.magnitude != 0));
            cell->length = put_with_point(digits, (uint64_t)d.magnitude, d.scale, words) - cell->text;
        } else {
            if (words == 1) return row;
            cell->length = decimal_print(d, cell->text);
        }
    }
    return rows;
}

static void print_decimals(const Str *values, size_t rows, Cell *cells, size_t stride) {
    size_t done = print_decimals_that_fit(values, rows, cells, stride, 1);
    if (done < rows) print_decimals_that_fit(values + done, rows - done, cells + done * stride, stride, 2);
}

static void print_guids(const Str *values, size_t rows, Cell *cell, size_t stride) {
    for (size_t row = 0; row < rows; row++, cell += stride)
        cell->length = guid_write(&values[row], true, cell->text) - cell->text;
}

void print_column(const Vector *vector, size_t rows, Cell *cells, size_t stride) {
    Run run = {vector->u64, vector->u64 + rows, cells, stride};
    switch (vector->type) {
    case TYPE_BOOL: print_bools(run); break;
    case TYPE_FLOAT: print_floats(run); break;
    case TYPE_DOUBLE: print_doubles(run); break;
    case TYPE_DATETIME: print_datetimes(run); break;
    case TYPE_DECIMAL: print_decimals(vector->str, rows, cells, stride); break;
    case TYPE_GUID: print_guids(vector->str, rows, cells, stride); break;
    case TYPE_ULONG: print_integers(run, false); break;
    default: print_integers(run, true); break;
    }
}
