/* Makes a job's outputs appear all together or not at all. Only rank 0 has one of these.
 *
 * Each file is written under a hidden name beside its target. When all are synced the job commits, by a
 * record in its journal, and renames them. If a rename fails, those before it are undone. A job that fails,
 * or is told to stop by a signal, removes its hidden files and the folders that it made. What a killed one
 * leaves is for commit_recover. */
#pragma once

#include <limits.h>

#include "cluster/commit_journal.h"
#include "operators/output.h"

/* Something other than the journal that decides whether a job has committed, such as a database. */
typedef struct CommitPoint {
    Status (*commit)(struct CommitPoint *point, uint64_t job_id);
    Status (*is_committed)(struct CommitPoint *point, uint64_t job_id, bool *is_committed);
} CommitPoint;

#define NO_MODE UINT_MAX

typedef struct PendingOutput {
    const Rel *rel;       /* NULL for a Rel that is no output */
    const char *pending;  /* the file, or a set's folder */
    unsigned mode;        /* that its one file is to have */
    WrittenFiles written; /* once its stage has run */
} PendingOutput;

/* A file that is to be put in place. */
typedef struct CommitFile {
    const Rel *rel;
    const char *shown, *target;
    size_t entry;
} CommitFile;

typedef struct Commit {
    Arena arena;
    const char *data_root;
    Journal journal;
    PendingOutput *outputs; /* by Rel.id */
    size_t count;
    CommitFile *files;
    size_t file_count;
    struct PendingSink *sinks; /* see commit_sinks.h */
    struct Database *databases;
    size_t sink_count, database_count;
    bool is_left; /* for the next job to finish */
} Commit;

/* Finishes the commits of this user's dead jobs, and clears away their files. `point` may be NULL. */
MUST_USE Status commit_recover(const char *data_root, CommitPoint *point);

/* Creates every output's hidden file, so that a target which cannot be written is known before any work. */
MUST_USE Status commit_prepare(Commit *commit, const LogicalPlan *plan, const char *data_root);
/* Empties an output, for a stage that is run again. */
MUST_USE Status commit_restart_output(const PendingOutput *output);
/* With no `point`, the journal's record is the point. */
MUST_USE Status commit_apply(Commit *commit, CommitPoint *point);
/* Clears away what was not applied. Always call it. */
void commit_end(Commit *commit);

/* commit_files.c */
MUST_USE Status commit_create_outputs(Commit *commit, const LogicalPlan *plan);
/* A hidden file that is to replace the output's target, and a hidden folder beside `path`. */
MUST_USE Status commit_create_file(Commit *commit, const Rel *rel, PendingOutput *output);
MUST_USE Status commit_create_folder(Commit *commit, const char *path, const char *name, JournalEntry *entry);
/* Fails if there is something other than a file. */
MUST_USE Status commit_look_at_target(const char *target, const char *name, struct stat *old, bool *replaces);
/* Moves the files of sets beside their targets, and gives all files the permissions that they are to have. */
MUST_USE Status commit_gather_files(Commit *commit);
