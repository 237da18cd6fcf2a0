/* Regex, Match and Group. A static method takes (input, pattern, ...) and a method (regex, input, ...). */
#include "expr/regex.h"

#include <ctype.h>

#include "column/cursor.h"
#include "expr/items.h"
#include "expr/regex_engine.h"

/* A part of a replacement: literal text, and then what `group` stands for. */
typedef struct Piece {
    Cursor literal;
    int64_t group;
} Piece;
enum { NOTHING = -1, BEFORE_MATCH = -2, AFTER_MATCH = -3, WHOLE_INPUT = -4 };

/* What lasts from row to row while the pattern stays the same, and the row's input. */
typedef struct Search {
    const Call *call;
    Regex *regex;
    Piece *pieces; /* NULL until the replacement has been read */
    size_t piece_count;
    Text text;
    size_t counted_offset, counted_units; /* so that finding every index takes one pass */
} Search;

static unsigned arg_options(const Call *call, size_t i) {
    size_t last = call->arg_count - 1;
    return call->args[last].type == TYPE_REGEX_OPTIONS ? arg_u64(call, last, i) : 0;
}

static Status compile_row(const Call *call, size_t i, Regex **regex) {
    if (call->builtin->form != METHOD)
        return regex_compile(arg_text(call, 1, i), arg_options(call, i), regex);
    const Str *value = arg_str(call, 0, i), pattern = regex_value_text(TYPE_REGEX, value);
    return regex_compile(text_of(&pattern, call->text), load_u32(str_bytes(value) + str_length(&pattern)),
                         regex);
}

Status regex_check(const Str *pattern, unsigned options) {
    Arena scratch = {0};
    Regex *regex;
    Status status = regex_compile(text_of(pattern, &scratch), options, &regex);
    arena_free(&scratch);
    return status;
}

typedef Status SearchRow(Search *search, size_t i, Vector *out);

ALWAYS_INLINE Status search_rows(const Call *call, SearchRow *search_row, Vector *out) {
    const size_t input = call->builtin->form == METHOD;
    Search search = {call};
    for (size_t i = 0; i < call->rows; i++) {
        if (arg_changes(call, !input, i) || arg_options(call, i) != arg_options(call, i - 1)) {
            TRY(compile_row(call, i, &search.regex));
            search.pieces = NULL;
        }
        search.text = text_of(arg_str(call, input, i), call->text);
        search.counted_offset = search.counted_units = 0;
        TRY(search_row(&search, i, out));
    }
    return STATUS_OK;
}

#define SEARCH_KERNEL(name)                                                                          \
    ALWAYS_INLINE Status name##_row(Search *search, size_t i, Vector *out);                          \
    static Status name(const Call *call, Vector *out) { return search_rows(call, name##_row, out); } \
    ALWAYS_INLINE Status name##_row(Search *search, size_t i, Vector *out)

ALWAYS_INLINE Status find_first(Search *search, bool *found) {
    return regex_search(search->regex, search->text, 0, found);
}

ALWAYS_INLINE Status find_next(Search *search, bool *found) {
    return regex_search(search->regex, search->text, regex_next_start(search->regex, search->text), found);
}

SEARCH_KERNEL(is_match) {
    bool found;
    TRY(find_first(search, &found));
    out->u64[i] = found;
    return STATUS_OK;
}

static uint32_t index_at(Search *search, size_t offset) {
    size_t from = MIN(offset, search->counted_offset), to = MAX(offset, search->counted_offset);
    size_t units = text_count_units(search->text.bytes + from, to - from);
    search->counted_units += offset == to ? units : -units;
    search->counted_offset = offset;
    return search->counted_units;
}

static inline char *put_u32(char *out, uint32_t number) { return mempcpy(out, &number, sizeof number); }

ALWAYS_INLINE char *put_group(Search *search, const size_t *span, char *out) {
    if (search->text.ascii) {
        copy_text_padded(out, search->text.bytes + span[0], span[1] - span[0]);
        return put_u32(out + (span[1] - span[0]), span[0]);
    }
    Str text = text_slice(search->text, span[0], span[1], search->call->text);
    return put_u32(mempcpy(out, str_bytes(&text), str_length(&text)), index_at(search, span[0]));
}

ALWAYS_INLINE Status pack_match(Search *search, Str *match) {
    const Regex *regex = search->regex;
    size_t count = regex->groups.count, head_size = (2 + count) * sizeof(uint32_t);
    size_t room = head_size + regex->groups.names.size + COPY_PADDING;
    for (size_t c = 0; c < regex->set_captures; c++)
        room += regex->offsets[2 * c + 1] - regex->offsets[2 * c] + sizeof(uint32_t);
    TRY(text_allow(room));
    char *bytes = arena_bytes(search->call->text, room), *head = put_u32(bytes, count),
         *end = bytes + head_size;
    for (size_t g = 0; g < count; g++) {
        head = put_u32(head, end - bytes);
        const size_t *span = regex_group(regex, g);
        if (span) end = put_group(search, span, end);
    }
    put_u32(head, end - bytes);
    if (regex->groups.name_count) end = mempcpy(end, regex->groups.names.bytes, regex->groups.names.size);
    if (search->text.ascii) arena_give_back(search->call->text, end); /* else it is not the last allocation */
    *match = str_view_padded(bytes, end - bytes);
    return STATUS_OK;
}

SEARCH_KERNEL(first_match) {
    bool found;
    TRY(find_first(search, &found));
    out->str[i] = (Str){0};
    return found ? pack_match(search, &out->str[i]) : STATUS_OK;
}

SEARCH_KERNEL(all_matches) {
    bool found;
    items_begin(search->call);
    TRY(find_first(search, &found));
    while (found) {
        Str match;
        TRY(pack_match(search, &match));
        TRY(items_add(search->call, match));
        TRY(find_next(search, &found));
    }
    return items_end(search->call, &out->str[i]);
}

SEARCH_KERNEL(split) {
    const Call *call = search->call;
    const Regex *regex = search->regex;
    size_t done = 0;
    bool found;
    items_begin(call);
    TRY(find_first(search, &found));
    while (found) {
        TRY(items_add(call, text_slice(search->text, done, regex->offsets[0], call->text)));
        done = regex->offsets[1];
        for (size_t g = 1; g < regex->groups.count; g++) {
            const size_t *span = regex_group(regex, g);
            if (span) TRY(items_add(call, text_slice(search->text, span[0], span[1], call->text)));
        }
        TRY(find_next(search, &found));
    }
    TRY(items_add(call, text_slice(search->text, done, search->text.size, call->text)));
    return items_end(call, &out->str[i]);
}

/* What follows a `$`. Moves on only if that is a substitution. */
static int64_t take_substitution(Cursor *text, const RegexGroups *groups) {
    if (cursor_take(text, '&')) return 0;
    if (cursor_take(text, '+')) return groups->count - 1;
    if (cursor_take(text, '`')) return BEFORE_MATCH;
    if (cursor_take(text, '\'')) return AFTER_MATCH;
    if (cursor_take(text, '_')) return WHOLE_INPUT;
    Cursor rest = *text;
    bool braced = cursor_take(&rest, '{');
    const char *name = rest.at;
    for (char c;
         ascii_is_digit(c = cursor_peek(&rest)) || (braced && (isalpha((uint8_t)c) || c == '_' || c & 0x80));)
        rest.at++;
    int64_t group = regex_group_named(groups->name_count ? groups->names.bytes : "", groups->names.size,
                                      groups->count, name, rest.at - name);
    if (group < 0 || (braced && !cursor_take(&rest, '}'))) return NOTHING;
    *text = rest;
    return group;
}

static void read_replacement(Search *search, const Str *replacement) {
    Cursor text = {str_bytes(replacement), str_bytes(replacement) + str_length(replacement)};
    search->pieces = NULL;
    search->piece_count = 0;
    do {
        const char *dollar = memchr(text.at, '$', cursor_left(&text));
        Piece piece = {{text.at, dollar ? dollar + 1 : text.end}, NOTHING};
        text.at = piece.literal.end;
        if (dollar && !cursor_take(&text, '$'))
            piece.group = take_substitution(&text, &search->regex->groups);
        piece.literal.end -= piece.group != NOTHING;
        ARENA_PUSH(search->call->text, search->pieces, search->piece_count, piece);
    } while (!cursor_done(&text));
}

ALWAYS_INLINE Status append_span(const Search *search, size_t begin, size_t end) {
    return text_append(search->call, search->text.bytes + begin, end - begin);
}

ALWAYS_INLINE Status append_piece(const Search *search, const Piece *piece) {
    const size_t *span = search->regex->offsets;
    TRY(text_append(search->call, piece->literal.at, cursor_left(&piece->literal)));
    switch (piece->group) {
    case NOTHING: return STATUS_OK;
    case BEFORE_MATCH: return append_span(search, 0, span[0]);
    case AFTER_MATCH: return append_span(search, span[1], search->text.size);
    case WHOLE_INPUT: return append_span(search, 0, search->text.size);
    default: span = regex_group(search->regex, piece->group);
    }
    return span ? append_span(search, span[0], span[1]) : STATUS_OK;
}

SEARCH_KERNEL(replace) {
    const Call *call = search->call;
    int64_t left = arg_has_type(call, 3, TYPE_INT) ? arg_i64(call, 3, i) : -1; /* which is all */
    if (left < -1) return call_error(call, i, "has a negative count");
    if (!search->pieces || arg_changes(call, 2, i)) read_replacement(search, arg_str(call, 2, i));
    size_t done = 0;
    bool found;
    TRY(find_first(search, &found));
    out->str[i] = *arg_str(call, call->builtin->form == METHOD, i);
    if (!found) return STATUS_OK;
    TRY(text_begin(call, 0));
    for (; found && left != 0; left--) {
        TRY(append_span(search, done, search->regex->offsets[0]));
        done = search->regex->offsets[1];
        for (size_t p = 0; p < search->piece_count; p++) TRY(append_piece(search, &search->pieces[p]));
        TRY(find_next(search, &found));
    }
    TRY(append_span(search, done, search->text.size));
    out->str[i] = text_end(call);
    return STATUS_OK;
}

ROW_KERNEL(new_regex) {
    const Str *pattern = arg_str(call, 0, i);
    Regex *regex;
    TRY(regex_compile(text_of(pattern, call->text), arg_options(call, i), &regex));
    TRY(text_begin(call, str_length(pattern) + sizeof(uint32_t)));
    char *end = mempcpy(call->buffer->bytes, str_bytes(pattern), str_length(pattern));
    out->str[i] = text_end_at(call, put_u32(end, regex->options));
    return STATUS_OK;
}

ROW_KERNEL(escape) {
    static const char special[] = "\t\n\f\r #$()*+.?[\\^{|", shown[] = "tnfr #$()*+.?[\\^{|";
    const Str *s = arg_str(call, 0, i);
    TRY(text_begin(call, 2 * str_length(s)));
    char *next = call->buffer->bytes;
    for (const char *at = str_bytes(s), *end = at + str_length(s); at < end; at++) {
        const char *found = memchr(special, *at, sizeof special - 1);
        if (found) *next++ = '\\';
        *next++ = found ? shown[found - special] : *at;
    }
    out->str[i] = text_end_at(call, next);
    return STATUS_OK;
}

ROW_KERNEL(group_named) {
    const Str *match = arg_str(call, 0, i), *name = arg_str(call, 1, i);
    size_t count = match_group_count(match), names = count ? match_offset(match, count) : 0;
    out->str[i] = match_group(match, regex_group_named(str_bytes(match) + names, str_length(match) - names,
                                                       count, str_bytes(name), str_length(name)));
    return STATUS_OK;
}

ROW_KERNEL(group_numbered) {
    out->str[i] = match_group(arg_str(call, 0, i), arg_u64(call, 1, i));
    return STATUS_OK;
}

MAP1(group_count, str, u64, MAX(match_group_count(&x), 1))
MAP1(succeeded, str, u64, x.words[1] != 0)

/* These three serve both a Match and a Group. */

ROW_KERNEL(value) {
    out->str[i] = regex_value_text(call->args[0].type, arg_str(call, 0, i));
    return STATUS_OK;
}

ROW_KERNEL(length) {
    Str text = regex_value_text(call->args[0].type, arg_str(call, 0, i));
    out->u64[i] = text_count_units(str_bytes(&text), str_length(&text));
    return STATUS_OK;
}

ROW_KERNEL(start_index) {
    Str group = call->args[0].type == TYPE_MATCH ? match_group(arg_str(call, 0, i), 0) : *arg_str(call, 0, i);
    size_t size = str_length(&group);
    out->u64[i] = size ? load_u32(str_bytes(&group) + size - sizeof(uint32_t)) : 0;
    return STATUS_OK;
}

/* clang-format off */
#define STRING TYPE_STRING
#define OPTIONS TYPE_REGEX_OPTIONS
#define SEARCH(name, T, function, Item) \
    {"Regex." name, STATIC_METHOD, T, {STRING, STRING, OPTIONS}, function, .optional = 1, .item = (Item)}, \
    {"Regex." name, METHOD, T, {TYPE_REGEX, STRING}, function, .item = (Item)}
#define FACT(name, T, Owner, function) \
    {name, PROPERTY, T, {Owner}, function, .never_fails = true}
#define CAPTURE(Class, T) \
    FACT(Class ".Success", TYPE_BOOL, T, succeeded), \
    FACT(Class ".Value", STRING, T, value), \
    FACT(Class ".Length", TYPE_INT, T, length), \
    FACT(Class ".Index", TYPE_INT, T, start_index)

const Builtin regex_builtins[] = {
    {"Regex.new", STATIC_METHOD, TYPE_REGEX, {STRING, OPTIONS}, new_regex, .optional = 1},
    SEARCH("IsMatch", TYPE_BOOL, is_match, TYPE_NONE),
    SEARCH("Match", TYPE_MATCH, first_match, TYPE_NONE),
    SEARCH("Matches", TYPE_SEQUENCE, all_matches, TYPE_MATCH),
    SEARCH("Split", TYPE_CLR_ARRAY, split, STRING),
    {"Regex.Replace", STATIC_METHOD, STRING, {STRING, STRING, STRING, OPTIONS}, replace, .optional = 1},
    {"Regex.Replace", METHOD, STRING, {TYPE_REGEX, STRING, STRING, TYPE_INT}, replace, .optional = 1},
    {"Regex.Escape", STATIC_METHOD, STRING, {STRING}, escape, .never_fails = true},
    CAPTURE("Match", TYPE_MATCH),
    CAPTURE("Group", TYPE_GROUP),
    FACT("Match.Groups", TYPE_GROUPS, TYPE_MATCH, kernel_identity),
    FACT("GroupCollection.Count", TYPE_INT, TYPE_GROUPS, group_count),
    {"GroupCollection.[]", METHOD, TYPE_GROUP, {TYPE_GROUPS, TYPE_INT}, group_numbered, .never_fails = true},
    {"GroupCollection.[]", METHOD, TYPE_GROUP, {TYPE_GROUPS, STRING}, group_named, .never_fails = true},
    {0},
};
/* clang-format on */
