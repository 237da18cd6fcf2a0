#include "expr/value_set.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "column/order.h"
#include "expr/sql_kernel.h"

/* A set is the logarithm of its number of slots, in a word; then the slots; then the text of long strings. */
typedef struct Slot {
    uint64_t head;   /* a word in its key form, the first word of a short string, or a long one's hash */
    uint64_t tail;   /* the second word of a string */
    uint64_t offset; /* of a long string's text; 0 marks an empty slot */
} Slot;

ALWAYS_INLINE Slot slot_of_string(const Str *s) {
    return (Slot){str_is_short(s) ? s->words[0] : XXH3_64bits(s->view.bytes, str_length(s)), s->words[1], 0};
}

/* The offset of the slot that holds the key, or else of the empty one where it belongs. */
ALWAYS_INLINE size_t probe(const char *set, Slot key, const Str *s, bool *found) {
    const uint64_t golden = 0x9E3779B97F4A7C15;
    uint64_t bits = load_u64(set), hash = (key.head ^ key.head >> 32 ^ key.tail * golden) * golden;
    for (size_t index = hash >> (64 - bits);; index = (index + 1) & (((size_t)1 << bits) - 1)) {
        size_t offset = sizeof bits + index * sizeof(Slot);
        Slot slot;
        memcpy(&slot, set + offset, sizeof slot);
        *found = (slot.offset != 0) & (slot.head == key.head) & (slot.tail == key.tail);
        if (s && !str_is_short(s) && *found)
            *found = memcmp(set + slot.offset, s->view.bytes, str_length(s)) == 0;
        if (*found == (slot.offset != 0)) return offset;
    }
}

void value_set_build(TypeId type, const Value *values, size_t count, Buffer *out) {
    uint64_t bits = 6;
    while (((size_t)1 << bits) < 2 * count) bits++;
    size_t size = sizeof bits + (sizeof(Slot) << bits);
    store_u64(memset(buffer_reserve(out, size), 0, size), bits);
    out->size = size;
    for (size_t v = 0; v < count; v++) {
        if (type_is_real(type) && real_bits_are_nan(values[v].u64)) continue; /* it equals nothing */
        const Str *s = type == TYPE_STRING ? &values[v].str : NULL;
        Slot key = type == TYPE_STRING ? slot_of_string(s)
                                       : (Slot){key_form(type_storage(type), values[v].u64), 0, 0};
        bool found;
        size_t offset = probe(out->bytes, key, s, &found);
        if (found) continue;
        key.offset = out->size;
        memcpy(out->bytes + offset, &key, sizeof key);
        if (s && !str_is_short(s)) buffer_append(out, s->view.bytes, str_length(s));
    }
}

bool value_set_next(TypeId type, const Str *set, size_t *at, Value *member) {
    const char *bytes = str_bytes(set);
    for (Slot slot; *at < (size_t)1 << load_u64(bytes);) {
        memcpy(&slot, bytes + sizeof(uint64_t) + (*at)++ * sizeof slot, sizeof slot);
        if (slot.offset == 0) continue;
        *member = (Value){.str.words = {slot.head, slot.tail}};
        if (type == TYPE_STRING && !str_is_short(&member->str)) member->str.view.bytes = bytes + slot.offset;
        return true;
    }
    return false;
}

ALWAYS_INLINE void look_up(const Call *call, Storage storage, Vector *out) {
    const char *set = str_bytes(call->args[1].str);
    const Vector values = call->args[0];
    for (size_t i = 0, rows = call->rows; i < rows; i++) {
        const Str *s = storage == STORAGE_STRING ? &values.str[i] : NULL;
        bool found;
        probe(set, s ? slot_of_string(s) : (Slot){key_form(storage, values.u64[i]), 0, 0}, s, &found);
        out->u64[i] = found;
    }
}

static Status is_in_set(const Call *call, Vector *out) {
    switch (type_storage(call->args[0].type)) {
    case STORAGE_STRING: look_up(call, STORAGE_STRING, out); break;
    case STORAGE_REAL: look_up(call, STORAGE_REAL, out); break;
    default: look_up(call, STORAGE_SIGNED, out); break;
    }
    return STATUS_OK;
}

const Builtin value_set_builtins[] = {
    {"in",
     OPERATOR,
     TYPE_BOOL,
     {PARAM_ANY, TYPE_STRING},
     is_in_set,
     .nulls = NULL_GIVES_FALSE,
     .never_fails = true},
    SQL_OPERATOR("in", is_in_set),
    {0},
};
