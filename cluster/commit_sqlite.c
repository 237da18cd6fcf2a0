/* The tables of SQLite sinks. All sinks in one database share one transaction. A database that is not there
 * yet is built under a hidden name, so that a job which fails leaves none. */
#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "base/folders.h"
#include "base/memory.h"
#include "cluster/commit_sinks.h"
#include "column/block.h"

enum { BUSY_SECONDS = 10 };
enum { VALUES_AT_ONCE = 256 }; /* one INSERT of many rows is much faster than many of one */

typedef struct Database {
    const PendingSink *first; /* of the sinks that are in it */
    const char *hidden;       /* where it is being built, or NULL */
    sqlite3 *connection;
} Database;

static Status check(sqlite3 *connection, const PendingSink *pending, int result) {
    if (result == SQLITE_OK || result == SQLITE_DONE) return STATUS_OK;
    int number = result == SQLITE_IOERR || result == SQLITE_CANTOPEN ? sqlite3_system_errno(connection) : 0;
    const char *cause = number                                  ? strerror(number)
                        : result == sqlite3_errcode(connection) ? sqlite3_errmsg(connection)
                                                                : sqlite3_errstr(result);
    const FlowSink *sink = pending->sink;
    Status status = status_at(run_error("the sink '%s' cannot write the table '%s' in '%s': %s", sink->name,
                                        sink->table, sink->path, cause),
                              pending->rel->pos);
    if (result != SQLITE_BUSY) return status;
    return status_hint(status, "another program has kept it locked for %d seconds", BUSY_SECONDS);
}

static Status execute(sqlite3 *connection, const PendingSink *sink, const char *sql) {
    return check(connection, sink, sqlite3_exec(connection, sql, NULL, NULL, NULL));
}

/* Frees the text. */
static Status execute_built(sqlite3 *connection, const PendingSink *sink, char *sql) {
    Status status = sql ? execute(connection, sink, sql) : check(connection, sink, SQLITE_NOMEM);
    sqlite3_free(sql);
    return status;
}

Status database_check(const PendingSink *sink) {
    struct stat about;
    bool is_there;
    TRY(commit_look_at_target(sink->target, sink->sink->path, &about, &is_there));
    if (!is_there) return STATUS_OK;
    sqlite3 *connection;
    int result = sqlite3_open_v2(sink->target, &connection, SQLITE_OPEN_READWRITE, NULL);
    if (result == SQLITE_OK) result = sqlite3_exec(connection, "PRAGMA schema_version", NULL, NULL, NULL);
    /* Another program's lock may end in time. */
    Status status = result == SQLITE_BUSY ? STATUS_OK : check(connection, sink, result);
    sqlite3_close(connection);
    return status;
}

typedef struct Loader {
    sqlite3 *connection;
    const PendingSink *sink;
    Type *types;
    size_t width, rows_at_once;
    sqlite3_stmt *insert_one, *insert_many;
    Buffer block;
    Arena arena, scratch;
} Loader;

static Status create_table(Loader *self) {
    sqlite3_str *sql = sqlite3_str_new(self->connection);
    sqlite3_str_appendf(sql, "CREATE TABLE \"%w\" (", self->sink->sink->table);
    for (size_t c = 0; c < self->width; c++) {
        TypeId type = self->types[c].id;
        sqlite3_str_appendf(sql, "%s\"%w\" %s", c ? ", " : "", self->sink->rel->columns[c].name,
                            type == TYPE_STRING  ? "TEXT"
                            : type_is_real(type) ? "REAL"
                                                 : "INTEGER");
    }
    sqlite3_str_appendall(sql, ")");
    return execute_built(self->connection, self->sink, sqlite3_str_finish(sql));
}

static Status prepare_insert(Loader *self, size_t rows, sqlite3_stmt **insert) {
    sqlite3_str *sql = sqlite3_str_new(self->connection);
    /* With ABORT, each statement would keep a journal of its own. */
    sqlite3_str_appendf(sql, "INSERT OR FAIL INTO \"%w\" VALUES ", self->sink->sink->table);
    for (size_t i = 0; i < rows * self->width; i++)
        sqlite3_str_appendall(sql, i == 0 ? "(?" : i % self->width ? ",?" : "),(?");
    sqlite3_str_appendall(sql, ")");
    char *text = sqlite3_str_finish(sql);
    int result = text ? sqlite3_prepare_v2(self->connection, text, -1, insert, NULL) : SQLITE_NOMEM;
    sqlite3_free(text);
    return check(self->connection, self->sink, result);
}

/* SQLite has no NaN, and makes it null. */
static int bind_value(sqlite3_stmt *insert, int place, const Vector *column, size_t row) {
    if (vector_is_null(column, row)) return sqlite3_bind_null(insert, place);
    if (type_is_real(column->type)) return sqlite3_bind_double(insert, place, column->f64[row]);
    if (column->type != TYPE_STRING) return sqlite3_bind_int64(insert, place, column->i64[row]);
    const Str *text = &column->str[row];
    return sqlite3_bind_text(insert, place, str_bytes(text), (int)str_length(text), SQLITE_STATIC);
}

static Status insert_rows(Loader *self, const Batch *batch) {
    for (size_t row = 0; row < batch->rows;) {
        size_t end = row + (batch->rows - row >= self->rows_at_once ? self->rows_at_once : 1);
        sqlite3_stmt *insert = end == row + 1 ? self->insert_one : self->insert_many;
        int result = SQLITE_OK;
        for (int place = 1; row < end; row++)
            for (size_t c = 0; c < self->width && result == SQLITE_OK; c++)
                result = bind_value(insert, place++, &batch->columns[c], row);
        TRY(check(self->connection, self->sink, result == SQLITE_OK ? sqlite3_step(insert) : result));
        sqlite3_reset(insert);
    }
    return STATUS_OK;
}

static Status insert_blocks(Loader *self, int fd) {
    const char *name = self->sink->rel->output.path.shown;
    BlockHeader header;
    for (uint64_t at = 0;; at += header.size) {
        size_t got;
        TRY(file_read_at(fd, name, at, &header, sizeof header, &got));
        if (got == 0) return STATUS_OK;
        if (header.size >= self->block.capacity) TRY(memory_ask(header.size, "the rows of a SQLite table"));
        TRY(file_read_exactly(fd, name, at, buffer_reserve(&self->block, header.size), header.size));
        arena_reset(&self->scratch);
        Batch batch = block_decode(self->block.bytes, self->types, self->width, &self->scratch);
        TRY(insert_rows(self, &batch));
    }
}

static Status fill_table(Loader *self) {
    TRY(create_table(self));
    TRY(prepare_insert(self, 1, &self->insert_one));
    TRY(prepare_insert(self, self->rows_at_once, &self->insert_many));
    for (size_t t = 0; t < self->sink->table_count; t++) {
        int fd = open(self->sink->tables[t], O_RDONLY | O_CLOEXEC);
        if (fd < 0) return system_error("write", self->sink->rel->output.path.shown);
        Status status = insert_blocks(self, fd);
        close(fd);
        TRY(status);
    }
    return STATUS_OK;
}

static Status load_table(sqlite3 *connection, const PendingSink *sink) {
    const Rel *rel = sink->rel;
    Loader self = {connection, sink, .width = rel->column_count};
    self.rows_at_once = MAX(VALUES_AT_ONCE / self.width, 1);
    self.types = ARENA_NEW(&self.arena, Type, self.width);
    for (size_t c = 0; c < self.width; c++)
        self.types[c] = written_type(&rel->output.format, rel->columns[c].type);
    Status status = status_at(fill_table(&self), rel->pos);
    sqlite3_finalize(self.insert_one);
    sqlite3_finalize(self.insert_many);
    buffer_free(&self.block);
    arena_free(&self.scratch);
    arena_free(&self.arena);
    return status;
}

static bool is_in(const PendingSink *sink, const Database *database) {
    return sink->sink->kind == SINK_SQLITE && strcmp(sink->target, database->first->target) == 0;
}

/* It takes the lock and writes the pages now, so that neither a reader nor a full disk can stop the commit.
 * All tables are dropped first: if links have given two sinks one table, the second then fails. */
static Status load(const Commit *commit, Database *database) {
    const PendingSink *first = database->first, *end = commit->sinks + commit->sink_count;
    int result = sqlite3_open_v2(database->hidden ? database->hidden : first->target, &database->connection,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL);
    sqlite3 *connection = database->connection;
    TRY(check(connection, first, result));
    sqlite3_busy_timeout(connection, BUSY_SECONDS * 1000);
    TRY(execute(connection, first, "BEGIN EXCLUSIVE"));
    for (const PendingSink *sink = first; sink < end; sink++)
        if (is_in(sink, database))
            TRY(execute_built(connection, sink,
                              sqlite3_mprintf("DROP TABLE IF EXISTS \"%w\"", sink->sink->table)));
    for (const PendingSink *sink = first; sink < end; sink++)
        if (is_in(sink, database)) TRY(load_table(connection, sink));
    return check(connection, first, sqlite3_db_cacheflush(connection));
}

/* SQLite would apply the journal of a removed database to a new one that it had not made in that place. */
static bool is_new(const char *path, Arena *arena) {
    static const char *const suffixes[] = {"", "-journal", "-wal"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (access(arena_printf(arena, "%s%s", path, suffixes[i]), F_OK) == 0) return false;
    return true;
}

Status databases_load(Commit *commit) {
    for (size_t i = 0; i < commit->sink_count; i++) {
        const PendingSink *sink = &commit->sinks[i];
        size_t at = 0;
        while (at < commit->database_count && !is_in(sink, &commit->databases[at])) at++;
        if (sink->sink->kind != SINK_SQLITE || at < commit->database_count) continue;
        Database database = {sink};
        if (is_new(sink->target, &commit->arena))
            database.hidden = arena_printf(&commit->arena, "%s/database", sink->folder);
        ARENA_PUSH(&commit->arena, commit->databases, commit->database_count, database);
        TRY(load(commit, &commit->databases[at]));
    }
    return STATUS_OK;
}

static Status commit_database(Commit *commit, Database *database) {
    const char *hidden = database->hidden, *target = database->first->target;
    TRY(execute(database->connection, database->first, "COMMIT"));
    sqlite3_close(database->connection);
    database->connection = NULL;
    database->hidden = NULL;
    if (!hidden) return STATUS_OK;
    if (link(hidden, target) == 0 || (errno != EEXIST && rename(hidden, target) == 0)) {
        unlink(hidden);
        folder_sync(folder_of(target, &commit->arena));
        return STATUS_OK;
    }
    if (errno != EEXIST) return system_error("write", database->first->rel->output.path.shown);
    TRY(load(commit, database)); /* another program has made it meanwhile, and its tables must stay */
    return commit_database(commit, database);
}

Status databases_commit(Commit *commit) {
    for (size_t i = 0; i < commit->database_count; i++) TRY(commit_database(commit, &commit->databases[i]));
    return STATUS_OK;
}

void databases_close(Commit *commit) {
    for (size_t i = 0; i < commit->database_count; i++) sqlite3_close(commit->databases[i].connection);
}
