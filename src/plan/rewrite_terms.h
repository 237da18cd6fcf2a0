/* Finds what is written alike: each description, a run of bytes, has one Term. */
#pragma once

#include "base/lookup.h"
#include "plan/rewrite_internal.h"

typedef struct Term {
    size_t index;       /* terms are numbered from 0 as they are first met */
    struct Term **args; /* of an expression */
    size_t size;
    const char *description;
} Term;

/* Zeroed but for the arena, it is empty and ready. */
typedef struct Terms {
    Arena *arena;
    size_t count;
    Term **all;
    Lookup by_description;
    Buffer description; /* of the next term; the owner frees it */
} Terms;

static inline void describe(Terms *terms, uint64_t word) {
    buffer_append(&terms->description, &word, sizeof word);
}
void describe_bytes(Terms *terms, const void *bytes, size_t size);
void describe_type(Terms *terms, Type type);
void describe_value(Terms *terms, TypeId type, const Value *value);
/* A unique description is like no other. */
static inline void describe_uniqueness(Terms *terms, bool is_unique) {
    describe(terms, is_unique ? terms->count + 1 : 0);
}

/* The term of what was described since the last one. */
Term *finish_term(Terms *terms);
/* Nothing may be half described. An expression with a volatile call is equal to no other. */
Term *term_of_expr(Terms *terms, const Expr *expr);
