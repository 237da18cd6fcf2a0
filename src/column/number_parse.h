/* Text -> numbers and bools, in every accepted spelling, with the invariant culture.
 * White space around a value is ignored. The text needs no padding and no NUL. */
#pragma once

#include "column/type.h"

typedef enum ParseResult {
    PARSE_OK,
    PARSE_MALFORMED,    /* .NET's FormatException */
    PARSE_OUT_OF_RANGE, /* its OverflowException */
} ParseResult;

/* The magnitude of type_least. */
static inline uint64_t integer_max_negated(TypeId type) { return -(uint64_t)type_least(type); }

/* For int.Parse and its kin, and for extractors: a sign, then digits. `type` is an integer type or char, and
 * `word` is as a vector holds it. */
ParseResult parse_integer(TypeId type, const char *text, size_t length, uint64_t *word);

typedef enum RealRules {
    REAL_RULES_PARSE,     /* double.Parse: commas before the point are skipped; too large is an infinity */
    REAL_RULES_EXTRACTOR, /* no commas; `1d3` is `1e3`; too large is out of range */
} RealRules;

/* Rounds once, to `type`, which is float or double. */
ParseResult parse_real(TypeId type, RealRules rules, const char *text, size_t length, double *value);

/* `true` or `false`, in any case. Returns whether it was one of them. */
bool parse_bool(const char *text, size_t length, bool *value);
