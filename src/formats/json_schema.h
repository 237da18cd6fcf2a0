/* The schema of nested JSON: a node for each path, with the kinds of value that were seen there.
 *
 * What it says depends only on which values were seen, and the order of fields only on where each was first.
 * So the schemas of a file's parts, merged in order, give that of the file. */
#pragma once

#include "base/buffer.h"
#include "column/type.h"
#include "formats/json_keys.h"

/* There is a bit for each JsonKind, and these. */
enum {
    SEEN_FRACTION = 1 << (JSON_MEMBERS + 1), /* or an exponent, or too many digits for a decimal */
    SEEN_NULLS = 1 << JSON_NIL,
    SEEN_STRINGS = 1 << JSON_PLAIN | 1 << JSON_ESCAPED,
    SEEN_MIX = 2 * SEEN_FRACTION - 1, /* a string, whatever comes */
};

typedef struct JsonNode {
    uint16_t kinds;
    uint8_t digits; /* of the longest whole number that is no bigint, or 0 */
    bool is_changed;
    /* While rows are read: its place in a row of spans, or 0 if its values are not wanted; and how many of
     * the next places belong to the fields inside it. */
    uint32_t slot, inner_slots;
    JsonKey *start;            /* stands before the first key of its objects, once there has been one */
    struct JsonNode *item;     /* of its arrays */
    struct JsonItemRows *rows; /* of the items, if they are wanted */
    struct JsonNode *parent, *first_field, *last_field, *next_field;
    const char *name; /* empty for an item */
    uint32_t length, number_in_note;
} JsonNode;

typedef struct JsonSchema {
    Arena arena;
    JsonNode root;
    size_t count;
    JsonNode **nodes;
    Lookup by_name;
    Buffer changed; /* of JsonNode pointers, each after its parent */
} JsonSchema;

/* A zeroed JsonSchema is empty and ready. */
void json_schema_free(JsonSchema *schema);

/* An empty name stands for the items of arrays. The first gives NULL if there is no such node. */
JsonNode *json_schema_find(const JsonSchema *schema, const JsonNode *parent, const char *name, size_t length);
JsonNode *json_schema_add(JsonSchema *schema, JsonNode *parent, const char *name, size_t length);
void json_schema_widen(JsonSchema *schema, JsonNode *node, unsigned kinds, unsigned digits);

/* Appends what has changed since the last call, in a form that another rank can merge. */
void json_schema_save(JsonSchema *schema, Buffer *out);
void json_schema_merge(JsonSchema *schema, const char *saved, size_t size);

/* The type of a node that is no array and no struct, and else TYPE_NONE. */
Type json_scalar_type(const JsonNode *node);
/* The struct that queries see, in which `time`, if it is not NULL, is a timestamp. As in Spark, it lacks
 * fields that hold nothing but empty objects. */
Type json_schema_visible(const JsonSchema *schema, const JsonNode *time);
/* The whole schema as a struct, which all ranks know, and the reverse. */
Type json_schema_pack(const JsonSchema *schema);
void json_schema_unpack(JsonSchema *schema, Type packed);
