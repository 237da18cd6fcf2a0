/* System.String: the members that search or compare. With no culture data, every StringComparison is ordinal,
 * and the odd ones ignore case. */
#include "expr/text.h"

ALWAYS_INLINE bool ignores_case(const Call *call, size_t i) {
    size_t last = call->arg_count - 1;
    TypeId type = call->args[last].type;
    return (type == TYPE_STRING_COMPARISON || type == TYPE_BOOL) && (arg_i64(call, last, i) & 1);
}

static Text upper_text(const Call *call, size_t a, size_t i) {
    if (call->args[a].type == TYPE_CHAR)
        return text_of_char(point_in_case((int32_t)arg_i64(call, a, i), true), call->text);
    Str *upper = ARENA_ARRAY(call->text, Str, 1);
    *upper = text_in_case(call, arg_str(call, a, i), true);
    return text_of(upper, call->text);
}

/* An argument in the form in which it is compared. Its units keep their indexes. */
ALWAYS_INLINE Text compared_text(const Call *call, size_t a, size_t i) {
    return ignores_case(call, i) ? upper_text(call, a, i) : arg_text(call, a, i);
}

ALWAYS_INLINE bool matches_at(Text text, size_t offset, Text needle) {
    return needle.size <= text.size && text_same(text.bytes + offset, needle.bytes, needle.size);
}

typedef enum Place { AT_START, AT_END, ANYWHERE } Place;

ALWAYS_INLINE bool occurs(Text text, Text needle, Place place) {
    if (place == ANYWHERE) return text_find(text.bytes, text.size, needle.bytes, needle.size) != NULL;
    return matches_at(text, place == AT_END ? text.size - needle.size : 0, needle);
}

/* A constant ASCII needle cannot match half of a pair, so the receiver's bytes serve as they are. */
ALWAYS_INLINE Status test_occurs(const Call *call, Place place, Vector *out) {
    Text needle = arg_text(call, 1, 0);
    if (call->arg_count == 2 && call->args[1].constant && needle.ascii) {
        const Str *strings = call->args[0].str;
        for (size_t i = 0, rows = call->rows; i < rows; i++)
            out->u64[i] =
                occurs((Text){str_bytes(&strings[i]), str_length(&strings[i]), false}, needle, place);
        return STATUS_OK;
    }
    for (size_t i = 0; i < call->rows; i++)
        out->u64[i] = occurs(compared_text(call, 0, i), compared_text(call, 1, i), place);
    return STATUS_OK;
}

static Status starts_with(const Call *call, Vector *out) { return test_occurs(call, AT_START, out); }
static Status ends_with(const Call *call, Vector *out) { return test_occurs(call, AT_END, out); }
static Status contains(const Call *call, Vector *out) { return test_occurs(call, ANYWHERE, out); }

ROW_KERNEL(index_of_in_span) {
    Text text = compared_text(call, 0, i), needle = compared_text(call, 1, i);
    size_t begin, end;
    TRY(text_search_span(call, i, text, &begin, &end));
    const char *found = text_find(text.bytes + begin, end - begin, needle.bytes, needle.size);
    out->i64[i] = found ? (int64_t)text_index(text, found - text.bytes) : -1;
    return STATUS_OK;
}

/* As in test_occurs, the bytes serve as they are. Units are counted only for what is found. */
static Status index_of(const Call *call, Vector *out) {
    Text needle = arg_text(call, 1, 0);
    if (call->arg_count > 2 || !call->args[1].constant || !needle.ascii) return index_of_in_span(call, out);
    for (size_t i = 0, rows = call->rows; i < rows; i++) {
        const Str *s = &call->args[0].str[i];
        const char *bytes = str_bytes(s), *found = text_find(bytes, str_length(s), needle.bytes, needle.size);
        out->i64[i] = found ? (int64_t)text_index((Text){bytes, 0, str_is_ascii(s)}, found - bytes) : -1;
    }
    return STATUS_OK;
}

/* The offsets that LastIndexOf searches: `count` units that end with the one at `start`. */
static Status find_backward_span(const Call *call, size_t i, Text text, size_t *begin, size_t *end) {
    bool of_char = call->args[1].type == TYPE_CHAR;
    int64_t length = text_index(text, text.size), start = arg_i64(call, 2, i);
    if (length == 0 && (of_char || start == -1 || start == 0)) return STATUS_OK;
    int64_t count = arg_has_type(call, 3, TYPE_INT) ? arg_i64(call, 3, i) : start + 1;
    if (start == length && !of_char) { /* .NET lets a search for a string start one past the end */
        start--;
        count -= count > 0;
    }
    if (start < 0 || start >= length || count < 0 || count > start + 1) return text_range_error(call, i);
    *begin = text_skip(text, 0, start + 1 - count);
    *end = text_skip(text, *begin, count);
    return STATUS_OK;
}

ROW_KERNEL(last_index_of) {
    Text text = compared_text(call, 0, i), needle = compared_text(call, 1, i);
    size_t begin = 0, end = text.size;
    if (arg_has_type(call, 2, TYPE_INT)) TRY(find_backward_span(call, i, text, &begin, &end));
    int64_t at = (int64_t)end - (int64_t)needle.size;
    while (at >= (int64_t)begin && !matches_at(text, at, needle)) at--;
    out->i64[i] = at >= (int64_t)begin ? (int64_t)text_index(text, at) : -1;
    return STATUS_OK;
}

/* The matches are found in the compared text, and the rest is copied from the receiver. */
ROW_KERNEL(replace_compared) {
    Text text = arg_text(call, 0, i), new = arg_text(call, 2, i);
    Text compared = compared_text(call, 0, i), old = compared_text(call, 1, i);
    if (old.size == 0) return call_error(call, i, "has nothing to look for");
    TRY(text_begin(call, 0));
    size_t copied = 0, old_units = text_index(old, old.size);
    const char *at = compared.bytes, *end = at + compared.size, *found;
    while ((found = text_find(at, end - at, old.bytes, old.size))) {
        size_t begin = text_skip(text, copied, (int64_t)text_count_units(at, found - at));
        TRY(text_append(call, text.bytes + copied, begin - copied));
        TRY(text_append(call, new.bytes, new.size));
        copied = text_skip(text, begin, (int64_t)old_units);
        at = found + old.size;
    }
    TRY(text_append(call, text.bytes + copied, text.size - copied));
    out->str[i] = text_end(call);
    return STATUS_OK;
}

/* The difference of the first units that differ, or else of the lengths. */
ALWAYS_INLINE int64_t order_of_texts(Text left, Text right) {
    size_t at = 0, shorter = MIN(left.size, right.size);
    while (at < shorter && left.bytes[at] == right.bytes[at]) at++;
    if (at == shorter) return (int64_t)text_index(left, left.size) - (int64_t)text_index(right, right.size);
    while (at > 0 && (left.bytes[at] & 0xC0) == 0x80) at--;
    const char *left_unit = left.bytes + at, *right_unit = right.bytes + at;
    return point_read(&left_unit, left.bytes + left.size) - point_read(&right_unit, right.bytes + right.size);
}

/* Null comes first. */
ALWAYS_INLINE int64_t order_of(const Call *call, size_t i) {
    bool left_null = arg_is_null(call, 0, i), right_null = arg_is_null(call, 1, i);
    if (left_null || right_null) return right_null - left_null;
    return order_of_texts(compared_text(call, 0, i), compared_text(call, 1, i));
}

/* (left, start, right, start, count). `datum` is whether a null must have a start and a count of 0. */
ROW_KERNEL(compare_parts) {
    for (size_t a = 0; a <= 2 && call->builtin->datum; a += 2)
        if (arg_is_null(call, a, i) && (arg_i64(call, a + 1, i) || arg_i64(call, 4, i)))
            return call_error(call, i, "cannot take a part of null");
    out->i64[i] = arg_is_null(call, 2, i) - arg_is_null(call, 0, i);
    if (arg_is_null(call, 0, i) || arg_is_null(call, 2, i)) return STATUS_OK;
    Text parts[2];
    for (size_t p = 0; p < 2; p++) {
        Text text = compared_text(call, 2 * p, i);
        size_t begin = text_skip(text, 0, arg_i64(call, 2 * p + 1, i));
        if (begin > text.size || arg_i64(call, 4, i) < 0)
            return call_error(call, i, "is outside its strings");
        size_t end = MIN(text_skip(text, begin, arg_i64(call, 4, i)), text.size);
        parts[p] = (Text){text.bytes + begin, end - begin, text.ascii};
    }
    out->i64[i] = order_of_texts(parts[0], parts[1]);
    return STATUS_OK;
}

ROW_KERNEL(compare) {
    out->i64[i] = order_of(call, i);
    return STATUS_OK;
}

ROW_KERNEL(equals) {
    out->u64[i] = order_of(call, i) == 0;
    return STATUS_OK;
}

/* clang-format off */
#define STRING TYPE_STRING
#define COMPARISON TYPE_STRING_COMPARISON
#define TEST(name, NEEDLE, function) \
    {name, METHOD, TYPE_BOOL, {STRING, NEEDLE, COMPARISON}, function, .optional = 1, .never_fails = true}
#define SEARCH(name, NEEDLE, function) \
    {name, METHOD, TYPE_INT, {STRING, NEEDLE, TYPE_INT, TYPE_INT, COMPARISON}, function, .optional = 2}, \
    {name, METHOD, TYPE_INT, {STRING, NEEDLE, TYPE_INT, COMPARISON}, .kernel = (function)}, \
    {name, METHOD, TYPE_INT, {STRING, NEEDLE, COMPARISON}, function, .optional = 1, .never_fails = true}
#define STATIC(name, RESULT, LAST, function) \
    {name, STATIC_METHOD, RESULT, {STRING, STRING, LAST}, function, NULL_IS_VALUE, .optional = 1, \
     .never_fails = true}
#define OF_PARTS(name, LAST, optional_count) \
    {name, STATIC_METHOD, TYPE_INT, {STRING, TYPE_INT, STRING, TYPE_INT, TYPE_INT, LAST}, compare_parts, \
     NULL_IS_VALUE, .optional = (optional_count), .datum = (LAST) == TYPE_BOOL}

const Builtin string_search_builtins[] = {
    TEST("String.StartsWith", STRING, starts_with),
    TEST("String.StartsWith", TYPE_CHAR, starts_with),
    TEST("String.EndsWith", STRING, ends_with),
    TEST("String.EndsWith", TYPE_CHAR, ends_with),
    TEST("String.Contains", STRING, contains),
    TEST("String.Contains", TYPE_CHAR, contains),
    SEARCH("String.IndexOf", STRING, index_of),
    SEARCH("String.IndexOf", TYPE_CHAR, index_of),
    SEARCH("String.LastIndexOf", STRING, last_index_of),
    SEARCH("String.LastIndexOf", TYPE_CHAR, last_index_of),
    {"String.Replace", METHOD, STRING, {STRING, STRING, STRING, COMPARISON}, replace_compared,
     .nulls = NULL_RECEIVER_IS_ERROR},
    {"String.Equals", METHOD, TYPE_BOOL, {STRING, STRING, COMPARISON}, equals, NULL_RECEIVER_IS_ERROR,
     .optional = 1, .never_fails = true},
    {"String.CompareTo", METHOD, TYPE_INT, {STRING, STRING}, compare, NULL_RECEIVER_IS_ERROR,
     .never_fails = true},
    {"String.CompareOrdinal", STATIC_METHOD, TYPE_INT, {STRING, STRING}, compare, NULL_IS_VALUE,
     .never_fails = true},
    STATIC("String.Compare", TYPE_INT, COMPARISON, compare),
    STATIC("String.Compare", TYPE_INT, TYPE_BOOL, compare),
    STATIC("String.Equals", TYPE_BOOL, COMPARISON, equals),
    OF_PARTS("String.Compare", COMPARISON, 0),
    OF_PARTS("String.Compare", TYPE_BOOL, 1),
    OF_PARTS("String.CompareOrdinal", TYPE_NONE, 0),
    {0},
};
/* clang-format on */
