/* Finds items in a list by their hashes. The list is the caller's, and so is comparing what is found. */
#pragma once

#include "base/arena.h"

/* A zeroed Lookup is empty and ready. */
typedef struct Lookup {
    size_t count, bucket_count;
    uint32_t *buckets; /* 1 + the latest item in each, or 0 */
    struct LookupLink *links;
} Lookup;

#define LOOKUP_END SIZE_MAX

/* Items are numbered from 0 as they are added. The hash need not be well mixed. */
void lookup_add(Arena *arena, Lookup *lookup, uint64_t hash);
/* These go through the items that may have a hash, from the latest back to LOOKUP_END. */
size_t lookup_first(const Lookup *lookup, uint64_t hash);
size_t lookup_next(const Lookup *lookup, size_t item);

#define FOR_EACH_CANDIDATE(item, lookup, hash) \
    for (size_t item = lookup_first(lookup, hash); (item) != LOOKUP_END; (item) = lookup_next(lookup, item))

uint64_t lookup_hash(const void *bytes, size_t size);
static inline uint64_t lookup_hash_text(const char *text) { return lookup_hash(text, strlen(text)); }
