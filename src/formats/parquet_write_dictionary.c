#include "formats/parquet_write_dictionary.h"

#include "base/memory.h"
#include "column/hash.h"

/* A sparse table has few collisions, each of which is a mispredicted branch. */
enum { SLOTS_PER_ENTRY = 4, FIRST_SLOT_COUNT = 1024, GROWTH = 4, STEP = 512 };

static void hash_values(Vector values, size_t count, uint64_t *hashes) {
    hash_rows(&(Batch){count, 1, &values}, hashes);
}

static void grow(PageDictionary *self, TypeId type) {
    self->slot_count = MAX(self->slot_count * (self->slot_count < 64 * KIB ? GROWTH : 2), FIRST_SLOT_COUNT);
    memory_free(self->slots);
    self->slots = memory_zeroed(self->slot_count * sizeof *self->slots);
    const Vector entries = {.type = type, .data = self->entries.bytes};
    const size_t mask = self->slot_count - 1;
    for (size_t first = 0; first < self->count; first += STEP) {
        uint64_t hashes[STEP];
        size_t count = MIN(self->count - first, STEP);
        hash_values(vector_from(&entries, first), count, hashes);
        for (size_t i = 0; i < count; i++) {
            size_t slot = hashes[i] & mask;
            while (self->slots[slot]) slot = (slot + 1) & mask;
            self->slots[slot] = first + i + 1;
        }
    }
}

/* There is room for `count` more entries. */
ALWAYS_INLINE void look_up(PageDictionary *self, Vector values, const uint64_t *hashes, size_t count,
                           uint32_t *restrict numbers, bool are_bytes) {
    const Vector entries = {.data = self->entries.bytes};
    const size_t mask = self->slot_count - 1;
    uint32_t *restrict slots = self->slots;
    for (size_t i = 0; i < count; i++) {
        size_t slot = hashes[i] & mask;
        uint32_t found;
        while ((found = slots[slot]) &&
               UNLIKELY(are_bytes ? !str_equal(&entries.str[found - 1], &values.str[i])
                                  : entries.u64[found - 1] != values.u64[i]))
            slot = (slot + 1) & mask;
        if (UNLIKELY(!found)) {
            found = slots[slot] = ++self->count;
            if (are_bytes) {
                entries.str[found - 1] = str_keep(values.str[i], &self->text);
                self->text_size += str_length(&values.str[i]);
            } else {
                entries.u64[found - 1] = values.u64[i];
            }
        }
        numbers[i] = found - 1;
    }
}

void page_dictionary_add(PageDictionary *dictionary, const Vector *values, size_t count, uint32_t *numbers) {
    const size_t entry_size = value_size(values->type);
    for (size_t first = 0; first < count; first += STEP) {
        /* One step cannot fill more than the half of the table that is sure to be free. */
        if (dictionary->count * SLOTS_PER_ENTRY >= dictionary->slot_count) grow(dictionary, values->type);
        uint64_t hashes[STEP];
        size_t step = MIN(count - first, STEP);
        Vector some = vector_from(values, first);
        hash_values(some, step, hashes);
        buffer_reserve(&dictionary->entries, step * entry_size);
        if (values->type == TYPE_BYTES)
            look_up(dictionary, some, hashes, step, numbers + first, true);
        else
            look_up(dictionary, some, hashes, step, numbers + first, false);
        dictionary->entries.size = dictionary->count * entry_size;
    }
}

size_t page_dictionary_memory(const PageDictionary *dictionary) {
    return dictionary->entries.size + arena_used(&dictionary->text) +
           dictionary->slot_count * sizeof(uint32_t);
}

void page_dictionary_free(PageDictionary *dictionary) {
    buffer_free(&dictionary->entries);
    arena_free(&dictionary->text);
    memory_free(dictionary->slots);
    *dictionary = (PageDictionary){0};
}
