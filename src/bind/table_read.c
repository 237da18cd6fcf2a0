/* Reading a table. */
#include "bind/observer.h"
#include "bind/table_data.h"
#include "bind/tables.h"
#include "column/slices.h"
#include "partition/pattern.h"

uint32_t *table_key_columns(const CatalogTable *table, CatalogKeys keys, Arena *arena) {
    uint32_t *columns = ARENA_NEW(arena, uint32_t, keys.count);
    for (size_t k = 0; k < keys.count; k++) columns[k] = catalog_column_by_id(table, keys.keys[k].column_id);
    return columns;
}

const char *stored_column_name(const CatalogColumn *column, Arena *arena) {
    return arena_printf(arena, "c%u", column->id);
}

Status list_partitions(Binder *binder, CatalogEntry *table, CatalogList *list) {
    *list = (CatalogList){1, ARENA_NEW(binder->arena, CatalogEntry *, 1)};
    if (table->table->partitioning.count == 0) return STATUS_OK;
    return catalog_list(binder->catalog, table, CATALOG_PARTITION, list);
}

Status count_table_rows(Binder *binder, CatalogEntry *table, uint64_t *rows) {
    CatalogList partitions;
    TRY(list_partitions(binder, table, &partitions));
    *rows = 0;
    for (size_t p = 0; p < partitions.count; p++) {
        const CatalogFile *files;
        size_t count;
        TRY(catalog_files(binder->catalog, partitions.entries[p] ? partitions.entries[p] : table, &files,
                          &count));
        for (size_t f = 0; f < count; f++) *rows += files[f].rows;
    }
    return STATUS_OK;
}

static uint64_t slice_of_file(const CatalogFile *file) {
    bool is_known = file->hash_version == SLICE_HASH_VERSION && file->slice_bits <= MOST_SLICE_BITS &&
                    file->slice >> file->slice_bits == 0;
    return is_known ? 1U << file->slice_bits | file->slice : WHOLE_SLICE;
}

static Status add_files(Binder *binder, CatalogEntry *table, CatalogEntry *partition, ExtractRel *extract) {
    const CatalogFile *files;
    size_t count, key_count = extract->table->partition_key_count;
    TRY(catalog_files(binder->catalog, partition ? partition : table, &files, &count));
    for (const CatalogFile *file = files; file < files + count; file++) {
        TRY(catalog_check_file(binder->catalog, table, file));
        Value *values = ARENA_NEW(binder->arena, Value, key_count + TABLE_FILE_VALUES);
        for (size_t k = 0; k < key_count; k++) values[k] = partition->values[k];
        values[key_count + TABLE_FILE_SLICE].u64 = slice_of_file(file);
        values[key_count + TABLE_FILE_ROWS].u64 = file->rows;
        const char *shown = strstr(file->path, CATALOG_FOLDER "/");
        ARENA_PUSH(binder->arena, extract->files, extract->file_count,
                   (InputFile){{file->path, shown ? shown : file->path}, file->size, values});
    }
    return STATUS_OK;
}

/* A partition gives its rows those of its values that no equal value can be told from. */
static void describe_scan(Binder *binder, const CatalogEntry *entry, Rel *rel) {
    Arena *arena = binder->arena;
    const CatalogTable *table = entry->table;
    TableScan *scan = ARENA_NEW(arena, TableScan, 1);
    *scan = (TableScan){catalog_full_name(binder->catalog, entry),
                        ARENA_NEW(arena, const char *, table->column_count),
                        table->partitioning.count,
                        table_is_hashed(table) ? table->distribution.count : 0,
                        table_key_columns(table, table->partitioning, arena),
                        table_key_columns(table, table->distribution, arena)};
    rel->column_count = table->column_count;
    rel->columns = ARENA_NEW(arena, Column, rel->column_count);
    int32_t *path_values = ARENA_NEW(arena, int32_t, rel->column_count);
    for (size_t c = 0; c < rel->column_count; c++) {
        rel->columns[c] = (Column){table->columns[c].name, table->columns[c].type};
        scan->stored_names[c] = stored_column_name(&table->columns[c], arena);
        path_values[c] = -1;
    }
    for (size_t k = 0; k < scan->partition_key_count; k++)
        if (type_is_own_key(rel->columns[scan->partition_keys[k]].type.id))
            path_values[scan->partition_keys[k]] = (int32_t)k;
    ExtractRel *extract = &rel->extract;
    extract->format.kind = FORMAT_PARQUET;
    extract->format.parquet.exact = true;
    extract->max_failures = NO_FAILURE_LIMIT;
    extract->path_values = path_values;
    extract->table = scan;
}

Status add_table_scan(Binder *binder, SourcePos pos, CatalogEntry *table, Rel **rel) {
    *rel = add_rel(binder, REL_EXTRACT, pos, NULL, 0);
    describe_scan(binder, table, *rel);
    if (binder->options->observer) return STATUS_OK;
    CatalogList partitions;
    TRY(status_at(list_partitions(binder, table, &partitions), pos));
    for (size_t p = 0; p < partitions.count; p++)
        TRY(status_at(add_files(binder, table, partitions.entries[p], &(*rel)->extract), pos));
    return STATUS_OK;
}

Status bind_table_read(Binder *binder, const FullName *name, Rel **rel) {
    CatalogEntry *table;
    TRY(get_object(binder, name, CATALOG_TABLE, &table));
    const Observer *observer = binder->options->observer;
    if (!observer || !observer->wants_only_names)
        TRY(status_at(catalog_check_readable(binder->catalog, table), name->pos));
    return add_table_scan(binder, name->pos, table, rel);
}
