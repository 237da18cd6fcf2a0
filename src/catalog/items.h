/* What the files of the catalog share. */
#pragma once

#include "base/lookup.h"
#include "catalog/catalog.h"
#include "catalog/store.h"

/* master and its dbo are not stored. A database's parent is 0. */
enum { MASTER_ID = 1, MASTER_DBO_ID, FIRST_STORED_ID };

/* An entry, with what the script has done to it. */
typedef struct Item {
    CatalogEntry entry;
    const CatalogTable *stored_table;
    size_t child_count;
    struct Item **children; /* those that have been loaded or made */
    uint32_t listed_kinds;  /* a bit for each kind of which all are loaded */
    bool is_new, is_dropped, is_altered, is_inserted, is_rebuilt;
    bool may_be_shared;      /* if another job makes the same meanwhile, that will do */
    bool is_verified;        /* at the commit: no other job has changed it */
    uint64_t last_truncated; /* a step of the script, or 0 */
    bool has_files;
    size_t file_count;
    CatalogFile *files;
} Item;

struct CatalogInsert {
    Catalog *catalog;
    Item *table;
    uint64_t step;
    size_t file_count;
    CatalogFile *files;
};

/* What catalog_discard forgets. */
typedef struct View {
    Item root; /* holds the databases */
    size_t count, insert_count;
    Item **items; /* each after its parent, and after any dropped one of its name */
    Lookup by_name;
    CatalogInsert **inserts;
    uint64_t steps, fingerprint;
} View;

struct Catalog {
    Arena *arena;
    const char *data_root;
    int64_t now;
    Store store;
    bool is_pinned;
    uint64_t version; /* that the job sees */
    uint64_t folder_id;
    uint64_t checkpoint_id; /* or 0 */
    bool has_marker;
    int marker; /* see folders.c */
    View view;
};

static inline Item *item_of(const CatalogEntry *entry) { return (Item *)entry; }
static inline uint64_t parent_id(const CatalogEntry *parent) { return parent ? parent->id : 0; }
/* The kind that stands for all which share a name space with this one. */
static inline CatalogKind space_of(CatalogKind kind) { return MIN(kind, CATALOG_TABLE); }

/* catalog.c */
const char *space_name(CatalogKind kind);
/* "table db.schema.name" */
const char *describe_entry(Catalog *catalog, const CatalogEntry *entry);
/* Gives whether the store can hold anything under the parent. */
MUST_USE Status may_hold(Catalog *catalog, const CatalogEntry *parent, bool *may);
void add_to_fingerprint(Catalog *catalog, const Rows *rows, size_t width);

/* definitions.c: the text that is stored for an entry. */
MUST_USE Status write_definition(Catalog *catalog, const Item *item, const char **text);
bool read_definition(Catalog *catalog, const char *text, Item *item);

/* partition_values.c */
const char *write_partition_values(Catalog *catalog, const CatalogTable *table, const Value *values);
bool read_partition_values(Catalog *catalog, const CatalogTable *table, const char *text,
                           const Value **values);

/* files.c */
const char *data_folder(const Catalog *catalog, uint64_t folder_id);
/* NULL for a name that would lead out of the folder. */
const char *data_file_path(const Catalog *catalog, uint64_t folder_id, const char *file);
/* Into the job's folder, which gives them their new paths. */
MUST_USE Status copy_assembly_files(Catalog *catalog, Item *assembly);
/* Whether a file is still wanted at the end of the script. */
bool insert_keeps(const CatalogInsert *insert, const CatalogFile *file);

/* folders.c */
MUST_USE Status make_job_folder(Catalog *catalog);
MUST_USE Status sync_job_folder(Catalog *catalog);
