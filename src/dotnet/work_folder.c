#include "dotnet/work_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folders.h"
#include "base/process.h"
#include "dotnet/runtime.h"
#include "dotnet/whole_file.h"

#define LOCKED_MARK ".locked"
enum { DEEPEST_REMOVED = 16 };

/* Signal handlers can be given nothing else. */
static char path[PATH_MAX];
static volatile sig_atomic_t folder = -1, depth;
static int engine_folder = -1; /* the working directory of all else */
static struct sigaction earlier_actions[NSIG];

// NOLINTBEGIN(bugprone-signal-handler, cert-sig30-c): these make only system calls

static void clear(void) {
    if (folder >= 0) folder_remove(AT_FDCWD, path, DEEPEST_REMOVED);
}

/* The launcher then ends the other ranks, and the handlers of quick_exit take the unfinished outputs away. */
static void abandon_job(const char *message) {
    ssize_t written __attribute__((unused)) = write(STDERR_FILENO, message, strlen(message));
    quick_exit(1);
}

static void on_exit_of_user_code(void) {
    if (folder >= 0) abandon_job("usql-mpi: error: user code ended the process, as Environment.Exit does\n");
}

static void pass_on(int number) {
    sigaction(number, &earlier_actions[number], NULL);
    raise(number);
}

/* .NET has printed the cause: a stack overflow, FailFast, or an exception on a thread of the user's own. */
static void on_abort(int number) {
    if (folder >= 0) abandon_job("usql-mpi: error: user code crashed, for the reason above\n");
    pass_on(number);
}

static void on_stop_signal(int number) {
    clear();
    pass_on(number);
}
// NOLINTEND(bugprone-signal-handler, cert-sig30-c)

static void handle(int number, void (*handler)(int)) {
    struct sigaction now;
    sigaction(number, NULL, &now);
    if (now.sa_handler == SIG_IGN || now.sa_handler == handler) return;
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK},
              &earlier_actions[number]);
}

void work_folder_watch_crashes(void) {
    static bool is_watching;
    if (!is_watching) handle(SIGABRT, on_abort);
    is_watching = true;
}

static bool is_abandoned(int fd) {
    struct stat about;
    return fstat(fd, &about) == 0 && about.st_uid == geteuid() && flock(fd, LOCK_EX | LOCK_NB) == 0;
}

/* A rank marks its folder once it has locked it, so one with the mark and no lock is a killed
 * rank's. Names hold the host's, since such locks may not reach other hosts. */
static void clear_abandoned(const char *parent, const char *prefix) {
    DIR *listing = opendir(parent);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!has_prefix(entry->d_name, prefix)) continue;
        int fd = openat(dirfd(listing), entry->d_name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (fd < 0) continue;
        if (faccessat(fd, LOCKED_MARK, F_OK, 0) == 0 && is_abandoned(fd))
            folder_remove(dirfd(listing), entry->d_name, DEEPEST_REMOVED);
        close(fd);
    }
    if (listing) closedir(listing);
}

static void make_locked(const char *parent) {
    char prefix[HOST_NAME_MAX + 32];
    snprintf(prefix, sizeof prefix, ".usql-work-%s@", host_name());
    clear_abandoned(parent, prefix);
    snprintf(path, sizeof path, "%s/%sXXXXXX", parent, prefix);
    if (mkdtemp(path)) folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0 && flock(folder, LOCK_EX) == 0) mkdirat(folder, LOCKED_MARK, 0700);
}

Status work_folder_make(const char *parent, const char **made) {
    if (engine_folder < 0) {
        engine_folder = open(".", O_PATH | O_CLOEXEC);
        if (engine_folder < 0) return system_error("open", "the working directory");
        at_quick_exit(clear);
        atexit(on_exit_of_user_code);
    }
    static const int stop_signals[] = {STOP_SIGNALS};
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) handle(stop_signals[i], on_stop_signal);
    make_locked(parent);
    *made = path;
    if (folder >= 0) return STATUS_OK;
    return status_hint(system_error("make a folder for user code in", parent),
                       "name another with --temp-dir");
}

Status work_folder_add(const char *name, Bytes content) { return write_whole_file(folder, name, content); }

void work_folder_remove(void) {
    clear();
    if (folder >= 0) close(folder);
    folder = -1;
}

/* It cannot fail on a folder that is open, unless user code has taken away its own rights to it. */
static void change_to(int fd) { int result __attribute__((unused)) = fchdir(fd); }

void dotnet_enter(void) {
    if (depth++ == 0) change_to(folder);
}

void dotnet_leave(void) {
    if (--depth == 0) change_to(engine_folder);
}
