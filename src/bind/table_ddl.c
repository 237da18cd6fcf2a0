/* Creating and changing tables, their indexes and their statistics. */
#include "bind/table_ddl.h"

#include "bind/table_data.h"
#include "bind/tables.h"
#include "column/shape.h"

/* Gives any object of the name, or NULL. */
static Status look_up_table(Binder *binder, const ObjectName *written, FullName *name, CatalogEntry **entry) {
    *entry = NULL;
    if (written->is_scoped) return compile_error(written->pos, "%s is not a table", written->parts[0]);
    TRY(resolve_object_name(binder, written, name));
    if (strcmp(name->schema, RESERVED_SCHEMA) == 0)
        return compile_error(written->pos,
                             "the schema usql holds only the catalog views, which are read-only");
    return look_for_object(binder, name, CATALOG_TABLE, entry);
}

Status find_table(Binder *binder, const ObjectName *written, CatalogEntry **table) {
    FullName name;
    TRY(status_at(look_up_table(binder, written, &name, table), written->pos));
    if (!*table) TRY(unknown_object(binder, &name, "table"));
    return get_object(binder, &name, CATALOG_TABLE, table);
}

/* A definition that is being made, with its columns in the form that find_name takes. */
typedef struct Draft {
    Binder *binder;
    CatalogTable *table;
    CatalogColumn *stored;
    Column *columns;
    Lookup by_name;
} Draft;

static void keep_column(Draft *draft, CatalogColumn column) {
    size_t count = draft->table->column_count;
    ARENA_PUSH(draft->binder->arena, draft->columns, count, (Column){column.name, column.type});
    ARENA_PUSH(draft->binder->arena, draft->stored, draft->table->column_count, column);
    draft->table->columns = draft->stored;
}

/* `is_left_out` may be NULL. */
static Draft draft_from(Binder *binder, const CatalogTable *old, const bool *is_left_out) {
    Draft draft = {binder, arena_copy(binder->arena, old, sizeof *old)};
    draft.table->column_count = 0;
    for (size_t i = 0; i < old->column_count; i++)
        if (!is_left_out || !is_left_out[i]) keep_column(&draft, old->columns[i]);
    return draft;
}

static void add_column(Draft *draft, const char *name, Type type) {
    keep_column(draft, (CatalogColumn){name, type, ++draft->table->last_column_id});
}

CatalogTable *table_of_columns(Binder *binder, const Column *columns, size_t count) {
    Draft draft = draft_from(binder, &(CatalogTable){0}, NULL);
    for (size_t i = 0; i < count; i++) add_column(&draft, columns[i].name, columns[i].type);
    return draft.table;
}

static Status add_stored_column(Draft *draft, Name name, Type type) {
    if (type_holds_user(type))
        return compile_error(name.pos, "a table cannot have the column '%s' of the user-defined type %s",
                             name.text, type_name(type).text);
    add_column(draft, name.text, type);
    return STATUS_OK;
}

static Status add_columns(Draft *draft, const ColumnList *list) {
    for (const ColumnDefinition *column = list->items; column < list->items + list->count; column++) {
        Type type;
        TRY(bind_column_type(draft->binder, column->type, &type));
        TRY(add_stored_column(draft, column->name, type));
        TRY(check_new_column(draft->binder, &draft->by_name, draft->columns, draft->table->column_count,
                             column->name.pos));
    }
    return STATUS_OK;
}

static Status find_column(Draft *draft, Name name, size_t *index) {
    size_t count = draft->table->column_count;
    *index = find_name(draft->binder, &draft->by_name, draft->columns, count, name.text);
    if (*index < count) return STATUS_OK;
    return suggest_column(draft->columns, count, name.text,
                          compile_error(name.pos, "the table has no column '%s'", name.text));
}

static bool has_key(CatalogKeys keys, uint32_t column_id) {
    for (size_t i = 0; i < keys.count; i++)
        if (keys.keys[i].column_id == column_id) return true;
    return false;
}

static Status bind_keys(Draft *draft, KeyNames names, const char *clause, CatalogKeys *out) {
    CatalogKey *keys = ARENA_NEW(draft->binder->arena, CatalogKey, names.count);
    *out = (CatalogKeys){0, keys};
    for (const KeyName *key = names.items; key < names.items + names.count; key++) {
        size_t index;
        TRY(find_column(draft, key->name, &index));
        const CatalogColumn *column = &draft->stored[index];
        if (!type_is_comparable(column->type.id))
            return compile_error(key->name.pos, "%s cannot have the column '%s', as %s cannot be compared",
                                 clause, column->name, type_name(column->type).text);
        if (has_key(*out, column->id))
            return compile_error(key->name.pos, "%s has the column '%s' twice", clause, column->name);
        keys[out->count++] = (CatalogKey){column->id, key->descending};
    }
    return STATUS_OK;
}

static Status bind_bucket_count(Binder *binder, const Node *node, uint32_t *count) {
    Value value;
    TRY(bind_constant(binder, node, type_of(TYPE_LONG), &value));
    if (value.i64 < 2 || value.i64 > CATALOG_MOST_BUCKETS)
        return compile_error(node->pos, "INTO must be from 2 to %d", CATALOG_MOST_BUCKETS);
    *count = value.i64;
    return STATUS_OK;
}

static Status bind_index(Draft *draft, const IndexClause *index) {
    static const CatalogScheme schemes[] = {[WRITTEN_HASH] = CATALOG_HASH,
                                            [WRITTEN_RANGE] = CATALOG_RANGE,
                                            [WRITTEN_DIRECT_HASH] = CATALOG_DIRECT_HASH,
                                            [WRITTEN_ROUND_ROBIN] = CATALOG_ROUND_ROBIN};
    if (!index->name.text) return STATUS_OK;
    CatalogTable *table = draft->table;
    table->index_name = index->name.text;
    table->scheme = schemes[index->scheme];
    TRY(bind_keys(draft, index->keys, "the index", &table->index));
    TRY(bind_keys(draft, index->partition_keys, "PARTITIONED BY", &table->partitioning));
    TRY(bind_keys(draft, index->scheme_keys, "DISTRIBUTED BY", &table->distribution));
    if (index->bucket_count) TRY(bind_bucket_count(draft->binder, index->bucket_count, &table->bucket_count));
    if (table->scheme != CATALOG_DIRECT_HASH) return STATUS_OK;
    const CatalogColumn *key =
        &table->columns[catalog_column_by_id(table, table->distribution.keys[0].column_id)];
    if (type_is_integer(key->type.id)) return STATUS_OK;
    return compile_error(index->scheme_keys.items[0].name.pos,
                         "DIRECT HASH needs an integer column, but '%s' is %s", key->name,
                         type_name(key->type).text);
}

static Status create_table(Binder *binder, const TableStatement *statement) {
    FullName name;
    CatalogEntry *schema, *table;
    TRY(look_up_table(binder, &statement->table, &name, &table));
    if (table && statement->is_guarded) return STATUS_OK;
    TRY(find_home(binder, &name, &schema));
    Draft draft = draft_from(binder, &(CatalogTable){0}, NULL);
    Rel *rows = NULL;
    if (statement->query) TRY(bind_query(binder, statement->query, &rows));
    for (size_t i = 0; rows && i < rows->column_count; i++)
        TRY(add_stored_column(&draft, (Name){rows->columns[i].name, rows->pos}, rows->columns[i].type));
    TRY(add_columns(&draft, &statement->columns));
    TRY(bind_index(&draft, &statement->index));
    TRY(catalog_create(binder->catalog, schema, CATALOG_TABLE, name.name, statement->is_guarded, &table));
    table->table = draft.table;
    return rows ? bind_table_fill(binder, statement->pos, table, rows) : STATUS_OK;
}

static Status drop_table(Binder *binder, const TableStatement *statement) {
    CatalogEntry *table;
    TRY(statement->is_guarded ? look_up_table(binder, &statement->table, &(FullName){0}, &table)
                              : find_table(binder, &statement->table, &table));
    return table ? catalog_drop(binder->catalog, table->parent, CATALOG_TABLE, table->name, true) : STATUS_OK;
}

static void redefine(Binder *binder, CatalogEntry *table, const CatalogTable *definition) {
    table->table = definition;
    catalog_alter(binder->catalog, table);
}

static Status create_index(Draft *draft, const TableStatement *statement, CatalogEntry *table) {
    if (table->table->index_name)
        return compile_error(statement->index.name.pos,
                             "table %s already has the index %s, and can have only one",
                             catalog_full_name(draft->binder->catalog, table), table->table->index_name);
    TRY(bind_index(draft, &statement->index));
    redefine(draft->binder, table, draft->table);
    return STATUS_OK;
}

static Status drop_index(Binder *binder, const TableStatement *statement, CatalogEntry *table) {
    const CatalogTable *old = table->table;
    Name index = statement->index.name;
    const char *shown = catalog_full_name(binder->catalog, table);
    if (!old->index_name || strcmp(old->index_name, index.text) != 0)
        return statement->is_guarded
                   ? STATUS_OK
                   : compile_error(index.pos, "table %s has no index %s", shown, index.text);
    bool is_empty;
    TRY(catalog_is_empty(binder->catalog, table, &is_empty));
    if (!is_empty)
        return status_hint(compile_error(index.pos, "the index of table %s holds its rows", shown),
                           "truncate the table first");
    CatalogList partitions;
    TRY(catalog_list(binder->catalog, table, CATALOG_PARTITION, &partitions));
    for (size_t i = 0; i < partitions.count; i++)
        TRY(catalog_drop(binder->catalog, table, CATALOG_PARTITION, partitions.entries[i]->name, false));
    catalog_truncate(binder->catalog, table);
    CatalogTable bare = {old->column_count, old->columns, old->last_column_id};
    redefine(binder, table, arena_copy(binder->arena, &bare, sizeof bare));
    return STATUS_OK;
}

static Status mark_dropped_column(Draft *draft, Name name, bool *is_dropped) {
    size_t index;
    TRY(find_column(draft, name, &index));
    const CatalogTable *table = draft->table;
    uint32_t id = table->columns[index].id;
    const char *user = has_key(table->index, id)          ? "the index"
                       : has_key(table->partitioning, id) ? "PARTITIONED BY"
                       : has_key(table->distribution, id) ? "DISTRIBUTED BY"
                                                          : NULL;
    if (user)
        return compile_error(name.pos, "the column '%s' cannot be dropped, as %s has it", name.text, user);
    if (is_dropped[index]) return compile_error(name.pos, "the column '%s' is dropped twice", name.text);
    is_dropped[index] = true;
    return STATUS_OK;
}

/* Statistics go with their column. */
static Status drop_columns(Draft *draft, const ColumnList *list, CatalogEntry *table) {
    Binder *binder = draft->binder;
    bool *is_dropped = ARENA_NEW(binder->arena, bool, draft->table->column_count);
    for (size_t i = 0; i < list->count; i++) TRY(mark_dropped_column(draft, list->items[i].name, is_dropped));
    if (list->count == draft->table->column_count)
        return compile_error(list->items[0].name.pos, "a table must keep at least one column");
    redefine(binder, table, draft_from(binder, table->table, is_dropped).table);
    CatalogList all;
    TRY(catalog_list(binder->catalog, table, CATALOG_STATISTICS, &all));
    for (size_t i = 0; i < all.count; i++)
        if (catalog_column_by_id(table->table, all.entries[i]->column_id) == table->table->column_count)
            TRY(catalog_drop(binder->catalog, table, CATALOG_STATISTICS, all.entries[i]->name, false));
    return STATUS_OK;
}

/* They are only recorded: the planner goes by the sizes of files and stages. */
static Status bind_statistics(Draft *draft, const TableStatement *statement, CatalogEntry *table) {
    Catalog *catalog = draft->binder->catalog;
    const char *name = statement->statistics.text;
    CatalogEntry *entry;
    if (statement->action == TABLE_DROP_STATISTICS)
        return catalog_drop(catalog, table, CATALOG_STATISTICS, name, statement->is_guarded);
    if (statement->action == TABLE_UPDATE_STATISTICS) {
        TRY((statement->is_guarded ? catalog_find : catalog_get)(catalog, table, CATALOG_STATISTICS, name,
                                                                 &entry));
        if (entry) catalog_alter(catalog, entry);
        return STATUS_OK;
    }
    size_t column;
    TRY(find_column(draft, statement->columns.items[0].name, &column));
    TRY(catalog_create(catalog, table, CATALOG_STATISTICS, name, statement->is_guarded, &entry));
    if (entry) entry->column_id = draft->table->columns[column].id;
    return STATUS_OK;
}

static Status change_table(Binder *binder, const TableStatement *statement) {
    CatalogEntry *table;
    TRY(find_table(binder, &statement->table, &table));
    if (statement->label_count > 0) return bind_partition_action(binder, statement, table);
    Draft draft = draft_from(binder, table->table, NULL);
    switch (statement->action) {
    case TABLE_CREATE_INDEX: return create_index(&draft, statement, table);
    case TABLE_DROP_INDEX: return drop_index(binder, statement, table);
    case TABLE_ADD_COLUMNS:
        TRY(add_columns(&draft, &statement->columns));
        redefine(binder, table, draft.table);
        return STATUS_OK;
    case TABLE_DROP_COLUMNS: return drop_columns(&draft, &statement->columns, table);
    case TABLE_TRUNCATE: catalog_truncate(binder->catalog, table); return STATUS_OK;
    case TABLE_REBUILD:
        return table->table->index_name ? bind_table_rebuild(binder, statement->pos, table) : STATUS_OK;
    default: return status_at(bind_statistics(&draft, statement, table), statement->statistics.pos);
    }
}

Status bind_table_statement(Binder *binder, const TableStatement *statement) {
    Status status = statement->action == TABLE_CREATE ? create_table(binder, statement)
                    : statement->action == TABLE_DROP ? drop_table(binder, statement)
                                                      : change_table(binder, statement);
    return status_at(status, statement->table.pos);
}
