/* What a job does about the journals of dead ones. Every step can be taken twice, so it may be killed too. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/lookup.h"
#include "cluster/commit.h"

typedef struct Recovery {
    Journal journal;
    uint64_t inode;
    RecordKind mark;   /* or RECORD_START */
    bool is_copy;      /* so the inodes, and perhaps the times, of the old files have changed */
    bool has_original; /* whose business it is to see to what lies outside the data root */
} Recovery;

static void take_start(Recovery *self, uint64_t inode, const char *path) {
    struct stat original, own;
    self->is_copy = inode != self->inode;
    self->has_original = stat(path, &original) == 0 && fstat(self->journal.fd, &own) == 0 &&
                         (original.st_ino != own.st_ino || original.st_dev != own.st_dev);
}

static void take_record(Recovery *self, char *record) {
    Journal *journal = &self->journal;
    uint64_t numbers[4];
    char *at = record + 1;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) numbers[i] = strtoull(at, &at, 10);
    if (*at++ != ' ') return;
    bool is_outside = *at == '/';
    const char *path = is_outside ? at : arena_printf(&journal->arena, "%s/%s", journal->root, at);
    switch (*record) {
    case RECORD_START: take_start(self, numbers[0], at); break;
    case RECORD_FOLDER:
        if (!is_outside || !self->has_original)
            ARENA_PUSH(&journal->arena, journal->folders, journal->folder_count, path);
        break;
    case RECORD_TARGET: /* one that is not ours keeps its number, in a folder that has no such hidden file */
        journal_push_entry(journal, is_outside && self->has_original ? journal->path : path);
        break;
    case RECORD_OLD_FILE:
        if (numbers[0] >= journal->count) break;
        journal->entries[numbers[0]].replaces = true;
        journal->entries[numbers[0]].old = (OldFile){numbers[1], numbers[2], numbers[3]};
        break;
    case RECORD_COMMITTED:
    case RECORD_PREPARED:
        if (numbers[0] == lookup_hash(journal->records.bytes, record - journal->records.bytes))
            self->mark = (RecordKind)*record;
        break;
    default: break;
    }
}

/* A last record that is cut short was never acted on. */
static Status read_journal(Recovery *self) {
    Journal *journal = &self->journal;
    struct stat about;
    if (fstat(journal->fd, &about) != 0) return system_error("read", journal->path);
    char *at = buffer_reserve(&journal->records, about.st_size);
    TRY(file_read_at(journal->fd, journal->path, 0, at, about.st_size, &journal->records.size));
    for (char *end = at + journal->records.size, *nul; (nul = memchr(at, '\0', end - at)); at = nul + 1)
        if (nul > at) take_record(self, at);
    return STATUS_OK;
}

static bool have_same_bytes(const char *path, const char *other_path) {
    FILE *file = fopen(path, "re"), *other = fopen(other_path, "re");
    bool same = file && other;
    char bytes[16 * KIB], other_bytes[sizeof bytes];
    for (size_t got = sizeof bytes; same && got == sizeof bytes;) {
        got = fread(bytes, 1, sizeof bytes, file);
        same = fread(other_bytes, 1, sizeof bytes, other) == got && memcmp(bytes, other_bytes, got) == 0 &&
               !ferror(file) && !ferror(other);
    }
    if (file) fclose(file);
    if (other) fclose(other);
    return same;
}

static bool was_written_since(const Recovery *self, const JournalEntry *entry) {
    struct stat about, backup;
    if (lstat(entry->target, &about) != 0) return false;
    OldFile now = old_file_of(&about);
    if (!entry->replaces || !S_ISREG(about.st_mode) || now.size != entry->old.size) return true;
    if (now.modified == entry->old.modified) return !self->is_copy && now.inode != entry->old.inode;
    /* A copy that kept no times kept no hard links either. */
    return !self->is_copy || lstat(entry->backup, &backup) != 0 || backup.st_ino == about.st_ino ||
           !have_same_bytes(entry->target, entry->backup);
}

static Status finish_commit(const Recovery *self) {
    const Journal *journal = &self->journal;
    for (const JournalEntry *entry = journal->entries; entry < journal->entries + journal->count; entry++) {
        struct stat about;
        bool is_waiting =
            lstat(entry->pending, &about) == 0 ? S_ISREG(about.st_mode) : errno != ENOENT && errno != ENOTDIR;
        if (!is_waiting || was_written_since(self, entry) || rename(entry->pending, entry->target) == 0)
            continue;
        return status_hint(system_error("finish an earlier job's commit of", entry->target),
                           "mend that, or remove %s to leave its outputs as they are", journal->path);
    }
    journal_sync_folders(journal);
    return STATUS_OK;
}

/* Anyone can put a file in a shared folder, but not one that is this user's alone. */
static bool is_trusted(const struct stat *about) {
    return S_ISREG(about->st_mode) && about->st_uid == geteuid() && (about->st_mode & 07777) == 0600;
}

static Status recover_job(Recovery *self, const char *path, CommitPoint *point) {
    Journal *journal = &self->journal;
    struct stat about;
    if (lstat(path, &about) != 0 || !is_trusted(&about)) return STATUS_OK;
    journal->fd = open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (journal->fd < 0) return STATUS_OK;
    journal->path = path;
    if (fstat(journal->fd, &about) != 0 || !is_trusted(&about)) return STATUS_OK;
    self->inode = about.st_ino;
    /* Waiting for the first keeps this job from reading outputs that another is just putting in place. */
    if (!journal_lock(journal, LOCK_COMMITTING, true) || !journal_lock(journal, LOCK_ALIVE, false) ||
        !journal_is_there(journal))
        return STATUS_OK;
    TRY(read_journal(self));
    bool is_committed = self->mark == RECORD_COMMITTED;
    if (self->mark == RECORD_PREPARED && !point) return STATUS_OK;
    if (self->mark == RECORD_PREPARED) TRY(point->is_committed(point, journal->job_id, &is_committed));
    if (is_committed) TRY(finish_commit(self));
    journal_clear(journal);
    return STATUS_OK;
}

static Status recover_in(const char *folder, CommitPoint *point) {
    DIR *listing = folder ? opendir(folder) : NULL;
    if (!listing) return STATUS_OK;
    Status status = STATUS_OK;
    size_t prefix = strlen(PENDING_FILE_PREFIX);
    for (const struct dirent *entry; !status.error && (entry = readdir(listing));) {
        if (!has_prefix(entry->d_name, PENDING_FILE_PREFIX)) continue;
        Recovery self = {{.job_id = strtoull(entry->d_name + prefix, NULL, 16), .root = folder},
                         .mark = RECORD_START};
        Arena *arena = &self.journal.arena;
        if (strcmp(entry->d_name, journal_name(self.journal.job_id, arena)) == 0)
            status = recover_job(&self, arena_printf(arena, "%s/%s", folder, entry->d_name), point);
        journal_free(&self.journal);
    }
    closedir(listing);
    return status;
}

Status commit_recover(const char *data_root, CommitPoint *point) {
    TRY(recover_in(data_root, point));
    Arena arena = {0};
    Status status = recover_in(journal_state_folder(&arena), NULL);
    arena_free(&arena);
    return status;
}
