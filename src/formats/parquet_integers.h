/* Parquet's packed integers: runs that are repeated or bit-packed, and deltas. */
#pragma once

#include "formats/parquet_input.h"

enum { RUNS_WIDEST = 32 };

/* The RLE encoding, of levels, bools and dictionary indexes. */
typedef struct Runs {
    ByteInput input;
    unsigned width;
    bool highest_bit_first; /* as in the encoding BIT_PACKED, which is one run with no header */
    uint64_t left;          /* in this run */
    const char *packed;     /* its bits, or NULL if it repeats `value` */
    size_t taken;           /* of `packed` */
    uint32_t value;
} Runs;

static inline Runs runs_of(ByteInput input, unsigned width) { return (Runs){input, width}; }
/* Bits with no header. */
Runs runs_of_bits(ByteInput input, unsigned width, bool highest_bit_first);
/* False if there are too few. */
MUST_USE bool runs_read(Runs *runs, uint32_t *out, size_t count);
/* Passes the next `count` if they lie in one run of this value. */
bool runs_skip_equal(Runs *runs, uint32_t value, size_t count);

/* The encoding DELTA_BINARY_PACKED. */
typedef struct Deltas {
    ByteInput input;
    ByteInput widths; /* of the block's miniblocks to come */
    uint64_t miniblock_count, miniblock_size;
    uint64_t left; /* values, in all */
    uint64_t value, least_delta;
    bool is_at_first;
    const char *packed; /* this miniblock */
    unsigned width;
    size_t taken, held;
} Deltas;

/* Damage shows once they are read. */
Deltas deltas_of(ByteInput input);
/* Of 32-bit numbers, only the low half of each word counts. False if there are too few. */
MUST_USE bool deltas_read(Deltas *deltas, uint64_t *out, size_t count);
/* The bytes that follow the deltas. */
ByteInput deltas_rest(Deltas deltas);
