/* The files that give an account of a job, for --stats and --report.
 *
 * Each is written before the first stage too: a bad path is then not found only after hours, and a job that
 * is killed does not leave the last one's account. */
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

#include "cli/invocation.h"

typedef struct Account {
    const char *option, *path;
    void (*compose)(const Invocation *call, const Ending *ending, Buffer *out);
} Account;

static Account stats_of(const Invocation *call) {
    return (Account){"--stats", call->options.stats_path, stats_compose};
}
static Account report_of(const Invocation *call) {
    return (Account){"--report", call->options.report_path, report_compose};
}

static Status check_differs(Account account, const struct stat *own, const char *path) {
    struct stat other;
    if (!path || stat(path, &other) != 0 || other.st_dev != own->st_dev || other.st_ino != own->st_ino)
        return STATUS_OK;
    return compile_error(0, "%s would overwrite '%s', which is one of the job's own files", account.option,
                         path);
}

static Status check_path(Invocation *call, Account account, const LogicalPlan *plan) {
    const Options *options = &call->options;
    struct stat own;
    if (stat(account.path, &own) != 0 || !S_ISREG(own.st_mode)) return STATUS_OK;
    const char *named[] = {options->script, arena_printf(&call->arena, "%s.cs", options->script),
                           options->flow, account.compose == report_compose ? options->stats_path : NULL};
    for (size_t i = 0; i < COUNT_OF(named); i++) TRY(check_differs(account, &own, named[i]));
    for (size_t i = 0; i < options->reference_count; i++)
        TRY(check_differs(account, &own, options->references[i]));
    for (size_t i = 0; i < plan->rel_count; i++) {
        const Rel *rel = plan->rels[i];
        if (rel->kind == REL_OUTPUT) TRY(check_differs(account, &own, rel->output.path.host));
        for (size_t f = 0; rel->kind == REL_EXTRACT && f < rel->extract.file_count; f++)
            TRY(check_differs(account, &own, rel->extract.files[f].path.host));
    }
    return STATUS_OK;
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

/* Only once the file is there can it be told from an output that is still to be made. */
static Status start_account(Invocation *call, Account account, const LogicalPlan *plan) {
    if (!account.path) return STATUS_OK;
    TRY(check_path(call, account, plan));
    TRY(write_account(call, account, NULL));
    Status status = check_path(call, account, plan);
    if (status.error) remove(account.path);
    return status;
}

Status accounts_start(Invocation *call, const LogicalPlan *plan) {
    call->accounts = ACCOUNTS_REFUSED;
    TRY(start_account(call, stats_of(call), plan));
    TRY(start_account(call, report_of(call), plan));
    call->accounts = ACCOUNTS_STARTED;
    return STATUS_OK;
}

/* A script that does not compile has not said which files are its own. */
static bool is_surely_free(const char *path) {
    const char *dot = strrchr(path, '.');
    struct stat about;
    return stat(path, &about) != 0 || about.st_size == 0 ||
           (dot && strncasecmp(dot, ".htm", strlen(".htm")) == 0);
}

/* The job's own result stands, whatever becomes of its account. */
static void finish_account(Invocation *call, Account account, const Ending *ending) {
    Status status = account.path ? write_account(call, account, ending) : STATUS_OK;
    if (status.error) print_message(call, "warning", "", 0, status.error->message, "");
    status_free(status);
}

void accounts_finish(Invocation *call, Status status) {
    Ending ending = {status.error};
    Account report = report_of(call);
    if (call->accounts == ACCOUNTS_STARTED) finish_account(call, stats_of(call), &ending);
    if (call->accounts == ACCOUNTS_STARTED ||
        (call->accounts == ACCOUNTS_UNTRIED && report.path && is_surely_free(report.path)))
        finish_account(call, report, &ending);
}
