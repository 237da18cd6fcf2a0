/* The columns of a flow's input: values of any depth, out of the spans that a JsonWalk notes.
 *
 * A column is named by its key. ReadSpec.projection gives for each the earlier column that it is a field of,
 * or JSON_TOP_LEVEL. A field of an array of structs is an array. */
#pragma once

#include "formats/json_values.h"
#include "formats/json_walk.h"
#include "formats/reader.h"

#define JSON_TOP_LEVEL UINT32_MAX

typedef struct JsonNested {
    const ReadSpec *spec;
    JsonSchema schema;
    JsonWalk walk;
    struct NestedColumn *columns;
    const JsonNode *time; /* the timestamp, which is read even if it is not wanted; or NULL */
} JsonNested;

/* It must not move afterwards. With no schema in the format, its walk learns one. */
void json_nested_init(JsonNested *self, const ReadSpec *spec);
void json_nested_free(JsonNested *self);

/* `records` has the first span of each record. The batch ends before the row that a failure is about. */
MUST_USE Status json_nested_convert(const JsonNested *self, JsonValues records, Arena *arena, Batch *batch);
