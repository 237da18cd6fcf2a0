/* Spark's arrays, maps and structs. A map keeps its entries in the order in which they were given. */
#include <stdlib.h>

#include "column/map.h"
#include "column/shape.h"
#include "expr/items.h"
#include "expr/sql_kernel.h"

static int compare_items(Type type, ArrayView a, ArrayView b) {
    for (size_t k = 0; k < MIN(a.count, b.count); k++) {
        Type item = type_part(type, type.id == TYPE_STRUCT ? k : 0);
        Value x = array_item(&a, k, item.id), y = array_item(&b, k, item.id);
        int order = sql_compare(item, &x, &y);
        if (order) return order;
    }
    return (a.count > b.count) - (a.count < b.count);
}

int sql_compare(Type type, const Value *a, const Value *b) {
    if (a->is_null || b->is_null) return b->is_null - a->is_null;
    if (type_is_real(type.id)) return real_is_at_most(b->f64, a->f64) - real_is_at_most(a->f64, b->f64);
    if (type.id != TYPE_ARRAY && type.id != TYPE_STRUCT) return value_compare(type.id, a, b);
    return compare_items(type, array_open(&a->str), array_open(&b->str));
}

/* `datum` is 1 for the greatest argument that is not null, and -1 for the least. */
ROW_KERNEL(extreme) {
    Value best = arg_value(call, 0, i);
    for (size_t a = 1; a + 1 < call->arg_count; a++) {
        Value next = arg_value(call, a, i);
        if (best.is_null ||
            (!next.is_null && sql_compare(arg_type(call), &next, &best) * call->builtin->datum > 0))
            best = next;
    }
    set_result(call, i, best, out);
    return STATUS_OK;
}

static inline Value item_or_null(const ArrayView *array, uint64_t index, TypeId type) {
    return index < array->count ? array_item(array, index, type) : (Value){.is_null = true};
}

/* Of an array or a struct, from 0. */
ROW_KERNEL(item_at) {
    ArrayView array = arg_array(call, 0, i);
    set_result(call, i, item_or_null(&array, arg_u64(call, 1, i), out->type), out);
    return STATUS_OK;
}

ROW_KERNEL(element_at) {
    ArrayView array = arg_array(call, 0, i);
    int64_t place = arg_i64(call, 1, i);
    if (place == 0) return run_error("element_at counts from 1, or back from -1, and was given 0");
    set_result(call, i,
               item_or_null(&array, place > 0 ? (uint64_t)place - 1 : array.count + place, out->type), out);
    return STATUS_OK;
}

/* An array of structs, the index of a field, and a value of that field's type. */
SCRATCH_KERNEL(field_of_each) {
    ArrayView structs = arg_array(call, 0, i);
    Vector fields;
    TRY(new_items(call->args[2].type, structs.count, scratch, &fields));
    for (size_t k = 0; k < structs.count; k++) {
        ArrayView members = inner_array(&structs, k);
        vector_set(&fields, k, item_or_null(&members, arg_u64(call, 1, i), fields.type));
    }
    return array_pack(&fields, 0, structs.count, call->text, &out->str[i]);
}

/* The index of the first item that equals the second argument, or the count of items. */
static size_t find_item(const Call *call, size_t i, const ArrayView *items) {
    Type type = arg_type(call);
    Value wanted = arg_value(call, 1, i);
    for (size_t k = 0; k < items->count; k++) {
        Value item = array_item(items, k, type.id);
        if (sql_compare(type, &item, &wanted) == 0) return k;
    }
    return items->count;
}

ROW_KERNEL(value_of_key) {
    ArrayView map = arg_array(call, 0, i), keys = inner_array(&map, 0), values = inner_array(&map, 1);
    set_result(call, i, item_or_null(&values, find_item(call, i, &keys), out->type), out);
    return STATUS_OK;
}

ROW_KERNEL(contains) {
    ArrayView array = arg_array(call, 0, i);
    out->u64[i] = find_item(call, i, &array) < array.count;
    return null_unless(out->u64[i] || !array.nulls || !memchr(array.nulls, 1, array.count), call, i, out);
}

ROW_KERNEL(size) {
    ArrayView array = arg_array(call, 0, i);
    if (arg_is_null(call, 0, i))
        out->i64[i] = -1;
    else
        out->u64[i] = call->args[0].type == TYPE_MAP ? inner_array(&array, 0).count : array.count;
    return STATUS_OK;
}

typedef struct Sorting {
    ArrayView array;
    Type type;
    int direction;
} Sorting;

static int compare_places(const void *left, const void *right, void *context) {
    const Sorting *sorting = context;
    Value a = array_item(&sorting->array, *(const uint32_t *)left, sorting->type.id);
    Value b = array_item(&sorting->array, *(const uint32_t *)right, sorting->type.id);
    return sql_compare(sorting->type, &a, &b) * sorting->direction;
}

static uint32_t *sorted_places(Sorting *sorting, Arena *scratch) {
    uint32_t *places = numbers_from(0, sorting->array.count, scratch);
    qsort_r(places, sorting->array.count, sizeof *places, compare_places, sorting);
    return places;
}

/* An array, whether to ascend, and the type of its items. */
SCRATCH_KERNEL(sort) {
    Sorting sorting = {arg_array(call, 0, i), arg_type(call), arg_u64(call, 1, i) ? 1 : -1};
    Selection order = {sorted_places(&sorting, scratch), sorting.array.count};
    return pack_selected(sorting.array, sorting.type.id, order, scratch, call->text, &out->str[i]);
}

/* An array, which is given back if it can be the keys of a map, and the type of its items. */
SCRATCH_KERNEL(check_keys) {
    Sorting keys = {arg_array(call, 0, i), arg_type(call), 1};
    const uint32_t *places = sorted_places(&keys, scratch);
    if (keys.array.count && array_item(&keys.array, places[0], keys.type.id).is_null)
        return run_error("the key of a map cannot be null");
    for (size_t k = 1; k < keys.array.count; k++)
        if (compare_places(&places[k - 1], &places[k], &keys) == 0)
            return run_error("a map is given one key twice");
    out->str[i] = *arg_str(call, 0, i);
    return STATUS_OK;
}

const Builtin sql_nested_builtins[] = {
    {"sql.greatest", OPERATOR, .kernel = extreme, NULL_IS_UNKNOWN, .datum = 1, .never_fails = true},
    {"sql.least", OPERATOR, .kernel = extreme, NULL_IS_UNKNOWN, .datum = -1, .never_fails = true},
    {"sql.size", OPERATOR, .kernel = size, NULL_IS_VALUE, .never_fails = true},
    SQL_OPERATOR("field", item_at),
    SQL_OPERATOR("fields", field_of_each),
    SQL_OPERATOR("item", item_at),
    SQL_OPERATOR("value of key", value_of_key),
    SQL_FAILING("element_at", element_at),
    SQL_FUNCTION("element_at", element_at),
    SQL_FUNCTION("array_contains", contains),
    SQL_FUNCTION("sort_array", sort),
    SQL_FAILING("keys", check_keys),
    {0},
};
