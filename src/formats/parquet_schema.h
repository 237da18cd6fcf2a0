/* The columns that a Parquet schema offers.
 *
 * Each leaf but a map's key is one column. Its name is that of the struct fields on the way to it, with dots
 * between, and its type is the leaf's within the lists and maps on that way. So a list `l` of structs with
 * the fields `a` and `b` gives two arrays, `l.a` and `l.b`. */
#pragma once

#include "base/lookup.h"
#include "formats/format.h"
#include "formats/parquet_footer.h"

/* What a leaf's values stand for. */
typedef enum Meaning {
    MEANS_BYTES,
    MEANS_TEXT,
    MEANS_UUID,
    MEANS_BOOL,
    MEANS_INTEGER,
    MEANS_REAL,
    MEANS_DECIMAL,
    MEANS_DATE,
    MEANS_TIMESTAMP,
    MEANS_NULL,
    MEANS_EXACT_DATETIME,
    MEANS_EXACT_DECIMAL,
    MEANS_UNKNOWN, /* the annotation does not suit the physical type */
} Meaning;

typedef struct SchemaLeaf {
    const SchemaElement *element;
    size_t index;
    Meaning meaning;
    uint8_t definition, repetition; /* the highest levels */
} SchemaLeaf;

/* A list or a map around a leaf. */
typedef struct Nest {
    const struct Nest *outer;
    uint8_t definition;    /* from this level on it has items; one below, it is empty; else it is null */
    const SchemaLeaf *key; /* of a map */
} Nest;

typedef struct SchemaColumn {
    const char *name;
    const SchemaLeaf *leaf; /* NULL for a struct */
    const Nest *nest;       /* the innermost, or NULL */
    const char *lacking;    /* a feature that it needs and that the reader has not, or NULL */
} SchemaColumn;

typedef struct ParquetSchema {
    size_t leaf_count, column_count;
    SchemaLeaf *leaves;
    SchemaColumn *columns;
    Lookup by_name;
} ParquetSchema;

MUST_USE Status parquet_read_schema(const Footer *footer, Arena *arena, ParquetSchema *schema);
/* Sets NULL if there is none. Unless `exactly`, case and outer spaces do not count. */
MUST_USE Status parquet_find_column(const ParquetSchema *schema, const FileColumn *declared, bool exactly,
                                    const SchemaColumn **found);
/* The type that holds the column's values. Where all are null, that is TYPE_NONE. */
Type parquet_stated_type(const SchemaColumn *column);
/* A type that holds the values of both, or else the first. */
Type parquet_wider_type(Type a, Type b);
