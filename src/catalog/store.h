/* The SQLite database in _catalog_, whose tables docs/catalog.md describes.
 *
 * Each commit makes the next version. A row says in which version it was born and in which it died, and stays
 * until no job reads an earlier one. So a job sees one state by its number alone, and holds no lock on the
 * database between two queries. It holds a lock on that byte of the file `locks`, which blocks nobody. */
#pragma once

#include "base/arena.h"
#include "base/status.h"

enum { STORE_FORMAT = 1, STORE_STATEMENTS = 32 };

/* The condition that a row is part of the version ?1. */
#define VISIBLE "born <= ?1 AND (died IS NULL OR died > ?1)"

/* Starts zeroed, but for the first two. */
typedef struct Store {
    Arena *arena;
    const char *folder; /* _catalog_, or NULL */
    struct sqlite3 *database;
    bool only_looks; /* it pins no version, so it takes no lock and makes no file */
    bool has_tables, has_locks;
    int locks;
    size_t statement_count;
    struct {
        const char *sql;
        struct sqlite3_stmt *statement;
    } statements[STORE_STATEMENTS];
} Store;

/* An argument, or a field of a result. */
typedef struct Field {
    int64_t number;
    const char *bytes; /* ended by a NUL; NULL in an argument that is a number, and "" in such a result */
    size_t size;
} Field;

static inline Field number_field(uint64_t number) { return (Field){(int64_t)number}; }
static inline Field text_field(const char *text) { return (Field){0, text, strlen(text)}; }

typedef struct Rows {
    size_t count;
    const Field **rows;
} Rows;

/* `sql` is a literal. `rows` may be NULL; they live in the store's arena. */
MUST_USE Status store_query(Store *store, Rows *rows, const char *sql, const Field *arguments, size_t count);
#define QUERY(store, rows, sql, ...) \
    store_query(store, rows, sql, (Field[]){__VA_ARGS__}, sizeof((Field[]){__VA_ARGS__}) / sizeof(Field))

/* Opens the database if there is one. Whether anything has been committed to it is then in `has_tables`. */
MUST_USE Status store_look(Store *store);
/* Gives the present version, or 0, and keeps its rows and files from being reclaimed until store_close. */
MUST_USE Status store_pin(Store *store, uint64_t *version);
/* The oldest version that another job may still read. */
MUST_USE Status store_oldest_pinned(Store *store, uint64_t *version);
MUST_USE Status store_check_writable(Store *store);

/* Waits for other writers, and makes the database if need be. The folder must exist. */
MUST_USE Status store_begin(Store *store, uint64_t *version);
/* Commits if `status` is a success, else rolls back. Call it even if store_begin has failed. */
MUST_USE Status store_end(Store *store, Status status);
void store_close(Store *store);

/* For rows that this program cannot have written. */
MUST_USE Status store_damaged(const Store *store, const char *cause);
