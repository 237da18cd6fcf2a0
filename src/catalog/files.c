/* The files of tables and assemblies, and what a script sees of them. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/files.h"
#include "catalog/items.h"

#define FILE_FIELDS                                                                               \
    "SELECT folder, file, size, row_count, slice_bits, slice, hash_version, name, checksum FROM " \
    "files "
enum { FOLDER, FILE_NAME, SIZE, ROWS, SLICE_BITS, SLICE, HASH_VERSION, NAME, CHECKSUM, FILE_WIDTH };
enum { MOST_SLICE_BITS = 31 };

const char *data_folder(const Catalog *catalog, uint64_t folder_id) {
    return arena_printf(catalog->arena, "%s/data/%016" PRIx64,
                        catalog->store.folder ? catalog->store.folder : "", folder_id);
}

const char *data_file_path(const Catalog *catalog, uint64_t folder_id, const char *file) {
    return strchr(file, '/') ? NULL
                             : arena_printf(catalog->arena, "%s/%s", data_folder(catalog, folder_id), file);
}

const char *catalog_job_folder(const Catalog *catalog) { return data_folder(catalog, catalog->folder_id); }

static Status read_file_row(Catalog *catalog, CatalogEntry *owner, const Field *row, CatalogFile *file) {
    *file = (CatalogFile){data_file_path(catalog, row[FOLDER].number, row[FILE_NAME].bytes),
                          row[SIZE].number,
                          owner->kind == CATALOG_PARTITION ? owner : NULL,
                          row[ROWS].number,
                          row[SLICE_BITS].number,
                          row[SLICE].number,
                          row[HASH_VERSION].number,
                          .name = row[NAME].bytes,
                          .checksum = row[CHECKSUM].number};
    if (file->path && file->slice_bits <= MOST_SLICE_BITS && file->slice >> file->slice_bits == 0)
        return STATUS_OK;
    return store_damaged(&catalog->store, arena_printf(catalog->arena, "the files of %s cannot be listed",
                                                       describe_entry(catalog, owner)));
}

static Status load_files(Catalog *catalog, Item *owner) {
    bool may;
    TRY(may_hold(catalog, &owner->entry, &may));
    if (owner->has_files || !may) return STATUS_OK;
    Rows rows;
    TRY(QUERY(&catalog->store, &rows, FILE_FIELDS "WHERE owner = ?2 AND " VISIBLE " ORDER BY number",
              number_field(catalog->version), number_field(owner->entry.id)));
    add_to_fingerprint(catalog, &rows, FILE_WIDTH);
    owner->files = ARENA_NEW(catalog->arena, CatalogFile, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        TRY(read_file_row(catalog, &owner->entry, rows.rows[i], &owner->files[i]));
    owner->file_count = rows.count;
    owner->has_files = true;
    return STATUS_OK;
}

Status catalog_files(Catalog *catalog, CatalogEntry *owner, const CatalogFile **files, size_t *count) {
    Item *item = item_of(owner);
    *files = NULL;
    *count = 0;
    if (item->last_truncated || item_of(owner->parent)->last_truncated) return STATUS_OK;
    TRY(load_files(catalog, item));
    *files = item->files;
    *count = item->file_count;
    return STATUS_OK;
}

Status catalog_is_empty(Catalog *catalog, CatalogEntry *table, bool *is_empty) {
    CatalogList owners = {1, &table};
    if (table->table->partitioning.count) TRY(catalog_list(catalog, table, CATALOG_PARTITION, &owners));
    *is_empty = true;
    for (size_t i = 0; i < catalog->view.insert_count; i++) {
        const CatalogInsert *insert = catalog->view.inserts[i];
        if (insert->table == item_of(table) && insert->step > insert->table->last_truncated)
            *is_empty &= !insert->table->is_inserted;
    }
    for (size_t i = 0; i < owners.count && *is_empty; i++) {
        const CatalogFile *files;
        size_t count;
        TRY(catalog_files(catalog, owners.entries[i], &files, &count));
        for (size_t j = 0; j < count; j++) *is_empty &= files[j].rows == 0;
    }
    return STATUS_OK;
}

Status catalog_check_readable(Catalog *catalog, const CatalogEntry *table) {
    const Item *item = item_of(table);
    if (!item->is_new && !item->is_inserted) return STATUS_OK;
    return status_hint(compile_error(0, "%s cannot be read here, because this script has %s it",
                                     describe_entry(catalog, table),
                                     item->is_new ? "created" : "inserted into"),
                       "use the rowset that it is filled from, or read the table in a later script");
}

void catalog_truncate(Catalog *catalog, CatalogEntry *entry) {
    item_of(entry)->last_truncated = ++catalog->view.steps;
}

CatalogInsert *catalog_begin_insert(Catalog *catalog, CatalogEntry *table, CatalogInsertKind kind) {
    Item *item = item_of(table);
    if (kind == CATALOG_REBUILD && item->is_rebuilt) return NULL;
    item->is_rebuilt |= kind == CATALOG_REBUILD;
    item->is_inserted |= kind != CATALOG_REBUILD;
    item->may_be_shared &= kind != CATALOG_FILL; /* or the rows would be there twice */
    View *view = &catalog->view;
    CatalogInsert *insert =
        arena_copy(catalog->arena, &(CatalogInsert){catalog, item, ++view->steps}, sizeof *insert);
    ARENA_PUSH(catalog->arena, view->inserts, view->insert_count, insert);
    return insert;
}

void catalog_add_data_file(CatalogInsert *insert, CatalogFile file) {
    Arena *arena = insert->catalog->arena;
    file.path = arena_string(arena, file.path);
    ARENA_PUSH(arena, insert->files, insert->file_count, file);
}

bool insert_keeps(const CatalogInsert *insert, const CatalogFile *file) {
    const Item *owner = file->partition ? item_of(file->partition) : insert->table;
    return !catalog_is_dropped(&owner->entry) &&
           insert->step > MAX(owner->last_truncated, insert->table->last_truncated);
}

/* Where a file's bytes go as they are read. */
typedef struct Copy {
    const char *path; /* NULL for nowhere */
    int fd;
    uint64_t size, checksum;
} Copy;

static Status pump(int from, const char *path, XXH3_state_t *sum, Copy *copy) {
    char bytes[64 * KIB];
    for (size_t got = sizeof bytes; got == sizeof bytes; copy->size += got) {
        TRY(file_read_at(from, path, copy->size, bytes, sizeof bytes, &got));
        XXH3_64bits_update(sum, bytes, got);
        if (copy->path) TRY(file_write_at(copy->fd, copy->path, copy->size, bytes, got));
    }
    copy->checksum = XXH3_64bits_digest(sum);
    return STATUS_OK;
}

static Status read_through(const CatalogFile *file, Copy *copy) {
    if (!file->path) {
        copy->size = file->size;
        copy->checksum = XXH3_64bits(file->bytes, file->size);
        return copy->path ? file_write_at(copy->fd, copy->path, 0, file->bytes, file->size) : STATUS_OK;
    }
    int from = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (from < 0) return system_error("read", file->path);
    XXH3_state_t *sum = XXH3_createState();
    Status status = sum && XXH3_64bits_reset(sum) == XXH_OK ? pump(from, file->path, sum, copy)
                                                            : run_error("out of memory");
    XXH3_freeState(sum);
    close(from);
    return status;
}

Status catalog_add_assembly_file(Catalog *catalog, CatalogEntry *assembly, CatalogFile file) {
    Copy found = {0};
    TRY(status_as(read_through(&file, &found), ERROR_COMPILE));
    file.size = found.size;
    file.checksum = found.checksum;
    ARENA_PUSH(catalog->arena, item_of(assembly)->files, item_of(assembly)->file_count, file);
    return STATUS_OK;
}

static Status copy_file(const CatalogFile *file, const char *path) {
    Copy copy = {path, open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
    if (copy.fd < 0) return system_error("write", path);
    Status status = read_through(file, &copy);
    TRY(status_first(status, file_sync_and_close(copy.fd, path)));
    return copy.checksum == file->checksum ? STATUS_OK
                                           : run_error("'%s' has changed since the job began", file->path);
}

Status copy_assembly_files(Catalog *catalog, Item *assembly) {
    CatalogFile *copies = arena_copy(catalog->arena, assembly->files, assembly->file_count * sizeof *copies);
    for (size_t i = 0; i < assembly->file_count; i++) {
        copies[i].path = arena_printf(catalog->arena, "%s/assembly-%016" PRIx64 "-%zu",
                                      catalog_job_folder(catalog), assembly->entry.id, i);
        TRY(copy_file(&assembly->files[i], copies[i].path));
    }
    assembly->files = copies;
    return STATUS_OK;
}

Status catalog_check_file(Catalog *catalog, const CatalogEntry *owner, const CatalogFile *file) {
    if (item_of(owner)->is_new) return STATUS_OK;
    if (owner->kind == CATALOG_PARTITION) owner = owner->parent;
    struct stat about;
    bool is_there = stat(file->path, &about) == 0;
    if (!is_there && errno != ENOENT && errno != ENOTDIR)
        return status_as(system_error("read", file->path), ERROR_COMPILE);
    bool is_whole = is_there && S_ISREG(about.st_mode) && (uint64_t)about.st_size == file->size;
    Copy found = {.checksum = file->checksum};
    if (is_whole && owner->kind == CATALOG_ASSEMBLY)
        TRY(status_as(read_through(file, &found), ERROR_COMPILE));
    if (is_whole && found.checksum == file->checksum) return STATUS_OK;
    return status_hint(
        compile_error(0, "%s is damaged: its file '%s' was %s by hand", describe_entry(catalog, owner),
                      file->path + strlen(catalog->data_root) + 1, is_there ? "changed" : "removed"),
        "drop the %s and create it again", catalog_kind_names[owner->kind]);
}
