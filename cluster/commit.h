/* Makes a job's outputs appear all together or not at all. Only rank 0 has one of these.
 *
 * Each output is written under a hidden name beside its target, and renamed once every rank has synced every
 * output. If a rename fails, those before it are undone. A job that fails, or is told to stop by a signal,
 * removes its hidden files and the folders that it made. */
#pragma once

#include "bind/logical.h"

typedef struct PendingOutput {
    const Rel *rel;
    const char *target; /* with symbolic links followed */
    const char *pending, *backup;
    bool replaces;
    unsigned mode; /* of the file that it replaces */
} PendingOutput;

typedef struct Commit {
    Arena arena;
    PendingOutput *outputs; /* by Rel.id; `pending` is NULL for a Rel that is no output */
    size_t count;
    const char **new_folders; /* parents first */
    size_t new_folder_count;
} Commit;

/* Creates every output's hidden file, so that a target which cannot be written is known before any work. */
MUST_USE Status commit_prepare(Commit *commit, const LogicalPlan *plan);
MUST_USE Status commit_apply(Commit *commit);
/* Clears away what was not applied. Always call it. */
void commit_end(Commit *commit);
