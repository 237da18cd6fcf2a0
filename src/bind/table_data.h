/* The rows of tables. Reading one is a REL_EXTRACT of its data files, and inserting is a REL_OUTPUT of a file
 * set. */
#pragma once

#include "bind/logical.h"
#include "catalog/catalog.h"

/* What the REL_EXTRACT of a table has besides its files. A file's `values` are those of its partition, and
 * then these. See column/slices.h for the number of a slice. */
enum { TABLE_FILE_SLICE, TABLE_FILE_ROWS, TABLE_FILE_VALUES };
typedef struct TableScan {
    const char *name;
    const char **stored_names; /* of each column, in the files */
    size_t partition_key_count, hashed_key_count;
    uint32_t *partition_keys, *hashed_keys; /* columns */
} TableScan;

static inline uint64_t table_file_slice(const TableScan *scan, const InputFile *file) {
    return file->values[scan->partition_key_count + TABLE_FILE_SLICE].u64;
}

static inline uint64_t table_file_rows(const TableScan *scan, const InputFile *file) {
    return file->values[scan->partition_key_count + TABLE_FILE_ROWS].u64;
}

/* What the REL_OUTPUT of an insert has besides its file set. */
typedef struct TableWrite {
    const Catalog *catalog;
    CatalogInsert *insert;
    CatalogList partitions; /* those that rows can go to; or one NULL */
    bool is_hashed;
    bool needs_fine_groups; /* the index's first key takes all its values in every file */
} TableWrite;

/* Adds a whole and synced file to the insert. `name` is the one that it has in the file set. */
void table_write_add_file(const TableWrite *write, const char *name, const char *path, uint64_t rows,
                          uint64_t size);
/* The most rows of a row group, in an insert of so many. */
uint64_t table_write_group_rows(const TableWrite *write, double rows);

struct Binder;
/* The stored rows, even of a table that the script may not read. */
MUST_USE Status add_table_scan(struct Binder *binder, SourcePos pos, CatalogEntry *table, Rel **rel);
/* The rows of CREATE TABLE AS, which have the columns of the new table. */
MUST_USE Status bind_table_fill(struct Binder *binder, SourcePos pos, CatalogEntry *table, Rel *rows);
MUST_USE Status bind_table_rebuild(struct Binder *binder, SourcePos pos, CatalogEntry *table);

typedef struct InsertSize {
    bool is_small;        /* known to need no more than one file for a partition */
    uint64_t stored_rows; /* that the table has already */
} InsertSize;

/* The rows have the table's columns, and then a long: the index of each one's partition in the list. */
MUST_USE Status add_table_write(struct Binder *binder, SourcePos pos, CatalogEntry *table, Rel *rows,
                                TableWrite write, InsertSize size);
/* For a table that is not partitioned, one NULL. */
MUST_USE Status list_partitions(struct Binder *binder, CatalogEntry *table, CatalogList *list);
MUST_USE Status count_table_rows(struct Binder *binder, CatalogEntry *table, uint64_t *rows);
/* The positions of the keys' columns. */
uint32_t *table_key_columns(const CatalogTable *table, CatalogKeys keys, Arena *arena);
const char *stored_column_name(const CatalogColumn *column, Arena *arena);
static inline bool table_is_hashed(const CatalogTable *table) {
    return table->index_name && (table->scheme == CATALOG_HASH || table->scheme == CATALOG_DIRECT_HASH);
}
