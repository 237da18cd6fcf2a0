/* Entries to and from the text that is stored for them: JSON for a table or a type. */
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

#include "catalog/items.h"
#include "column/shape.h"

enum { DIGEST_LENGTH = 17 /* with a space */ };

static const char *const scheme_names[] = {"HASH", "RANGE", "DIRECT HASH", "ROUND ROBIN"};

const char *catalog_scheme_name(CatalogScheme scheme) { return scheme_names[scheme]; }

size_t catalog_column_by_id(const CatalogTable *table, uint32_t id) {
    size_t low = 0, high = table->column_count; /* columns are only ever appended, so their ids rise */
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table->columns[middle].id == id) return middle;
        if (table->columns[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return table->column_count;
}

static json_t *write_type(Type type) {
    json_t *json = json_pack("{ss sb}", "type", type_table[type.id].name, "nullable", type.nullable);
    size_t count = type.shape ? type_part_count(type) : 0;
    json_t *parts = count ? json_array() : NULL;
    for (size_t i = 0; i < count; i++) json_array_append_new(parts, write_type(type_part(type, i)));
    if (parts) json_object_set_new(json, "of", parts);
    return json;
}

static json_t *write_keys(CatalogKeys keys) {
    json_t *list = json_array();
    for (const CatalogKey *key = keys.keys; key < keys.keys + keys.count; key++)
        json_array_append_new(list,
                              json_pack("{si sb}", "id", (int)key->column_id, "descending", key->descending));
    return list;
}

/* A name that is not UTF-8 passes here, and fails when the whole is printed. */
static json_t *write_table(const CatalogTable *table) {
    json_t *columns = json_array();
    for (const CatalogColumn *column = table->columns; column < table->columns + table->column_count;
         column++) {
        json_t *json = write_type(column->type);
        json_object_set_new(json, "name", json_string_nocheck(column->name));
        json_object_set_new(json, "id", json_integer(column->id));
        json_array_append_new(columns, json);
    }
    json_t *json = json_pack("{so si}", "columns", columns, "last_id", (int)table->last_column_id);
    if (table->index_name)
        json_object_set_new(json, "index",
                            json_pack("{so so so so ss si}", "name", json_string_nocheck(table->index_name),
                                      "keys", write_keys(table->index), "partitioning",
                                      write_keys(table->partitioning), "distribution",
                                      write_keys(table->distribution), "scheme", scheme_names[table->scheme],
                                      "into", (int)table->bucket_count));
    return json;
}

static Status print_table(Catalog *catalog, const CatalogEntry *entry, const char **text) {
    json_t *json = write_table(entry->table);
    char *printed = json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(json);
    if (!printed) return run_error("%s has a name in it that is not Unicode", describe_entry(catalog, entry));
    *text = arena_string(catalog->arena, printed);
    free(printed);
    return STATUS_OK;
}

/* Makes two assemblies differ if their files do. */
static uint64_t digest_of_files(const Item *assembly) {
    uint64_t digest = 0;
    for (const CatalogFile *file = assembly->files; file < assembly->files + assembly->file_count; file++)
        digest = lookup_hash((uint64_t[]){digest, file->checksum, lookup_hash_text(file->name)},
                             3 * sizeof digest);
    return digest;
}

Status write_definition(Catalog *catalog, const Item *item, const char **text) {
    const CatalogEntry *entry = &item->entry;
    *text = entry->text ? entry->text : "";
    if (entry->table) return print_table(catalog, entry, text);
    if (entry->kind == CATALOG_ASSEMBLY)
        *text = arena_printf(catalog->arena, "%016" PRIx64 " %s", digest_of_files(item), *text);
    if (entry->kind == CATALOG_STATISTICS) *text = arena_printf(catalog->arena, "%u", entry->column_id);
    if (entry->kind == CATALOG_PARTITION)
        *text = write_partition_values(catalog, entry->parent->table, entry->values);
    return STATUS_OK;
}

static bool read_type(json_t *json, Type *type) {
    const char *name;
    int nullable;
    if (json_unpack(json, "{ss sb}", "type", &name, "nullable", &nullable) != 0) return false;
    TypeId id = TYPE_BOOL;
    while (type_is_column(id) && strcmp(type_table[id].name, name) != 0) id++;
    json_t *list = json_object_get(json, "of");
    size_t count = id == TYPE_MAP ? 2 : id == TYPE_ARRAY;
    if (!type_is_column(id) || json_array_size(list) != count) return false;
    Type parts[2];
    for (size_t i = 0; i < count; i++)
        if (!read_type(json_array_get(list, i), &parts[i])) return false;
    *type = count ? type_generic(id, parts, count) : type_of(id);
    type->nullable |= nullable != 0;
    return true;
}

static bool read_columns(Arena *arena, json_t *list, CatalogTable *table) {
    CatalogColumn *columns = ARENA_NEW(arena, CatalogColumn, json_array_size(list));
    table->columns = columns;
    table->column_count = json_array_size(list);
    for (size_t i = 0; i < table->column_count; i++) {
        const char *name;
        int id;
        json_t *json = json_array_get(list, i);
        if (json_unpack(json, "{ss si}", "name", &name, "id", &id) != 0 || !read_type(json, &columns[i].type))
            return false;
        columns[i].name = arena_string(arena, name);
        columns[i].id = id;
        if (columns[i].id <= (i ? columns[i - 1].id : 0) || columns[i].id > table->last_column_id)
            return false;
    }
    return table->column_count > 0;
}

static bool read_keys(Arena *arena, json_t *list, const CatalogTable *table, CatalogKeys *out) {
    CatalogKey *keys = ARENA_NEW(arena, CatalogKey, json_array_size(list));
    *out = (CatalogKeys){json_array_size(list), keys};
    for (size_t i = 0; i < out->count; i++) {
        int id, descending;
        if (json_unpack(json_array_get(list, i), "{si sb}", "id", &id, "descending", &descending) != 0)
            return false;
        size_t column = catalog_column_by_id(table, id);
        if (column == table->column_count || !type_is_comparable(table->columns[column].type.id))
            return false;
        keys[i] = (CatalogKey){id, descending};
    }
    return json_is_array(list);
}

static bool read_index(Arena *arena, json_t *json, CatalogTable *table) {
    const char *name, *scheme;
    int into;
    if (json_unpack(json, "{ss ss si}", "name", &name, "scheme", &scheme, "into", &into) != 0) return false;
    table->index_name = arena_string(arena, name);
    table->bucket_count = into;
    while (table->scheme < CATALOG_ROUND_ROBIN && strcmp(scheme_names[table->scheme], scheme) != 0)
        table->scheme++;
    return strcmp(scheme_names[table->scheme], scheme) == 0 && table->bucket_count <= CATALOG_MOST_BUCKETS &&
           read_keys(arena, json_object_get(json, "keys"), table, &table->index) &&
           read_keys(arena, json_object_get(json, "partitioning"), table, &table->partitioning) &&
           read_keys(arena, json_object_get(json, "distribution"), table, &table->distribution) &&
           table->index.count > 0 &&
           (table->distribution.count == 0) == (table->scheme == CATALOG_ROUND_ROBIN);
}

static bool read_table(Arena *arena, const char *text, Item *item) {
    CatalogTable *table = ARENA_NEW(arena, CatalogTable, 1);
    item->entry.table = item->stored_table = table;
    json_t *json = json_loads(text, 0, NULL), *index = json_object_get(json, "index");
    table->last_column_id = json_integer_value(json_object_get(json, "last_id"));
    bool is_read = read_columns(arena, json_object_get(json, "columns"), table) &&
                   (!index || read_index(arena, index, table));
    json_decref(json);
    return is_read;
}

bool read_definition(Catalog *catalog, const char *text, Item *item) {
    CatalogEntry *entry = &item->entry;
    switch (entry->kind) {
    case CATALOG_TABLE:
    case CATALOG_TYPE: return read_table(catalog->arena, text, item);
    case CATALOG_PARTITION:
        return read_partition_values(catalog, item_of(entry->parent)->stored_table, text, &entry->values);
    case CATALOG_STATISTICS: entry->column_id = strtoul(text, NULL, 10); return true;
    case CATALOG_ASSEMBLY: entry->text = text + strnlen(text, DIGEST_LENGTH); return true;
    default: entry->text = text; return true;
    }
}
