#include "formats/parquet_integers.h"

enum { GROUP = 8 }; /* so many values fill whole bytes */

/* For a width of up to 57. */
ALWAYS_INLINE uint64_t bits_at(const char *packed, size_t bit, unsigned width) {
    return load_u64(packed + bit / 8) >> bit % 8 & (((uint64_t)1 << width) - 1);
}

ALWAYS_INLINE void unpack_groups_of(const char *restrict packed, unsigned width, size_t groups,
                                    uint32_t *restrict out) {
    for (; groups > 0; groups--, packed += width, out += GROUP)
#pragma GCC unroll 8
        for (unsigned i = 0; i < GROUP; i++) out[i] = bits_at(packed, i * width, width);
}

static void unpack_groups(const char *packed, unsigned width, size_t groups, uint32_t *out) {
#define ONE(width)                                    \
    case width:                                       \
        unpack_groups_of(packed, width, groups, out); \
        break;
#define FOUR(width) ONE(width) ONE((width) + 1) ONE((width) + 2) ONE((width) + 3)
    switch (width) {
        FOUR(1) FOUR(5) FOUR(9) FOUR(13) FOUR(17) FOUR(21) FOUR(25) FOUR(29);
    default: memset(out, 0, groups * GROUP * sizeof *out);
    }
}

static void unpack(const char *packed, unsigned width, size_t first, size_t count, uint32_t *out) {
    size_t i = 0;
    for (; i < count && (first + i) % GROUP; i++) out[i] = bits_at(packed, (first + i) * width, width);
    size_t groups = (count - i) / GROUP;
    unpack_groups(packed + (first + i) / GROUP * width, width, groups, out + i);
    for (i += groups * GROUP; i < count; i++) out[i] = bits_at(packed, (first + i) * width, width);
}

static void unpack_highest_first(const char *packed, unsigned width, size_t first, size_t count,
                                 uint32_t *out) {
    for (size_t i = 0, bit = first * width; i < count; i++, bit += width)
        out[i] = __builtin_bswap64(load_u64(packed + bit / 8)) << bit % 8 >> (64 - width);
}

Runs runs_of_bits(ByteInput input, unsigned width, bool highest_bit_first) {
    return (Runs){input_of(input.end, 0), width, highest_bit_first, input_left(&input) * 8 / width, input.at};
}

static bool next_run(Runs *runs) {
    ByteInput *input = &runs->input;
    uint64_t header = input_varint(input), count = (uint32_t)(header >> 1);
    if (header & 1) {
        size_t size = count * runs->width;
        runs->left = count * GROUP;
        if (size > input_left(input)) { /* some writers do not fill the last group */
            size = input_left(input);
            runs->left = size * 8 / runs->width;
        }
        runs->packed = input_take(input, size).at;
        runs->taken = 0;
    } else {
        runs->packed = NULL;
        runs->value = input_number(input, divide_up(runs->width, 8));
        runs->left = input->failed ? 0 : count;
    }
    return !input->failed;
}

bool runs_read(Runs *runs, uint32_t *out, size_t count) {
    while (count > 0) {
        if (runs->left == 0 && !next_run(runs)) return false;
        size_t step = MIN(count, runs->left);
        if (!runs->packed)
            for (uint32_t i = 0, value = runs->value; i < step; i++) out[i] = value;
        else if (UNLIKELY(runs->highest_bit_first))
            unpack_highest_first(runs->packed, runs->width, runs->taken, step, out);
        else
            unpack(runs->packed, runs->width, runs->taken, step, out);
        runs->taken += step, runs->left -= step;
        out += step, count -= step;
    }
    return true;
}

bool runs_skip_equal(Runs *runs, uint32_t value, size_t count) {
    if (runs->left == 0 && !next_run(runs)) return false;
    if (runs->packed || runs->value != value || runs->left < count) return false;
    runs->left -= count;
    return true;
}

Deltas deltas_of(ByteInput input) {
    uint64_t block_size = input_varint(&input), miniblocks = input_varint(&input),
             count = input_varint(&input);
    Deltas deltas = {.widths = input_of(input.at, 0), .value = input_zigzag(&input), .is_at_first = true};
    if (block_size > INT32_MAX || miniblocks == 0 || miniblocks > block_size ||
        block_size % (miniblocks * GROUP))
        input_fail(&input);
    deltas.input = input;
    if (input.failed) return deltas;
    deltas.miniblock_count = miniblocks, deltas.miniblock_size = block_size / miniblocks, deltas.left = count;
    return deltas;
}

static bool next_miniblock(Deltas *deltas) {
    ByteInput *input = &deltas->input;
    if (input_left(&deltas->widths) == 0) {
        deltas->least_delta = input_zigzag(input);
        deltas->widths = input_take(input, deltas->miniblock_count);
    }
    deltas->width = input_number(&deltas->widths, 1);
    deltas->taken = 0, deltas->held = MIN(deltas->miniblock_size, deltas->left);
    if (deltas->width > 64 || deltas->held * deltas->width > input_left(input) * 8) input_fail(input);
    deltas->packed = input_take(input, MIN(deltas->miniblock_size / 8 * deltas->width, input_left(input))).at;
    return !input->failed;
}

static void add_deltas(Deltas *deltas, uint64_t *restrict out, size_t count) {
    uint64_t value = deltas->value, least = deltas->least_delta;
    const char *packed = deltas->packed;
    unsigned width = deltas->width;
    size_t bit = deltas->taken * width;
    if (width <= 57)
        for (size_t i = 0; i < count; i++, bit += width)
            out[i] = value += least + bits_at(packed, bit, width);
    else
        for (size_t i = 0; i < count; i++, bit += width)
            out[i] = value +=
                least + (bits_at(packed, bit, 32) | bits_at(packed, bit + 32, width - 32) << 32);
    deltas->value = value;
}

bool deltas_read(Deltas *deltas, uint64_t *out, size_t count) {
    if (count > deltas->left) return false;
    if (count > 0 && deltas->is_at_first) {
        *out++ = deltas->value;
        count--, deltas->left--;
        deltas->is_at_first = false;
    }
    while (count > 0) {
        if (deltas->taken == deltas->held && !next_miniblock(deltas)) return false;
        size_t step = MIN(count, deltas->held - deltas->taken);
        add_deltas(deltas, out, step);
        deltas->taken += step, deltas->left -= step;
        out += step, count -= step;
    }
    return true;
}

ByteInput deltas_rest(Deltas deltas) {
    deltas.left -= deltas.left > 0;
    while (deltas.left > 0 && next_miniblock(&deltas)) deltas.left -= deltas.held;
    return deltas.input;
}
