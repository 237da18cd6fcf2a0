/* The encodings of levels and values in a page. Each function appends to `out`. */
#pragma once

#include "formats/parquet_write_schema.h"

static inline unsigned bits_to_hold(uint64_t number) { return number ? 64 - __builtin_clzll(number) : 0; }

/* Bits packed lowest first, and padded to 8 numbers. `width` is 1 to 28. */
void parquet_put_bits(const uint32_t *numbers, size_t count, unsigned width, Buffer *out);
/* The hybrid of runs and packed bits, which the format calls RLE. */
void parquet_put_runs(const uint32_t *numbers, size_t count, unsigned width, Buffer *out);
/* Runs with their size before them. Nothing if `greatest` is 0. */
void parquet_put_levels(const Buffer *levels, uint8_t greatest, Arena *scratch, Buffer *out);
/* Stored values of any type but BOOLEAN. */
void parquet_put_plain(const Leaf *leaf, const Vector *values, size_t count, Buffer *out);
/* DELTA_BINARY_PACKED, of plain INT32 or INT64 values. */
void parquet_put_deltas(const Buffer *plain, size_t width, Buffer *out);
