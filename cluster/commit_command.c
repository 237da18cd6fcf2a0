/* The command of a sink. Its standard input is the finished file, and no pipe: so it can neither block this
 * process nor break it by leaving early, and it never takes the death of this one for the end of the rows. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cluster/commit_sinks.h"

static volatile sig_atomic_t running; /* its process, or 0 */

void command_stop(void) {
    if (running) kill(running, SIGTERM);
}

/* With these, a program that uses MPI would take itself for a rank of this job. */
static bool is_of_launcher(const char *variable) {
    static const char *const prefixes[] = {"OMPI_",        "ORTE_",         "PRTE_",     "PMIX_",
                                           "PMI_",         "HYDRA_",        "MPI_LOCAL", "SLURM_STEP",
                                           "SLURM_PROCID", "SLURM_LOCALID", "SLURM_PMI", "SLURM_SRUN_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (has_prefix(variable, prefixes[i])) return !has_prefix(variable, "OMPI_ALLOW_RUN_AS_ROOT");
    return false;
}

static char **clean_environment(const char *folder, Arena *arena) {
    char **kept = NULL;
    size_t count = 0;
    for (char **variable = environ; *variable; variable++)
        if (!is_of_launcher(*variable) && !has_prefix(*variable, "PWD="))
            ARENA_PUSH(arena, kept, count, *variable);
    ARENA_PUSH(arena, kept, count, arena_printf(arena, "PWD=%s", folder));
    ARENA_PUSH(arena, kept, count, (char *)NULL);
    return kept;
}

/* Returns 0 or an error number. */
static int start(const char *const *command, const char *folder, const char *input, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, ignored_here;
    Arena arena = {0};
    sigemptyset(&none);
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&actions);
    int fault = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input, O_RDONLY, 0);
    if (!fault) fault = posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    if (!fault) fault = posix_spawn_file_actions_addchdir_np(&actions, folder);
    if (!fault)
        fault = posix_spawnp(child, *command, &actions, &attributes, (char *const *)command,
                             clean_environment(folder, &arena));
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    arena_free(&arena);
    return fault;
}

Status command_run(const FlowSink *sink, const char *folder, const char *input) {
    const char *program = *sink->command;
    pid_t child = 0;
    int end;
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, the status is lost */
    int fault = start(sink->command, folder, input, &child);
    if (fault) return run_error("the sink '%s' cannot start '%s': %s", sink->name, program, strerror(fault));
    running = child;
    bool has_ended = TEMP_FAILURE_RETRY(waitpid(child, &end, 0)) == child;
    running = 0;
    if (!has_ended)
        return run_error("the sink '%s' cannot wait for '%s': %s", sink->name, program, strerror(errno));
    if (WIFSIGNALED(end))
        return run_error("the sink '%s' failed: '%s' was ended by signal %d (%s)", sink->name, program,
                         WTERMSIG(end), strsignal(WTERMSIG(end)));
    if (WEXITSTATUS(end) == 0) return STATUS_OK;
    return run_error("the sink '%s' failed: '%s' exited with status %d", sink->name, program,
                     WEXITSTATUS(end));
}
