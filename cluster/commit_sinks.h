/* The sinks of a flow that are more than one table in one file: files of several tables, databases and
 * commands.
 *
 * All ranks write each table into the sink's hidden folder. After the last stage, rank 0 takes the steps that
 * can be undone: it joins the tables of files, and loads each database in a transaction that it leaves open.
 * Then it runs the commands. The databases commit as the job does, just after the files are renamed. */
#pragma once

#include "bind/flow.h"
#include "cluster/commit.h"

typedef struct PendingSink {
    const FlowSink *sink;
    const Rel *rel;              /* the output of its first table */
    const char *target, *folder; /* with no links; and the hidden one */
    size_t table_count;
    const char **tables; /* their files, in the script's order */
    PendingOutput whole; /* those joined, if they are shares */
} PendingSink;

/* commit_sinks.c */
static inline bool output_waits_for_sink(const OutputRel *output) {
    return output->sink && (output->format.is_share || output->sink->kind == SINK_SQLITE ||
                            output->sink->kind == SINK_COMMAND);
}
MUST_USE Status sinks_create_output(Commit *commit, const Rel *rel);
/* Finds, before any work, the databases that are none. */
MUST_USE Status sinks_check(const Commit *commit);
/* All but the commit of the databases. */
MUST_USE Status sinks_deliver(Commit *commit);

/* commit_sqlite.c */
MUST_USE Status database_check(const PendingSink *sink);
MUST_USE Status databases_load(Commit *commit);
MUST_USE Status databases_commit(Commit *commit);
/* Rolls back what has not committed. */
void databases_close(Commit *commit);

/* commit_command.c. Waits for the command, which runs in `folder` and reads the file `input`. */
MUST_USE Status command_run(const FlowSink *sink, const char *folder, const char *input);
/* Passes a stop on to the command that is running. Safe in a signal handler. */
void command_stop(void);
