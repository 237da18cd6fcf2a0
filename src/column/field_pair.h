/* What the readers of parse_column share. A reader takes two fields at once, one in each lane. It loads whole
 * words from the padded text and branches only to refuse, so mixed lengths and signs cost no mispredictions.
 */
#pragma once

#include "column/lanes.h"

typedef struct Field {
    const char *text, *end;
    size_t length;
} Field;

typedef struct FieldPair {
    Field lane[LANES];
} FieldPair;

/* What a reader must know besides the text. The first three are constants once it is inlined. */
typedef struct Target {
    size_t words; /* how many words of digits it reads */
    bool signs;   /* whether it takes a minus sign */
    bool single;  /* float, not double */
    /* Where all fields have as many decimals: their bytes in the last word, and ten to their number. */
    uint64_t fraction;
    double power;
    uint64_t limits[2]; /* the largest magnitudes of an integer, positive and negative */
} Target;

/* Returns whether it has read both fields. */
typedef bool PairReader(FieldPair pair, const Target *target, Lanes *values);

/* Words are counted back from the end of a field: word 0 is its last eight bytes. */
ALWAYS_INLINE uint64_t word_before(const char *end, size_t index) { return load_u64(end - 8 * (index + 1)); }

ALWAYS_INLINE Lanes words_before(FieldPair pair, size_t skipped, size_t index) {
    return (Lanes){word_before(pair.lane[0].end - skipped, index),
                   word_before(pair.lane[1].end - skipped, index)};
}

ALWAYS_INLINE Lanes words_at(FieldPair pair, size_t offset) {
    return (Lanes){load_u64(pair.lane[0].text + offset), load_u64(pair.lane[1].text + offset)};
}

/* The part of word `index` that is among the last `count` bytes, of at most 32. */
ALWAYS_INLINE uint64_t tail_mask(size_t count, size_t index) {
    static const uint64_t edge[] = {0, 0, 0, 0, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    return word_before((const char *)&edge[4] + count, index);
}

/* The part of words_before that is inside the fields, which are not shorter than `skipped`. */
ALWAYS_INLINE Lanes masks_before(FieldPair pair, size_t skipped, size_t index) {
    return (Lanes){tail_mask(pair.lane[0].length - skipped, index),
                   tail_mask(pair.lane[1].length - skipped, index)};
}

/* Whether both lengths are from `least` to `most`. */
ALWAYS_INLINE bool lengths_within(FieldPair pair, size_t least, size_t most) {
    return LIKELY(pair.lane[0].length - least <= most - least) &&
           LIKELY(pair.lane[1].length - least <= most - least);
}
