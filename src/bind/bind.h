/* A script -> its logical plan: names are resolved, types checked, constants computed and input files found.
 */
#pragma once

#include "bind/logical.h"
#include "syntax/script.h"

typedef struct BindOptions {
    const char *data_root;
    int64_t now; /* UTC ticks */
    size_t param_count;
    const char *const *params; /* each NAME=VALUE, as given to --param */
    int rank_count;            /* for @@JobInfo; 0 counts as 1 */
} BindOptions;

/* Parses and binds. The plan lives in `arena`. Every error is a compile error, and up to 20 of them are
 * chained in the script's order. */
MUST_USE Status bind_script(const Script *script, const BindOptions *options, Arena *arena,
                            LogicalPlan *plan);
