#include "formats/name_index.h"

#include <utf8proc.h>

/* Takes one character off the text. A byte that is not UTF-8 stands for itself. */
static int32_t next_in_upper_case(const char **text, const char *end) {
    int32_t point;
    ssize_t size = utf8proc_iterate((const uint8_t *)*text, end - *text, &point);
    if (size < 0) return -(uint8_t) * (*text)++;
    *text += size;
    return utf8proc_toupper(point);
}

uint64_t name_hash(const char *name, size_t length) {
    uint64_t hash = 0;
    for (const char *end = name + length; name < end;) hash = hash * 1000003 + next_in_upper_case(&name, end);
    return hash;
}

bool names_match(const char *a, size_t a_length, const char *b, size_t b_length) {
    const char *a_end = a + a_length, *b_end = b + b_length;
    while (a < a_end && b < b_end)
        if (next_in_upper_case(&a, a_end) != next_in_upper_case(&b, b_end)) return false;
    return a == a_end && b == b_end;
}

void name_index_add(NameIndex *index, const char *name, Arena *arena) {
    ARENA_PUSH(arena, index->names, index->count, name);
    lookup_add(arena, &index->lookup, name_hash(name, strlen(name)));
}

size_t name_index_find(const NameIndex *index, const char *name, size_t before) {
    size_t length = strlen(name);
    FOR_EACH_CANDIDATE(item, &index->lookup, name_hash(name, length))
    if (item < before && names_match(index->names[item], strlen(index->names[item]), name, length))
        return item;
    return LOOKUP_END;
}
