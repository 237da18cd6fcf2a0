#include "column/slices.h"

#include "column/decimal.h"
#include "column/hash.h"
#include "column/order.h"

static Vector in_key_form(const Vector *values, size_t rows, Arena *scratch) {
    if (type_is_own_key(values->type)) return *values;
    Vector keys = vector_new(values->type, rows, scratch);
    for (size_t i = 0; i < rows; i++)
        if (values->type == TYPE_DECIMAL)
            keys.str[i] = vector_is_null(values, i) ? values->str[i] : decimal_key(&values->str[i]);
        else
            keys.u64[i] = key_form(type_storage(values->type), values->u64[i]);
    return keys;
}

uint64_t *slice_hashes(const Batch *keys, Arena *scratch) {
    Batch forms = batch_new(keys->rows, keys->column_count, scratch);
    for (size_t k = 0; k < keys->column_count; k++)
        forms.columns[k] = in_key_form(&keys->columns[k], keys->rows, scratch);
    uint64_t *hashes = ARENA_ARRAY(scratch, uint64_t, keys->rows);
    hash_rows(&forms, hashes);
    return hashes;
}
