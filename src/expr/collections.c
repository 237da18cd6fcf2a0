/* Arrays, maps and tuples. Typing gives each call its result type. Where a kernel needs the type of the
 * items, an argument of that type follows the array, and its value does not matter. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "column/decimal.h"
#include "column/map.h"
#include "expr/items.h"
#include "expr/sql_kernel.h"

/* A string in the form whose bytes sort as its UTF-16 units do. */
static Value sort_form(TypeId type, Value value, Arena *arena) {
    if (type != TYPE_STRING || str_is_ascii(&value.str)) return value;
    Text text = text_of(&value.str, arena);
    return (Value){.str = str_view(text.bytes, text.size)};
}

ROW_KERNEL(pack) { return array_pack_row(call->args, call->arg_count, i, call->text, &out->str[i]); }

ROW_KERNEL(count_items) {
    const Str *s = arg_str(call, 0, i);
    out->u64[i] = call->args[0].type == TYPE_BYTES ? str_length(s) : array_open(s).count;
    return STATUS_OK;
}

static Status index_error(int64_t index, size_t count) {
    return run_error("the index %lld is out of range for %zu item%s", (long long)index, count,
                     count == 1 ? "" : "s");
}

/* The array, the index, and perhaps what an index out of range gives. */
ROW_KERNEL(item_at) {
    ArrayView array = arg_array(call, 0, i);
    bool is_there = arg_u64(call, 1, i) < array.count;
    if (!is_there && call->arg_count == 2) return index_error(arg_i64(call, 1, i), array.count);
    set_result(call, i, is_there ? array_item(&array, arg_u64(call, 1, i), out->type) : arg_value(call, 2, i),
               out);
    return STATUS_OK;
}

ROW_KERNEL(byte_at) {
    const Str *bytes = arg_str(call, 0, i);
    if (arg_u64(call, 1, i) >= str_length(bytes)) return index_error(arg_i64(call, 1, i), str_length(bytes));
    out->u64[i] = (uint8_t)str_bytes(bytes)[arg_u64(call, 1, i)];
    return STATUS_OK;
}

/* A value, a condition, and the message for where that is false. */
static Status require(const Call *call, Vector *out) {
    for (size_t i = 0; i < call->rows; i++) {
        const Str *message = arg_str(call, 2, i);
        if (!arg_u64(call, 1, i)) return run_error("%.*s", (int)str_length(message), str_bytes(message));
        set_result(call, i, arg_value(call, 0, i), out);
    }
    return STATUS_OK;
}

ROW_KERNEL(range) {
    int64_t first = arg_i64(call, 0, i), count = arg_i64(call, 1, i);
    if (count < 0) return run_error("a sequence cannot have %lld items", (long long)count);
    if (first + count - 1 > INT32_MAX)
        return run_error("a range of %lld items from %lld overflows int", (long long)count, (long long)first);
    out->u64[i] = (uint64_t)first << 32 | count;
    return STATUS_OK;
}

ROW_KERNEL(index_of) {
    ArrayView array = arg_array(call, 0, i);
    TypeId type = call->args[1].type;
    Value wanted = arg_value(call, 1, i);
    out->i64[i] = -1;
    for (size_t k = 0; k < array.count && out->i64[i] < 0; k++) {
        Value item = array_item(&array, k, type);
        if (value_compare(type, &item, &wanted) == 0) out->u64[i] = k;
    }
    return STATUS_OK;
}

ROW_KERNEL(index_of_key) {
    TRY(index_of_row(call, i, out));
    if (out->i64[i] >= 0) return STATUS_OK;
    return run_error("the Dictionary has no key %s", arg_shown(call, 1, i).text);
}

/* The index of a key among a map's keys, or -1. */
ROW_KERNEL(find_key) {
    ArrayView map = arg_array(call, 0, i), keys = inner_array(&map, 0);
    TypeId type = call->args[1].type;
    Value wanted = arg_value(call, 1, i);
    out->i64[i] = -1;
    for (size_t low = 0, high = keys.count; low < high && out->i64[i] < 0;) {
        size_t middle = (low + high) / 2;
        Value key = array_item(&keys, middle, type);
        int order = value_compare(type, &key, &wanted);
        if (order == 0) out->u64[i] = middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return STATUS_OK;
}

/* `datum` is 1 for the greatest item that is not null, and -1 for the least. Null if there is none. */
SCRATCH_KERNEL(extreme) {
    ArrayView array = arg_array(call, 0, i);
    Value best = {.is_null = true}, best_form = best;
    for (size_t k = 0; k < array.count; k++) {
        Value item = array_item(&array, k, out->type), form = sort_form(out->type, item, scratch);
        if (item.is_null) continue;
        if (!best.is_null && value_compare(out->type, &form, &best_form) * call->builtin->datum <= 0)
            continue;
        best = item;
        best_form = form;
    }
    set_result(call, i, best, out);
    return STATUS_OK;
}

SCRATCH_KERNEL(reverse) {
    ArrayView array = arg_array(call, 0, i);
    uint32_t *order = ARENA_ARRAY(scratch, uint32_t, array.count);
    for (size_t k = 0; k < array.count; k++) order[k] = array.count - 1 - k;
    return pack_selected(array, call->args[1].type, (Selection){order, array.count}, scratch, call->text,
                         &out->str[i]);
}

/* Two arrays, and their item type. */
SCRATCH_KERNEL(concatenate) {
    size_t first = array_count(arg_str(call, 0, i)), second = array_count(arg_str(call, 1, i));
    Vector items;
    TRY(new_items(call->args[2].type, first + second, scratch, &items));
    array_unpack(arg_str(call, 0, i), 0, first, &items, 0);
    array_unpack(arg_str(call, 1, i), 0, second, &items, first);
    return array_pack(&items, 0, first + second, call->text, &out->str[i]);
}

SCRATCH_KERNEL(array_of_bytes) {
    const Str *bytes = arg_str(call, 0, i);
    size_t count = str_length(bytes);
    Vector items;
    TRY(new_items(TYPE_BYTE, count, scratch, &items));
    for (size_t k = 0; k < count; k++) items.u64[k] = (uint8_t)str_bytes(bytes)[k];
    return array_pack(&items, 0, count, call->text, &out->str[i]);
}

ROW_KERNEL(bytes_of_array) {
    ArrayView array = arg_array(call, 0, i);
    char *bytes = arena_bytes(call->text, array.count);
    for (size_t k = 0; k < array.count; k++) bytes[k] = (char)array_word(&array, k);
    out->str[i] = str_view(bytes, array.count);
    return STATUS_OK;
}

typedef struct ItemKey {
    TypeId type;
    bool descending;
    Value *values;
} ItemKey;

typedef struct ItemKeys {
    size_t count;
    ItemKey *keys;
} ItemKeys;

static int compare_places(const void *left, const void *right, void *context) {
    const ItemKeys *keys = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    for (const ItemKey *key = keys->keys; key < keys->keys + keys->count; key++) {
        int order = value_compare(key->type, &key->values[a], &key->values[b]);
        if (order) return key->descending ? -order : order;
    }
    return (a > b) - (a < b);
}

/* The places of the items in the order of the keys; those that tie stay in their order. */
static uint32_t *sorted_places(ItemKeys keys, size_t count, Arena *scratch) {
    uint32_t *places = numbers_from(0, count, scratch);
    qsort_r(places, count, sizeof *places, compare_places, &keys);
    return places;
}

/* Reads the array that is argument a. */
static Status read_key(const Call *call, size_t a, size_t i, Arena *scratch, ItemKey *key) {
    ArrayView array = arg_array(call, a, i);
    if (array.count > BATCH_ROWS) TRY(memory_ask(array.count * sizeof(Value), "the keys of a sort"));
    *key = (ItemKey){call->args[a + 1].type, false, ARENA_ARRAY(scratch, Value, array.count)};
    for (size_t k = 0; k < array.count; k++) key->values[k] = array_item(&array, k, key->type);
    return STATUS_OK;
}

/* The items and their type; then, for each key, its values, their type and whether it is descending. */
SCRATCH_KERNEL(sort) {
    ArrayView array = arg_array(call, 0, i);
    ItemKeys keys = {0, ARENA_ARRAY(scratch, ItemKey, call->arg_count / 3)};
    for (size_t a = 2; a < call->arg_count; a += 3) {
        ItemKey *key = &keys.keys[keys.count++];
        TRY(read_key(call, a, i, scratch, key));
        key->descending = arg_u64(call, a + 2, i);
        for (size_t k = 0; k < array.count; k++)
            key->values[k] = sort_form(key->type, key->values[k], scratch);
    }
    Selection order = {sorted_places(keys, array.count, scratch), array.count};
    return pack_selected(array, call->args[1].type, order, scratch, call->text, &out->str[i]);
}

/* The keys, their type, the values and theirs. A Dictionary keeps its order, and takes no key twice. */
SCRATCH_KERNEL(make_map) {
    ItemKey key;
    TRY(read_key(call, 0, i, scratch, &key));
    size_t count = array_count(arg_str(call, 0, i)), kept = 0;
    uint32_t *places = sorted_places((ItemKeys){1, &key}, count, scratch);
    if (count && key.values[places[0]].is_null) return run_error("the key of a map cannot be null");
    for (size_t k = 0; k < count; k++)
        if (k + 1 == count || value_compare(key.type, &key.values[places[k]], &key.values[places[k + 1]]))
            places[kept++] = places[k];
    if (out->type == TYPE_DICTIONARY && kept < count) return run_error("a Dictionary is given one key twice");
    Vector parts = vector_new(TYPE_ARRAY, 2, scratch);
    for (size_t a = 0; a < 4; a += 2) {
        Str *part = &parts.str[a / 2];
        *part = *arg_str(call, a, i);
        if (out->type == TYPE_MAP)
            TRY(pack_selected(array_open(part), call->args[a + 1].type, (Selection){places, kept}, scratch,
                              scratch, part));
    }
    return array_pack(&parts, 0, 2, call->text, &out->str[i]);
}

/* The high bit of each of the next 8 bytes that is the separator, and that lies within `size`. */
static inline uint64_t separators_in(const char *bytes, size_t size, uint64_t separator) {
    uint64_t differences = load_u64(bytes) ^ separator * LOW_BITS;
    uint64_t found = ~(((differences & ~HIGH_BITS) + ~HIGH_BITS) | differences) & HIGH_BITS;
    return found & str_short_masks[MIN(size, 8)][0];
}

/* Split at one ASCII char, which needs no look at UTF-16 units. */
ROW_KERNEL(split) {
    const char *text = str_bytes(arg_str(call, 0, i));
    size_t size = str_length(arg_str(call, 0, i)), count = 0, begin = 0;
    uint64_t separator = arg_u64(call, 1, i);
    call->buffer->size = 0;
    if (UNLIKELY(size > MIB)) TRY(memory_ask(size * sizeof(uint64_t), "the pieces of a string"));
    uint64_t *pieces = (uint64_t *)buffer_reserve(call->buffer, (size + 1) * sizeof *pieces);
    for (size_t at = 0; at < size; at += 8)
        for (uint64_t found = separators_in(text + at, size - at, separator); found; found &= found - 1) {
            size_t end = at + __builtin_ctzll(found) / 8;
            pieces[count++] = array_piece(begin, end - begin);
            begin = end + 1;
        }
    pieces[count++] = array_piece(begin, size - begin);
    return array_pack_pieces(text, size, pieces, count, call->text, &out->str[i]);
}

/* One piece of that, with no array made. */
ROW_KERNEL(split_piece) {
    const char *text = str_bytes(arg_str(call, 0, i));
    size_t size = str_length(arg_str(call, 0, i)), count = 0, begin = 0;
    uint64_t separator = arg_u64(call, 1, i), index = arg_u64(call, 2, i);
    for (size_t at = 0; at < size; at += 8)
        for (uint64_t found = separators_in(text + at, size - at, separator); found; found &= found - 1) {
            size_t end = at + __builtin_ctzll(found) / 8;
            if (count++ == index) {
                out->str[i] = str_view_padded(text + begin, end - begin);
                return STATUS_OK;
            }
            begin = end + 1;
        }
    out->str[i] = str_view_padded(text + begin, size - begin);
    return count == index ? STATUS_OK : index_error((int64_t)index, count + 1);
}

#define ROW(name, function, ...) \
    { name, OPERATOR, TYPE_NONE, {PARAM_ANY}, function, .repeats = true, __VA_ARGS__ }

const Builtin collection_builtins[] = {
    ROW("pack", pack, .nulls = NULL_IS_VALUE, .never_fails = true),
    ROW("count", count_items, .never_fails = true),
    ROW("item", item_at, .nulls = NULL_RECEIVER_IS_ERROR),
    ROW("byte", byte_at),
    ROW("require", require, .nulls = NULL_IS_VALUE),
    ROW("range", range),
    ROW("index of", index_of, .nulls = NULL_RECEIVER_IS_ERROR),
    ROW("index of key", index_of_key, .nulls = NULL_RECEIVER_IS_ERROR),
    ROW("find key", find_key, .nulls = NULL_RECEIVER_IS_ERROR),
    ROW("least", extreme, .datum = -1),
    ROW("greatest", extreme, .datum = 1),
    ROW("reverse", reverse),
    ROW("concatenate", concatenate),
    ROW("array of bytes", array_of_bytes, .nulls = NULL_GIVES_NULL),
    ROW("bytes of array", bytes_of_array),
    ROW("sort", sort),
    ROW("map", make_map, .nulls = NULL_GIVES_NULL),
    ROW("split", split),
    ROW("split piece", split_piece),
    SQL_FUNCTION("concatenate", concatenate),
    {0},
};
