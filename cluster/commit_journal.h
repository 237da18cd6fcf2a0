/* A job's journal: a hidden file that lists what the job makes before it makes it, and then that the job has
 * committed. The next job can so clear up after a dead one, or finish its commit.
 *
 * It lies in the data root, and paths under that are relative, so that both can be moved. If the data root is
 * read-only it lies in the user's state folder. The job holds a lock on it for as long as it lives. */
#pragma once

#include <sys/stat.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/status.h"

/* Bytes of the journal that are locked: by its job, and by whoever is putting its outputs in place. */
enum { LOCK_ALIVE, LOCK_COMMITTING };

/* Each is its letter, four numbers and a path with a NUL. */
typedef enum RecordKind {
    RECORD_START = 'S',     /* the journal's own inode and path */
    RECORD_FOLDER = 'F',    /* one that the job makes */
    RECORD_TARGET = 'T',    /* the next entry */
    RECORD_OLD_FILE = 'O',  /* which entry, and its OldFile */
    RECORD_COMMITTED = 'C', /* a checksum of all before it */
    RECORD_PREPARED = 'P',  /* the same; a CommitPoint knows whether the job has committed */
} RecordKind;

typedef struct OldFile {
    uint64_t inode, size, modified; /* in nanoseconds */
} OldFile;

/* The hidden names follow from the target's folder and the job's id, so a journal can name no others. */
typedef struct JournalEntry {
    const char *target;
    const char *pending; /* the new file; or the folder in which a set's files are written */
    const char *backup;  /* the old file, while the job commits */
    bool replaces;
    OldFile old;
} JournalEntry;

typedef struct Journal {
    Arena arena;
    uint64_t job_id;
    const char *root; /* of relative paths, or NULL */
    const char *path; /* NULL if there is no file */
    int fd;
    Buffer records;
    size_t written; /* of those */
    JournalEntry *entries;
    size_t count;
    const char **folders; /* parents first */
    size_t folder_count;
} Journal;

/* With no `data_root`, or no folder that can take the file, it is kept only in memory. */
MUST_USE Status journal_create(Journal *journal, const char *data_root);
MUST_USE Status journal_add_folder(Journal *journal, const char *folder);
MUST_USE Status journal_add_target(Journal *journal, const char *target);
void journal_add_old_file(Journal *journal, size_t entry, const struct stat *old);
/* Puts the record on disk, with the names of all hidden files. */
MUST_USE Status journal_mark(Journal *journal, RecordKind kind);
/* Takes the mark back. */
bool journal_unmark(Journal *journal);

/* Syncs the folders of the targets, and those that lead to them. */
void journal_sync_folders(const Journal *journal);
/* Removes the hidden files, the job's folders if they are empty, and the journal unless something hidden is
 * left. Safe in a signal handler. */
void journal_clear(const Journal *journal);
void journal_free(Journal *journal);

/* For recovery. The first adds an entry in memory only. */
void journal_push_entry(Journal *journal, const char *target);
bool journal_lock(const Journal *journal, int byte, bool waits);
/* Whether its path still names the open file. */
bool journal_is_there(const Journal *journal);
const char *journal_name(uint64_t job_id, Arena *arena);
const char *journal_state_folder(Arena *arena); /* or NULL */
OldFile old_file_of(const struct stat *about);
