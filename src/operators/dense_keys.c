#include "operators/dense_keys.h"

#include "base/memory.h"
#include "expr/kernel.h"

enum { CELL_VALUES = 32 };

VECTORISED static uint64_t find_range(const int64_t *keys, size_t count, uint64_t *first) {
    int64_t least = keys[0], greatest = keys[0];
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, keys[i]);
        greatest = MAX(greatest, keys[i]);
    }
    *first = least;
    return (uint64_t)greatest - (uint64_t)least;
}

VECTORISED static size_t count_keys(DenseCell *cells, size_t cell_count) {
    size_t count = 0;
    for (DenseCell *cell = cells; cell < cells + cell_count; cell++) {
        cell->before = count;
        count += __builtin_popcount(cell->bits);
    }
    return count;
}

Status dense_keys_make(DenseKeys *dense, const Rows *keys, size_t most_bytes) {
    const size_t rows = keys->all.rows;
    if (rows == 0) return STATUS_OK;
    const Vector values = vector_without_needless_nulls(keys->all.columns[0], rows);
    if (values.nulls) return STATUS_OK;
    uint64_t least, cell_count = find_range(values.i64, rows, &least) / CELL_VALUES + 1;
    if (cell_count > most_bytes / sizeof(DenseCell)) return STATUS_OK;
    TRY(memory_ask(cell_count * sizeof(DenseCell), keys->purpose));
    DenseCell *cells = memory_zeroed((cell_count + 1) * sizeof *cells);
    for (size_t i = 0; i < rows; i++) {
        uint64_t place = values.u64[i] - least;
        cells[place / CELL_VALUES].bits |= (uint32_t)1 << place % CELL_VALUES;
    }
    *dense = (DenseKeys){cells, cell_count, least, count_keys(cells, cell_count)};
    return STATUS_OK;
}

void dense_keys_free(DenseKeys *dense) {
    memory_free(dense->cells);
    *dense = (DenseKeys){0};
}

VECTORISED static void number_keys(DenseKeys dense, const uint64_t *keys, size_t rows,
                                   uint32_t *restrict numbers) {
    for (size_t i = 0; i < rows; i++) {
        uint64_t place = keys[i] - dense.least;
        DenseCell cell = dense.cells[MIN(place / CELL_VALUES, dense.cell_count)];
        uint32_t up_to_own = cell.bits << (CELL_VALUES - 1 - place % CELL_VALUES);
        uint32_t missing = (up_to_own >> (CELL_VALUES - 1)) - 1; /* NO_KEY, or else 0 */
        numbers[i] = (cell.before + __builtin_popcount(up_to_own) - 1) | missing;
    }
}

void dense_keys_find(const DenseKeys *dense, const Vector *keys, size_t rows, uint32_t *numbers) {
    number_keys(*dense, keys->u64, rows, numbers);
    for (size_t i = 0; keys->nulls && i < rows; i++) numbers[i] |= -(uint32_t)keys->nulls[i];
}
