/* The values of Regex, Match and Group. None holds a pointer, so each can be a constant or an item.
 *
 *     Regex   its pattern, then its options in four bytes
 *     Group   its text, then its index in four bytes; empty if it failed
 *     Match   a count n, n + 1 offsets, the n Groups that lie between those, and the groups' names; empty if
 * it failed. A GroupCollection is its Match */
#pragma once

#include "base/status.h"
#include "column/vector.h"

/* Fails as the pattern's first use would. */
MUST_USE Status regex_check(const Str *pattern, unsigned options);

static inline uint32_t load_u32(const char *from) {
    uint32_t number;
    memcpy(&number, from, sizeof number);
    return number;
}

static inline size_t match_group_count(const Str *match) {
    return str_length(match) ? load_u32(str_bytes(match)) : 0;
}

/* Where a group starts or, for the count of groups, the names do. */
static inline size_t match_offset(const Str *match, size_t group) {
    return load_u32(str_bytes(match) + sizeof(uint32_t) * (1 + group));
}

static inline Str match_group(const Str *match, size_t group) {
    if (group >= match_group_count(match)) return (Str){0};
    size_t start = match_offset(match, group);
    return str_view_padded(str_bytes(match) + start, match_offset(match, group + 1) - start);
}

/* ToString() of any of the three. */
static inline Str regex_value_text(TypeId type, const Str *value) {
    Str whole = type == TYPE_MATCH ? match_group(value, 0) : *value;
    size_t size = MAX(str_length(&whole), sizeof(uint32_t)) - sizeof(uint32_t);
    return str_view_padded(str_bytes(&whole), size);
}
