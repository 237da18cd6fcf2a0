/* Names that ignore case, in any alphabet. */
#pragma once

#include "base/lookup.h"

uint64_t name_hash(const char *name, size_t length);
/* Less than, equal to or greater than 0, as strcmp is. */
int names_compare(const char *a, size_t a_length, const char *b, size_t b_length);
static inline bool names_match(const char *a, const char *b) {
    return names_compare(a, strlen(a), b, strlen(b)) == 0;
}

/* A zeroed NameIndex is empty and ready. It keeps the names' addresses, not copies. */
typedef struct NameIndex {
    const char **names;
    size_t count;
    Lookup lookup;
} NameIndex;

void name_index_add(NameIndex *index, const char *name, Arena *arena);
/* The latest of the first `before` names that matches, or LOOKUP_END. */
size_t name_index_find(const NameIndex *index, const char *name, size_t before);
