#include "column/name_index.h"

#include <utf8proc.h>

#include "column/cursor.h"

/* Takes one character off the text. A byte that is not UTF-8 stands for itself. */
static int32_t next_folded(const char **text, const char *end) {
    if ((uint8_t) * *text < 0x80) return ascii_lower(*(*text)++);
    int32_t point;
    ssize_t size = utf8proc_iterate((const uint8_t *)*text, end - *text, &point);
    if (size < 0) return -(uint8_t) * (*text)++;
    *text += size;
    return utf8proc_tolower(utf8proc_toupper(point));
}

uint64_t name_hash(const char *name, size_t length) {
    uint64_t hash = 0;
    for (const char *end = name + length; name < end;) hash = hash * 1000003 + next_folded(&name, end);
    return hash;
}

int names_compare(const char *a, size_t a_length, const char *b, size_t b_length) {
    const char *a_end = a + a_length, *b_end = b + b_length;
    while (a < a_end && b < b_end) {
        int32_t difference = next_folded(&a, a_end) - next_folded(&b, b_end);
        if (difference) return difference;
    }
    return (a < a_end) - (b < b_end);
}

void name_index_add(NameIndex *index, const char *name, Arena *arena) {
    ARENA_PUSH(arena, index->names, index->count, name);
    lookup_add(arena, &index->lookup, name_hash(name, strlen(name)));
}

size_t name_index_find(const NameIndex *index, const char *name, size_t before) {
    FOR_EACH_CANDIDATE(item, &index->lookup, name_hash(name, strlen(name))) {
        if (item < before && names_match(index->names[item], name)) return item;
    }
    return LOOKUP_END;
}
