/* .NET's regular expressions, rewritten in the syntax of PCRE2. */
#pragma once

#include "base/buffer.h"
#include "expr/text.h"

/* The groups of a pattern. PCRE2 numbers captures as they open; .NET numbers the named groups last, and
 * captures of one name are one group. Both count the whole match as 0. */
typedef struct RegexGroups {
    uint32_t count, capture_count;
    uint32_t *of_capture; /* the group that each capture belongs to */
    Buffer names;         /* of the named groups, in order, each ended by a NUL */
    uint32_t name_count;
} RegexGroups;

/* The group with this name or number, or -1. The named groups are the last of `count`. */
int64_t regex_group_named(const char *names, size_t names_size, size_t count, const char *name, size_t size);

/* Finds the groups. These return what is wrong with the pattern, or NULL; PCRE2 finds most faults later. */
const char *regex_find_groups(Text pattern, unsigned options, RegexGroups *groups);
/* With `ascii`, the result is simpler and is right only for ASCII text. */
const char *regex_rewrite(Text pattern, unsigned options, bool ascii, RegexGroups *groups, Buffer *out);
void regex_groups_free(RegexGroups *groups);

/* The same for Java's syntax, which is nearly PCRE2's own. It is in sql_regex_syntax.c. */
const char *regex_rewrite_java(Text pattern, Buffer *out);
