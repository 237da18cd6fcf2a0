/* The two syntaxes are mostly one, so most of a pattern is copied. What only PCRE2 knows is refused, since it
 * means something else in .NET, or nothing. */
#include "expr/regex_syntax.h"

#include <ctype.h>

#include "base/memory.h"
#include "column/cursor.h"
#include "expr/enums.h"

#define WORD_CATEGORIES "\\p{L}\\p{Mn}\\p{Nd}\\p{Pc}"
#define WORD "[" WORD_CATEGORIES "]"
#define NEAR_WORD "[" WORD_CATEGORIES "\\x{200C}\\x{200D}]" /* what counts for \b */
#define BOUNDARY "(?(?<=" NEAR_WORD ")(?!" NEAR_WORD ")|(?=" NEAR_WORD "))"

enum { MAX_NESTING = 200, MAX_CAPTURES = 1000, NAMED = 1 << 30 };

typedef struct Rewriter {
    Cursor text;
    Buffer *out;
    RegexGroups *groups;
    bool ascii, counting; /* the first pass counts the groups, since a reference may come before its group */
    uint32_t captures;
    size_t depth;
    unsigned options[MAX_NESTING]; /* in force in each open group */
    const char *problem;
} Rewriter;

int64_t regex_group_named(const char *names, size_t names_size, size_t count, const char *name, size_t size) {
    Cursor digits = {name, name + size};
    int number;
    if (cursor_take_number(&digits, &number) && cursor_done(&digits))
        return (size_t)number < count ? number : -1;
    int64_t found = -1, seen = 0;
    for (const char *at = names; at < names + names_size; at += strlen(at) + 1, seen++)
        if (strlen(at) == size && memcmp(at, name, size) == 0) found = seen;
    return found < 0 ? -1 : (int64_t)count - seen + found;
}

static void put(Rewriter *r, const char *text) { buffer_append(r->out, text, strlen(text)); }

static void copy_from(Rewriter *r, const char *start) { buffer_append(r->out, start, r->text.at - start); }

static void refuse(Rewriter *r, const char *problem) {
    if (!r->problem) r->problem = problem;
    r->text.at = r->text.end;
}

static bool looks_at(const Rewriter *r, const char *text) {
    return cursor_left(&r->text) >= strlen(text) && memcmp(r->text.at, text, strlen(text)) == 0;
}

static void skip_past(Rewriter *r, char c) {
    while (!cursor_done(&r->text) && *r->text.at++ != c) continue;
}

/* `<name>` or `'name'`. */
static Cursor take_name(Rewriter *r) {
    char close = cursor_take(&r->text, '<') ? '>' : '\'';
    bool opened = close == '>' || cursor_take(&r->text, '\'');
    Cursor name = {r->text.at};
    for (char c; isalnum((uint8_t)(c = cursor_peek(&r->text))) || c == '_' || c & 0x80;) r->text.at++;
    name.end = r->text.at;
    if (cursor_peek(&r->text) == '-') refuse(r, "balancing groups are not supported");
    if (!opened || cursor_done(&name) || !cursor_take(&r->text, close))
        refuse(r, "a group's name is not valid");
    return name;
}

static int64_t find_group(const Rewriter *r, size_t count, Cursor name) {
    const Buffer *names = &r->groups->names;
    return regex_group_named(names->size ? names->bytes : "", names->size, count, name.at,
                             cursor_left(&name));
}

static void put_reference(Rewriter *r, const char *format_start, Cursor name, const char *format_end) {
    if (r->counting) return;
    int64_t group = find_group(r, r->groups->count, name);
    uint32_t found = 0;
    for (uint32_t c = 1; c < r->groups->capture_count; c++)
        if (r->groups->of_capture[c] == group && !found++)
            buffer_printf(r->out, "%s%u%s", format_start, c, format_end);
    if (found != 1)
        refuse(r, found ? "a reference to a repeated name is not supported" : "it refers to no group");
}

/* An escape that means the same inside a class and outside. The cursor is past the backslash. */
static void rewrite_common_escape(Rewriter *r) {
    const char *start = r->text.at - 1;
    char c = cursor_peek(&r->text);
    size_t digits = c == 'u' ? 4 : c == 'x' ? 2 : 0;
    if (cursor_left(&r->text) <= digits) return refuse(r, "it ends inside an escape");
    r->text.at++;
    if (digits) {
        buffer_printf(r->out, "\\x{%.*s}", (int)digits, r->text.at);
        r->text.at += digits;
        return;
    }
    if (c == 'v') return put(r, "\\x0B");
    if ((isalpha((uint8_t)c) || c == '_') && !strchr("abtrfnecdDsSwWpP", c))
        return refuse(r, "it has an unknown escape");
    bool names_case = looks_at(r, "{Lu}") || looks_at(r, "{Ll}") || looks_at(r, "{Lt}");
    if (ascii_lower(c) == 'p' && names_case && (r->options[r->depth] & REGEX_IGNORE_CASE)) {
        skip_past(r, '}');
        return buffer_printf(r->out, "\\%c{L&}", c);
    }
    if (ascii_lower(c) == 'p') skip_past(r, '}');
    if (c == 'c' && !cursor_done(&r->text)) r->text.at++;
    copy_from(r, start);
}

static void rewrite_escape(Rewriter *r) {
    char c = cursor_peek(&r->text);
    Cursor digits = r->text;
    int number;
    if (c != '0' && cursor_take_number(&digits, &number)) {
        if (number > 9 && !r->counting && (uint32_t)number >= r->groups->count) { /* octal */
            put(r, "\\o{");
            for (int d = 0; d < 3 && (unsigned)(cursor_peek(&r->text) - '0') < 8; d++)
                buffer_append(r->out, r->text.at++, 1);
            return put(r, "}");
        }
        Cursor name = {r->text.at, digits.at};
        r->text = digits;
        return put_reference(r, "\\g{", name, "}");
    }
    if (cursor_take(&r->text, 'k')) return put_reference(r, "\\g{", take_name(r), "}");
    if (!c || !strchr("wWbBAZzG", c)) return rewrite_common_escape(r);
    r->text.at++;
    if (r->ascii || strchr("AZzG", c)) return copy_from(r, r->text.at - 2);
    put(r, c == 'w' ? WORD : c == 'W' ? "[^" WORD_CATEGORIES "]" : c == 'b' ? BOUNDARY : "(?!" BOUNDARY ")");
}

/* Up to the end of the class, or to what it subtracts. Returns whether it left out a \W. */
static bool rewrite_class_items(Rewriter *r) {
    bool has_non_word = false;
    for (bool first = true; !cursor_done(&r->text) && (first || (!looks_at(r, "]") && !looks_at(r, "-[")));
         first = false) {
        char c = *r->text.at++;
        if (c != '\\') {
            if (c && strchr("[]^:.=", c)) put(r, "\\"); /* there are no POSIX classes */
            copy_from(r, r->text.at - 1);
            continue;
        }
        char letter = cursor_peek(&r->text);
        if (r->ascii || ascii_lower(letter) != 'w')
            rewrite_common_escape(r);
        else if (*r->text.at++ == 'w')
            put(r, WORD_CATEGORIES);
        else
            has_non_word = true;
        bool is_set = letter && strchr("dswp", ascii_lower(letter));
        if (is_set && !looks_at(r, "-[") && cursor_take(&r->text, '-')) put(r, "\\-");
    }
    return has_non_word;
}

static void put_before(Rewriter *r, size_t start, const char *text) {
    size_t size = strlen(text);
    put(r, text);
    memmove(r->out->bytes + start + size, r->out->bytes + start, r->out->size - size - start);
    memcpy(r->out->bytes + start, text, size); // NOLINT(bugprone-not-null-terminated-result)
}

/* The cursor is past the bracket. What a class of PCRE2 cannot say is said with a group. */
static void rewrite_class(Rewriter *r, size_t depth) {
    if (depth == MAX_NESTING) return refuse(r, "its classes nest too deeply");
    size_t start = r->out->size;
    bool negated = cursor_take(&r->text, '^');
    put(r, negated ? "[^" : "[");
    bool has_non_word = rewrite_class_items(r);
    put(r, "]");
    if (has_non_word) {
        put_before(r, start, "(?>");
        put(r, negated ? "(?<=" WORD "))" : "|[^" WORD_CATEGORIES "])");
    }
    if (cursor_take_word(&r->text, "-[")) {
        put_before(r, start, "(?:");
        put(r, "(?<!");
        rewrite_class(r, depth + 1);
        put(r, "))");
    }
    if (!cursor_take(&r->text, ']')) refuse(r, "a [ is not closed");
}

/* Captures get names, so that they capture whatever the option `n` says. An empty `name` is none. */
static void open_capture(Rewriter *r, Cursor name) {
    RegexGroups *groups = r->groups;
    if (++r->captures == MAX_CAPTURES) return refuse(r, "it has too many groups");
    buffer_printf(r->out, "(?<c%u>", r->captures);
    if (!r->counting) return;
    if (cursor_done(&name)) {
        groups->of_capture[r->captures] = groups->count++;
        return;
    }
    if (ascii_is_digit(*name.at)) return refuse(r, "a number as a group's name is not supported");
    int64_t known = find_group(r, groups->name_count, name);
    groups->of_capture[r->captures] = NAMED | (known >= 0 ? known : groups->name_count++);
    if (known >= 0) return;
    buffer_append(&groups->names, name.at, cursor_left(&name));
    buffer_append(&groups->names, "", 1);
}

/* `(?imnsx-imnsx)` or `(?imnsx-imnsx:` */
static void rewrite_options(Rewriter *r) {
    static const char letters[] = "imn-sx"; /* in the order of their bits */
    unsigned options = r->options[r->depth];
    put(r, "(?");
    for (bool off = false; cursor_peek(&r->text) && strchr(letters, *r->text.at);) {
        unsigned bit = 1u << (strchr(letters, *r->text.at) - letters);
        off |= *r->text.at == '-';
        options = off ? options & ~bit : options | bit;
        buffer_append(r->out, r->text.at++, 1);
    }
    bool ends = cursor_take(&r->text, ')');
    if (!ends && !cursor_take(&r->text, ':')) return refuse(r, "it has an unknown kind of group");
    put(r, ends ? ")" : ":");
    r->depth -= ends;
    r->options[r->depth] = options;
}

/* The cursor is past the parenthesis. */
static void rewrite_group(Rewriter *r) {
    static const char *const alike[] = {"?=", "?!", "?>", "?<=", "?<!"};
    const char *start = r->text.at - 1;
    if (looks_at(r, "?#")) return skip_past(r, ')');
    if (r->depth + 1 == MAX_NESTING) return refuse(r, "its groups nest too deeply");
    r->options[r->depth + 1] = r->options[r->depth];
    r->depth++;
    for (size_t a = 0; a < COUNT_OF(alike); a++)
        if (cursor_take_word(&r->text, alike[a])) return copy_from(r, start);
    if (!cursor_take(&r->text, '?'))
        return r->options[r->depth] & REGEX_EXPLICIT_CAPTURE ? put(r, "(?:") : open_capture(r, (Cursor){0});
    if (looks_at(r, "<") || looks_at(r, "'")) return open_capture(r, take_name(r));
    if (looks_at(r, "(?")) return copy_from(r, start);
    if (!cursor_take(&r->text, '(')) return rewrite_options(r);
    Cursor name = {r->text.at};
    skip_past(r, ')');
    name.end = MAX(r->text.at - 1, name.at);
    put_reference(r, "(?(", name, ")");
}

static void rewrite_item(Rewriter *r) {
    char c = *r->text.at++;
    if (c == '\\') return rewrite_escape(r);
    if (c == '[') return rewrite_class(r, 0);
    if (c == '(') return rewrite_group(r);
    if (c == '#' && (r->options[r->depth] & REGEX_IGNORE_WHITE_SPACE)) return skip_past(r, '\n');
    if (c == ')' && r->depth > 0) r->depth--;
    if (c == '{' && !ascii_is_digit(cursor_peek(&r->text))) put(r, "\\");
    if ((c == '*' || c == '+' || c == '?') && looks_at(r, "+"))
        return refuse(r, "a quantifier follows another");
    copy_from(r, r->text.at - 1);
}

static const char *run_pass(Rewriter *r, Text pattern, unsigned options) {
    r->text = (Cursor){pattern.bytes, pattern.bytes + pattern.size};
    r->options[0] = options;
    while (!cursor_done(&r->text)) rewrite_item(r);
    return r->problem;
}

const char *regex_find_groups(Text pattern, unsigned options, RegexGroups *groups) {
    *groups = (RegexGroups){.count = 1, .of_capture = memory_zeroed(MAX_CAPTURES * sizeof(uint32_t))};
    Buffer unused = {0};
    Rewriter r = {.out = &unused, .groups = groups, .counting = true};
    const char *problem = run_pass(&r, pattern, options);
    buffer_free(&unused);
    if (problem) return problem;
    groups->capture_count = r.captures + 1;
    for (uint32_t c = 1; c < groups->capture_count; c++)
        if (groups->of_capture[c] & NAMED) groups->of_capture[c] += groups->count - NAMED;
    groups->count += groups->name_count;
    return NULL;
}

const char *regex_rewrite(Text pattern, unsigned options, bool ascii, RegexGroups *groups, Buffer *out) {
    return run_pass(&(Rewriter){.out = out, .groups = groups, .ascii = ascii}, pattern, options);
}

void regex_groups_free(RegexGroups *groups) {
    memory_free(groups->of_capture);
    buffer_free(&groups->names);
}
