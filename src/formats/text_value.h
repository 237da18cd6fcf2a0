/* The text of one field -> a value, under an extractor's `culture` and `charFormat`. */
#pragma once

#include "base/status.h"
#include "column/vector.h"
#include "formats/text_options.h"

/* The text has no quotes, and does not stand for null. Long values live in `arena`. */
bool text_value_parse(TypeId type, const char *text, size_t length, const TextOptions *options, Arena *arena,
                      Value *value);

typedef struct BadValue {
    TypeId type;
    const char *text;
    size_t length;
    bool quoted;
    bool may_be_name; /* it is in the first row of its file */
    bool may_be_null; /* its column is nullable */
} BadValue;

/* Adds the parameter or the type that would read the value. */
MUST_USE Status text_value_hint(Status status, BadValue value, const TextOptions *options);
