/* Java's regular expressions, in the syntax of PCRE2. They differ in some escapes and in sets inside sets. */
#include "column/cursor.h"
#include "expr/regex_syntax.h"

/* \p{Alpha} and its kin, which are PCRE2's [:alpha:]. */
static bool rewrite_named_set(Cursor *pattern, bool in_set, Buffer *out) {
    static const char *const names[] = {"alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph",
                                        "lower", "print", "punct", "space", "upper", "xdigit"};
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        Cursor rest = *pattern;
        if (!cursor_take_word(&rest, "p{") || !cursor_take_word(&rest, names[n]) || !cursor_take(&rest, '}'))
            continue;
        buffer_printf(out, in_set ? "[:%s%s:]" : "[[:%s%s:]]", *pattern->at == 'P' ? "^" : "", names[n]);
        *pattern = rest;
        return true;
    }
    return false;
}

/* After a backslash. */
static void rewrite_escape(Cursor *pattern, bool in_set, Buffer *out) {
    if (rewrite_named_set(pattern, in_set, out)) return;
    if (cursor_left(pattern) > 4 && cursor_take(pattern, 'u')) {
        buffer_printf(out, "\\x{%.4s}", pattern->at);
        pattern->at += 4;
        return;
    }
    size_t size = !cursor_done(pattern);
    if (cursor_peek(pattern) == 'Q') {
        const char *end = memmem(pattern->at, cursor_left(pattern), "\\E", 2);
        size = (end ? end : pattern->end) - pattern->at;
    }
    buffer_append(out, pattern->at - 1, 1 + size);
    pattern->at += size;
}

/* After a [. A set inside another adds its members to that one. */
static const char *open_set(Cursor *pattern, bool in_set, Buffer *out) {
    bool is_negated = cursor_take(pattern, '^');
    if (in_set && is_negated) return "a negated set inside a set is not supported";
    buffer_printf(out, "%s", in_set ? "" : is_negated ? "[^" : "[");
    char first = cursor_peek(pattern);
    if (first && strchr("]:.=", first)) buffer_printf(out, "\\%c", *pattern->at++);
    return NULL;
}

const char *regex_rewrite_java(Text pattern, Buffer *out) {
    buffer_printf(out, "(*ANYCRLF)");
    size_t depth = 0;
    for (Cursor rest = {pattern.bytes, pattern.bytes + pattern.size}; !cursor_done(&rest);) {
        char c = *rest.at++;
        if (c == '\\') {
            rewrite_escape(&rest, depth > 0, out);
        } else if (c == '[') {
            const char *problem = open_set(&rest, depth++ > 0, out);
            if (problem) return problem;
        } else if (depth > 0 && c == '&' && cursor_peek(&rest) == '&') {
            return "&& in a set is not supported";
        } else if (c != ']' || depth == 0 || --depth == 0) {
            buffer_append(out, &c, 1);
        }
    }
    return NULL;
}
