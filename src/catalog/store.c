#include "catalog/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#define DATABASE_NAME "catalog.db"
enum { APPLICATION_ID = 0x5553514C /* "USQL" */, BUSY_MINUTES = 10, GLANCE_MILLISECONDS = 200 };

static const char schema[] =
    "CREATE TABLE state(version INTEGER NOT NULL);"
    "INSERT INTO state VALUES (0);"
    "CREATE TABLE jobs(id INTEGER PRIMARY KEY);"
    "CREATE TABLE checkpoints(id INTEGER PRIMARY KEY);"
    "CREATE TABLE entries(id INTEGER NOT NULL, parent INTEGER NOT NULL, space TEXT NOT NULL,"
    " name TEXT NOT NULL, kind TEXT NOT NULL, definition TEXT NOT NULL, created INTEGER NOT NULL,"
    " modified INTEGER NOT NULL, born INTEGER NOT NULL, died INTEGER);"
    "CREATE INDEX entries_by_name ON entries(parent, space, name);"
    "CREATE INDEX entries_by_id ON entries(id);"
    "CREATE INDEX dead_entries ON entries(died) WHERE died IS NOT NULL;"
    "CREATE TABLE files(number INTEGER PRIMARY KEY, owner INTEGER NOT NULL, folder INTEGER NOT NULL,"
    " file TEXT NOT NULL, size INTEGER NOT NULL, row_count INTEGER NOT NULL, slice_bits INTEGER NOT NULL,"
    " slice INTEGER NOT NULL, hash_version INTEGER NOT NULL, name TEXT NOT NULL,"
    " checksum INTEGER NOT NULL, born INTEGER NOT NULL, died INTEGER);"
    "CREATE INDEX files_by_owner ON files(owner);"
    "CREATE UNIQUE INDEX files_by_path ON files(folder, file);"
    "CREATE INDEX dead_files ON files(died) WHERE died IS NOT NULL;";

static const char *path_of(const Store *store, const char *name) {
    return arena_printf(store->arena, "%s/%s", store->folder, name);
}

Status store_damaged(const Store *store, const char *cause) {
    return status_hint(run_error("the catalog '%s' is damaged: %s", path_of(store, DATABASE_NAME), cause),
                       "restore _catalog_ from a copy, or remove it and create its objects again");
}

static Status check(const Store *store, int result) {
    if (result == SQLITE_OK || result == SQLITE_DONE) return STATUS_OK;
    const char *cause = sqlite3_errmsg(store->database);
    if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR)
        return store_damaged(store, cause);
    const char *path = path_of(store, DATABASE_NAME);
    if (result == SQLITE_BUSY && !store->only_looks)
        return run_error("another process has kept the catalog '%s' locked for %d minutes", path,
                         BUSY_MINUTES);
    int number = sqlite3_system_errno(store->database);
    bool has_number = number && (result == SQLITE_IOERR || result == SQLITE_CANTOPEN);
    return run_error("cannot use the catalog '%s': %s", path, has_number ? strerror(number) : cause);
}

static Status execute(const Store *store, const char *sql) {
    return check(store, sqlite3_exec(store->database, sql, NULL, NULL, NULL));
}

static Status prepare(Store *store, const char *sql, sqlite3_stmt **statement) {
    size_t at = 0;
    while (at < store->statement_count && store->statements[at].sql != sql) at++;
    if (at == STORE_STATEMENTS) return run_error("the catalog has too many kinds of query");
    if (at == store->statement_count) {
        TRY(check(store,
                  sqlite3_prepare_v2(store->database, sql, -1, &store->statements[at].statement, NULL)));
        store->statements[store->statement_count++].sql = sql;
    }
    *statement = store->statements[at].statement;
    return STATUS_OK;
}

static int bind_field(sqlite3_stmt *statement, int place, const Field *field) {
    return field->bytes
               ? sqlite3_bind_text64(statement, place, field->bytes, field->size, SQLITE_STATIC, SQLITE_UTF8)
               : sqlite3_bind_int64(statement, place, field->number);
}

static const Field *copy_row(sqlite3_stmt *statement, Arena *arena) {
    int width = sqlite3_column_count(statement);
    Field *row = ARENA_NEW(arena, Field, width);
    for (int i = 0; i < width; i++) {
        row[i].bytes = "";
        if (sqlite3_column_type(statement, i) == SQLITE_INTEGER) {
            row[i].number = sqlite3_column_int64(statement, i);
            continue;
        }
        const char *bytes = sqlite3_column_blob(statement, i);
        row[i].size = bytes ? sqlite3_column_bytes(statement, i) : 0;
        if (bytes) row[i].bytes = arena_text(arena, bytes, row[i].size);
    }
    return row;
}

Status store_query(Store *store, Rows *rows, const char *sql, const Field *arguments, size_t count) {
    if (rows) *rows = (Rows){0};
    sqlite3_stmt *statement;
    TRY(prepare(store, sql, &statement));
    for (size_t i = 0; i < count; i++) TRY(check(store, bind_field(statement, (int)i + 1, &arguments[i])));
    int result;
    while ((result = sqlite3_step(statement)) == SQLITE_ROW)
        if (rows) ARENA_PUSH(store->arena, rows->rows, rows->count, copy_row(statement, store->arena));
    Status status = check(store, result);
    sqlite3_reset(statement);
    return status;
}

static Status query_number(Store *store, const char *sql, uint64_t *number) {
    Rows rows;
    TRY(store_query(store, &rows, sql, NULL, 0));
    if (rows.count != 1) return store_damaged(store, "it has no version");
    *number = rows.rows[0][0].number;
    return STATUS_OK;
}

static Status read_version(Store *store, uint64_t *version) {
    return query_number(store, "SELECT version FROM state", version);
}

/* SQLite opens a file that cannot be written for reading. EXTRA syncs the removal of its journal, which is
 * the moment of a commit. */
static Status open_database(Store *store, int flags) {
    if (store->database) return STATUS_OK;
    Status status =
        check(store, sqlite3_open_v2(path_of(store, DATABASE_NAME), &store->database,
                                     store->only_looks ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | flags,
                                     NULL));
    if (!status.error)
        sqlite3_busy_timeout(store->database,
                             store->only_looks ? GLANCE_MILLISECONDS : BUSY_MINUTES * 60 * 1000);
    if (!status.error) status = execute(store, "PRAGMA synchronous = EXTRA; PRAGMA temp_store = MEMORY");
    if (status.error) store_close(store);
    return status;
}

/* A first job that is killed as it commits leaves a database with nothing in it. */
static Status read_format(Store *store) {
    Rows rows;
    TRY(store_query(store, &rows,
                    "SELECT user_version, application_id, (SELECT COUNT(*) FROM sqlite_master)"
                    " FROM pragma_user_version, pragma_application_id",
                    NULL, 0));
    if (rows.count != 1) return store_damaged(store, "it has no format");
    const Field *row = rows.rows[0];
    if (row[0].number == 0 && row[2].number == 0) return STATUS_OK;
    if (row[1].number != APPLICATION_ID || row[0].number < 1)
        return store_damaged(store, "it is another program's database");
    if (row[0].number > STORE_FORMAT)
        return status_hint(run_error("the catalog '%s' has format %d, but this usql-mpi knows only format %d",
                                     path_of(store, DATABASE_NAME), (int)row[0].number, STORE_FORMAT),
                           "use the later release that wrote it");
    store->has_tables = true;
    return STATUS_OK;
}

Status store_look(Store *store) {
    if (store->has_tables || !store->folder) return STATUS_OK;
    if (access(path_of(store, DATABASE_NAME), F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))
        return STATUS_OK;
    TRY(open_database(store, 0));
    return read_format(store);
}

/* Shared locks need only the right to read. */
static Status open_locks(Store *store) {
    if (store->has_locks) return STATUS_OK;
    const char *path = path_of(store, "locks");
    store->locks = open(path, O_RDONLY | O_CLOEXEC);
    if (store->locks < 0 && errno == ENOENT) store->locks = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
    store->has_locks = store->locks >= 0;
    return store->has_locks ? STATUS_OK : system_error("open", path);
}

static Status lock_present_version(Store *store, uint64_t *version) {
    TRY(read_version(store, version));
    /* A read-only copy may have lost the empty file. */
    if (sqlite3_db_readonly(store->database, "main") && access(path_of(store, "locks"), F_OK) != 0)
        return STATUS_OK;
    TRY(open_locks(store));
    struct flock range = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = (off_t)*version, .l_len = 1};
    return fcntl(store->locks, F_OFD_SETLK, &range) == 0 ? STATUS_OK
                                                         : system_error("lock", path_of(store, "locks"));
}

/* In one transaction, so that no later version can come before the lock is held. */
Status store_pin(Store *store, uint64_t *version) {
    *version = 0;
    TRY(store_look(store));
    if (!store->has_tables) return STATUS_OK;
    if (store->only_looks) return read_version(store, version);
    TRY(execute(store, "BEGIN"));
    return store_end(store, lock_present_version(store, version));
}

Status store_oldest_pinned(Store *store, uint64_t *version) {
    TRY(read_version(store, version));
    TRY(open_locks(store));
    while (*version > 0) {
        struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = (off_t)*version};
        if (fcntl(store->locks, F_OFD_GETLK, &range) != 0)
            return system_error("lock", path_of(store, "locks"));
        if (range.l_type == F_UNLCK) break;
        *version = MIN((uint64_t)range.l_start, *version - 1);
    }
    return STATUS_OK;
}

Status store_check_writable(Store *store) {
    if (!store->database || !sqlite3_db_readonly(store->database, "main")) return STATUS_OK;
    return run_error("cannot change the catalog '%s': it is read-only", path_of(store, DATABASE_NAME));
}

Status store_begin(Store *store, uint64_t *version) {
    TRY(open_locks(store));
    TRY(open_database(store, SQLITE_OPEN_CREATE));
    TRY(execute(store, "BEGIN IMMEDIATE"));
    store->has_tables = false;
    TRY(read_format(store));
    if (!store->has_tables)
        TRY(execute(store,
                    arena_printf(store->arena, "%s PRAGMA application_id = %d; PRAGMA user_version = %d",
                                 schema, APPLICATION_ID, STORE_FORMAT)));
    return read_version(store, version);
}

Status store_end(Store *store, Status status) {
    if (!status.error) status = execute(store, "COMMIT");
    if (store->database && !sqlite3_get_autocommit(store->database)) status_free(execute(store, "ROLLBACK"));
    return status;
}

void store_close(Store *store) {
    for (size_t i = 0; i < store->statement_count; i++) sqlite3_finalize(store->statements[i].statement);
    sqlite3_close(store->database);
    if (store->has_locks) close(store->locks);
    *store = (Store){store->arena, store->folder, .only_looks = store->only_looks};
}
