/* The files that give an account of a job, for --stats and --report.
 *
 * Each is written before the first stage too: a bad path is then not found only after hours, and a job that
 * is killed does not leave the last one's account. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "bind/output_set.h"
#include "cli/invocation.h"

typedef struct Account {
    const char *option, *path;
    const char *opening; /* what its text starts with */
    void (*compose)(const Invocation *call, const Ending *ending, Buffer *out);
} Account;

static Account stats_of(const Invocation *call) {
    return (Account){"--stats", call->options.stats_path, STATS_OPENING, stats_compose};
}
static Account report_of(const Invocation *call) {
    return (Account){"--report", call->options.report_path, REPORT_OPENING, report_compose};
}

static Status refusal(Account account, const char *path) {
    return compile_error(0, "%s would overwrite '%s', which is one of the job's own files", account.option,
                         path);
}

static Status check_differs(Account account, const struct stat *own, const char *path) {
    struct stat other;
    bool is_same =
        path && stat(path, &other) == 0 && other.st_dev == own->st_dev && other.st_ino == own->st_ino;
    return is_same ? refusal(account, path) : STATUS_OK;
}

static bool is_file(Account account, struct stat *about) {
    return account.path && stat(account.path, about) == 0 && S_ISREG(about->st_mode);
}

static bool lies_in(Account account, const char *folder) {
    char file[PATH_MAX], top[PATH_MAX];
    return realpath(folder, top) && realpath(account.path, file) && has_prefix(file, top) &&
           file[strlen(top)] == '/';
}

/* Other than nothing, or an account of this kind. */
static bool holds_something_else(Account account) {
    struct stat about;
    if (!is_file(account, &about) || about.st_size == 0) return false;
    char head[128] = "";
    FILE *file = fopen(account.path, "re");
    bool is_account = file && fread(head, 1, sizeof head - 1, file) > 0 && has_prefix(head, account.opening);
    if (file) fclose(file);
    return !is_account;
}

/* Which files a set has is known only from its rows. */
static Status check_output(Account account, const struct stat *own, const OutputRel *output) {
    bool may_be_in_set = output->file_set && !output->table &&
                         lies_in(account, output->file_set->folder.host) && holds_something_else(account);
    return may_be_in_set ? refusal(account, account.path) : check_differs(account, own, output->path.host);
}

static Status check_path(Invocation *call, Account account, const LogicalPlan *plan) {
    const Options *options = &call->options;
    struct stat own;
    if (!is_file(account, &own)) return STATUS_OK;
    if (lies_in(account, arena_printf(&call->arena, "%s/" CATALOG_FOLDER, options->data_root)))
        return refusal(account, account.path);
    const char *named[] = {options->script, arena_printf(&call->arena, "%s.cs", options->script),
                           options->flow, account.compose == report_compose ? options->stats_path : NULL};
    for (size_t i = 0; i < COUNT_OF(named); i++) TRY(check_differs(account, &own, named[i]));
    for (size_t i = 0; i < options->reference_count; i++)
        TRY(check_differs(account, &own, options->references[i]));
    for (size_t i = 0; i < call->code_file_count; i++) TRY(check_differs(account, &own, call->code_files[i]));
    for (size_t i = 0; i < plan->rel_count; i++) {
        const Rel *rel = plan->rels[i];
        if (rel->kind == REL_OUTPUT) TRY(check_output(account, &own, &rel->output));
        for (size_t f = 0; rel->kind == REL_EXTRACT && f < rel->extract.file_count; f++)
            TRY(check_differs(account, &own, rel->extract.files[f].path.host));
    }
    return STATUS_OK;
}

Status accounts_check(Invocation *call, const LogicalPlan *plan) {
    Status status = check_path(call, stats_of(call), plan);
    if (!status.error) status = check_path(call, report_of(call), plan);
    if (status.error) call->accounts = ACCOUNTS_REFUSED;
    return status;
}

static Status write_account(const Invocation *call, Account account, const Ending *ending) {
    FILE *file = fopen(account.path, "we");
    if (!file) return system_error("write", account.path);
    Buffer text = {0};
    account.compose(call, ending, &text);
    bool is_written = fwrite(text.bytes, 1, text.size, file) == text.size;
    buffer_free(&text);
    return fclose(file) == 0 && is_written ? STATUS_OK : system_error("write", account.path);
}

/* What has gone to a pipe or a terminal cannot be written over. */
static bool is_stream(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode);
}

/* Only once the file is there can it be told from an output that is still to be made. */
static Status start_account(Invocation *call, Account account, const LogicalPlan *plan) {
    if (!account.path || is_stream(account.path)) return STATUS_OK;
    TRY(check_path(call, account, plan));
    TRY(write_account(call, account, NULL));
    Status status = check_path(call, account, plan);
    char made[PATH_MAX];
    if (status.error && realpath(account.path, made)) remove(made);
    return status;
}

Status accounts_start(Invocation *call, const LogicalPlan *plan) {
    call->accounts = ACCOUNTS_REFUSED;
    TRY(start_account(call, stats_of(call), plan));
    TRY(start_account(call, report_of(call), plan));
    call->accounts = ACCOUNTS_STARTED;
    return STATUS_OK;
}

/* The job's own result stands, whatever becomes of its account. A script that does not compile has not said
 * which files are its own, and a file of a set may have taken the account's place. */
static void finish_account(Invocation *call, Account account, const Ending *ending) {
    if (!account.path) return;
    Status status = holds_something_else(account)
                        ? run_error("%s has left '%s' as it is, since it may be one of the job's own files",
                                    account.option, account.path)
                        : write_account(call, account, ending);
    if (status.error) print_message(call, "warning", "", 0, status.error->message, "");
    status_free(status);
}

void accounts_finish(Invocation *call, Status status) {
    Ending ending = {status.error};
    if (call->accounts == ACCOUNTS_STARTED) finish_account(call, stats_of(call), &ending);
    if (call->accounts != ACCOUNTS_REFUSED) finish_account(call, report_of(call), &ending);
}
