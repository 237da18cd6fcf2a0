/* Finds the columns of a schema in JSON objects, in one pass that also checks them.
 *
 * A column's name is a key, or keys joined by dots, which lead into objects. */
#pragma once

#include "formats/format.h"
#include "formats/json_keys.h"

typedef struct JsonFields {
    JsonKeys keys; /* whose arenas it shares */
    size_t column_count;
    bool is_closed; /* the columns are from EXTRACT *: names hold no paths, and any other key is a fault */
    struct JsonPath *root, *other, **paths;
    size_t path_count;
    Lookup paths_by_name;
} JsonFields;

/* It must not move afterwards. */
void json_fields_init(JsonFields *fields, const FileColumn *columns, size_t count);

/* Passes the object at `at`, as the steps of json_syntax.h do. `row` gets a span for each column, and has
 * room for one more. Of a key that comes twice, the last counts. */
const char *json_fields_find(JsonFields *fields, JsonCursor *cursor, const char *at, JsonSpan *row);
