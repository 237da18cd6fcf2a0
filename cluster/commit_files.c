/* The hidden files of a job's outputs, and where they are to go. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/folders.h"
#include "bind/output_set.h"
#include "bind/table_data.h"
#include "cluster/commit_sinks.h"

enum { MOST_LINKS = 40, MOST_TRIES = 5 };

static Status make_folders(Commit *commit, const char *folder) {
    struct stat about;
    if (stat(folder, &about) == 0 || errno != ENOENT)
        return STATUS_OK; /* creating the file tells what is wrong */
    TRY(make_folders(commit, folder_of(folder, &commit->arena)));
    TRY(journal_add_folder(&commit->journal, folder));
    if (mkdir(folder, 0777) == 0 || errno == EEXIST || errno == ENOENT) return STATUS_OK;
    return system_error("create the folder", folder);
}

/* A symbolic link is written through, as by any other program, even if what it names is not there yet. */
static Status follow_links(Arena *arena, const char *name, const char **path) {
    char text[PATH_MAX];
    for (ssize_t links = 0, length; (length = readlink(*path, text, sizeof text)) > 0; links++) {
        if (links == MOST_LINKS) return run_error("cannot write '%s': %s", name, strerror(ELOOP));
        const char *link = arena_text(arena, text, length);
        *path = *link == '/' ? link : arena_printf(arena, "%s/%s", folder_of(*path, arena), link);
    }
    return STATUS_OK;
}

static Status add_target(Commit *commit, const char *path, const char *name, JournalEntry *entry) {
    Arena *arena = &commit->arena;
    char folder[PATH_MAX];
    TRY(follow_links(arena, name, &path));
    for (int tries = 1; !realpath(folder_of(path, arena), folder); tries++) {
        if (errno != ENOENT || tries == MOST_TRIES) return system_error("write", name);
        TRY(make_folders(commit, folder_of(path, arena)));
    }
    const char *target = arena_printf(arena, "%s%s", folder, strrchr(path, '/'));
    const char *catalog =
        arena_printf(arena, "%s/" CATALOG_FOLDER "/", commit->data_root ? commit->data_root : "");
    if (has_prefix(target, catalog))
        return run_error("cannot write '%s': a link leads it into " CATALOG_FOLDER, name);
    TRY(journal_add_target(&commit->journal, target));
    *entry = commit->journal.entries[commit->journal.count - 1];
    return STATUS_OK;
}

/* Another job that clears up may remove a folder that it made, in the moment before this one uses it. */
static bool try_again(Commit *commit, const JournalEntry *entry, int *tries) {
    if (errno != ENOENT || ++*tries == MOST_TRIES) return false;
    status_free(make_folders(commit, folder_of(entry->target, &commit->arena)));
    return true;
}

Status commit_look_at_target(const char *target, const char *name, struct stat *old, bool *replaces) {
    *replaces = stat(target, old) == 0;
    if (!*replaces) return errno == ENOENT ? STATUS_OK : system_error("write", name);
    if (S_ISREG(old->st_mode)) return STATUS_OK;
    return run_error("cannot write '%s': it is %s", name,
                     S_ISDIR(old->st_mode) ? "a folder" : "not a regular file");
}

/* A file that is replaced keeps its permissions, and its new content is never more widely readable. Gives the
 * mode, which is set last since it may forbid writing. */
static unsigned take_owners(int fd, const struct stat *old) {
    bool keeps_group = fchown(fd, old->st_uid, old->st_gid) == 0 || fchown(fd, -1, old->st_gid) == 0;
    return old->st_mode & (keeps_group ? 0777 : 0707);
}

static void add_file(Commit *commit, const Rel *rel, const char *shown, const char *target) {
    ARENA_PUSH(&commit->arena, commit->files, commit->file_count,
               (CommitFile){rel, shown, target, commit->journal.count - 1});
}

static Status create_file(Commit *commit, PendingOutput *output, const JournalEntry *entry) {
    const char *name = output->rel->output.path.shown;
    struct stat old;
    bool replaces;
    TRY(commit_look_at_target(entry->target, name, &old, &replaces));
    int fd, tries = 0;
    while ((fd = open(entry->pending, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666)) < 0)
        if (!try_again(commit, entry, &tries)) return system_error("write", name);
    if (replaces)
        output->mode = take_owners(fd, &old);
    else if (fstat(fd, &old) == 0) /* a checkpoint may put a file here that was made to replace one */
        output->mode = old.st_mode & 0777;
    close(fd);
    add_file(commit, output->rel, name, entry->target);
    return STATUS_OK;
}

Status commit_create_file(Commit *commit, const Rel *rel, PendingOutput *output) {
    JournalEntry entry = {"", ""};
    TRY(add_target(commit, rel->output.path.host, rel->output.path.shown, &entry));
    *output = (PendingOutput){rel, entry.pending, NO_MODE};
    return create_file(commit, output, &entry);
}

Status commit_create_folder(Commit *commit, const char *path, const char *name, JournalEntry *entry) {
    TRY(add_target(commit, path, name, entry));
    for (int tries = 0; mkdir(entry->pending, 0700) != 0;)
        if (!try_again(commit, entry, &tries)) return system_error("write", name);
    return STATUS_OK;
}

static Status create_output(Commit *commit, const Rel *rel) {
    if (rel->output.table) { /* its files stay where they are written, and the catalog commits them */
        commit->outputs[rel->id] =
            (PendingOutput){rel, catalog_job_folder(rel->output.table->catalog), NO_MODE};
        return STATUS_OK;
    }
    if (output_waits_for_sink(&rel->output)) return sinks_create_output(commit, rel);
    const OutputFileSet *set = rel->output.file_set;
    if (!set) return commit_create_file(commit, rel, &commit->outputs[rel->id]);
    JournalEntry entry = {"", ""};
    TRY(commit_create_folder(commit, arena_printf(&commit->arena, "%s{}", set->folder.host),
                             rel->output.path.shown, &entry));
    commit->outputs[rel->id] = (PendingOutput){rel, entry.pending, NO_MODE};
    return STATUS_OK;
}

static int compare_targets(const void *left, const void *right) {
    const CommitFile *a = left, *b = right;
    int order = strcmp(a->target, b->target);
    return order ? order : (a->entry > b->entry) - (a->entry < b->entry);
}

/* Links and patterns can give one file two names, and the second would silently replace the first. */
static Status check_targets_differ(Commit *commit, ErrorKind kind) {
    CommitFile *files = commit->files;
    if (commit->file_count > 0) qsort(files, commit->file_count, sizeof *files, compare_targets);
    for (size_t i = 1; i < commit->file_count; i++)
        if (strcmp(files[i - 1].target, files[i].target) == 0)
            return (Status){error_new(kind, files[i].rel->pos, "the outputs '%s' and '%s' are the same file",
                                      files[i - 1].rel->output.path.shown, files[i].shown)};
    return STATUS_OK;
}

Status commit_create_outputs(Commit *commit, const LogicalPlan *plan) {
    for (size_t i = 0; i < plan->rel_count; i++)
        if (plan->rels[i]->kind == REL_OUTPUT)
            TRY(status_at(create_output(commit, plan->rels[i]), plan->rels[i]->pos));
    TRY(check_targets_differ(commit, ERROR_COMPILE));
    return sinks_check(commit);
}

Status commit_restart_output(const PendingOutput *output) {
    if (output->rel->output.table) return STATUS_OK;
    if (output->rel->output.file_set)
        folder_empty(AT_FDCWD, output->pending, 1);
    else if (truncate(output->pending, 0) != 0)
        return system_error("write", output->rel->output.path.shown);
    return STATUS_OK;
}

/* For a folder of a set that lies on another file system. `old` may be NULL. */
static Status copy_file(int from, const char *to, const char *name, const struct stat *old) {
    int fd = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
    if (fd < 0) return system_error("write", name);
    Status status = file_copy(from, fd, name);
    if (old) fchmod(fd, take_owners(fd, old));
    return status_first(status, file_sync_and_close(fd, name));
}

static Status gather_file(Commit *commit, const Rel *rel, const WrittenFile *file) {
    if (rel->output.table) {
        table_write_add_file(rel->output.table, file->name, file->pending, file->rows, file->bytes);
        return STATUS_OK;
    }
    ResolvedPath folder = rel->output.file_set->folder;
    const char *path = arena_printf(&commit->arena, "%s%s", folder.host, file->name);
    const char *name = path + (folder.shown - folder.host);
    JournalEntry entry = {"", ""};
    struct stat old;
    bool replaces;
    TRY(add_target(commit, path, name, &entry));
    TRY(commit_look_at_target(entry.target, name, &old, &replaces));
    add_file(commit, rel, name, entry.target);
    int fd = open(file->pending, O_RDONLY | O_CLOEXEC), tries = 0;
    if (fd < 0) return system_error("write", name);
    if (replaces) fchmod(fd, take_owners(fd, &old)); /* a file system without modes has none to keep */
    bool is_moved;
    while (!(is_moved = rename(file->pending, entry.pending) == 0) && try_again(commit, &entry, &tries))
        continue;
    Status status = is_moved         ? STATUS_OK
                    : errno == EXDEV ? copy_file(fd, entry.pending, name, replaces ? &old : NULL)
                                     : system_error("write", name);
    close(fd);
    return status;
}

Status commit_gather_files(Commit *commit) {
    for (const PendingOutput *output = commit->outputs; output < commit->outputs + commit->count; output++) {
        if (!output->rel) continue;
        if (output->mode != NO_MODE) chmod(output->pending, output->mode);
        for (size_t f = 0; output->rel->output.file_set && f < output->written.count; f++)
            TRY(status_at(gather_file(commit, output->rel, &output->written.files[f]), output->rel->pos));
    }
    TRY(check_targets_differ(commit, ERROR_RUN));
    for (const CommitFile *file = commit->files; file < commit->files + commit->file_count; file++) {
        struct stat old;
        bool replaces;
        TRY(status_at(commit_look_at_target(file->target, file->shown, &old, &replaces), file->rel->pos));
        if (replaces) journal_add_old_file(&commit->journal, file->entry, &old);
    }
    return STATUS_OK;
}
