#include "expr/text.h"

#include <utf8proc.h>

#include "base/memory.h"
#include "column/half_pair.h"

enum {
    HIGH_HALF = 0xD800,
    LOW_HALF = 0xDC00,
    FIRST_PAIR = 0x10000,
    HALF_BITS = 10,
    PAIR_LEAD_BYTE = 0xF0, /* and above */
};

static bool continues(char byte) { return (byte & 0xC0) == 0x80; }

/* utf8proc_iterate would refuse half of a pair. */
int32_t point_read(const char **at, const char *end) {
    uint8_t lead = *(*at)++;
    if (lead < 0xC0) return lead;
    int more = lead < 0xE0 ? 1 : lead < PAIR_LEAD_BYTE ? 2 : 3;
    int32_t point = lead & (0x3F >> more);
    for (; more > 0 && *at < end && continues(**at); more--) point = point << 6 | (*(*at)++ & 0x3F);
    return point;
}

static char *point_write(int32_t point, char *out) {
    return out + utf8proc_encode_char(point, (uint8_t *)out);
}

void point_append(int32_t point, Buffer *out) {
    out->size = point_write(point, buffer_reserve(out, 4)) - out->bytes;
}

bool point_is_space(int32_t point) {
    if (point < 0xA0) return point == ' ' || (point >= '\t' && point <= '\r') || point == 0x85;
    utf8proc_category_t category = utf8proc_category(point);
    return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP;
}

int32_t point_in_case(int32_t point, bool upper) {
    /* .NET leaves sharp s, the two Turkish i's and long s as they are. */
    if (point == 0xDF || point == 0x130 || point == 0x131 || point == 0x17F) return point;
    return upper ? utf8proc_toupper(point) : utf8proc_tolower(point);
}

Text text_split_pairs(const char *bytes, size_t size, Arena *arena) {
    size_t pairs = 0;
    for (size_t at = 0; at < size; at++) pairs += (uint8_t)bytes[at] >= PAIR_LEAD_BYTE;
    if (pairs == 0) return (Text){bytes, size, false};
    char *split = arena_bytes(arena, size + 2 * pairs), *out = split;
    for (const char *end = bytes + size; bytes < end;) {
        const char *start = bytes;
        int32_t above = point_read(&bytes, end) - FIRST_PAIR;
        if (above < 0) {
            out = mempcpy(out, start, bytes - start);
            continue;
        }
        out = point_write(HIGH_HALF + (above >> HALF_BITS), out);
        out = point_write(LOW_HALF + above % (1 << HALF_BITS), out);
    }
    return (Text){split, out - split, false};
}

/* Works in place, and returns the new size. */
static size_t join_halves(char *bytes, size_t size) {
    char *out = bytes;
    for (const char *at = bytes, *end = bytes + size; at < end;) {
        const char *next = at;
        bool both = end - at >= 6 && (uint8_t)at[0] == HALF_LEAD_BYTE && (uint8_t)at[3] == HALF_LEAD_BYTE;
        int32_t high = both ? point_read(&next, end) - HIGH_HALF : -1;
        int32_t low = both ? point_read(&next, end) - LOW_HALF : -1;
        if ((high | low) >> HALF_BITS == 0) {
            out = point_write(FIRST_PAIR + (high << HALF_BITS | low), out);
            at = next;
        } else {
            *out++ = *at++;
        }
    }
    return out - bytes;
}

Str text_join_pairs(const char *bytes, size_t size, Arena *arena) {
    if (!memchr(bytes, HALF_LEAD_BYTE, size)) return str_view_padded(bytes, size);
    char *joined = arena_copy(arena, bytes, size);
    return str_view_padded(joined, join_halves(joined, size));
}

Text text_of_wide_char(int32_t unit, Arena *arena) {
    char *bytes = arena_bytes(arena, 3);
    return (Text){bytes, point_write(unit, bytes) - bytes, false};
}

Text text_trimmed(Text text) {
    const char *first = NULL, *last = text.bytes;
    for (const char *at = text.bytes, *end = at + text.size; at < end;) {
        const char *start = at;
        if (point_is_space(point_read(&at, end))) continue;
        if (!first) first = start;
        last = at;
    }
    return (Text){first ? first : last, first ? last - first : 0, text.ascii};
}

size_t text_count_units(const char *bytes, size_t size) {
    size_t units = 0;
    for (size_t at = 0; at < size; at++)
        units += !continues(bytes[at]) + ((uint8_t)bytes[at] >= PAIR_LEAD_BYTE);
    return units;
}

size_t text_skip_units(Text text, size_t offset, size_t count) {
    for (; count > 0; count--) {
        if (offset == text.size) return SIZE_MAX;
        do offset++;
        while (offset < text.size && continues(text.bytes[offset]));
    }
    return offset;
}

/* Looks at eight places at once for the needle's first and last bytes. */
const char *text_find(const char *bytes, size_t size, const char *needle, size_t needle_size) {
    enum { WORTH_A_TABLE = 256 }; /* memmem builds one on every call */
    if (size >= WORTH_A_TABLE || needle_size == 0) return memmem(bytes, size, needle, needle_size);
    uint64_t first = LOW_BITS * (uint8_t)needle[0], last = LOW_BITS * (uint8_t)needle[needle_size - 1];
    for (size_t at = 0; at + needle_size <= size; at += 8) {
        uint64_t differences =
            (load_u64(bytes + at) ^ first) | (load_u64(bytes + at + needle_size - 1) ^ last);
        for (uint64_t hits = (differences - LOW_BITS) & ~differences & HIGH_BITS; hits; hits &= hits - 1) {
            size_t offset = at + __builtin_ctzll(hits) / 8;
            if (offset + needle_size > size) return NULL;
            if (text_same(bytes + offset, needle, needle_size)) return bytes + offset;
        }
    }
    return NULL;
}

/* Eight ASCII bytes at once: a sum carries into the high bit of each byte that has reached a bound. */
static uint64_t word_in_case(uint64_t word, bool upper) {
    uint64_t first = upper ? 'a' : 'A';
    uint64_t letters =
        (word + LOW_BITS * (0x80 - first)) & ~(word + LOW_BITS * (0x80 - first - 26)) & HIGH_BITS;
    return word ^ letters >> 2;
}

static Str ascii_in_case(const Str *s, bool upper, Arena *arena) {
    if (str_is_short(s)) /* its length is no letter */
        return (Str){.words = {word_in_case(s->words[0], upper), word_in_case(s->words[1], upper)}};
    size_t size = str_length(s);
    char *mapped = arena_bytes(arena, size);
    for (size_t next = 0; next < size; next += 8) {
        size_t at = MIN(next, size - 8);
        store_u64(mapped + at, word_in_case(load_u64(s->view.bytes + at), upper));
    }
    return str_view(mapped, size);
}

Str text_in_case(const Call *call, const Str *s, bool upper) {
    if (str_is_ascii(s)) return ascii_in_case(s, upper, call->text);
    call->buffer->size = 0;
    for (const char *at = str_bytes(s), *end = at + str_length(s); at < end;)
        point_append(point_in_case(point_read(&at, end), upper), call->buffer);
    return text_end(call);
}

Status text_range_error(const Call *call, size_t i) {
    bool negative = false;
    for (size_t a = 1; a < call->arg_count; a++)
        negative |= call->args[a].type == TYPE_INT && arg_i64(call, a, i) < 0;
    const char *problem = negative ? "has a negative index or count for" : "is past the end of";
    return call_error(call, i, "%s %s", problem, arg_shown(call, 0, i).text);
}

Status text_allow_long(size_t size) {
    if (size > STR_MAX_LENGTH)
        return run_error("a string of %zu bytes is longer than the limit of %zu MB", size,
                         STR_MAX_LENGTH / MIB);
    return memory_ask(2 * size, "a string"); /* it is built, then copied */
}

size_t utf8_measure(const char *bytes, size_t size, bool *valid) {
    uint8_t lead = *bytes;
    *valid = lead < 0x80;
    if (lead < 0xC2 || lead > 0xF4) return 1;
    size_t whole = lead < 0xE0 ? 2 : lead < PAIR_LEAD_BYTE ? 3 : 4, good = 1;
    /* The second byte rules out overlong forms, halves of pairs and what lies past U+10FFFF. */
    uint8_t least = lead == 0xE0 ? 0xA0 : lead == PAIR_LEAD_BYTE ? 0x90 : 0x80;
    uint8_t most = lead == HALF_LEAD_BYTE ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (size < 2 || (uint8_t)bytes[1] < least || (uint8_t)bytes[1] > most) return 1;
    while (good < MIN(whole, size) && continues(bytes[good])) good++;
    *valid = good == whole;
    return good;
}

Status text_append_valid(const Call *call, const char *bytes, size_t size, bool is_string) {
    static const char replacement[COPY_PADDING] = REPLACEMENT_CHARACTER;
    const char *done = bytes, *end = bytes + size;
    for (const char *at = bytes; at < end;) {
        bool valid;
        size_t step = utf8_measure(at, end - at, &valid);
        if (!valid) {
            TRY(text_append(call, done, at - done));
            TRY(text_append(call, replacement, strlen(replacement)));
            if (is_string) step = MIN(3, end - at);
            done = at + step;
        }
        at += step;
    }
    return text_append(call, done, end - done);
}

Str text_end(const Call *call) {
    char *bytes = call->buffer->bytes;
    size_t size = call->buffer->size;
    if (UNLIKELY(memchr(bytes, HALF_LEAD_BYTE, size))) size = join_halves(bytes, size);
    return str_keep(str_view_padded(bytes, size), call->text);
}
