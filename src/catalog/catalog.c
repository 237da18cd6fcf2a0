/* Finding, listing, creating and dropping entries. */
#include <sys/random.h>
#include <unistd.h>
#include <xxhash.h>

#include "catalog/items.h"
#include "partition/paths.h"

const char *const catalog_kind_names[] = {"database",   "schema", "assembly", "partition",
                                          "statistics", "table",  "view",     "function",
                                          "procedure",  "type",   "package"};

#define ENTRY_FIELDS "SELECT id, name, kind, definition, created, modified, born FROM entries "
enum { ID, NAME, KIND, DEFINITION, CREATED, MODIFIED, BORN, ENTRY_WIDTH };

const char *space_name(CatalogKind kind) {
    return space_of(kind) == CATALOG_TABLE ? "object" : catalog_kind_names[kind];
}

static Item *holder(Catalog *catalog, const CatalogEntry *parent) {
    return parent ? item_of(parent) : &catalog->view.root;
}

static uint64_t name_hash(const CatalogEntry *parent, const char *name) {
    return XXH3_64bits_withSeed(name, strlen(name), parent_id(parent));
}

static Item *new_item(Catalog *catalog, CatalogEntry entry) {
    return arena_copy(catalog->arena, &(Item){entry}, sizeof(Item));
}

static Item *remember(Catalog *catalog, Item *item) {
    View *view = &catalog->view;
    Item *parent = holder(catalog, item->entry.parent);
    ARENA_PUSH(catalog->arena, parent->children, parent->child_count, item);
    ARENA_PUSH(catalog->arena, view->items, view->count, item);
    lookup_add(catalog->arena, &view->by_name, name_hash(item->entry.parent, item->entry.name));
    return item;
}

/* The latest that has had the name, even if it is dropped. */
static Item *recall(const Catalog *catalog, const CatalogEntry *parent, CatalogKind kind, const char *name) {
    FOR_EACH_CANDIDATE(i, &catalog->view.by_name, name_hash(parent, name)) {
        const CatalogEntry *entry = &catalog->view.items[i]->entry;
        if (entry->parent == parent && space_of(entry->kind) == space_of(kind) &&
            strcmp(entry->name, name) == 0)
            return item_of(entry);
    }
    return NULL;
}

void catalog_discard(Catalog *catalog) {
    catalog->view = (View){0};
    Item *master =
        remember(catalog, new_item(catalog, (CatalogEntry){CATALOG_DATABASE, "master", .id = MASTER_ID}));
    remember(catalog,
             new_item(catalog, (CatalogEntry){CATALOG_SCHEMA, "dbo", &master->entry, MASTER_DBO_ID}));
}

CatalogEntry *catalog_default_schema(Catalog *catalog) { return &catalog->view.items[1]->entry; }

Catalog *catalog_open(const char *data_root, int64_t now, Arena *arena) {
    Catalog *catalog = ARENA_NEW(arena, Catalog, 1);
    *catalog =
        (Catalog){arena, data_root, now,
                  .store = {arena, data_root ? arena_printf(arena, "%s/" CATALOG_FOLDER, data_root) : NULL}};
    if (getrandom(&catalog->folder_id, sizeof catalog->folder_id, 0) < 0)
        catalog->folder_id = XXH3_64bits_withSeed(&now, sizeof now, getpid());
    catalog_discard(catalog);
    return catalog;
}

Catalog *catalog_open_to_look(const char *data_root, int64_t now, Arena *arena) {
    Catalog *catalog = catalog_open(data_root, now, arena);
    catalog->store.only_looks = true;
    return catalog;
}

void catalog_close(Catalog *catalog) {
    if (catalog->has_marker) close(catalog->marker);
    catalog->has_marker = false;
    store_close(&catalog->store);
}

uint64_t catalog_fingerprint(const Catalog *catalog) { return catalog->view.fingerprint; }

void add_to_fingerprint(Catalog *catalog, const Rows *rows, size_t width) {
    uint64_t hash = XXH3_64bits_withSeed(&rows->count, sizeof rows->count, catalog->view.fingerprint);
    for (size_t i = 0; i < rows->count; i++)
        for (const Field *field = rows->rows[i]; field < rows->rows[i] + width; field++)
            hash = XXH3_64bits_withSeed(field->bytes, field->size, hash + field->number);
    catalog->view.fingerprint = hash;
}

const char *catalog_full_name(Catalog *catalog, const CatalogEntry *entry) {
    if (entry->values) {
        CatalogEntry table = *entry->parent; /* which may have another layout by now */
        if (!item_of(entry)->is_new) table.table = item_of(entry->parent)->stored_table;
        return catalog_label_text(catalog, &table, entry->values);
    }
    if (!entry->parent) return entry->name;
    const char *parent = catalog_full_name(catalog, entry->parent);
    return entry->parent->kind == CATALOG_TABLE
               ? arena_printf(catalog->arena, "%s of %s", entry->name, parent)
               : arena_printf(catalog->arena, "%s.%s", parent, entry->name);
}

const char *describe_entry(Catalog *catalog, const CatalogEntry *entry) {
    return arena_printf(catalog->arena, "%s %s", catalog_kind_names[entry->kind],
                        catalog_full_name(catalog, entry));
}

Status may_hold(Catalog *catalog, const CatalogEntry *parent, bool *may) {
    if (!catalog->is_pinned) TRY(store_pin(&catalog->store, &catalog->version));
    catalog->is_pinned = true;
    *may = catalog->version > 0 && !holder(catalog, parent)->is_new;
    return STATUS_OK;
}

/* With no name, all of just that kind. */
static Status query_entries(Catalog *catalog, const CatalogEntry *parent, CatalogKind kind, const char *name,
                            Rows *rows) {
    *rows = (Rows){0};
    bool may;
    TRY(may_hold(catalog, parent, &may));
    if (may)
        TRY(QUERY(&catalog->store, rows,
                  name ? ENTRY_FIELDS "WHERE parent = ?2 AND space = ?3 AND name = ?4 AND " VISIBLE
                       : ENTRY_FIELDS "WHERE parent = ?2 AND space = ?3 AND kind = ?4 AND " VISIBLE
                                      " ORDER BY name",
                  number_field(catalog->version), number_field(parent_id(parent)),
                  text_field(space_name(kind)), text_field(name ? name : catalog_kind_names[kind])));
    add_to_fingerprint(catalog, rows, ENTRY_WIDTH);
    return STATUS_OK;
}

static Status read_item(Catalog *catalog, CatalogEntry *parent, CatalogKind kind, const Field *row,
                        Item **item) {
    CatalogKind found = space_of(kind);
    while (found < CATALOG_KIND_COUNT && strcmp(catalog_kind_names[found], row[KIND].bytes) != 0) found++;
    bool is_known = found < CATALOG_KIND_COUNT && space_of(found) == space_of(kind);
    *item = new_item(catalog, (CatalogEntry){is_known ? found : kind, row[NAME].bytes, parent, row[ID].number,
                                             row[CREATED].number, row[MODIFIED].number});
    if (is_known && read_definition(catalog, row[DEFINITION].bytes, *item)) return STATUS_OK;
    return store_damaged(&catalog->store, arena_printf(catalog->arena, "the definition of %s cannot be read",
                                                       describe_entry(catalog, &(*item)->entry)));
}

Status catalog_find(Catalog *catalog, CatalogEntry *parent, CatalogKind kind, const char *name,
                    CatalogEntry **entry) {
    *entry = NULL;
    Item *item = recall(catalog, parent, kind, name);
    if (!item) {
        Rows rows;
        TRY(query_entries(catalog, parent, kind, name, &rows));
        if (rows.count == 0) return STATUS_OK;
        TRY(read_item(catalog, parent, kind, rows.rows[0], &item));
        remember(catalog, item);
    }
    if (!catalog_is_dropped(&item->entry)) *entry = &item->entry;
    return STATUS_OK;
}

static const char *article(CatalogKind kind) { return kind == CATALOG_ASSEMBLY ? "an" : "a"; }

Status catalog_get(Catalog *catalog, CatalogEntry *parent, CatalogKind kind, const char *name,
                   CatalogEntry **entry) {
    TRY(catalog_find(catalog, parent, kind, name, entry));
    if (!*entry)
        return compile_error(0, "there is no %s",
                             describe_entry(catalog, &(CatalogEntry){kind, name, parent}));
    if ((*entry)->kind == kind) return STATUS_OK;
    return compile_error(0, "%s is a %s, not %s %s", catalog_full_name(catalog, *entry),
                         catalog_kind_names[(*entry)->kind], article(kind), catalog_kind_names[kind]);
}

Status catalog_list(Catalog *catalog, CatalogEntry *parent, CatalogKind kind, CatalogList *list) {
    *list = (CatalogList){0};
    Item *self = holder(catalog, parent);
    Rows rows = {0};
    if (!(self->listed_kinds >> kind & 1)) TRY(query_entries(catalog, parent, kind, NULL, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        Item *item;
        if (recall(catalog, parent, kind, rows.rows[i][NAME].bytes)) continue;
        TRY(read_item(catalog, parent, kind, rows.rows[i], &item));
        remember(catalog, item);
    }
    self->listed_kinds |= 1U << kind;
    for (size_t i = 0; i < self->child_count; i++) {
        CatalogEntry *entry = &self->children[i]->entry;
        if (entry->kind == kind && !catalog_is_dropped(entry))
            ARENA_PUSH(catalog->arena, list->entries, list->count, entry);
    }
    return STATUS_OK;
}

Status catalog_list_stored(Catalog *catalog, CatalogEntry *parent, CatalogKind kind, CatalogList *list) {
    *list = (CatalogList){0};
    CatalogEntry *dbo = catalog_default_schema(catalog);
    if (kind == CATALOG_DATABASE) ARENA_PUSH(catalog->arena, list->entries, list->count, dbo->parent);
    if (kind == CATALOG_SCHEMA && parent_id(parent) == MASTER_ID)
        ARENA_PUSH(catalog->arena, list->entries, list->count, dbo);
    Rows rows;
    TRY(query_entries(catalog, parent, kind, NULL, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        Item *item;
        TRY(read_item(catalog, parent, kind, rows.rows[i], &item));
        ARENA_PUSH(catalog->arena, list->entries, list->count, &item->entry);
    }
    return STATUS_OK;
}

static Item *make_item(Catalog *catalog, CatalogEntry *parent, CatalogKind kind, const char *name,
                       bool may_be_shared) {
    uint64_t random =
        XXH3_64bits_withSeed(&catalog->view.count, sizeof catalog->view.count, catalog->folder_id);
    Item *item =
        new_item(catalog, (CatalogEntry){kind, arena_string(catalog->arena, name), parent,
                                         FIRST_STORED_ID + (random >> 2), catalog->now, catalog->now});
    item->is_new = true;
    item->may_be_shared = may_be_shared;
    return remember(catalog, item);
}

static Status check_unreserved(CatalogKind kind, const char *name) {
    if (kind != CATALOG_SCHEMA || strcmp(name, "usql") != 0) return STATUS_OK;
    return compile_error(0, "the schema usql is reserved for the catalog views");
}

Status catalog_create(Catalog *catalog, CatalogEntry *parent, CatalogKind kind, const char *name,
                      bool if_not_exists, CatalogEntry **entry) {
    CatalogEntry *existing;
    *entry = NULL;
    TRY(check_unreserved(kind, name));
    TRY(catalog_find(catalog, parent, kind, name, &existing));
    if (existing && if_not_exists) return STATUS_OK;
    if (existing)
        return status_hint(compile_error(0, "%s already exists", describe_entry(catalog, existing)),
                           "drop it first, or write IF NOT EXISTS");
    *entry = &make_item(catalog, parent, kind, name, if_not_exists)->entry;
    if (kind == CATALOG_DATABASE) make_item(catalog, *entry, CATALOG_SCHEMA, "dbo", true);
    return STATUS_OK;
}

Status catalog_drop(Catalog *catalog, CatalogEntry *parent, CatalogKind kind, const char *name,
                    bool if_exists) {
    CatalogEntry *entry;
    TRY(check_unreserved(kind, name));
    TRY((if_exists ? catalog_find : catalog_get)(catalog, parent, kind, name, &entry));
    if (!entry || entry->kind != kind) return STATUS_OK;
    if (entry->id == MASTER_ID || (kind == CATALOG_SCHEMA && strcmp(name, "dbo") == 0))
        return compile_error(0, "%s cannot be dropped", describe_entry(catalog, entry));
    item_of(entry)->is_dropped = true;
    return STATUS_OK;
}

bool catalog_is_dropped(const CatalogEntry *entry) {
    while (entry && !item_of(entry)->is_dropped) entry = entry->parent;
    return entry != NULL;
}

void catalog_alter(Catalog *catalog, CatalogEntry *entry) {
    item_of(entry)->is_altered = true;
    entry->modified = catalog->now;
}
