#include "formats/json_schema.h"

#include "column/shape.h"

enum { BIGINT_PRECISION = 20 }; /* of the decimal that Spark widens a bigint to */

void json_schema_free(JsonSchema *schema) {
    arena_free(&schema->arena);
    buffer_free(&schema->changed);
}

static uint64_t hash_of(const JsonNode *parent, const char *name, size_t length) {
    return lookup_hash(name, length) + (uintptr_t)parent;
}

JsonNode *json_schema_find(const JsonSchema *schema, const JsonNode *parent, const char *name,
                           size_t length) {
    FOR_EACH_CANDIDATE(n, &schema->by_name, hash_of(parent, name, length)) {
        JsonNode *node = schema->nodes[n];
        if (node->parent == parent && node->length == length && memcmp(node->name, name, length) == 0)
            return node;
    }
    return NULL;
}

static void note_change(JsonSchema *schema, JsonNode *node) {
    if (node->is_changed || !node->parent) return;
    note_change(schema, node->parent);
    node->is_changed = true;
    buffer_append(&schema->changed, (const void *)&node, sizeof(JsonNode *));
    node->number_in_note = schema->changed.size / sizeof(JsonNode *);
}

JsonNode *json_schema_add(JsonSchema *schema, JsonNode *parent, const char *name, size_t length) {
    JsonNode *node = json_schema_find(schema, parent, name, length);
    if (node) return node;
    node = ARENA_NEW(&schema->arena, JsonNode, 1);
    *node = (JsonNode){SEEN_NULLS, .parent = parent, .name = arena_text(&schema->arena, name, length),
                       .length = length};
    ARENA_PUSH(&schema->arena, schema->nodes, schema->count, node);
    lookup_add(&schema->arena, &schema->by_name, hash_of(parent, name, length));
    note_change(schema, node);
    if (length == 0) return parent->item = node;
    *(parent->last_field ? &parent->last_field->next_field : &parent->first_field) = node;
    return parent->last_field = node;
}

void json_schema_widen(JsonSchema *schema, JsonNode *node, unsigned kinds, unsigned digits) {
    kinds |= node->kinds;
    bool is_mix = (kinds & SEEN_STRINGS) || __builtin_popcount(kinds & ~(SEEN_NULLS | SEEN_FRACTION)) > 1;
    node->kinds = is_mix ? SEEN_MIX : kinds;
    node->digits = MAX(node->digits, digits);
    note_change(schema, node);
}

/* Its name follows it. */
typedef struct SavedNode {
    uint32_t parent; /* its number in the note, from 1; the root is 0 */
    uint32_t length;
    uint16_t kinds, digits;
} SavedNode;

void json_schema_save(JsonSchema *schema, Buffer *out) {
    JsonNode **changed = (JsonNode **)schema->changed.bytes;
    for (size_t n = 0; n < schema->changed.size / sizeof(JsonNode *); n++) {
        JsonNode *node = changed[n];
        SavedNode saved = {node->parent->number_in_note, node->length, node->kinds, node->digits};
        buffer_append(out, &saved, sizeof saved);
        buffer_append(out, node->name, node->length);
        node->is_changed = false;
    }
    schema->changed.size = 0;
}

void json_schema_merge(JsonSchema *schema, const char *saved, size_t size) {
    Arena scratch = {0};
    JsonNode **nodes = NULL;
    size_t count = 0;
    ARENA_PUSH(&scratch, nodes, count, &schema->root);
    for (size_t at = 0; at < size;) {
        SavedNode other;
        memcpy(&other, saved + at, sizeof other);
        JsonNode *node =
            json_schema_add(schema, nodes[other.parent], saved + at + sizeof other, other.length);
        json_schema_widen(schema, node, other.kinds, other.digits);
        ARENA_PUSH(&scratch, nodes, count, node);
        at += sizeof other + other.length;
    }
    arena_free(&scratch);
}

Type json_scalar_type(const JsonNode *node) {
    if (node->kinds == SEEN_MIX || node->kinds == SEEN_NULLS) return sql_type(TYPE_STRING);
    if (node->kinds & 1 << JSON_BOOL) return sql_type(TYPE_BOOL);
    if (node->kinds & SEEN_FRACTION) return sql_type(TYPE_DOUBLE);
    if (node->digits > 0) return type_decimal(MAX(node->digits, BIGINT_PRECISION), 0);
    return sql_type(node->kinds & 1 << JSON_NUMBER ? TYPE_LONG : TYPE_NONE);
}

typedef struct Typer {
    bool packs; /* nothing is left out, and a node with only nulls has TYPE_NONE */
    const JsonNode *time;
} Typer;

static bool type_node(Typer typer, const JsonNode *node, Type *type);

static Type type_fields(Typer typer, const JsonNode *node) {
    Buffer names = {0}, types = {0};
    for (const JsonNode *field = node->first_field; field; field = field->next_field) {
        Type type;
        if (!type_node(typer, field, &type)) continue;
        buffer_append(&names, (const void *)&field->name, sizeof field->name);
        buffer_append(&types, &type, sizeof type);
    }
    Type type = type_struct((const char **)names.bytes, (const Type *)types.bytes, types.size / sizeof(Type));
    buffer_free(&names);
    buffer_free(&types);
    return type;
}

/* False if it is left out. */
static bool type_node(Typer typer, const JsonNode *node, Type *type) {
    *type = typer.time && node == typer.time ? type_timestamp() : json_scalar_type(node);
    if (typer.packs && node->kinds == SEEN_NULLS) *type = sql_type(TYPE_NONE);
    if (type->id != TYPE_NONE || node->kinds == SEEN_NULLS) return true;
    if (node->kinds & 1 << JSON_MEMBERS) {
        *type = type_fields(typer, node);
        return typer.packs || type_part_count(*type) > 0;
    }
    if (!type_node(typer, node->item, type)) return false;
    *type = type_holding(TYPE_ARRAY, *type);
    return true;
}

Type json_schema_visible(const JsonSchema *schema, const JsonNode *time) {
    return type_fields((Typer){.time = time}, &schema->root);
}

Type json_schema_pack(const JsonSchema *schema) { return type_fields((Typer){.packs = true}, &schema->root); }

static void unpack_node(JsonSchema *schema, JsonNode *node, Type type) {
    static const uint16_t kinds[TYPE_COUNT] = {
        [TYPE_BOOL] = 1 << JSON_BOOL,      [TYPE_LONG] = 1 << JSON_NUMBER,
        [TYPE_DECIMAL] = 1 << JSON_NUMBER, [TYPE_DOUBLE] = 1 << JSON_NUMBER | SEEN_FRACTION,
        [TYPE_STRING] = SEEN_MIX,          [TYPE_ARRAY] = 1 << JSON_LIST,
        [TYPE_STRUCT] = 1 << JSON_MEMBERS};
    node->kinds |= kinds[type.id];
    if (type.id == TYPE_DECIMAL) node->digits = type_precision(type);
    for (size_t i = 0; i < type_part_count(type); i++) {
        const char *name = type.id == TYPE_STRUCT ? type_field_name(type, i) : "";
        unpack_node(schema, json_schema_add(schema, node, name, strlen(name)), type_part(type, i));
    }
}

void json_schema_unpack(JsonSchema *schema, Type packed) { unpack_node(schema, &schema->root, packed); }
