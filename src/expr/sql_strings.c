/* Spark's functions of strings, which count code points. Those that need not count are rows of string.c. */
#include <utf8proc.h>

#include "expr/items.h"
#include "expr/sql_kernel.h"

/* Of the first `size` bytes. */
static inline int64_t count_points(Text text, size_t size) {
    if (text.ascii) return (int64_t)size;
    int64_t count = 0;
    for (size_t at = 0; at < size; at++) count += (text.bytes[at] & 0xC0) != 0x80;
    return count;
}

/* The offset `count` code points on, or the end. */
static inline size_t skip_points(Text text, size_t offset, int64_t count) {
    size_t after = text_skip(text, offset, MAX(count, 0));
    return MIN(after, text.size);
}

ROW_KERNEL(length) {
    Text text = arg_points(call, 0, i);
    out->i64[i] = count_points(text, text.size);
    return STATUS_OK;
}

ROW_KERNEL(substring) {
    Text text = arg_points(call, 0, i);
    int64_t place = arg_i64(call, 1, i),
            first = place < 0 ? count_points(text, text.size) + place : MAX(place - 1, 0);
    size_t begin = skip_points(text, 0, first);
    size_t end = skip_points(text, begin, arg_or(call, 2, i, INT32_MAX) + MIN(first, 0));
    out->str[i] = str_view_padded(text.bytes + begin, end - begin);
    return STATUS_OK;
}

ROW_KERNEL(instr) {
    Text text = arg_points(call, 0, i);
    const Str *part = arg_str(call, 1, i);
    const char *found = text_find(text.bytes, text.size, str_bytes(part), str_length(part));
    out->i64[i] = found ? count_points(text, found - text.bytes) + 1 : 0;
    return STATUS_OK;
}

static Status append_filling(const Call *call, Text filler, int64_t missing) {
    int64_t length = count_points(filler, filler.size);
    if (length == 0 || missing <= 0) return STATUS_OK;
    size_t repeats = missing / length, rest = skip_points(filler, 0, missing % length);
    TRY(text_make_room(call, repeats * filler.size + rest));
    while (repeats-- > 0) buffer_append(call->buffer, filler.bytes, filler.size);
    buffer_append(call->buffer, filler.bytes, rest);
    return STATUS_OK;
}

/* `datum` is whether on the left. */
ROW_KERNEL(pad) {
    Text text = arg_points(call, 0, i),
         filler = call->arg_count > 2 ? arg_points(call, 2, i) : (Text){" ", 1, true};
    int64_t width = arg_i64(call, 1, i), missing = width - count_points(text, text.size);
    TRY(text_begin(call, 0));
    if (call->builtin->datum) TRY(append_filling(call, filler, missing));
    TRY(text_append(call, text.bytes, skip_points(text, 0, width)));
    if (!call->builtin->datum) TRY(append_filling(call, filler, missing));
    out->str[i] = text_end(call);
    return STATUS_OK;
}

enum { DOTTED_I = 0x130, DOT_ABOVE = 0x307, CAPITAL_SHARP_S = 0x1E9E, SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2 };

/* A letter that becomes several, as ß does, also folds to several. */
static void append_upper(int32_t point, Buffer *out) {
    int32_t folded[4];
    ptrdiff_t count = utf8proc_decompose_char(point, folded, COUNT_OF(folded), UTF8PROC_CASEFOLD, NULL);
    if (count < 2 || point == DOTTED_I || point == CAPITAL_SHARP_S) {
        folded[0] = point;
        count = 1;
    }
    for (ptrdiff_t k = 0; k < count; k++) point_append(utf8proc_toupper(folded[k]), out);
}

static bool has_case(int32_t point) {
    utf8proc_category_t category = utf8proc_category(point);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

static void append_lower(int32_t before, int32_t point, const char *next, const char *end, Buffer *out) {
    bool ends_word = point == SIGMA && has_case(before) && (next == end || !has_case(point_read(&next, end)));
    point_append(ends_word ? FINAL_SIGMA : utf8proc_tolower(point), out);
    if (point == DOTTED_I) point_append(DOT_ABOVE, out);
}

/* Unicode's full mappings, as Java has them. `datum` is whether to upper case. */
ROW_KERNEL(change_case) {
    Text text = arg_points(call, 0, i);
    TRY(text_allow(text.size));
    if (text.ascii) {
        out->str[i] = text_in_case(call, arg_str(call, 0, i), call->builtin->datum);
        return STATUS_OK;
    }
    call->buffer->size = 0;
    int32_t before = ' ';
    for (const char *at = text.bytes, *end = at + text.size; at < end;) {
        int32_t point = point_read(&at, end);
        if (call->builtin->datum)
            append_upper(point, call->buffer);
        else
            append_lower(before, point, at, end, call->buffer);
        before = point;
    }
    TRY(text_allow(call->buffer->size));
    out->str[i] = text_end(call);
    return STATUS_OK;
}

static Status append_part(const Call *call, const Str *separator, Value part, bool *is_first) {
    if (part.is_null) return STATUS_OK;
    if (!*is_first) TRY(text_append(call, str_bytes(separator), str_length(separator)));
    *is_first = false;
    TRY(text_make_room(call, str_length(&part.str)));
    buffer_append(call->buffer, str_bytes(&part.str), str_length(&part.str));
    return STATUS_OK;
}

/* A separator, and then strings and arrays of them. */
ROW_KERNEL(join) {
    const Str *separator = arg_str(call, 0, i);
    bool is_first = true;
    TRY(text_begin(call, 0));
    for (size_t a = 1; a < call->arg_count; a++) {
        bool is_array = call->args[a].type == TYPE_ARRAY;
        ArrayView parts = is_array ? arg_array(call, a, i) : (ArrayView){1};
        for (size_t k = 0; k < parts.count; k++)
            TRY(append_part(call, separator,
                            is_array ? array_item(&parts, k, TYPE_STRING) : arg_value(call, a, i),
                            &is_first));
    }
    out->str[i] = text_end(call);
    return null_unless(!arg_is_null(call, 0, i), call, i, out);
}

#define STRING TYPE_STRING
#define INT TYPE_INT

const Builtin sql_string_builtins[] = {
    SQL_FUNCTION("length", length, .result = INT, {STRING}),
    SQL_FUNCTION("substring", substring, .result = STRING, {STRING, INT, INT}, .optional = 1),
    SQL_FUNCTION("instr", instr, .result = INT, {STRING, STRING}),
    SQL_FAILING("lpad", pad, .result = STRING, {STRING, INT, STRING}, .optional = 1, .datum = true),
    SQL_FAILING("rpad", pad, .result = STRING, {STRING, INT, STRING}, .optional = 1),
    SQL_FUNCTION("upper", change_case, .result = STRING, {STRING}, .datum = true),
    SQL_FUNCTION("lower", change_case, .result = STRING, {STRING}),
    {"sql.concat_ws", STATIC_METHOD, .kernel = join, NULL_IS_UNKNOWN, .never_fails = true},
    {0},
};
