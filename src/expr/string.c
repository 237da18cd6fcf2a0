/* System.String: the members that measure, cut and build. Those that search or compare are in
 * string_search.c. */
#include "column/collection.h"
#include "expr/sql_kernel.h"
#include "expr/text.h"

ROW_KERNEL(length) {
    const Str *s = arg_str(call, 0, i);
    out->u64[i] = str_is_ascii(s) ? str_length(s) : text_count_units(str_bytes(s), str_length(s));
    return STATUS_OK;
}

ROW_KERNEL(unit_at) {
    Text text = arg_text(call, 0, i);
    size_t offset = text_skip(text, 0, arg_i64(call, 1, i));
    if (offset >= text.size) return text_range_error(call, i);
    const char *at = text.bytes + offset;
    out->i64[i] = text.ascii ? *at : point_read(&at, text.bytes + text.size);
    return STATUS_OK;
}

/* The offsets that a start and an optional count give. */
ALWAYS_INLINE Status find_span(const Call *call, size_t i, Text text, size_t *begin, size_t *end) {
    *begin = text_skip(text, 0, arg_i64(call, 1, i));
    *end = call->arg_count > 2 ? text_skip(text, *begin, arg_i64(call, 2, i)) : text.size;
    return *begin > text.size || *end > text.size ? text_range_error(call, i) : STATUS_OK;
}

ROW_KERNEL(substring) {
    Text text = arg_text(call, 0, i);
    size_t begin, end;
    TRY(find_span(call, i, text, &begin, &end));
    out->str[i] = text_slice(text, begin, end, call->text);
    return STATUS_OK;
}

static Status splice(const Call *call, Text text, size_t begin, size_t end, Text inserted, Str *out) {
    TRY(text_begin(call, text.size - (end - begin) + inserted.size));
    buffer_append(call->buffer, text.bytes, begin);
    buffer_append(call->buffer, inserted.bytes, inserted.size);
    buffer_append(call->buffer, text.bytes + end, text.size - end);
    *out = text_end(call);
    return STATUS_OK;
}

ROW_KERNEL(remove_span) {
    Text text = arg_text(call, 0, i);
    size_t begin, end;
    TRY(find_span(call, i, text, &begin, &end));
    return splice(call, text, begin, end, (Text){"", 0, true}, &out->str[i]);
}

ROW_KERNEL(insert) {
    Text text = arg_text(call, 0, i);
    size_t offset = text_skip(text, 0, arg_i64(call, 1, i));
    if (offset > text.size) return text_range_error(call, i);
    return splice(call, text, offset, offset, arg_text(call, 2, i), &out->str[i]);
}

ALWAYS_INLINE Status replace_all(const Call *call, Text text, Text old, Text new, Str *out) {
    const char *at = text.bytes, *end = at + text.size,
               *found = text_find(at, text.size, old.bytes, old.size);
    if (!found) return STATUS_OK;
    TRY(text_begin(call, 0));
    for (; found; found = text_find(at, end - at, old.bytes, old.size)) {
        TRY(text_append(call, at, found - at));
        TRY(text_append(call, new.bytes, new.size));
        at = found + old.size;
    }
    TRY(text_append(call, at, end - at));
    *out = text.ascii && new.ascii ? text_end_at(call, call->buffer->bytes + call->buffer->size)
                                   : text_end(call);
    return STATUS_OK;
}

/* One ASCII byte for another, which leaves every other byte where it is. */
ALWAYS_INLINE Status swap_bytes(const Call *call, char old, char new, Str *s) {
    typedef char Bytes __attribute__((vector_size(16)));
    size_t size = str_length(s);
    TRY(text_begin(call, size));
    for (size_t at = 0; at < size; at += sizeof(Bytes)) {
        Bytes bytes;
        memcpy(&bytes, str_bytes(s) + at, sizeof bytes);
        bytes ^= (Bytes)(bytes == old) & (char)(old ^ new);
        memcpy(call->buffer->bytes + at, &bytes, sizeof bytes);
    }
    *s = text_end_at(call, call->buffer->bytes + size);
    return STATUS_OK;
}

static Status replace(const Call *call, Vector *out) {
    Text old = {0}, new = {0};
    for (size_t i = 0; i < call->rows; i++) {
        if (i == 0 || !call->args[1].constant) old = arg_text(call, 1, i);
        if (i == 0 || !call->args[2].constant) new = arg_text(call, 2, i);
        if (old.size == 0 && !call->builtin->never_fails)
            return call_error(call, i, "has nothing to look for");
        out->str[i] = *arg_str(call, 0, i);
        if (old.size == 0) continue;
        if (old.size == 1 && new.size == 1)
            TRY(swap_bytes(call, *old.bytes, *new.bytes, &out->str[i]));
        else
            TRY(replace_all(call, text_of(arg_str(call, 0, i), call->text), old, new, &out->str[i]));
    }
    return STATUS_OK;
}

static void append_repeated(Buffer *buffer, Text unit, size_t count) {
    char *out = buffer_reserve(buffer, unit.size * count);
    buffer->size += unit.size * count;
    if (unit.size == 1)
        memset(out, unit.bytes[0], count);
    else
        while (count-- > 0) out = mempcpy(out, unit.bytes, unit.size);
}

enum { LEFT = 1, RIGHT = 2 };

/* `datum` is the side. */
ROW_KERNEL(pad) {
    Text text = arg_text(call, 0, i), unit = text_of_char((int32_t)arg_or(call, 2, i, ' '), call->text);
    int64_t width = arg_i64(call, 1, i);
    if (width < 0) return call_error(call, i, "has a negative width");
    size_t count = MAX(width - (int64_t)text_index(text, text.size), 0);
    TRY(text_begin(call, text.size + count * unit.size));
    if (call->builtin->datum == LEFT) append_repeated(call->buffer, unit, count);
    buffer_append(call->buffer, text.bytes, text.size);
    if (call->builtin->datum == RIGHT) append_repeated(call->buffer, unit, count);
    out->str[i] = text_end(call);
    return STATUS_OK;
}

ROW_KERNEL(repeat) {
    Text unit = arg_text(call, 0, i);
    int64_t count = arg_i64(call, 1, i);
    if (count < 0) return call_error(call, i, "has a negative count");
    TRY(text_begin(call, count * unit.size));
    append_repeated(call->buffer, unit, count);
    out->str[i] = text_end(call);
    return STATUS_OK;
}

/* Whether the unit at *at is one of the chars or, if there are none, white space. Moves past the unit. */
ALWAYS_INLINE bool is_trimmed(const ArrayView *chars, const char **at, const char *end) {
    int32_t unit = (uint8_t) * *at < 0x80 ? *(*at)++ : point_read(at, end);
    if (chars->count == 0) return unit == ' ' || ((unit < ' ' || unit >= 0x80) && point_is_space(unit));
    for (size_t c = 0; c < chars->count; c++)
        if (array_item(chars, c, TYPE_CHAR).i64 == unit) return true;
    return false;
}

ALWAYS_INLINE const char *trim_start(const ArrayView *chars, const char *begin, const char *end) {
    for (const char *next = begin; next < end && is_trimmed(chars, &next, end);) begin = next;
    return begin;
}

ALWAYS_INLINE const char *trim_end(const ArrayView *chars, const char *begin, const char *end) {
    while (end > begin) {
        const char *last = end - 1;
        while (last > begin && (*last & 0xC0) == 0x80) last--;
        const char *next = last;
        if (!is_trimmed(chars, &next, end)) break;
        end = last;
    }
    return end;
}

/* `datum` is the sides. */
ROW_KERNEL(trim) {
    Text text = arg_text(call, 0, i);
    const char *begin = text.bytes, *end = begin + text.size;
    const ArrayView chars = call->arg_count > 1 ? array_open(arg_str(call, 1, i)) : (ArrayView){0};
    if (call->builtin->datum & LEFT) begin = trim_start(&chars, begin, end);
    if (call->builtin->datum & RIGHT) end = trim_end(&chars, begin, end);
    out->str[i] = text_slice(text, begin - text.bytes, end - text.bytes, call->text);
    return STATUS_OK;
}

ROW_KERNEL(trim_spaces) {
    const char *bytes = str_bytes(arg_str(call, 0, i));
    size_t begin = 0, end = str_length(arg_str(call, 0, i));
    while (call->builtin->datum & LEFT && begin < end && bytes[begin] == ' ') begin++;
    while (call->builtin->datum & RIGHT && begin < end && bytes[end - 1] == ' ') end--;
    out->str[i] = str_view_padded(bytes + begin, end - begin);
    return STATUS_OK;
}

ROW_KERNEL(is_blank) {
    const Str *s = arg_str(call, 0, i);
    const char *begin = str_bytes(s), *end = begin + str_length(s);
    out->u64[i] = trim_start(&(ArrayView){0}, begin, end) == end;
    return STATUS_OK;
}

MAP1(is_empty, str, u64, x.words[1] == 0)

/* .NET's hash of UTF-16 units, Marvin32, with the seed 0 that dotnet/runtime/Surroundings.cs gives it. */
typedef struct Marvin {
    uint32_t low, high;
    bool is_half_full;
} Marvin;

static uint32_t rotated(uint32_t bits, int by) { return bits << by | bits >> (32 - by); }

static void marvin_mix(Marvin *hash) {
    hash->high ^= hash->low;
    hash->low = rotated(hash->low, 20) + hash->high;
    hash->high = rotated(hash->high, 9) ^ hash->low;
    hash->low = rotated(hash->low, 27) + hash->high;
    hash->high = rotated(hash->high, 19);
}

static void marvin_add(Marvin *hash, uint32_t unit) {
    hash->low += hash->is_half_full ? unit << 16 : unit;
    if (hash->is_half_full) marvin_mix(hash);
    hash->is_half_full = !hash->is_half_full;
}

static int32_t hash_of(const Str *s) {
    Marvin hash = {0};
    for (const char *at = str_bytes(s), *end = at + str_length(s); at < end;) {
        uint32_t point = (uint8_t)*at < 0x80 ? *at++ : point_read(&at, end);
        if (point > 0xFFFF) marvin_add(&hash, 0xD800 + ((point - 0x10000) >> 10));
        marvin_add(&hash, point > 0xFFFF ? 0xDC00 + (point & 0x3FF) : point);
    }
    marvin_add(&hash, 0x80);
    if (hash.is_half_full) marvin_mix(&hash);
    marvin_mix(&hash);
    return (int32_t)(hash.low ^ hash.high);
}

MAP1(hash_code, str, i64, hash_of(&x))

/* `datum` is whether to upper case. */
ROW_KERNEL(change_case) {
    const Str *s = arg_str(call, 0, i);
    if (!str_is_short(s)) TRY(text_allow(str_length(s)));
    out->str[i] = text_in_case(call, s, call->builtin->datum);
    return STATUS_OK;
}

ROW_KERNEL(concat) {
    size_t size = 0;
    for (size_t a = 0; a < call->arg_count; a++) size += str_length(arg_str(call, a, i));
    TRY(text_begin(call, size));
    char *end = call->buffer->bytes;
    for (size_t a = 0; a < call->arg_count; a++) {
        const Str *s = arg_str(call, a, i);
        copy_text_padded(end, str_bytes(s), str_length(s));
        end += str_length(s);
    }
    call->buffer->size = size;
    out->str[i] = text_end(call);
    return STATUS_OK;
}

#define STRING TYPE_STRING
#define PAD(name, side) \
    { name, METHOD, STRING, {STRING, TYPE_INT, TYPE_CHAR}, pad, .optional = 1, .datum = (side) }
#define TRIM(name, sides)                                                                            \
    {                                                                                                \
        name, METHOD, STRING, {STRING, TYPE_CLR_ARRAY}, trim, NULL_RECEIVER_IS_ERROR,                \
            .optional = 1, .repeats = true, .item = TYPE_CHAR, .datum = (sides), .never_fails = true \
    }

const Builtin string_builtins[] = {
    {"String.Empty", STATIC_FIELD, STRING, .datum = 0},
    {"String.new", STATIC_METHOD, STRING, {TYPE_CHAR, TYPE_INT}, .kernel = repeat},
    {"String.Length", PROPERTY, TYPE_INT, {STRING}, .kernel = length, .never_fails = true},
    {"String.GetHashCode", METHOD, TYPE_INT, {STRING}, hash_code, .never_fails = true},
    {"String.[]", METHOD, TYPE_CHAR, {STRING, TYPE_INT}, .kernel = unit_at},
    {"String.ToString",
     METHOD,
     STRING,
     {STRING, TYPE_CULTURE},
     kernel_identity,
     .optional = 1,
     .never_fails = true},
    {"String.Substring", METHOD, STRING, {STRING, TYPE_INT, TYPE_INT}, substring, .optional = 1},
    {"String.Remove", METHOD, STRING, {STRING, TYPE_INT, TYPE_INT}, remove_span, .optional = 1},
    {"String.Insert", METHOD, STRING, {STRING, TYPE_INT, STRING}, .kernel = insert},
    {"String.Replace", METHOD, STRING, {STRING, STRING, STRING}, replace, .nulls = NULL_RECEIVER_IS_ERROR},
    {"String.Replace", METHOD, STRING, {STRING, TYPE_CHAR, TYPE_CHAR}, .kernel = replace},
    PAD("String.PadLeft", LEFT),
    PAD("String.PadRight", RIGHT),
    TRIM("String.Trim", LEFT | RIGHT),
    TRIM("String.TrimStart", LEFT),
    TRIM("String.TrimEnd", RIGHT),
    {"String.ToUpper",
     METHOD,
     STRING,
     {STRING, TYPE_CULTURE},
     change_case,
     .optional = 1,
     .datum = true,
     .never_fails = true},
    {"String.ToLower",
     METHOD,
     STRING,
     {STRING, TYPE_CULTURE},
     change_case,
     .optional = 1,
     .datum = false,
     .never_fails = true},
    {"String.ToUpperInvariant", METHOD, STRING, {STRING}, change_case, .datum = true, .never_fails = true},
    {"String.ToLowerInvariant", METHOD, STRING, {STRING}, change_case, .datum = false, .never_fails = true},
    {"String.IsNullOrEmpty",
     STATIC_METHOD,
     TYPE_BOOL,
     {STRING},
     is_empty,
     .nulls = NULL_IS_VALUE,
     .never_fails = true},
    {"String.IsNullOrWhiteSpace",
     STATIC_METHOD,
     TYPE_BOOL,
     {STRING},
     is_blank,
     .nulls = NULL_IS_VALUE,
     .never_fails = true},
    {"String.Concat",
     STATIC_METHOD,
     STRING,
     {PARAM_TEXT},
     concat,
     NULL_IS_VALUE,
     .repeats = true,
     .never_fails = true},
    SQL_FUNCTION("concat", concat, .result = STRING, {STRING}, .optional = 1, .repeats = true),
    SQL_FUNCTION("replace", replace, .result = STRING, {STRING, STRING, STRING}),
    SQL_FUNCTION("trim", trim_spaces, .result = STRING, {STRING}, .datum = LEFT | RIGHT),
    SQL_FUNCTION("ltrim", trim_spaces, .result = STRING, {STRING}, .datum = LEFT),
    SQL_FUNCTION("rtrim", trim_spaces, .result = STRING, {STRING}, .datum = RIGHT),
    {0},
};
