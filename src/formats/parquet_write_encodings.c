#include "formats/parquet_write_encodings.h"

enum { GROUP = 8 }; /* numbers that pack into whole bytes */

/* Bits on their way to memory that has a word to spare. */
typedef struct BitSink {
    char *at;
    uint64_t bits;
    unsigned count; /* below 8 */
} BitSink;

/* `width` is at most 56. */
static inline void sink_put(BitSink *sink, uint64_t bits, unsigned width) {
    sink->bits |= bits << sink->count;
    sink->count += width;
    store_u64(sink->at, sink->bits);
    sink->at += sink->count / 8;
    sink->bits >>= sink->count & ~7U;
    sink->count %= 8;
}

static inline void pack_group(const uint32_t *numbers, unsigned width, char *out) {
    uint64_t pairs[GROUP / 2];
    for (size_t i = 0; i < GROUP / 2; i++) pairs[i] = numbers[2 * i] | (uint64_t)numbers[2 * i + 1] << width;
    BitSink sink = {out};
    if (width <= 14) {
        sink_put(&sink, pairs[0] | pairs[1] << 2 * width, 4 * width);
        sink_put(&sink, pairs[2] | pairs[3] << 2 * width, 4 * width);
    } else {
        for (size_t i = 0; i < GROUP / 2; i++) sink_put(&sink, pairs[i], 2 * width);
    }
}

void parquet_put_bits(const uint32_t *numbers, size_t count, unsigned width, Buffer *out) {
    size_t size = divide_up(count, GROUP) * width;
    char *at = buffer_reserve(out, size + sizeof(uint64_t));
    out->size += size;
    for (; count >= GROUP; count -= GROUP, numbers += GROUP, at += width) pack_group(numbers, width, at);
    if (count == 0) return;
    uint32_t last[GROUP] = {0};
    memcpy(last, numbers, count * sizeof *last);
    pack_group(last, width, at);
}

static void put_packed_run(const uint32_t *numbers, size_t count, unsigned width, Buffer *out) {
    if (count == 0) return;
    put_varint(out, divide_up(count, GROUP) << 1 | 1);
    parquet_put_bits(numbers, count, width, out);
}

static void put_repeated_run(uint32_t number, size_t count, unsigned width, Buffer *out) {
    put_varint(out, count << 1);
    buffer_append(out, &number, divide_up(width, 8));
}

ALWAYS_INLINE bool all_are_equal(const uint32_t *numbers, size_t count) {
    uint32_t differences = 0;
    for (size_t i = 0; i < count; i++) differences |= numbers[i] ^ numbers[0];
    return differences == 0;
}

/* Packed runs are whole groups, so a repeated run of `shortest` or more is looked for only where one ends. */
ALWAYS_INLINE void put_runs(const uint32_t *numbers, size_t count, unsigned width, size_t shortest,
                            Buffer *out) {
    size_t done = 0;
    for (size_t at = 0; at + shortest <= count;) {
        if (!all_are_equal(numbers + at, shortest)) {
            at += shortest;
            continue;
        }
        put_packed_run(numbers + done, at - done, width, out);
        for (done = at + shortest; done < count && numbers[done] == numbers[at];) done++;
        put_repeated_run(numbers[at], done - at, width, out);
        at = done;
    }
    put_packed_run(numbers + done, count - done, width, out);
}

void parquet_put_runs(const uint32_t *numbers, size_t count, unsigned width, Buffer *out) {
    if (width >= 4)
        put_runs(numbers, count, width, GROUP, out);
    else
        put_runs(numbers, count, width, 4 * GROUP, out);
}

void parquet_put_levels(const Buffer *levels, uint8_t greatest, Arena *scratch, Buffer *out) {
    if (greatest == 0) return;
    const uint8_t *restrict narrow = (const uint8_t *)levels->bytes;
    const size_t count = levels->size, start = out->size;
    uint32_t size = 0;
    buffer_append(out, &size, sizeof size);
    if (memcmp(narrow, narrow + 1, count - 1) == 0) {
        put_repeated_run(narrow[0], count, bits_to_hold(greatest), out);
    } else {
        uint32_t *restrict wide = ARENA_ARRAY(scratch, uint32_t, count);
        for (size_t i = 0; i < count; i++) wide[i] = narrow[i];
        parquet_put_runs(wide, count, bits_to_hold(greatest), out);
    }
    size = out->size - start - sizeof size;
    memcpy(out->bytes + start, &size, sizeof size);
}

static void put_byte_arrays(const Str *values, size_t count, bool with_lengths, Buffer *out) {
    const size_t length_size = with_lengths ? sizeof(uint32_t) : 0;
    char *at =
        buffer_reserve(out, count * (length_size + STR_SHORT) + str_long_bytes(values, count) + COPY_PADDING);
    for (size_t i = 0; i < count; i++) {
        uint32_t length = str_length(&values[i]);
        memcpy(at, &length, sizeof length);
        copy_text_padded(at + length_size, str_bytes(&values[i]), length);
        at += length_size + length;
    }
    out->size = at - out->bytes;
}

static void put_half_words(const uint64_t *restrict values, size_t count, char *restrict at) {
    for (size_t i = 0; i < count; i++)
        memcpy(at + i * sizeof(uint32_t), &(uint32_t){values[i]}, sizeof(uint32_t));
}

static void put_floats(const double *restrict values, size_t count, char *restrict at) {
    for (size_t i = 0; i < count; i++) memcpy(at + i * sizeof(float), &(float){values[i]}, sizeof(float));
}

void parquet_put_plain(const Leaf *leaf, const Vector *values, size_t count, Buffer *out) {
    if (leaf_holds_bytes(leaf)) {
        put_byte_arrays(values->str, count, leaf->physical == PHYSICAL_BYTE_ARRAY, out);
    } else if (leaf->width == sizeof(uint64_t)) {
        buffer_append(out, values->u64, count * leaf->width);
    } else {
        char *at = buffer_reserve(out, count * leaf->width);
        if (leaf->physical == PHYSICAL_FLOAT)
            put_floats(values->f64, count, at);
        else
            put_half_words(values->u64, count, at);
        out->size += count * leaf->width;
    }
}

enum { MINIBLOCK = 32, MINIBLOCKS = 4, DELTA_BLOCK = MINIBLOCK * MINIBLOCKS };

/* Returns the width. */
static unsigned put_miniblock(const uint64_t *numbers, Buffer *out) {
    uint64_t all = 0;
    for (size_t i = 0; i < MINIBLOCK; i++) all |= numbers[i];
    unsigned width = bits_to_hold(all);
    BitSink sink = {buffer_reserve(out, (MINIBLOCK + 1) * sizeof(uint64_t))};
    if (width <= 56) {
        for (size_t i = 0; i < MINIBLOCK; i++) sink_put(&sink, numbers[i], width);
    } else {
        for (size_t i = 0; i < MINIBLOCK; i++) {
            sink_put(&sink, (uint32_t)numbers[i], 32);
            sink_put(&sink, numbers[i] >> 32, width - 32);
        }
    }
    out->size = sink.at - out->bytes;
    return width;
}

/* The number in the low `width` bytes. */
static inline int64_t narrowed(uint64_t word, size_t width) {
    return (int64_t)(word << (64 - 8 * width)) >> (64 - 8 * width);
}

/* `plain` has the value before the block's first. Differences wrap around in the type's own width. */
static void put_delta_block(const char *plain, size_t count, size_t width, Buffer *out) {
    uint64_t deltas[DELTA_BLOCK] = {0};
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++, plain += width) {
        int64_t delta = narrowed(load_u64(plain + width) - load_u64(plain), width);
        least = MIN(least, delta);
        deltas[i] = delta;
    }
    for (size_t i = 0; i < count; i++) deltas[i] -= least;
    put_zigzag(out, least);
    size_t widths = out->size;
    buffer_append(out, (char[MINIBLOCKS]){0}, MINIBLOCKS);
    for (size_t m = 0; m * MINIBLOCK < count; m++) {
        unsigned bits = put_miniblock(deltas + m * MINIBLOCK, out);
        out->bytes[widths + m] = (char)bits;
    }
}

void parquet_put_deltas(const Buffer *plain, size_t width, Buffer *out) {
    size_t count = plain->size / width;
    put_varint(out, DELTA_BLOCK);
    put_varint(out, MINIBLOCKS);
    put_varint(out, count);
    put_zigzag(out, narrowed(load_u64(plain->bytes), width));
    for (size_t done = 1; done < count; done += DELTA_BLOCK)
        put_delta_block(plain->bytes + (done - 1) * width, MIN(count - done, DELTA_BLOCK), width, out);
}
