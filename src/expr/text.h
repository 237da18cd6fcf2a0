/* .NET's view of a string, as UTF-16 units, over UTF-8 text.
 *
 * A Text is a string in which each surrogate pair is spelled as its two halves, three bytes each (CESU-8).
 * Every unit is then one sequence of bytes, and bytes sort as units do, so a kernel can cut, search and
 * compare bytes. Halves that meet are joined again when a result becomes a Str. Only text with a pair is
 * copied. */
#pragma once

#include "expr/kernel.h"

typedef struct Text {
    const char *bytes;
    size_t size;
    bool ascii; /* an index is then an offset */
} Text;

#define LOW_BITS UINT64_C(0x0101010101010101)
#define HIGH_BITS UINT64_C(0x8080808080808080)

static inline bool str_is_ascii(const Str *s) {
    if (str_is_short(s)) return ((s->words[0] | s->words[1]) & HIGH_BITS) == 0;
    size_t size = str_length(s);
    const char *bytes = s->view.bytes; /* its two ends are all of most strings */
    uint64_t seen =
        load_u64(bytes) | load_u64(bytes + 8) | load_u64(bytes + size - 16) | load_u64(bytes + size - 8);
    for (size_t at = 16; at + 16 < size; at += 16) seen |= load_u64(bytes + at) | load_u64(bytes + at + 8);
    return (seen & HIGH_BITS) == 0;
}

/* Reads one code point, or half of a pair, and moves on. */
int32_t point_read(const char **at, const char *end);
void point_append(int32_t point, Buffer *out);
bool point_is_space(int32_t point);
/* The invariant culture's mapping of one code point to one. */
int32_t point_in_case(int32_t point, bool upper);

Text text_split_pairs(const char *bytes, size_t size, Arena *arena);
Text text_of_wide_char(int32_t unit, Arena *arena);
/* Without the white space around it. */
Text text_trimmed(Text text);
size_t text_count_units(const char *bytes, size_t size);
size_t text_skip_units(Text text, size_t offset, size_t count);
Str text_join_pairs(const char *bytes, size_t size, Arena *arena);

static inline Text text_of_char(int32_t unit, Arena *arena) {
    if (UNLIKELY(unit >= 0x80)) return text_of_wide_char(unit, arena);
    char *byte = arena_bytes(arena, 1);
    *byte = (char)unit;
    return (Text){byte, 1, true};
}

/* A short string's Text points into *s. */
static inline Text text_of(const Str *s, Arena *arena) {
    if (LIKELY(str_is_ascii(s))) return (Text){str_bytes(s), str_length(s), true};
    return text_split_pairs(str_bytes(s), str_length(s), arena);
}

/* With its pairs left whole, so that its units are code points. */
static inline Text arg_points(const Call *call, size_t a, size_t i) {
    const Str *s = arg_str(call, a, i);
    return (Text){str_bytes(s), str_length(s), str_is_ascii(s)};
}

/* An argument that is a string or a char. */
static inline Text arg_text(const Call *call, size_t a, size_t i) {
    if (call->args[a].type == TYPE_CHAR) return text_of_char((int32_t)arg_i64(call, a, i), call->text);
    return text_of(arg_str(call, a, i), call->text);
}

/* The index of the unit that starts at `offset`. */
static inline size_t text_index(Text text, size_t offset) {
    return text.ascii ? offset : text_count_units(text.bytes, offset);
}

/* The offset that lies `count` units after `offset`: more than text.size if there is none. */
static inline size_t text_skip(Text text, size_t offset, int64_t count) {
    if (count < 0 || offset > text.size) return SIZE_MAX;
    return text.ascii ? offset + count : text_skip_units(text, offset, count);
}

/* The part between two offsets. It may share long text. */
static inline Str text_slice(Text text, size_t begin, size_t end, Arena *arena) {
    if (LIKELY(text.ascii)) return str_view_padded(text.bytes + begin, end - begin);
    return text_join_pairs(text.bytes + begin, end - begin, arena);
}

/* Like the rest of this file, it may read a few bytes past the end of either (see MEMORY_SLACK). */
static inline bool text_same(const char *a, const char *b, size_t size) {
    if (size > 8) return load_u64(a) == load_u64(b) && memcmp(a, b, size) == 0;
    return ((load_u64(a) ^ load_u64(b)) & str_short_masks[size][0]) == 0;
}

/* The first place of `needle` in the bytes, or NULL. */
const char *text_find(const char *bytes, size_t size, const char *needle, size_t needle_size);
/* Long text lives in call->text. Uses call->buffer. */
Str text_in_case(const Call *call, const Str *s, bool upper);

/* The error for an index or a count, on row i, that does not lie within the receiver. */
MUST_USE Status text_range_error(const Call *call, size_t i);

/* The offsets that a search's optional start and count, from the third argument on, give. */
MUST_USE static inline Status text_search_span(const Call *call, size_t i, Text text, size_t *begin,
                                               size_t *end) {
    *begin = arg_has_type(call, 2, TYPE_INT) ? text_skip(text, 0, arg_i64(call, 2, i)) : 0;
    *end = arg_has_type(call, 3, TYPE_INT) ? text_skip(text, *begin, arg_i64(call, 3, i)) : text.size;
    return *begin > text.size || *end > text.size ? text_range_error(call, i) : STATUS_OK;
}

MUST_USE Status text_allow_long(size_t size);

/* Fails if a result of `size` bytes would be too long, or there is no memory for it. */
MUST_USE static inline Status text_allow(size_t size) {
    enum { SMALL = 256 }; /* a batch of these is within what any step may take without asking */
    return LIKELY(size <= SMALL) ? STATUS_OK : text_allow_long(size);
}

/* The same, and empties call->buffer and makes room there for `size` bytes and COPY_PADDING more. */
MUST_USE static inline Status text_begin(const Call *call, size_t size) {
    TRY(text_allow(size));
    call->buffer->size = 0;
    buffer_reserve(call->buffer, size + COPY_PADDING);
    return STATUS_OK;
}

/* The same for `size` bytes after those that are there. */
MUST_USE static inline Status text_make_room(const Call *call, size_t size) {
    TRY(text_allow(call->buffer->size + size));
    buffer_reserve(call->buffer, size + COPY_PADDING);
    return STATUS_OK;
}

/* COPY_PADDING bytes must be readable at `bytes`. */
MUST_USE static inline Status text_append(const Call *call, const char *bytes, size_t size) {
    TRY(text_make_room(call, size));
    copy_text_padded(call->buffer->bytes + call->buffer->size, bytes, size);
    call->buffer->size += size;
    return STATUS_OK;
}

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"
/* The size of the UTF-8 character that starts `size` bytes, or of the part of one if it is not valid. */
size_t utf8_measure(const char *bytes, size_t size, bool *valid);
/* Appends valid UTF-8, with U+FFFD for each fault. In a string, the only fault is half of a pair. */
MUST_USE Status text_append_valid(const Call *call, const char *bytes, size_t size, bool is_string);

/* The bytes of call->buffer up to `end`, as they are. */
static inline Str text_end_at(const Call *call, const char *end) {
    return str_keep(str_view_padded(call->buffer->bytes, end - call->buffer->bytes), call->text);
}

/* The text that has been written to call->buffer, with its pairs joined. */
Str text_end(const Call *call);
