#include "base/lookup.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_BUCKET_COUNT = 8 };

typedef struct LookupLink {
    uint32_t tag;  /* the mixed hash */
    uint32_t next; /* 1 + the item before it in its bucket, or 0 */
} LookupLink;

uint64_t lookup_hash(const void *bytes, size_t size) { return XXH64(bytes, size, 0); }

static uint32_t tag_of(uint64_t hash) { return lookup_hash(&hash, sizeof hash); }

static void link_item(Lookup *lookup, size_t item) {
    uint32_t *bucket = &lookup->buckets[lookup->links[item].tag % lookup->bucket_count];
    lookup->links[item].next = *bucket;
    *bucket = item + 1;
}

void lookup_add(Arena *arena, Lookup *lookup, uint64_t hash) {
    if (lookup->count == lookup->bucket_count) {
        lookup->bucket_count = MAX(2 * lookup->count, FIRST_BUCKET_COUNT);
        lookup->buckets = ARENA_NEW(arena, uint32_t, lookup->bucket_count);
        for (size_t item = 0; item < lookup->count; item++) link_item(lookup, item);
    }
    ARENA_PUSH(arena, lookup->links, lookup->count, (LookupLink){tag_of(hash)});
    link_item(lookup, lookup->count - 1);
}

static size_t find_tag(const Lookup *lookup, uint32_t link, uint32_t tag) {
    while (link && lookup->links[link - 1].tag != tag) link = lookup->links[link - 1].next;
    return link ? link - 1 : LOOKUP_END;
}

size_t lookup_first(const Lookup *lookup, uint64_t hash) {
    if (lookup->bucket_count == 0) return LOOKUP_END;
    uint32_t tag = tag_of(hash);
    return find_tag(lookup, lookup->buckets[tag % lookup->bucket_count], tag);
}

size_t lookup_next(const Lookup *lookup, size_t item) {
    return find_tag(lookup, lookup->links[item].next, lookup->links[item].tag);
}
