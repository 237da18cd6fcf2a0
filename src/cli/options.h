/* The command line. */
#pragma once

#include "base/arena.h"
#include "cluster/cluster.h"
#include "partition/paths.h"

typedef enum Action {
    ACTION_RUN,
    ACTION_CHECK,
    ACTION_EXPLAIN,
    ACTION_LSP,
    ACTION_HELP,
    ACTION_VERSION
} Action;

typedef struct Options {
    Action action;
    const char *script, *data_root, *stats_path, *report_path, *checkpoint, *flow;
    const char **params, **references;
    size_t param_count, reference_count;
    Mount *mounts;
    size_t mount_count;
    uint64_t extent_size; /* or 0 */
    bool quiet, debug;
    ClusterOptions cluster;
} Options;

extern const char options_help[];

MUST_USE Status options_parse(int argc, char **argv, Arena *arena, Options *options);
