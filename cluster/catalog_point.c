#include "cluster/catalog_point.h"

#include <errno.h>
#include <unistd.h>

/* A journal is there from before its job commits until the outputs are in place. */
static bool has_journal(const char *data_root, uint64_t job_id) {
    Arena arena = {0};
    bool is_there =
        access(arena_printf(&arena, "%s/%s", data_root, journal_name(job_id, &arena)), F_OK) == 0 ||
        errno != ENOENT;
    arena_free(&arena);
    return is_there;
}

static Status commit(CommitPoint *point, uint64_t job_id) {
    return catalog_commit(((CatalogPoint *)point)->catalog, job_id, has_journal);
}

static Status is_committed(CommitPoint *point, uint64_t job_id, bool *answer) {
    return catalog_has_committed(((CatalogPoint *)point)->catalog, job_id, answer);
}

CatalogPoint catalog_point(Catalog *catalog) { return (CatalogPoint){{commit, is_committed}, catalog}; }
