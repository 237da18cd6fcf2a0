#include "column/map.h"

#include <stdlib.h>

#include "base/memory.h"
#include "column/decimal.h"
#include "column/order.h"

int value_compare(TypeId type, const Value *a, const Value *b) {
    if (a->is_null || b->is_null) return b->is_null - a->is_null;
    if (type == TYPE_DECIMAL) return decimal_compare(decimal_unpack(&a->str), decimal_unpack(&b->str));
    Storage storage = type_storage(type);
    if (storage == STORAGE_STRING) return str_compare(&a->str, &b->str);
    uint64_t x = order_form(storage, key_form(storage, a->u64));
    uint64_t y = order_form(storage, key_form(storage, b->u64));
    return (x > y) - (x < y);
}

static int compare_keys(const Vector *keys, uint32_t a, uint32_t b) {
    Value left = vector_get(keys, a), right = vector_get(keys, b);
    return value_compare(keys->type, &left, &right);
}

static int compare_places(const void *left, const void *right, void *keys) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = compare_keys(keys, a, b);
    return order ? order : (a > b) - (a < b);
}

Status map_pack(const Vector *keys, const Vector *values, size_t first, size_t count, Arena *scratch,
                Arena *arena, Str *map) {
    if (count > BATCH_ROWS) TRY(memory_ask(count * 2 * sizeof(Value), "a map"));
    uint32_t *places = numbers_from(first, count, scratch);
    qsort_r(places, count, sizeof *places, compare_places, (void *)keys);
    size_t kept = 0;
    for (size_t k = 0; k < count; k++)
        if (k + 1 == count || compare_keys(keys, places[k], places[k + 1]) != 0) places[kept++] = places[k];
    Vector parts = vector_new(TYPE_ARRAY, 2, scratch);
    for (size_t p = 0; p < 2; p++) {
        Vector sorted = vector_gather(p == 0 ? keys : values, (Selection){places, kept}, scratch);
        TRY(array_pack(&sorted, 0, kept, scratch, &parts.str[p]));
    }
    return array_pack(&parts, 0, 2, arena, map);
}
