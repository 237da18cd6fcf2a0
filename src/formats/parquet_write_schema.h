/* How columns become Parquet's leaves. An array is a LIST group and a map a MAP group, of three levels each,
 * so a column has one leaf, and one more for each map in its type. */
#pragma once

#include "formats/parquet_write_thrift.h"
#include "formats/writer.h"

/* One step from a collection towards a leaf. */
typedef enum StepKind { STEP_ITEMS, STEP_KEYS, STEP_VALUES } StepKind;

typedef struct LeafStep {
    StepKind kind;
    bool is_optional; /* the collection */
    TypeId part;      /* what the step leads to */
} LeafStep;

typedef struct Leaf {
    const FileColumn *column;
    size_t column_index;
    TypeId type;
    bool is_optional, exact;
    PhysicalType physical;
    size_t width; /* the bytes of a plain value; 0 for BOOLEAN and BYTE_ARRAY */
    size_t depth; /* the count of steps, which is the greatest repetition level */
    const LeafStep *steps;
    uint8_t max_definition;
} Leaf;

typedef struct LeafList {
    Leaf *items;
    size_t count;
} LeafList;

/* Its stored values are Strs, and not words. */
static inline bool leaf_holds_bytes(const Leaf *leaf) { return leaf->physical >= PHYSICAL_BYTE_ARRAY; }
static inline bool leaf_is_exact(const Leaf *leaf, TypeId type) { return leaf->exact && leaf->type == type; }

LeafList parquet_list_leaves(const WriteSpec *spec, Arena *arena);
/* These write a field that is a list: of SchemaElements, and of the names down to a leaf. `has_halves` tells,
 * for each leaf, whether its text is not all UTF-8. */
void parquet_put_schema(Fields *fields, int id, const WriteSpec *spec, LeafList leaves,
                        const bool *has_halves);
void parquet_put_path(Fields *fields, int id, const Leaf *leaf);
