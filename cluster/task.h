/* Work other than a stage that rank 0 gives to all ranks, itself included. */
#pragma once

#include "cluster/cluster.h"
#include "plan/notes.h"

typedef enum TaskKind {
    TASK_SEE_PATHS = 1,
    TASK_SAVE_STORES,
    TASK_LOAD_STORES,
    TASK_LOAD_USER_CODE
} TaskKind;

/* One rank's part. It sends no messages, but may add notes to its reply. */
typedef Status Task(Cluster *cluster, const char *request, Buffer *reply);
Task hosts_see_paths, checkpoint_save_stores, checkpoint_load_stores, user_code_load;

/* A failure is that of the lowest rank. */
MUST_USE Status worker_lead_task(Cluster *cluster, TaskKind kind, Buffer *request, Buffer *replies);
