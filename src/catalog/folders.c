/* A job that changes the catalog writes its files in data/ID, and holds a lock on its marker, jobs/ID.
 * Whoever can take that lock knows that the job has ended, and that files which the database does not list
 * are waste.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folders.h"
#include "catalog/catalog_commit.h"
#include "catalog/items.h"

enum { MOST_TRIES = 20 };

static const char *inside(const Catalog *catalog, const char *name) {
    return arena_printf(catalog->arena, "%s/%s", catalog->store.folder, name);
}

static const char *marker_path(const Catalog *catalog, uint64_t id) {
    return arena_printf(catalog->arena, "%s/jobs/%016" PRIx64, catalog->store.folder, id);
}

static bool lock_marker(int fd, int command) {
    struct flock all = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return TEMP_FAILURE_RETRY(fcntl(fd, command, &all)) == 0;
}

static bool make_folder(const char *path) { return mkdir(path, 0777) == 0 || errno == EEXIST; }

/* Until it is locked, another job may take the marker for a dead one's and remove it. */
static bool make_marker(Catalog *catalog) {
    const char *path = marker_path(catalog, catalog->folder_id);
    if (!make_folder(catalog->store.folder) || !make_folder(inside(catalog, "jobs"))) return false;
    catalog->marker = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (catalog->marker < 0) return false;
    catalog->has_marker = lock_marker(catalog->marker, F_OFD_SETLKW) && access(path, F_OK) == 0;
    int cause = errno;
    if (!catalog->has_marker) close(catalog->marker);
    errno = cause;
    return catalog->has_marker;
}

static void leave_job_folder(Catalog *catalog);

/* A job may be run a second time; and a first job that has failed may be removing the empty folders. */
Status make_job_folder(Catalog *catalog) {
    leave_job_folder(catalog);
    for (int tries = 1;; tries++) {
        if ((catalog->has_marker || make_marker(catalog)) && make_folder(inside(catalog, "data")) &&
            make_folder(catalog_job_folder(catalog)))
            return STATUS_OK;
        if (errno != ENOENT || tries == MOST_TRIES) return system_error("write in", catalog->store.folder);
    }
}

static Status sync_folder(const char *path) {
    return folder_sync(path) ? STATUS_OK : system_error("write in", path);
}

Status sync_job_folder(Catalog *catalog) {
    if (catalog->version == 0) TRY(sync_folder(catalog->data_root));
    TRY(sync_folder(inside(catalog, "data")));
    return sync_folder(catalog_job_folder(catalog));
}

static bool remove_file(const char *path) { return unlink(path) == 0 || errno == ENOENT; }

static bool is_listed(Catalog *catalog, uint64_t id, const char *name, bool *is_certain) {
    Rows rows = {0};
    Status status = catalog->store.has_tables
                        ? QUERY(&catalog->store, &rows, "SELECT 1 FROM files WHERE folder = ? AND file = ?",
                                number_field(id), text_field(name))
                        : STATUS_OK;
    bool has_failed = status.error != NULL;
    status_free(status);
    *is_certain &= !has_failed;
    return has_failed || rows.count > 0;
}

/* The caller has the job's lock. */
static Status clear_after_job(Catalog *catalog, uint64_t id) {
    TRY(store_look(&catalog->store));
    const char *folder = data_folder(catalog, id);
    DIR *listing = opendir(folder);
    bool is_clear = listing || errno == ENOENT, keeps_files = false;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
        if (is_listed(catalog, id, entry->d_name, &is_clear))
            keeps_files = true;
        else
            is_clear &= remove_file(data_file_path(catalog, id, entry->d_name));
    }
    if (listing) closedir(listing);
    /* The other ranks of a killed job may still be making files. */
    if (!keeps_files) is_clear &= rmdir(folder) == 0 || errno == ENOENT;
    if (is_clear) unlink(marker_path(catalog, id));
    return STATUS_OK;
}

static void leave_job_folder(Catalog *catalog) {
    if (!catalog->has_marker) return;
    status_free(clear_after_job(catalog, catalog->folder_id));
    close(catalog->marker);
    catalog->has_marker = false;
}

static void clear_if_dead(Catalog *catalog, uint64_t id) {
    int marker = open(marker_path(catalog, id), O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (marker < 0) return;
    struct stat about;
    /* If it was removed meanwhile, the job may be alive under a new one. */
    if (lock_marker(marker, F_OFD_SETLK) && fstat(marker, &about) == 0 && about.st_nlink > 0)
        status_free(clear_after_job(catalog, id));
    close(marker);
}

static Status delete_dead_rows(Store *store, const Rows *removed, uint64_t oldest) {
    TRY(store_begin(store, &(uint64_t){0}));
    /* Another job may have done this, and used a number again. */
    for (size_t i = 0; i < removed->count; i++)
        TRY(QUERY(store, NULL, "DELETE FROM files WHERE number = ? AND died <= ?", removed->rows[i][0],
                  number_field(oldest)));
    return QUERY(store, NULL, "DELETE FROM entries WHERE died <= ?", number_field(oldest));
}

/* Files go before their rows, so that a job which is killed here forgets none. */
static Status remove_dropped(Catalog *catalog) {
    Store *store = &catalog->store;
    uint64_t oldest;
    Rows files, entries, removed = {0};
    TRY(store_check_writable(store));
    TRY(store_oldest_pinned(store, &oldest));
    TRY(QUERY(store, &files, "SELECT number, folder, file FROM files WHERE died <= ?", number_field(oldest)));
    TRY(QUERY(store, &entries, "SELECT 1 FROM entries WHERE died <= ? LIMIT 1", number_field(oldest)));
    for (size_t i = 0; i < files.count; i++) {
        const Field *row = files.rows[i];
        const char *path = data_file_path(catalog, row[1].number, row[2].bytes);
        if (!path || remove_file(path)) ARENA_PUSH(catalog->arena, removed.rows, removed.count, row);
        if (i + 1 == files.count || files.rows[i + 1][1].number != row[1].number)
            rmdir(data_folder(catalog, row[1].number));
    }
    if (removed.count == 0 && entries.count == 0) return STATUS_OK;
    return store_end(store, delete_dead_rows(store, &removed, oldest));
}

void catalog_reclaim(Catalog *catalog) {
    if (!catalog->data_root) return;
    leave_job_folder(catalog);
    DIR *listing = opendir(inside(catalog, "jobs"));
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_name[0] != '.') clear_if_dead(catalog, strtoull(entry->d_name, NULL, 16));
    if (listing) closedir(listing);
    if (catalog->store.has_tables) {
        status_free(remove_dropped(catalog));
    } else if (listing && access(inside(catalog, "locks"), F_OK) != 0) { /* nothing was ever committed */
        rmdir(inside(catalog, "data"));
        rmdir(inside(catalog, "jobs"));
        rmdir(catalog->store.folder);
    }
}
