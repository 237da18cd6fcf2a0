/* Spark's functions of a string and, as the second argument, a regular expression. */
#include "column/cursor.h"
#include "expr/items.h"
#include "expr/regex_engine.h"
#include "expr/sql_kernel.h"

typedef Status PatternRow(const Call *call, size_t i, Regex *regex, Text text, Vector *out);

ALWAYS_INLINE Status with_pattern(const Call *call, PatternRow *row, Vector *out) {
    Regex *regex = NULL;
    for (size_t i = 0; i < call->rows; i++) {
        if (call->skipped && call->skipped[i]) continue;
        if (!regex || !call->args[1].constant) TRY(regex_compile_java(arg_points(call, 1, i), &regex));
        TRY(row(call, i, regex, arg_points(call, 0, i), out));
    }
    return STATUS_OK;
}

#define PATTERN_KERNEL(name)                                                                          \
    static PatternRow name##_row;                                                                     \
    static Status name(const Call *call, Vector *out) { return with_pattern(call, name##_row, out); } \
    static Status name##_row(const Call *call, size_t i, Regex *regex, Text text, Vector *out)

PATTERN_KERNEL(rlike) {
    (void)call;
    bool found;
    TRY(regex_search(regex, text, 0, &found));
    out->u64[i] = found;
    return STATUS_OK;
}

static int64_t last_group(const Regex *regex) { return pcre2_get_ovector_count(regex->match) - 1; }

static Status check_group(const Regex *regex, int64_t group) {
    if (group >= 0 && group <= last_group(regex)) return STATUS_OK;
    return status_hint(run_error("the regular expression %s has no group %lld",
                                 quote_value(regex->pattern.bytes, regex->pattern.size).text,
                                 (long long)group),
                       "group 0 is the whole match, and each ( starts another");
}

/* Of the last match. It is empty if the group took no part. */
static Text group_text(const Regex *regex, Text text, size_t group) {
    const size_t *span = regex->offsets + 2 * group;
    bool is_set = group < regex->set_captures && span[0] < span[1];
    return is_set ? (Text){text.bytes + span[0], span[1] - span[0]} : (Text){text.bytes, 0};
}

PATTERN_KERNEL(extract) {
    int64_t group = arg_or(call, 2, i, 1);
    bool found;
    TRY(check_group(regex, group));
    TRY(regex_search(regex, text, 0, &found));
    Text part = group_text(regex, text, group);
    out->str[i] = str_view_padded(part.bytes, part.size);
    return STATUS_OK;
}

/* After a $: {name}, or as many digits as still name a group. -1 if there is neither. */
static int64_t take_group(const Regex *regex, Cursor *model) {
    if (cursor_take(model, '{')) {
        char name[64] = {0};
        for (size_t n = 0; n + 1 < sizeof name && cursor_peek(model) && *model->at != '}'; n++)
            name[n] = *model->at++;
        return cursor_take(model, '}')
                   ? pcre2_substring_number_from_name(regex->codes[false], (PCRE2_SPTR)name)
                   : -1;
    }
    if (!ascii_is_digit(cursor_peek(model))) return -1;
    int64_t group = *model->at++ - '0';
    while (ascii_is_digit(cursor_peek(model)) && group * 10 + (*model->at - '0') <= last_group(regex))
        group = group * 10 + (*model->at++ - '0');
    return group;
}

static Status append_replacement(const Call *call, size_t i, const Regex *regex, Text text) {
    Text whole = arg_points(call, 2, i);
    for (Cursor model = {whole.bytes, whole.bytes + whole.size}; !cursor_done(&model);) {
        Text piece;
        if (cursor_take(&model, '$')) {
            int64_t group = take_group(regex, &model);
            if (group < 0)
                return status_hint(
                    run_error("a $ in the replacement %s names no group", arg_shown(call, 2, i).text),
                    "write \\\\$ for a dollar sign");
            TRY(check_group(regex, group));
            piece = group_text(regex, text, group);
        } else {
            if (cursor_take(&model, '\\') && cursor_done(&model))
                return run_error("the replacement %s ends in a backslash", arg_shown(call, 2, i).text);
            piece = (Text){model.at++, 1};
        }
        TRY(text_append(call, piece.bytes, piece.size));
    }
    return STATUS_OK;
}

PATTERN_KERNEL(replace) {
    TRY(text_begin(call, 0));
    size_t copied = 0;
    for (size_t start = 0;; start = regex_next_start(regex, text)) {
        bool found;
        TRY(regex_search(regex, text, start, &found));
        if (!found) break;
        TRY(text_append(call, text.bytes + copied, MAX(regex->offsets[0], copied) - copied));
        TRY(append_replacement(call, i, regex, text));
        copied = regex->offsets[1];
    }
    TRY(text_append(call, text.bytes + copied, text.size - copied));
    out->str[i] = text_end(call);
    return STATUS_OK;
}

/* An empty match cuts nothing at the start, and nor does the empty pattern at the end. */
PATTERN_KERNEL(split) {
    int64_t limit = arg_or(call, 2, i, 0), parts = 1;
    size_t begin = 0;
    items_begin(call);
    for (size_t start = 0; parts != limit; start = regex_next_start(regex, text)) {
        bool found;
        TRY(regex_search(regex, text, start, &found));
        if (!found || (regex->pattern.size == 0 && start == text.size)) break;
        if (regex->offsets[1] == 0) continue;
        TRY(items_add(call, str_view_padded(text.bytes + begin, MAX(regex->offsets[0], begin) - begin)));
        begin = regex->offsets[1];
        parts++;
    }
    TRY(items_add(call, str_view_padded(text.bytes + begin, text.size - begin)));
    return items_end(call, &out->str[i]);
}

#define STRING TYPE_STRING

const Builtin sql_pattern_builtins[] = {
    SQL_FAILING("rlike", rlike, .result = TYPE_BOOL, {STRING, STRING}),
    SQL_FAILING("regexp_extract", extract, .result = STRING, {STRING, STRING, TYPE_INT}, .optional = 1),
    SQL_FAILING("regexp_replace", replace, .result = STRING, {STRING, STRING, STRING}),
    SQL_FAILING("split", split, .result = TYPE_ARRAY, {STRING, STRING, TYPE_INT}, .optional = 1,
                .item = STRING),
    {0},
};
