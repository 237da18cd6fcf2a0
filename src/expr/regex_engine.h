/* Compiling and running regular expressions. Patterns and subjects are Texts, in which half of a surrogate
 * pair is a character, so `.` and every index count UTF-16 units as they do in .NET. */
#pragma once

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "expr/regex_syntax.h"

typedef struct Regex {
    Buffer pattern;
    unsigned options;
    RegexGroups groups;
    pcre2_code *codes[2]; /* for any text, and for ASCII */
    bool is_java, jitted;
    pcre2_match_data *match;
    const size_t *offsets; /* in `match`: where each capture begins and ends */
    uint32_t set_captures; /* how many the last match gave */
} Regex;

/* Recent patterns are kept, so the result is good until the next call. */
MUST_USE Status regex_compile(Text pattern, unsigned options, Regex **regex);

/* The same for Java's syntax. Subjects keep their pairs whole, and groups are PCRE2's captures. */
MUST_USE Status regex_compile_java(Text pattern, Regex **regex);

/* Looks for the first match from the offset `start` on. Fails if that takes too many steps. */
MUST_USE Status regex_search(Regex *regex, Text text, size_t start, bool *found);

/* Where the search goes on after the last match: more than text.size if it is over. */
static inline size_t regex_next_start(const Regex *regex, Text text) {
    return text_skip(text, regex->offsets[1], regex->offsets[0] == regex->offsets[1]);
}

/* The two offsets of a group in the last match, or NULL if it took no part. */
static inline const size_t *regex_group(const Regex *regex, size_t group) {
    const size_t *latest = NULL;
    bool is_plain = regex->groups.name_count == 0;
    for (size_t c = is_plain ? group : 0; c < regex->set_captures && (!is_plain || c == group); c++) {
        const size_t *span = regex->offsets + 2 * c;
        if (regex->groups.of_capture[c] == group && span[0] != PCRE2_UNSET &&
            (!latest || span[1] >= latest[1]))
            latest = span;
    }
    return latest;
}
