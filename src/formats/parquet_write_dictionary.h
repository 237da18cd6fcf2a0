/* Numbers the distinct values of a column chunk, by their bits, in the order in which they first come. */
#pragma once

#include "base/buffer.h"
#include "column/vector.h"

/* A zeroed PageDictionary is empty and ready. */
typedef struct PageDictionary {
    size_t count;
    size_t text_size; /* the lengths of all entries that are Strs */
    Buffer entries;   /* words or Strs */
    Arena text;
    uint32_t *slots; /* 1 + the number of an entry, or 0 */
    size_t slot_count;
} PageDictionary;

/* `values` are TYPE_ULONG or TYPE_BYTES. */
void page_dictionary_add(PageDictionary *dictionary, const Vector *values, size_t count, uint32_t *numbers);
size_t page_dictionary_memory(const PageDictionary *dictionary);
/* Leaves it empty and ready. */
void page_dictionary_free(PageDictionary *dictionary);
