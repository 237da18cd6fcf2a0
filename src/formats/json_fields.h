/* Finds the columns of a schema in JSON objects, in one pass that also checks them.
 *
 * A column's name is a key, or keys joined by dots, which lead into objects. Each key that is met is learnt
 * with what it leads to, and with the key that followed it. So most keys cost one comparison of 32 bytes. */
#pragma once

#include "base/lookup.h"
#include "formats/format.h"
#include "formats/json_syntax.h"

enum { JSON_RECENT_KEYS = 1024 };

typedef struct JsonFields {
    Arena arena, scratch;
    size_t column_count;
    bool is_closed; /* the columns are from EXTRACT *: names hold no paths, and any other key is a fault */
    struct JsonPath *root, **paths;
    size_t path_count;
    Lookup paths_by_name;
    struct JsonKey **keys, *unlearnt;
    size_t key_count;
    Lookup keys_by_text;
    struct JsonKey *recent[JSON_RECENT_KEYS]; /* by a quicker hash */
    uint64_t record;                          /* how many it has begun */
} JsonFields;

void json_fields_init(JsonFields *fields, const FileColumn *columns, size_t count);
void json_fields_free(JsonFields *fields);

/* Passes the object at `at`, as the steps of json_syntax.h do. `row` gets a span for each column, and has
 * room for one more. Of a key that comes twice, the last counts. */
const char *json_fields_find(JsonFields *fields, JsonCursor *cursor, const char *at, JsonSpan *row);

extern const char json_unknown_key[]; /* the `expected` of that fault */
