/* A script -> its logical plan: names are resolved, types checked, constants computed and input files found.
 */
#pragma once

#include "bind/logical.h"
#include "syntax/script.h"

struct Survey;

typedef struct BindOptions {
    DataRoot data_root;
    int64_t now; /* UTC ticks */
    size_t param_count;
    const char *const *params; /* each NAME=VALUE, as given to --param */
    int rank_count;            /* for @@JobInfo; 0 counts as 1 */
    uint64_t job_id[2];        /* the same: random bits */
    bool infers_exactly;       /* EXTRACT * looks at every value, not at a sample */
    /* Does that on all ranks. If this is NULL, the binder reads the files itself. */
    Status (*survey)(void *context, const Rel *extract, struct Survey *survey);
    /* Is told of each assembly and resource that the script reads. It may be NULL. */
    void (*note_code_file)(void *context, const char *path);
    void *context;
    struct Catalog *catalog; /* NULL for an empty one that lasts only for the binding */
    DotnetOptions dotnet;
    Dialect dialect;           /* see script_dialect */
    const struct Flow *flow;   /* which DIALECT_DATAX must have: see flow.h */
    struct Observer *observer; /* an editor's, or NULL: see observer.h */
} BindOptions;

/* Parses and binds. The plan lives in `arena`. Every error is a compile error, and up to 20 of them are
 * chained in the script's order. The script gets the texts of the code that it uses. */
MUST_USE Status bind_script(Script *script, const BindOptions *options, Arena *arena, LogicalPlan *plan);
