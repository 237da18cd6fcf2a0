/* A column of numbers starts with the narrowest printer, and moves to the next for good at the first value
 * that does not suit it. So no branch depends on the size of each value. */
#include "column/print.h"

#include "column/number_format.h"
#include "column/number_print.h"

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

ALWAYS_INLINE void print_integers(Run run, bool is_signed) {
    print_integers_that_fit(&run, is_signed, 1);
    print_integers_that_fit(&run, is_signed, 2);
    print_integers_that_fit(&run, is_signed, MAX_DIGIT_WORDS);
}

ALWAYS_INLINE void print_short_doubles(Run *run, size_t decimals, double scale, size_t words) {
    while (run->word < run->end) {
        char *end = put_short_double(run->cell->text, real_from_word(*run->word), decimals, scale, words);
        if (!end) return;
        end_cell(run, end - run->cell->text);
    }
}

static void print_doubles(Run run) {
    print_short_doubles(&run, 2, 1e2, 1);
    print_short_doubles(&run, 6, 1e6, 2);
    while (run.word < run.end) end_cell(&run, print_double(real_from_word(*run.word), run.cell->text));
}

static void print_floats(Run run) {
    while (run.word < run.end) end_cell(&run, print_float(real_from_word(*run.word), run.cell->text));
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

void print_column(const Vector *vector, size_t rows, Cell *cells, size_t stride) {
    Run run = {vector->u64, vector->u64 + rows, cells, stride};
    switch (vector->type) {
    case TYPE_BOOL: print_bools(run); break;
    case TYPE_FLOAT: print_floats(run); break;
    case TYPE_DOUBLE: print_doubles(run); break;
    case TYPE_DATETIME: print_datetimes(run); break;
    case TYPE_ULONG: print_integers(run, false); break;
    default: print_integers(run, true); break;
    }
}
