/* A checkpoint's folder, and the log in it: a list of records, each on disk before the next is begun. The job
 * holds a lock on the log for as long as it lives. Only rank 0 has one of these. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/status.h"

typedef struct CheckpointLog {
    Arena arena;
    const char *given;  /* the user's folder, made absolute */
    const char *folder; /* the hidden one inside it, or NULL until it is locked */
    const char *path;
    bool made_given;
    int fd;
    uint64_t size;
    const char **records; /* those that were there, and whole, when it was opened. Aligned to 16 */
    size_t count;
} CheckpointLog;

MUST_USE Status checkpoint_log_open(CheckpointLog *log, const char *folder);
/* Every file that the record names must be synced already. */
MUST_USE Status checkpoint_log_append(CheckpointLog *log, const Buffer *record);
/* Empties the log, and removes all other files. */
MUST_USE Status checkpoint_log_clear(CheckpointLog *log);
/* Removes the other files, but for those that `keeps` is true of. */
void checkpoint_log_sweep(const CheckpointLog *log, bool (*keeps)(void *context, const char *name),
                          void *context);
/* Removes the hidden folder, and the user's if it was made for this. */
void checkpoint_log_remove(CheckpointLog *log);
void checkpoint_log_close(CheckpointLog *log);
