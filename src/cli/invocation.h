/* One run of the program, as rank 0 sees it. */
#pragma once

#include "bind/bind.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cluster/coordinator.h"

typedef struct Invocation {
    Arena arena;
    Options options;
    Cluster *cluster; /* NULL where no MPI is needed */
    Script script;
    BindOptions bind;
    size_t warnings_printed;
    const char **code_files; /* the assemblies and resources that the script names */
    size_t code_file_count;
    Checkpoint *checkpoint; /* or NULL */
    uint64_t fingerprint;   /* of the first plan that ran: a later start finds the checkpoint by it */
    uint64_t request;       /* see JobStart */
    bool has_run;
    Job job;
    JobHistory history;
    ProgressLine progress;
    enum { ACCOUNTS_UNTRIED, ACCOUNTS_REFUSED, ACCOUNTS_STARTED } accounts;
} Invocation;

/* messages.c. `place` may be empty. */
void compose_message(const Invocation *call, const char *severity, const char *place, SourcePos pos,
                     const char *message, const char *hint, Buffer *out);
void print_message(Invocation *call, const char *severity, const char *place, SourcePos pos,
                   const char *message, const char *hint);
void print_note(Invocation *call, const char *note);

/* compile.c. A script may be compiled more than once. */
MUST_USE Status find_folders(Invocation *call);
MUST_USE Status prepare_to_compile(Invocation *call);
MUST_USE Status compile(Invocation *call, LogicalPlan *plan);

/* restart.c. Opens the checkpoint, and either goes on from it, with the plan as it first was, or starts it
 * anew. */
MUST_USE Status use_checkpoint(Invocation *call, LogicalPlan *plan, bool *has_committed);

/* accounts.c: the files of --stats and --report. The first two fail if one would overwrite a file of the
 * job's. Check the plan before the rewrites, which rule files out. */
MUST_USE Status accounts_check(Invocation *call, const LogicalPlan *plan);
MUST_USE Status accounts_start(Invocation *call, const LogicalPlan *plan);
void accounts_finish(Invocation *call, Status status);

/* stats.c and report.c. There is no ending while the job runs. */
typedef struct Ending {
    const Error *error; /* or NULL */
} Ending;
#define STATS_OPENING "{\"rank_count\": "
#define REPORT_OPENING "<!DOCTYPE html>\n<html lang='en'><head><meta name='generator' content='usql-mpi'>"
void stats_compose(const Invocation *call, const Ending *ending, Buffer *out);
void report_compose(const Invocation *call, const Ending *ending, Buffer *out);
