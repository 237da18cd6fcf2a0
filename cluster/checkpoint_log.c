#include "cluster/checkpoint_log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/folders.h"
#include "base/lookup.h"
#include "partition/paths.h"

#define LOG_NAME "log"
enum { LOCK_TRIES = 50, LOCK_PAUSE_NS = 100000000 }; /* the ranks of a killed job take a moment to die */

typedef struct RecordHeader {
    uint64_t size, hash;
} RecordHeader;

/* Saved rows are as private as the job's input, and what is loaded is trusted, so the folder is the user's
 * own. */
static Status make_hidden_folder(CheckpointLog *log, const char *given, const char **hidden) {
    char absolute[PATH_MAX];
    if (!folder_make(given, 0777, &log->made_given) || !realpath(given, absolute))
        return system_error("keep a checkpoint in", given);
    log->given = arena_string(&log->arena, absolute);
    *hidden = arena_printf(&log->arena, "%s/" CHECKPOINT_FOLDER, log->given);
    struct stat about;
    if ((mkdir(*hidden, 0700) != 0 && errno != EEXIST) || lstat(*hidden, &about) != 0)
        return system_error("keep a checkpoint in", given);
    if (S_ISDIR(about.st_mode) && about.st_uid == geteuid()) return STATUS_OK;
    return status_hint(run_error("the checkpoint in '%s' is not yours", given),
                       "give --checkpoint another folder");
}

static Status lock_log(const CheckpointLog *log, const char *given) {
    for (int tries = 1; fcntl(log->fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0; tries++) {
        if (errno != EAGAIN && errno != EACCES) return system_error("lock the checkpoint in", given);
        if (tries == LOCK_TRIES)
            return status_hint(run_error("a running job uses the checkpoint in '%s'", given),
                               "give each job a folder of its own");
        nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NS}, NULL);
    }
    return STATUS_OK;
}

/* A job that was killed as it wrote leaves a last record that is not whole. */
static Status read_records(CheckpointLog *log) {
    struct stat about;
    if (fstat(log->fd, &about) != 0) return system_error("read", log->path);
    uint64_t size = about.st_size;
    char *bytes = arena_alloc(&log->arena, size);
    TRY(file_read_exactly(log->fd, log->path, 0, bytes, size));
    while (size - log->size >= sizeof(RecordHeader)) {
        const RecordHeader *header = (const RecordHeader *)(bytes + log->size);
        if (header->size % 16 || header->size > size - log->size - sizeof *header) break;
        if (header->hash != lookup_hash(header + 1, header->size)) break;
        ARENA_PUSH(&log->arena, log->records, log->count, (const char *)(header + 1));
        log->size += sizeof *header + header->size;
    }
    return ftruncate(log->fd, (off_t)log->size) == 0 ? STATUS_OK : system_error("write", log->path);
}

Status checkpoint_log_open(CheckpointLog *log, const char *folder) {
    *log = (CheckpointLog){.fd = -1};
    const char *hidden = "";
    TRY(make_hidden_folder(log, folder, &hidden));
    log->path = arena_printf(&log->arena, "%s/" LOG_NAME, hidden);
    log->fd = open(log->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (log->fd < 0) return system_error("write", log->path);
    TRY(lock_log(log, folder));
    log->folder = hidden;
    return read_records(log);
}

Status checkpoint_log_append(CheckpointLog *log, const Buffer *record) {
    folder_sync(log->folder);
    RecordHeader header = {record->size, lookup_hash(record->bytes, record->size)};
    TRY(file_write_at(log->fd, log->path, log->size, &header, sizeof header));
    TRY(file_write_at(log->fd, log->path, log->size + sizeof header, record->bytes, record->size));
    log->size += sizeof header + record->size;
    return fdatasync(log->fd) == 0 ? STATUS_OK : system_error("write", log->path);
}

void checkpoint_log_sweep(const CheckpointLog *log, bool (*keeps)(void *context, const char *name),
                          void *context) {
    DIR *folder = opendir(log->folder);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (*entry->d_name != '.' && strcmp(entry->d_name, LOG_NAME) != 0 &&
            !(keeps && keeps(context, entry->d_name)))
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

Status checkpoint_log_clear(CheckpointLog *log) {
    log->size = log->count = 0;
    if (ftruncate(log->fd, 0) != 0 || fdatasync(log->fd) != 0) return system_error("write", log->path);
    checkpoint_log_sweep(log, NULL, NULL);
    return STATUS_OK;
}

/* The log goes last, as it tells a job that is run again that it has committed. On NFS, a file that is open
 * keeps its folder from being removed. */
void checkpoint_log_remove(CheckpointLog *log) {
    if (!log->folder) return;
    checkpoint_log_sweep(log, NULL, NULL);
    unlink(log->path);
    close(log->fd);
    log->fd = -1;
    rmdir(log->folder);
    if (log->made_given) rmdir(log->given);
}

void checkpoint_log_close(CheckpointLog *log) {
    if (log->fd >= 0) close(log->fd);
    arena_free(&log->arena);
}
