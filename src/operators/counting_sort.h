/* Orders rows by small numbers, such as those of their keys or partitions. Equal ones keep their order. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Every number is below `limit`. `starts` has `limit + 2` zeros to begin with. In the end, the rows with
 * number n stand in `order` from starts[n] up to starts[n + 1]. */
static inline void counting_sort(const uint32_t *numbers, size_t rows, size_t limit, uint32_t *starts,
                                 uint32_t *order) {
    for (size_t row = 0; row < rows; row++) starts[numbers[row] + 2]++;
    for (size_t n = 2; n < limit + 2; n++) starts[n] += starts[n - 1];
    for (size_t row = 0; row < rows; row++) order[starts[numbers[row] + 1]++] = row;
}
