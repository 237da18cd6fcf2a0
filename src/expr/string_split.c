/* System.String: the members that take a set of separators, or take or give an array. */
#include "column/collection.h"
#include "expr/enums.h"
#include "expr/items.h"

/* What to look for: any of some texts, or else white space. */
typedef struct Needles {
    Text *texts;
    size_t count;
    bool white_space;
    bool starts[256]; /* the bytes that one may start with */
} Needles;

static void add_needle(Needles *needles, Text text) {
    if (text.size == 0) return;
    needles->texts[needles->count++] = text;
    needles->starts[(uint8_t)text.bytes[0]] = true;
}

/* From the second argument on: chars, a string, or an array of either. */
static Status arg_needles(const Call *call, size_t i, Needles *needles) {
    *needles = (Needles){0};
    TypeId type = call->arg_count > 1 ? call->args[1].type : TYPE_CHAR;
    Vector items = {TYPE_NONE};
    size_t count = 0;
    if (type != TYPE_CHAR) TRY(arg_items(call, 1, i, call->builtin->item, &items, &count));
    while (type == TYPE_CHAR && arg_has_type(call, count + 1, TYPE_CHAR)) count++;
    needles->texts = ARENA_ARRAY(call->text, Text, count);
    for (size_t n = 0; n < count; n++)
        add_needle(needles, type == TYPE_CHAR         ? arg_text(call, n + 1, i)
                            : items.type == TYPE_CHAR ? text_of_char((int32_t)items.i64[n], call->text)
                                                      : text_of(&items.str[n], call->text));
    needles->white_space = count == 0;
    for (int byte = 0; needles->white_space && byte < 256; byte++)
        needles->starts[byte] = byte >= 0xC0 || (byte <= ' ' && point_is_space(byte));
    return STATUS_OK;
}

static bool needles_change(const Call *call, size_t i) {
    bool constant = i > 0;
    for (size_t a = 1; a < call->arg_count; a++) constant &= call->args[a].constant;
    return !constant;
}

/* The size of the needle that stands at `at`, or 0. */
ALWAYS_INLINE size_t needle_at(const Needles *needles, const char *at, const char *end) {
    const char *next = at;
    if (needles->white_space) return point_is_space(point_read(&next, end)) ? next - at : 0;
    for (const Text *text = needles->texts; text < needles->texts + needles->count; text++)
        if (text->size <= (size_t)(end - at) && text_same(at, text->bytes, text->size)) return text->size;
    return 0;
}

/* Returns the first place of any needle, and gives its size; or NULL. */
ALWAYS_INLINE const char *find_needle(const Needles *needles, const char *at, const char *end, size_t *size) {
    if (needles->count == 1) {
        *size = needles->texts->size;
        return text_find(at, end - at, needles->texts->bytes, *size);
    }
    for (; at < end; at++)
        if (needles->starts[(uint8_t)*at] && (*size = needle_at(needles, at, end))) return at;
    return NULL;
}

ALWAYS_INLINE Status split_row(const Call *call, size_t i, const Needles *needles, Str *array) {
    size_t last = call->arg_count - 1;
    int64_t room = arg_has_type(call, 2, TYPE_INT) ? arg_i64(call, 2, i) : INT64_MAX;
    uint64_t options = arg_has_type(call, last, TYPE_SPLIT_OPTIONS) ? arg_u64(call, last, i) : 0;
    if (room < 0) return call_error(call, i, "has a negative count");
    if (options > (SPLIT_REMOVE_EMPTY | SPLIT_TRIM))
        return call_error(call, i, "has no such StringSplitOptions");
    Text text = arg_text(call, 0, i);
    const char *at = text.bytes, *end = at + text.size;
    items_begin(call);
    for (bool whole = room == 1; room > 0;) {
        size_t size = 0;
        const char *found = whole ? NULL : find_needle(needles, at, end, &size);
        Text piece = {at, (found ? found : end) - at, text.ascii};
        if (options & SPLIT_TRIM) piece = text_trimmed(piece);
        bool kept = piece.size > 0 || !(options & SPLIT_REMOVE_EMPTY);
        whole = kept && found && room == 1; /* the last piece is all that is left */
        if (whole) continue;
        if (kept) TRY(items_add(call, text_slice(piece, 0, piece.size, call->text)));
        if (!found) break;
        room -= kept;
        at = found + size;
    }
    return items_end(call, array);
}

static Status split(const Call *call, Vector *out) {
    Needles needles;
    for (size_t i = 0; i < call->rows; i++) {
        if (needles_change(call, i)) TRY(arg_needles(call, i, &needles));
        TRY(split_row(call, i, &needles, &out->str[i]));
    }
    return STATUS_OK;
}

/* `datum` is whether to find the last. */
static Status index_of_any(const Call *call, Vector *out) {
    Needles needles;
    for (size_t i = 0; i < call->rows; i++) {
        if (arg_changes(call, 1, i)) TRY(arg_needles(call, i, &needles));
        Text text = arg_text(call, 0, i);
        size_t begin, end, size;
        TRY(text_search_span(call, i, text, &begin, &end));
        const char *found = NULL, *next = text.bytes + begin;
        while (!needles.white_space && (next = find_needle(&needles, next, text.bytes + end, &size))) {
            found = next;
            next += size;
            if (!call->builtin->datum) break;
        }
        out->i64[i] = found ? (int64_t)text_index(text, found - text.bytes) : -1;
    }
    return STATUS_OK;
}

ROW_KERNEL(to_chars) {
    Text text = arg_text(call, 0, i);
    size_t begin = text_skip(text, 0, arg_or(call, 1, i, 0));
    int64_t count = arg_or(call, 2, i, (int64_t)text_index(text, text.size));
    if (text_skip(text, begin, count) > text.size) return text_range_error(call, i);
    TRY(text_begin(call, count * sizeof(int64_t)));
    Vector units = {TYPE_CHAR, .data = call->buffer->bytes};
    const char *at = text.bytes + begin;
    for (int64_t u = 0; u < count; u++) units.i64[u] = point_read(&at, text.bytes + text.size);
    return array_pack(&units, 0, count, call->text, &out->str[i]);
}

ROW_KERNEL(from_chars) {
    Vector units;
    size_t count;
    TRY(arg_items(call, 0, i, TYPE_CHAR, &units, &count));
    TRY(text_begin(call, 3 * count));
    for (size_t u = 0; u < count; u++) point_append((int32_t)units.i64[u], call->buffer);
    out->str[i] = text_end(call);
    return STATUS_OK;
}

/* `datum` is whether the first argument is a separator. */
ROW_KERNEL(join) {
    size_t first = call->builtin->datum, joined = 0;
    Text separator = first ? arg_text(call, 0, i) : (Text){0};
    TRY(text_begin(call, 0));
    for (size_t a = first; a < call->arg_count; a++) {
        if (call->args[a].type != TYPE_STRING && arg_is_null(call, a, i))
            return call_error(call, i, "cannot take a null array");
        Vector items;
        size_t count;
        TRY(arg_items(call, a, i, TYPE_STRING, &items, &count));
        for (const Str *item = items.str; item < items.str + count; item++) {
            if (first && joined++) TRY(text_append(call, separator.bytes, separator.size));
            TRY(text_append(call, str_bytes(item), str_length(item)));
        }
    }
    out->str[i] = text_end(call);
    return STATUS_OK;
}

/* clang-format off */
#define STRING TYPE_STRING
#define ARRAY TYPE_CLR_ARRAY
#define OPTIONS TYPE_SPLIT_OPTIONS
#define SPLIT(Separator, Item, optional_count) \
    {"String.Split", METHOD, ARRAY, {STRING, Separator, OPTIONS}, split, NULL_RECEIVER_IS_ERROR, \
     .optional = (optional_count), .item = (Item), .result_item = STRING}, \
    {"String.Split", METHOD, ARRAY, {STRING, Separator, TYPE_INT, OPTIONS}, split, NULL_RECEIVER_IS_ERROR, \
     .optional = (optional_count), .item = (Item), .result_item = STRING}
#define JOIN(Separator) \
    {"String.Join", STATIC_METHOD, STRING, {Separator, TYPE_SEQUENCE}, join, NULL_IS_VALUE, \
     .item = (TypeId)PARAM_TEXT, .datum = true}, \
    {"String.Join", STATIC_METHOD, STRING, {Separator, PARAM_TEXT}, join, NULL_IS_VALUE, .optional = 1, \
     .repeats = true, .datum = true}

const Builtin string_split_builtins[] = {
    {"String.Split", METHOD, ARRAY, {STRING, TYPE_CHAR}, split, .optional = 1, .repeats = true, .item = STRING,
     .never_fails = true},
    SPLIT(TYPE_CHAR, STRING, 1),
    SPLIT(ARRAY, TYPE_CHAR, 1),
    SPLIT(STRING, STRING, 1),
    SPLIT(ARRAY, STRING, 0),
    {"String.IndexOfAny", METHOD, TYPE_INT, {STRING, ARRAY, TYPE_INT, TYPE_INT}, index_of_any, .optional = 2,
     .item = TYPE_CHAR},
    {"String.LastIndexOfAny", METHOD, TYPE_INT, {STRING, ARRAY}, index_of_any, .item = TYPE_CHAR, .datum = true},
    {"String.ToCharArray", METHOD, ARRAY, {STRING}, to_chars, .item = TYPE_CHAR, .never_fails = true},
    {"String.ToCharArray", METHOD, ARRAY, {STRING, TYPE_INT, TYPE_INT}, to_chars, .item = TYPE_CHAR},
    {"chars", OPERATOR, ARRAY, {STRING}, to_chars, .item = TYPE_CHAR, .never_fails = true}, /* for LINQ */
    {"String.new", STATIC_METHOD, STRING, {ARRAY}, from_chars, NULL_IS_VALUE, .item = TYPE_CHAR},
    JOIN(STRING),
    JOIN(TYPE_CHAR),
    {"String.Concat", STATIC_METHOD, STRING, {TYPE_SEQUENCE}, join, .item = (TypeId)PARAM_TEXT},
    {0},
};
/* clang-format on */
