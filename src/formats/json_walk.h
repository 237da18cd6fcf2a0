/* Passes JSON objects along a schema, in one pass that also checks them. It either teaches the schema what it
 * meets, or tests every value against it and notes the spans of those that are wanted. */
#pragma once

#include "base/status.h"
#include "formats/json_schema.h"

/* A row of spans for each item of the arrays at one node. The span of such an array has the number of its
 * first row in `before`, and that of the row after its last in `end`. */
typedef struct JsonItemRows {
    Buffer spans;
    size_t width, count;
    struct JsonItemRows *next; /* of the walk */
} JsonItemRows;

typedef struct JsonWalk {
    JsonKeys keys;
    JsonSchema *schema;
    bool learns;
    JsonNode ignored; /* stands for keys that cannot be names: empty ones, and those with a NUL */
    size_t width;     /* spans for each record. The first of any row takes what is not wanted */
    JsonItemRows *item_rows;
    size_t item_bytes, allowed_bytes; /* of this table, in those */
    uint64_t first_record;            /* of this table */
    Status failure;                   /* explains json_walk_stopped */
} JsonWalk;

/* It must not move afterwards. A schema serves one walk only. */
void json_walk_init(JsonWalk *walk, JsonSchema *schema, bool learns);
void json_walk_free(JsonWalk *walk);

/* Forgets the items of earlier records. */
void json_walk_new_table(JsonWalk *walk);
/* Passes the object at `at`, as the steps of json_syntax.h do. Of a key that comes twice, the last value
 * counts, but both count for the schema. */
const char *json_walk_record(JsonWalk *walk, JsonCursor *cursor, const char *at, JsonSpan *row);

/* The `expected` of a record that does not fit the schema or the memory. A record that is not its table's
 * first is to be tried again as the first of the next. */
extern const char json_walk_stopped[];
/* For the cursor's fault, if it is no fault of syntax. */
MUST_USE Status json_walk_failure(JsonWalk *walk, const JsonCursor *cursor);
