/* Turns raw values (see parquet_values.h) into those of a declared type. Every conversion keeps the order. */
#pragma once

#include "formats/parquet_schema.h"

typedef struct Conversion {
    /* Returns the index of the first value that does not fit, or `count`. */
    size_t (*run)(const struct Conversion *conversion, const void *raw, size_t count, void *out);
    bool only_checks; /* the raw values are the result, and `out` is not written */
    const SchemaLeaf *leaf;
    Type type;
    bool allows_half_pairs; /* in a string */
} Conversion;

/* False if the leaf has nothing that the type can hold. */
bool parquet_conversion_init(Conversion *conversion, const SchemaLeaf *leaf, Type type, bool exact);
/* `raw` may be `out` if the conversion only checks. A failure has the index of its value. */
MUST_USE Status parquet_convert(const Conversion *conversion, const void *raw, size_t count, void *out);
/* Whether strings that all lie within these bytes need no check. */
bool parquet_text_is_plain(const Conversion *conversion, const char *begin, const char *end);
