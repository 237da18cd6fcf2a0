#include "cluster/commit.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* Batch systems warn of a time limit with some of the rarer ones. */
static const int stop_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                   SIGUSR2, SIGXCPU, SIGALRM, SIGPIPE};
static const Commit *commit_to_clear; /* a signal handler can be given nothing else */

/* Safe in a signal handler. A folder that holds anything stays. */
static void clear_away(const Commit *commit) {
    for (size_t i = 0; i < commit->count; i++)
        if (commit->outputs[i].pending) unlink(commit->outputs[i].pending);
    for (size_t i = commit->new_folder_count; i-- > 0;) rmdir(commit->new_folders[i]);
}

static void on_exit_early(void) {
    if (commit_to_clear) clear_away(commit_to_clear);
}

static void on_stop_signal(int number) {
    on_exit_early();
    signal(number, SIG_DFL);
    raise(number);
}

static void mask_stop_signals(int how) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) sigaddset(&set, stop_signals[i]);
    sigprocmask(how, &set, NULL);
}

static char *folder_of(const char *path, Arena *arena) {
    return dirname(arena_text(arena, path, strlen(path)));
}

static Status make_folders(Commit *commit, const char *folder) {
    struct stat about;
    if (stat(folder, &about) == 0 || errno != ENOENT)
        return STATUS_OK; /* creating the file tells what is wrong */
    TRY(make_folders(commit, folder_of(folder, &commit->arena)));
    if (mkdir(folder, 0777) != 0)
        return errno == EEXIST ? STATUS_OK : system_error("create the folder", folder);
    ARENA_PUSH(&commit->arena, commit->new_folders, commit->new_folder_count, folder);
    return STATUS_OK;
}

/* A symbolic link is written through, as by any other program, even if what it names is not there yet. */
static Status find_target(Commit *commit, const ResolvedPath *path, const char **target) {
    enum { MOST_LINKS = 40 };
    Arena *arena = &commit->arena;
    const char *at = path->host;
    char text[PATH_MAX];
    for (ssize_t links = 0, length; (length = readlink(at, text, sizeof text)) > 0; links++) {
        if (links == MOST_LINKS) return run_error("cannot write '%s': %s", path->shown, strerror(ELOOP));
        const char *link = arena_text(arena, text, length);
        at = *link == '/' ? link : arena_printf(arena, "%s/%s", folder_of(at, arena), link);
    }
    TRY(make_folders(commit, folder_of(at, arena)));
    if (!realpath(folder_of(at, arena), text)) return system_error("write", path->shown);
    *target = arena_printf(arena, "%s%s", text, strrchr(at, '/'));
    return STATUS_OK;
}

/* A file that is replaced keeps its permissions, and its new content is never more widely readable. */
static Status create_pending(PendingOutput *output, const char *pending) {
    const char *name = output->rel->output.path.shown;
    struct stat old;
    output->replaces = stat(output->target, &old) == 0;
    if (!output->replaces && errno != ENOENT) return system_error("write", name);
    if (output->replaces && !S_ISREG(old.st_mode))
        return run_error("cannot write '%s': it is %s", name,
                         S_ISDIR(old.st_mode) ? "a folder" : "not a regular file");
    int fd = open(pending, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, output->replaces ? 0600 : 0666);
    if (fd < 0) return system_error("write", name);
    output->pending = pending;
    if (output->replaces) {
        bool keeps_group = fchown(fd, old.st_uid, old.st_gid) == 0 || fchown(fd, -1, old.st_gid) == 0;
        output->mode = old.st_mode & (keeps_group ? 0777 : 0707);
    }
    close(fd);
    return STATUS_OK;
}

static Status prepare_output(Commit *commit, const Rel *rel, uint64_t job_id) {
    PendingOutput *output = &commit->outputs[rel->id];
    output->rel = rel;
    TRY(find_target(commit, &rel->output.path, &output->target));
    const char *pending = arena_printf(&commit->arena, "%s/" PENDING_FILE_PREFIX "%016" PRIx64 "-%u",
                                       folder_of(output->target, &commit->arena), job_id, rel->id);
    output->backup = arena_printf(&commit->arena, "%s-old", pending);
    return create_pending(output, pending);
}

static int compare_targets(const void *a, const void *b) {
    return strcmp(((const PendingOutput *)a)->target, ((const PendingOutput *)b)->target);
}

/* Links can give one file two names, and the second output would silently replace the first. */
static Status check_targets_differ(Commit *commit) {
    PendingOutput *sorted = ARENA_NEW(&commit->arena, PendingOutput, commit->count);
    size_t count = 0;
    for (size_t i = 0; i < commit->count; i++)
        if (commit->outputs[i].pending) sorted[count++] = commit->outputs[i];
    qsort(sorted, count, sizeof *sorted, compare_targets);
    for (size_t i = 1; i < count; i++)
        if (compare_targets(&sorted[i - 1], &sorted[i]) == 0)
            return compile_error(sorted[i].rel->pos, "the outputs '%s' and '%s' are the same file",
                                 sorted[i - 1].rel->output.path.shown, sorted[i].rel->output.path.shown);
    return STATUS_OK;
}

static Status prepare_outputs(Commit *commit, const LogicalPlan *plan) {
    uint64_t job_id;
    if (getrandom(&job_id, sizeof job_id, 0) < 0) return system_error("name", "the job's files");
    for (size_t i = 0; i < plan->rel_count; i++)
        if (plan->rels[i]->kind == REL_OUTPUT)
            TRY(status_at(prepare_output(commit, plan->rels[i], job_id), plan->rels[i]->pos));
    return check_targets_differ(commit);
}

Status commit_prepare(Commit *commit, const LogicalPlan *plan) {
    *commit = (Commit){.count = plan->rel_count};
    commit->outputs = ARENA_NEW(&commit->arena, PendingOutput, commit->count);
    mask_stop_signals(SIG_BLOCK);
    commit_to_clear = commit;
    at_quick_exit(on_exit_early);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        if (signal(stop_signals[i], on_stop_signal) == SIG_IGN) signal(stop_signals[i], SIG_IGN); /* nohup */
    Status status = prepare_outputs(commit, plan);
    mask_stop_signals(SIG_UNBLOCK);
    return status;
}

/* The old file keeps a second name until all outputs are in place. Where there are no hard links, it is
 * moved. */
static Status put_in_place(const PendingOutput *output) {
    const char *name = output->rel->output.path.shown;
    if (output->replaces) {
        chmod(output->pending, output->mode); /* a file system without modes refuses, and has none to keep */
        if (link(output->target, output->backup) != 0 && rename(output->target, output->backup) != 0 &&
            errno != ENOENT)
            return system_error("replace", name);
    }
    return rename(output->pending, output->target) == 0 ? STATUS_OK : system_error("write", name);
}

static void sync_folder(const char *folder) {
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) return;
    fsync(fd); /* some file systems cannot, and the outputs are whole either way */
    close(fd);
}

Status commit_apply(Commit *commit) {
    /* Ignored, since masking them would only send them to one of MPI's threads. */
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) signal(stop_signals[i], SIG_IGN);
    Status status = STATUS_OK;
    size_t tried = 0;
    for (; tried < commit->count && !status.error; tried++)
        if (commit->outputs[tried].pending)
            status = status_at(put_in_place(&commit->outputs[tried]), commit->outputs[tried].rel->pos);
    for (const PendingOutput *output = commit->outputs; output < commit->outputs + tried; output++) {
        if (!output->pending) continue;
        if (!status.error) sync_folder(folder_of(output->target, &commit->arena));
        bool must_restore = status.error && output->replaces;
        if (status.error && !output->replaces && output + 1 < commit->outputs + tried) unlink(output->target);
        if (!must_restore || rename(output->backup, output->target) == 0) unlink(output->backup);
    }
    return status;
}

void commit_end(Commit *commit) {
    clear_away(commit);
    commit_to_clear = NULL;
    arena_free(&commit->arena);
}
