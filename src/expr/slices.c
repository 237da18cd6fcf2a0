/* What an INSERT computes to give each row its file: see column/slices.h.
 *
 * A table is cut into about 64 files, so that a lookup reads little of it and many ranks have work, unless
 * they would be tiny. Those of a large table stay small enough to be hashed within the caches. */
#include "column/slices.h"

#include "expr/builtin_lists.h"
#include "expr/kernel.h"

enum { USUAL_BITS = 6, FEWEST_ROWS = 1 << 12, FAIR_ROWS = 1 << 16, MOST_ROWS = 1 << 18 };

static uint64_t rows_for_file(uint64_t table_rows, uint64_t most) {
    return MIN(MAX(divide_up(table_rows, 1 << USUAL_BITS), FEWEST_ROWS), most);
}

static unsigned bits_for(uint64_t rows, uint64_t file_rows, unsigned most) {
    unsigned bits = 0;
    while (bits < most && file_rows << bits < rows) bits++;
    return bits;
}

/* Of the rows that go into one partition, and those of the whole table. */
static unsigned choose_bits(uint64_t rows, uint64_t table_rows) {
    return MAX(bits_for(rows, rows_for_file(table_rows, FAIR_ROWS), USUAL_BITS),
               bits_for(rows, MOST_ROWS, MOST_SLICE_BITS));
}

MAP2(bits_of_slices, u64, u64, choose_bits(x, y))
MAP1(rows_of_range, u64, u64, rows_for_file(x, 4 * MOST_ROWS))

/* Of the bits, and then the keys. */
static Status slice_of_keys(const Call *call, Vector *out) {
    Batch keys = batch_new(call->rows, call->arg_count - 1, call->text);
    for (size_t k = 0; k < keys.column_count; k++) keys.columns[k] = arg_in_full(call, 1 + k);
    const uint64_t *hashes = slice_hashes(&keys, call->text);
    for (size_t i = 0; i < call->rows; i++) out->u64[i] = slice_of(hashes[i], arg_u64(call, 0, i));
    return STATUS_OK;
}

const Builtin slice_builtins[] = {
    {"slice bits", OPERATOR, TYPE_LONG, {TYPE_LONG, TYPE_LONG}, bits_of_slices, .never_fails = true},
    {"range rows", OPERATOR, TYPE_LONG, {TYPE_LONG}, rows_of_range, .never_fails = true},
    {"slice",
     OPERATOR,
     TYPE_LONG,
     {TYPE_LONG, PARAM_ANY},
     slice_of_keys,
     NULL_IS_VALUE,
     .repeats = true,
     .never_fails = true},
    {0},
};
