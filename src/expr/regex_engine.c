#include "expr/regex_engine.h"

#include "expr/enums.h"

enum { CACHED = 64, MATCH_LIMIT = 100 * 1000 * 1000, LONGEST_PATTERN = 1 << 20 };
#define STACK_LIMIT (64 * MIB)

/* Made at first use, and kept for the life of the process. */
static struct {
    pcre2_compile_context *compiling;
    pcre2_match_context *matching;
    Regex cache[CACHED]; /* one with no `match` is free */
    size_t oldest;
} engine;

static Status start_engine(void) {
    if (engine.matching) return STATUS_OK;
    engine.compiling = pcre2_compile_context_create(NULL);
    engine.matching = engine.compiling ? pcre2_match_context_create(NULL) : NULL;
    if (!engine.matching) return run_error("out of memory for a regular expression");
    pcre2_set_newline(engine.compiling, PCRE2_NEWLINE_LF);
    pcre2_set_match_limit(engine.matching, MATCH_LIMIT);
    pcre2_set_heap_limit(engine.matching, STACK_LIMIT / KIB);
    pcre2_jit_stack_assign(engine.matching, NULL, pcre2_jit_stack_create(64 * KIB, STACK_LIMIT, NULL));
    return STATUS_OK;
}

static void forget(Regex *regex) {
    buffer_free(&regex->pattern);
    regex_groups_free(&regex->groups);
    pcre2_code_free(regex->codes[false]);
    pcre2_code_free(regex->codes[true]);
    pcre2_match_data_free(regex->match);
    *regex = (Regex){0};
}

static Status bad_pattern(Text pattern, const char *problem) {
    return run_error("cannot use the regular expression %s: %s",
                     quote_value(pattern.bytes, pattern.size).text, problem);
}

static uint32_t flags_of(unsigned options) {
    return PCRE2_NO_UTF_CHECK | PCRE2_ALT_CIRCUMFLEX | PCRE2_ALLOW_EMPTY_CLASS |
           (options & REGEX_IGNORE_CASE ? PCRE2_CASELESS : 0) |
           (options & REGEX_MULTILINE ? PCRE2_MULTILINE : 0) |
           (options & REGEX_SINGLELINE ? PCRE2_DOTALL : 0) |
           (options & REGEX_IGNORE_WHITE_SPACE ? PCRE2_EXTENDED : 0);
}

/* The code for ASCII text works on bytes, unless the pattern names other characters. */
static Status compile_code(Regex *regex, Text pattern, bool ascii) {
    Buffer text = {0};
    buffer_reserve(&text, 1);
    const char *problem = regex->is_java
                              ? regex_rewrite_java(pattern, &text)
                              : regex_rewrite(pattern, regex->options, ascii, &regex->groups, &text);
    bool on_bytes = ascii && pattern.ascii && !memmem(pattern.bytes, pattern.size, "\\u", 2) &&
                    !memmem(pattern.bytes, pattern.size, "\\x{", 3);
    uint32_t flags = regex->is_java ? PCRE2_NO_UTF_CHECK : flags_of(regex->options) | (ascii ? 0 : PCRE2_UCP);
    if (!on_bytes) flags |= PCRE2_UTF;
    pcre2_set_compile_extra_options(engine.compiling, on_bytes ? 0 : PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
    int error = 0;
    if (!problem)
        regex->codes[ascii] =
            pcre2_compile((PCRE2_SPTR)text.bytes, text.size, flags, &error, &(size_t){0}, engine.compiling);
    buffer_free(&text);
    if (!regex->codes[ascii]) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(error, message, sizeof message);
        return bad_pattern(pattern, problem ? problem : (const char *)message);
    }
    regex->jitted &= pcre2_jit_compile(regex->codes[ascii], PCRE2_JIT_COMPLETE) == 0;
    return STATUS_OK;
}

static Status compile(Text pattern, unsigned options, bool is_java, Regex *regex) {
    if (options & ~(unsigned)REGEX_KNOWN_OPTIONS)
        return bad_pattern(pattern, "its RegexOptions are not supported");
    if (pattern.size > LONGEST_PATTERN) return bad_pattern(pattern, "it is too long");
    *regex = (Regex){.options = options, .is_java = is_java, .jitted = true};
    buffer_append(&regex->pattern, pattern.bytes, pattern.size);
    const char *problem = is_java ? NULL : regex_find_groups(pattern, options, &regex->groups);
    if (problem) return bad_pattern(pattern, problem);
    TRY(compile_code(regex, pattern, false));
    TRY(compile_code(regex, pattern, true));
    regex->match = pcre2_match_data_create_from_pattern(regex->codes[false], NULL);
    if (!regex->match) return run_error("out of memory for a regular expression");
    regex->offsets = pcre2_get_ovector_pointer(regex->match);
    return STATUS_OK;
}

static Status find_or_compile(Text pattern, unsigned options, bool is_java, Regex **regex) {
    TRY(start_engine());
    for (Regex *known = engine.cache; known < engine.cache + CACHED; known++) {
        *regex = known;
        if (known->match && known->options == options && known->is_java == is_java &&
            known->pattern.size == pattern.size &&
            memcmp(known->pattern.bytes, pattern.bytes, pattern.size) == 0)
            return STATUS_OK;
    }
    *regex = &engine.cache[engine.oldest++ % CACHED];
    forget(*regex);
    return compile(pattern, options, is_java, *regex);
}

Status regex_compile(Text pattern, unsigned options, Regex **regex) {
    return find_or_compile(pattern, options, false, regex);
}

Status regex_compile_java(Text pattern, Regex **regex) { return find_or_compile(pattern, 0, true, regex); }

Status regex_search(Regex *regex, Text text, size_t start, bool *found) {
    *found = false;
    if (start > text.size) return STATUS_OK;
    int result = (regex->jitted ? pcre2_jit_match
                                : pcre2_match)(regex->codes[text.ascii], (PCRE2_SPTR)text.bytes, text.size,
                                               start, PCRE2_NO_UTF_CHECK, regex->match, engine.matching);
    *found = result > 0;
    regex->set_captures = MAX(result, 0);
    if (LIKELY(result >= PCRE2_ERROR_NOMATCH)) return STATUS_OK;
    return status_hint(run_error("the regular expression %s backtracks too much on %s",
                                 quote_value(regex->pattern.bytes, regex->pattern.size).text,
                                 quote_value(text.bytes, text.size).text),
                       "avoid a repeat inside a repeat, as in (a+)*, or make the inner one atomic: (?>a+)*");
}
