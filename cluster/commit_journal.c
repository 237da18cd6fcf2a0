#include "cluster/commit_journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/files.h"
#include "base/folders.h"
#include "base/lookup.h"
#include "partition/paths.h"

enum { MOST_TRIES = 20, MOST_SYNCED_SINGLY = 32 };

const char *journal_name(uint64_t job_id, Arena *arena) {
    return arena_printf(arena, PENDING_FILE_PREFIX "%016" PRIx64, job_id);
}

const char *journal_state_folder(Arena *arena) {
    return folder_of_user("XDG_STATE_HOME", ".local/state", arena);
}

OldFile old_file_of(const struct stat *about) {
    return (OldFile){about->st_ino, about->st_size,
                     (uint64_t)about->st_mtim.tv_sec * 1000000000 + about->st_mtim.tv_nsec};
}

bool journal_lock(const Journal *journal, int byte, bool waits) {
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return journal->path &&
           TEMP_FAILURE_RETRY(fcntl(journal->fd, waits ? F_OFD_SETLKW : F_OFD_SETLK, &range)) == 0;
}

bool journal_is_there(const Journal *journal) {
    struct stat named, opened;
    return lstat(journal->path, &named) == 0 && fstat(journal->fd, &opened) == 0 &&
           named.st_ino == opened.st_ino;
}

static const char *relative_to_root(const Journal *journal, const char *path) {
    size_t length = journal->root ? strlen(journal->root) : 0;
    return length > 0 && strncmp(path, journal->root, length) == 0 && path[length] == '/' ? path + length + 1
                                                                                          : path;
}

static void add_record(Journal *journal, RecordKind kind, uint64_t number, OldFile old, const char *path) {
    buffer_printf(&journal->records, "%c %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %s%c", kind, number,
                  old.inode, old.size, old.modified, path, '\0');
}

static Status write_records(Journal *journal) {
    if (!journal->path) return STATUS_OK;
    TRY(file_write_at(journal->fd, journal->path, journal->written, journal->records.bytes + journal->written,
                      journal->records.size - journal->written));
    journal->written = journal->records.size;
    return STATUS_OK;
}

/* Until it is locked, another job can take it for a dead one's and remove it. Where there are no locks, no
 * job can take it for that. */
static bool create_in(Journal *journal, const char *folder) {
    const char *path =
        arena_printf(&journal->arena, "%s/%s", folder, journal_name(journal->job_id, &journal->arena));
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        journal->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (journal->fd < 0) break;
        journal->path = path;
        journal_lock(journal, LOCK_ALIVE, true);
        if (journal_is_there(journal)) return true;
        close(journal->fd);
        journal->path = NULL;
    }
    return false;
}

Status journal_create(Journal *journal, const char *data_root) {
    if (getrandom(&journal->job_id, sizeof journal->job_id, 0) < 0)
        return system_error("name", "the job's files");
    if (!data_root) return STATUS_OK;
    if (create_in(journal, data_root)) {
        journal->root = data_root;
    } else {
        const char *folder = journal_state_folder(&journal->arena);
        if (!folder || !folder_make(folder, 0700, NULL) || !create_in(journal, folder)) return STATUS_OK;
    }
    struct stat about;
    if (fstat(journal->fd, &about) != 0) return system_error("write", journal->path);
    add_record(journal, RECORD_START, about.st_ino, (OldFile){0}, journal->path);
    return STATUS_OK;
}

/* A signal handler must not see a list half grown. */
static sigset_t block_signals(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

Status journal_add_folder(Journal *journal, const char *folder) {
    sigset_t before = block_signals();
    ARENA_PUSH(&journal->arena, journal->folders, journal->folder_count, folder);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    add_record(journal, RECORD_FOLDER, 0, (OldFile){0}, relative_to_root(journal, folder));
    return write_records(journal);
}

void journal_push_entry(Journal *journal, const char *target) {
    Arena *arena = &journal->arena;
    const char *pending = arena_printf(arena, "%s/%s-%zu", folder_of(target, arena),
                                       journal_name(journal->job_id, arena), journal->count);
    ARENA_PUSH(arena, journal->entries, journal->count,
               (JournalEntry){target, pending, arena_printf(arena, "%s-old", pending)});
}

Status journal_add_target(Journal *journal, const char *target) {
    sigset_t before = block_signals();
    journal_push_entry(journal, target);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    add_record(journal, RECORD_TARGET, 0, (OldFile){0}, relative_to_root(journal, target));
    return write_records(journal);
}

void journal_add_old_file(Journal *journal, size_t entry, const struct stat *old) {
    journal->entries[entry].replaces = true;
    add_record(journal, RECORD_OLD_FILE, entry, old_file_of(old), "");
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Unless it is the one that was synced last. */
static void sync_file_system(const char *folder, dev_t *synced) {
    struct stat about;
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) return;
    if (fstat(fd, &about) == 0 && about.st_dev != *synced && syncfs(fd) == 0) *synced = about.st_dev;
    close(fd);
}

/* Errors are passed over, since the files are whole either way. */
static void sync_folders(const Journal *journal, const char *one_more) {
    Arena arena = {0};
    const char **folders = ARENA_NEW(&arena, const char *, journal->count + journal->folder_count + 1);
    size_t count = 0, distinct = 0;
    if (one_more) folders[count++] = folder_of(one_more, &arena);
    for (size_t i = 0; i < journal->count; i++)
        folders[count++] = folder_of(journal->entries[i].target, &arena);
    for (size_t i = 0; i < journal->folder_count; i++)
        folders[count++] = folder_of(journal->folders[i], &arena);
    qsort((void *)folders, count, sizeof *folders, compare_texts);
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || strcmp(folders[i], folders[distinct - 1]) != 0) folders[distinct++] = folders[i];
    dev_t synced = 0;
    for (size_t i = 0; i < distinct; i++) {
        if (distinct <= MOST_SYNCED_SINGLY)
            folder_sync(folders[i]);
        else
            sync_file_system(folders[i], &synced);
    }
    arena_free(&arena);
}

void journal_sync_folders(const Journal *journal) { sync_folders(journal, NULL); }

Status journal_mark(Journal *journal, RecordKind kind) {
    if (!journal->path) return STATUS_OK;
    sync_folders(journal, journal->path);
    add_record(journal, kind, lookup_hash(journal->records.bytes, journal->records.size), (OldFile){0}, "");
    size_t unmarked = journal->written;
    Status status = write_records(journal);
    journal->written = unmarked;
    TRY(status);
    return fdatasync(journal->fd) == 0 ? STATUS_OK : system_error("write", journal->path);
}

bool journal_unmark(Journal *journal) {
    if (!journal->path) return true;
    if (ftruncate(journal->fd, (off_t)journal->written) != 0) return false;
    fdatasync(journal->fd); /* if it fails, all but a loss of power is still safe */
    return true;
}

/* Other ranks may still be making files in a folder. */
static bool remove_hidden(const char *path) {
    if (unlink(path) == 0 || errno == ENOENT || errno == ENOTDIR) return true;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        folder_empty(AT_FDCWD, path, 1);
        if (rmdir(path) == 0 || errno == ENOENT) return true;
    }
    return access(path, F_OK) != 0; /* it may never have been made */
}

void journal_clear(const Journal *journal) {
    bool is_clear = true;
    for (size_t i = 0; i < journal->count; i++) {
        is_clear &= remove_hidden(journal->entries[i].pending);
        is_clear &= remove_hidden(journal->entries[i].backup);
    }
    for (size_t i = journal->folder_count; i-- > 0;) rmdir(journal->folders[i]);
    if (is_clear && journal->path) unlink(journal->path);
}

void journal_free(Journal *journal) {
    if (journal->path) close(journal->fd);
    buffer_free(&journal->records);
    arena_free(&journal->arena);
}
