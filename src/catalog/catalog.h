/* A job's private view of the catalog: one committed state, read as it is needed, with the script's changes
 * on top. Only rank 0 has one. Nothing is written until the job commits (catalog_commit.h).
 *
 * Everything with a name is an entry in a tree:
 *
 *     database -> assembly -> its files
 *              -> schema -> view, function, procedure, type, package
 *                        -> table -> statistics
 *                                 -> data files, or partition -> data files
 *
 * Errors have no place in the script: add one with status_at. What is handed out lives as long as the arena.
 */
#pragma once

#include "base/status.h"
#include "column/vector.h"

typedef struct Catalog Catalog;

typedef enum CatalogKind {
    CATALOG_DATABASE,
    CATALOG_SCHEMA,
    CATALOG_ASSEMBLY,
    CATALOG_PARTITION,
    CATALOG_STATISTICS,
    CATALOG_TABLE, /* from here on, the objects of a schema, which share one name space */
    CATALOG_VIEW,
    CATALOG_FUNCTION,
    CATALOG_PROCEDURE,
    CATALOG_TYPE,
    CATALOG_PACKAGE,
    CATALOG_KIND_COUNT
} CatalogKind;

/* "database", "table" and so on. */
extern const char *const catalog_kind_names[CATALOG_KIND_COUNT];

typedef struct CatalogColumn {
    const char *name;
    Type type;
    uint32_t id; /* from 1, and never used again in its table; it names the column in data files */
} CatalogColumn;

typedef struct CatalogKey {
    uint32_t column_id;
    bool descending;
} CatalogKey;

typedef struct CatalogKeys {
    size_t count;
    const CatalogKey *keys;
} CatalogKeys;

typedef enum CatalogScheme {
    CATALOG_HASH,
    CATALOG_RANGE,
    CATALOG_DIRECT_HASH,
    CATALOG_ROUND_ROBIN,
} CatalogScheme;

enum { CATALOG_MOST_BUCKETS = 2500 };

/* As a script spells it. */
const char *catalog_scheme_name(CatalogScheme scheme);

/* Never changed once an entry has it: ALTER gives the entry a new one, so an earlier read keeps its own. A
 * table type has only columns. */
typedef struct CatalogTable {
    size_t column_count;
    const CatalogColumn *columns;
    uint32_t last_column_id;
    const char *index_name; /* NULL if there is no index, and then none of the rest */
    CatalogKeys index, partitioning, distribution;
    CatalogScheme scheme;
    uint32_t bucket_count; /* of INTO, or 0 */
} CatalogTable;

/* Whoever creates an entry fills in the fields of its kind. */
typedef struct CatalogEntry {
    CatalogKind kind;
    const char *name;
    struct CatalogEntry *parent; /* NULL for a database */
    uint64_t id;
    int64_t created, modified; /* UTC ticks */
    const char *text;          /* of a view, function, procedure or package; an assembly's identity */
    const CatalogTable *table; /* of a table or a type */
    const Value *values;       /* of a partition: one for each key of the table's `partitioning` */
    uint32_t column_id;        /* of statistics */
} CatalogEntry;

/* An immutable file of a table or of an assembly. */
typedef struct CatalogFile {
    const char *path; /* of this host */
    uint64_t size;
    /* Of a table: */
    CatalogEntry *partition; /* NULL if it has none */
    uint64_t rows;
    uint32_t slice_bits, slice, hash_version; /* its rows' hashes lie in this one of 2^slice_bits slices */
    /* Of an assembly, whose own file is the first: */
    const char *name;
    const void *bytes; /* in place of a path, for one that this script gives as a literal */
    uint64_t checksum; /* set by the catalog */
} CatalogFile;

/* Touches no file. `data_root` is absolute; NULL gives an empty catalog that cannot be committed. */
Catalog *catalog_open(const char *data_root, int64_t now, Arena *arena);
/* The same for a reader that runs nothing. It writes no file, and keeps none from being reclaimed. */
Catalog *catalog_open_to_look(const char *data_root, int64_t now, Arena *arena);
/* Forgets the script's changes and every entry, for a script that is bound again. */
void catalog_discard(Catalog *catalog);
/* From here on other jobs may reclaim the files that this one could see. */
void catalog_close(Catalog *catalog);
/* Of all that has been read from the store, be it that a name was not there. */
uint64_t catalog_fingerprint(const Catalog *catalog);

/* master.dbo, whose parent is master. It needs no store. */
CatalogEntry *catalog_default_schema(Catalog *catalog);
/* "db.schema.name", for messages. */
const char *catalog_full_name(Catalog *catalog, const CatalogEntry *entry);

/* Gives NULL if there is none. For any kind of schema object it gives whichever has the name. */
MUST_USE Status catalog_find(Catalog *catalog, CatalogEntry *parent, CatalogKind kind, const char *name,
                             CatalogEntry **entry);
/* Fails unless there is one, of just that kind. */
MUST_USE Status catalog_get(Catalog *catalog, CatalogEntry *parent, CatalogKind kind, const char *name,
                            CatalogEntry **entry);

typedef struct CatalogList {
    size_t count;
    CatalogEntry **entries;
} CatalogList;

/* Those of one kind. The order is the same for the same state and script. */
MUST_USE Status catalog_list(Catalog *catalog, CatalogEntry *parent, CatalogKind kind, CatalogList *list);
/* The same from before the script. They are copies, good only as parents for this function. */
MUST_USE Status catalog_list_stored(Catalog *catalog, CatalogEntry *parent, CatalogKind kind,
                                    CatalogList *list);

/* If the name is taken it fails, or with `if_not_exists` gives NULL. A database gets its dbo. It refuses the
 * schema usql. */
MUST_USE Status catalog_create(Catalog *catalog, CatalogEntry *parent, CatalogKind kind, const char *name,
                               bool if_not_exists, CatalogEntry **entry);
/* With all that it holds. It refuses master, dbo and usql. */
MUST_USE Status catalog_drop(Catalog *catalog, CatalogEntry *parent, CatalogKind kind, const char *name,
                             bool if_exists);
/* Whether it, or something that holds it, has been dropped since it was handed out. */
bool catalog_is_dropped(const CatalogEntry *entry);
/* Call it when the definition of a table, or statistics, are changed. */
void catalog_alter(Catalog *catalog, CatalogEntry *entry);

/* The files of an assembly, of a partition, or of a table that has no partitioning, in the order in which
 * they were added. Those that this script has truncated or inserted are not among them. */
MUST_USE Status catalog_files(Catalog *catalog, CatalogEntry *owner, const CatalogFile **files,
                              size_t *count);
/* Fails if the file is missing or has changed; a data file is judged by its size. */
MUST_USE Status catalog_check_file(Catalog *catalog, const CatalogEntry *owner, const CatalogFile *file);
/* Gives a new assembly a file, with its name and either its path or its bytes and size. It is read now, and
 * copied when the job runs. */
MUST_USE Status catalog_add_assembly_file(Catalog *catalog, CatalogEntry *assembly, CatalogFile file);

/* Tables. */

/* The position of the column, or the count of columns. */
size_t catalog_column_by_id(const CatalogTable *table, uint32_t id);
/* The `name` of the partition with these values, for catalog_find and the rest. Equal values give one name.
 */
const char *catalog_partition_name(Catalog *catalog, const CatalogTable *table, const Value *values);
/* A partition's value as text; NULL for a null. */
const char *catalog_value_text(TypeId type, Value value, Arena *arena);
/* `("north", 1) of db.schema.name`, for messages. */
const char *catalog_label_text(Catalog *catalog, const CatalogEntry *table, const Value *values);
/* Whether it has no rows, and this script inserts none. */
MUST_USE Status catalog_is_empty(Catalog *catalog, CatalogEntry *table, bool *is_empty);
/* Fails if this script has created the table or inserted into it. */
MUST_USE Status catalog_check_readable(Catalog *catalog, const CatalogEntry *table);
/* Of a table or a partition. */
void catalog_truncate(Catalog *catalog, CatalogEntry *entry);

/* The files that one statement adds. Those of a table or partition that a later statement drops or truncates
 * are left out at the commit. */
typedef struct CatalogInsert CatalogInsert;

typedef enum CatalogInsertKind {
    CATALOG_APPEND,
    CATALOG_FILL,    /* CREATE TABLE AS */
    CATALOG_REBUILD, /* takes the place of all stored files; the table stays readable */
} CatalogInsertKind;

/* Gives NULL for a second rebuild of one table, which has nothing to do. */
CatalogInsert *catalog_begin_insert(Catalog *catalog, CatalogEntry *table, CatalogInsertKind kind);
/* The job's own folder, where all ranks write data files under names of their choice, with no subfolders. It
 * exists while the job runs, if any insert was begun. Files in it that are not added are removed. */
const char *catalog_job_folder(const Catalog *catalog);
/* For a file in that folder that is whole and synced. Its path is copied. */
void catalog_add_data_file(CatalogInsert *insert, CatalogFile file);
