#include "cluster/commit.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/process.h"
#include "cluster/commit_sinks.h"

static const int stop_signals[] = {STOP_SIGNALS, SIGPIPE};
/* A signal handler can be given nothing else. */
static const Journal *volatile journal_to_clear;
static pthread_t main_thread;

// NOLINTBEGIN(bugprone-signal-handler): these make only system calls
static void on_exit_early(void) {
    command_stop();
    if (journal_to_clear) journal_clear(journal_to_clear);
}

/* MPI has threads, and only the main one can clear up without a race against itself. */
static void on_stop_signal(int number) {
    if (!pthread_equal(pthread_self(), main_thread)) {
        pthread_kill(main_thread, number);
        return;
    }
    on_exit_early();
    signal(number, SIG_DFL);
    raise(number);
}
// NOLINTEND(bugprone-signal-handler)

Status commit_prepare(Commit *commit, const LogicalPlan *plan, const char *data_root) {
    *commit = (Commit){.data_root = data_root, .count = plan->rel_count};
    commit->outputs = ARENA_NEW(&commit->arena, PendingOutput, commit->count);
    main_thread = pthread_self();
    journal_to_clear = &commit->journal;
    at_quick_exit(on_exit_early);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        if (signal(stop_signals[i], on_stop_signal) == SIG_IGN) signal(stop_signals[i], SIG_IGN); /* nohup */
    TRY(journal_create(&commit->journal, data_root));
    return commit_create_outputs(commit, plan);
}

static const JournalEntry *entry_of(const Commit *commit, size_t file) {
    return &commit->journal.entries[commit->files[file].entry];
}

/* An old file has a second name until all outputs are in place. Where there are no hard links it gets that by
 * being moved, which must wait until the job has committed. */
static Status put_in_place(const CommitFile *file, const JournalEntry *entry, bool keeps_old) {
    if (keeps_old && entry->replaces && access(entry->backup, F_OK) != 0 &&
        rename(entry->target, entry->backup) != 0 && errno != ENOENT)
        return system_error("replace", file->shown);
    return rename(entry->pending, entry->target) == 0 ? STATUS_OK : system_error("write", file->shown);
}

/* Goes back to before the renames, by steps from each of which recovery could still go forward. */
static bool undo(Commit *commit, size_t done) {
    for (size_t i = MIN(done + 1, commit->file_count); i-- > 0;) {
        const JournalEntry *entry = entry_of(commit, i);
        if (i < done && rename(entry->target, entry->pending) != 0) return false;
        if (entry->replaces && rename(entry->backup, entry->target) != 0 && errno != ENOENT) return false;
    }
    journal_sync_folders(&commit->journal);
    return journal_unmark(&commit->journal);
}

static Status put_all_in_place(Commit *commit, bool keeps_old, size_t *done) {
    for (; *done < commit->file_count; ++*done) {
        const CommitFile *file = &commit->files[*done];
        TRY(status_at(put_in_place(file, entry_of(commit, *done), keeps_old), file->rel->pos));
    }
    journal_sync_folders(&commit->journal);
    return STATUS_OK;
}

static Status commit_by_journal(Commit *commit) {
    size_t done = 0;
    Status status = journal_mark(&commit->journal, RECORD_COMMITTED);
    if (!status.error) status = put_all_in_place(commit, true, &done);
    if (!status.error) status = databases_commit(commit); /* last, since it cannot be undone */
    commit->is_left = status.error && !undo(commit, done);
    return status;
}

static bool is_surely_not_committed(const Commit *commit, CommitPoint *point) {
    bool is_committed = true;
    Status status = point->is_committed(point, commit->journal.job_id, &is_committed);
    bool is_sure = !status.error && !is_committed;
    status_free(status);
    return is_sure;
}

/* What the point has said cannot be taken back, so after a failure it is left to recovery to ask it. */
static Status commit_by_point(Commit *commit, CommitPoint *point) {
    TRY(journal_mark(&commit->journal, RECORD_PREPARED));
    Status status = point->commit(point, commit->journal.job_id);
    commit->is_left = !status.error || !is_surely_not_committed(commit, point);
    TRY(status);
    TRY(put_all_in_place(commit, false, &(size_t){0}));
    commit->is_left = false;
    return STATUS_OK;
}

static Status apply(Commit *commit, CommitPoint *point) {
    TRY(commit_gather_files(commit));
    TRY(sinks_deliver(commit));
    /* One rename needs no record. */
    bool is_one_rename = !point && commit->file_count <= 1 && commit->database_count == 0;
    for (size_t i = 0; i < commit->file_count && !is_one_rename; i++) {
        const JournalEntry *entry = entry_of(commit, i);
        if (entry->replaces && link(entry->target, entry->backup) != 0) continue; /* see put_in_place */
    }
    /* Ignored, since masking them would only send them to one of MPI's threads. */
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) signal(stop_signals[i], SIG_IGN);
    journal_to_clear = NULL;
    if (is_one_rename) return put_all_in_place(commit, false, &(size_t){0});
    journal_lock(&commit->journal, LOCK_COMMITTING, true);
    Status status = point ? commit_by_point(commit, point) : commit_by_journal(commit);
    return commit->is_left ? status_hint(status, "the next job on this data root will settle the outputs")
                           : status;
}

Status commit_apply(Commit *commit, CommitPoint *point) {
    Status status = apply(commit, point);
    return commit->sink_count > 0 ? status_as(status, ERROR_COMMIT) : status;
}

void commit_end(Commit *commit) {
    databases_close(commit);
    if (!commit->is_left) journal_clear(&commit->journal);
    journal_to_clear = NULL;
    journal_free(&commit->journal);
    arena_free(&commit->arena);
}
