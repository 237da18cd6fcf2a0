/* A string value in 16 bytes: up to 15 bytes of text in place, or else a view of text kept elsewhere.
 *
 * Text is UTF-8, in which half of a surrogate pair may stand as three bytes (WTF-8). Unused bytes are zero,
 * so two short strings are equal when their words are, and a zeroed Str is "". */
#pragma once

#include "base/arena.h"

enum { STR_SHORT = 15 };
#define STR_MAX_LENGTH (256 * MIB) /* the limit of a whole row */
#define STR_LONG_MARK ((uint64_t)0xFF << 56)

typedef union Str {
    uint64_t words[2];
    struct {
        char bytes[STR_SHORT];
        uint8_t length;
    } in_place;
    struct {
        const char *bytes;
        uint64_t marked_length; /* the length, with STR_LONG_MARK */
    } view;
} Str;

static inline bool str_is_short(const Str *s) { return (int64_t)s->words[1] >= 0; }

/* Short and long strings often alternate at random, so these choose by this mask, and not by a branch. */
static inline uint64_t str_long_mask(const Str *s) { return (uint64_t)((int64_t)s->words[1] >> 63); }

static inline uint64_t choose_word(uint64_t mask, uint64_t if_set, uint64_t if_clear) {
    return if_clear ^ ((if_set ^ if_clear) & mask);
}

static inline size_t str_length(const Str *s) { return (uint32_t)(s->words[1] >> (~str_long_mask(s) & 56)); }

static inline bool strs_are_short(const Str *strings, size_t count) {
    Str all = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        all.words[0] |= strings[i].words[0], all.words[1] |= strings[i].words[1];
    return str_is_short(&all);
}

/* The text that is not held in place. */
static inline size_t str_long_bytes(const Str *strings, size_t count) {
    if (count == 0 || (str_is_short(strings) && strs_are_short(strings, count))) return 0;
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += (uint32_t)(strings[i].words[1] & str_long_mask(&strings[i]));
    return total;
}

/* For a short string this points into *s, and so lives only as long as *s stays where it is. */
static inline const char *str_bytes(const Str *s) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (const char *)choose_word(str_long_mask(s), s->words[0], (uintptr_t)s);
}

/* For each length up to STR_SHORT, the bits that its text takes in the two words. */
extern const uint64_t str_short_masks[STR_SHORT + 1][2];

/* Like str_view, and faster, where 16 bytes can be read at `bytes` whatever the length (see MEMORY_SLACK). */
static inline Str str_view_padded(const char *bytes, size_t length) {
    const uint64_t *mask = str_short_masks[length & STR_SHORT], is_long = -(uint64_t)(length > STR_SHORT);
    return (Str){.words = {choose_word(is_long, (uintptr_t)bytes, load_u64(bytes) & mask[0]),
                           choose_word(is_long, length | STR_LONG_MARK,
                                       (load_u64(bytes + 8) & mask[1]) | length << 56)}};
}

/* Copies text with no branch on the lengths that most fields have. Both sides need this many bytes, or more.
 */
enum { COPY_PADDING = 48 };
static inline void copy_text_padded(char *to, const char *from, size_t length) {
    memcpy(to, from, COPY_PADDING);
    if (UNLIKELY(length > COPY_PADDING)) memcpy(to, from, length);
}

/* Long text is not copied: it must outlive the result. */
static inline Str str_view(const char *bytes, size_t length) {
    if (length > STR_SHORT) return (Str){.view = {bytes, length | STR_LONG_MARK}};
    Str s = {.words = {0, length << 56}};
    if (length) memcpy(s.in_place.bytes, bytes, length);
    return s;
}

/* The same string, living as long as `arena`. */
static inline Str str_keep(Str s, Arena *arena) {
    if (str_is_short(&s)) return s;
    size_t length = str_length(&s);
    s.view.bytes = memcpy(arena_bytes(arena, length), s.view.bytes, length);
    return s;
}

static inline bool str_equal(const Str *a, const Str *b) {
    if (a->words[1] != b->words[1]) return false;
    if (a->words[0] == b->words[0]) return true;
    return !str_is_short(a) && memcmp(a->view.bytes, b->view.bytes, str_length(a)) == 0;
}

/* By bytes, which is the order of ORDER BY, MIN and MAX. */
static inline int str_compare(const Str *a, const Str *b) {
    const char *a_bytes = str_bytes(a), *b_bytes = str_bytes(b);
    uint64_t a_head = __builtin_bswap64(load_u64(a_bytes)), b_head = __builtin_bswap64(load_u64(b_bytes));
    if (a_head != b_head) return a_head < b_head ? -1 : 1;
    size_t a_length = str_length(a), b_length = str_length(b);
    int order = memcmp(a_bytes, b_bytes, MIN(a_length, b_length));
    return order ? order : (a_length > b_length) - (a_length < b_length);
}
