#include "cluster/user_code.h"

#include <limits.h>
#include <stdlib.h>

#include "base/spill.h"
#include "cluster/task.h"
#include "cluster/worker.h"
#include "dotnet/runtime.h"

/* Rows may be spilled while user code has another working directory, so their folder must be absolute. */
Status user_code_load(Cluster *cluster, const char *request, Buffer *reply __attribute__((unused))) {
    static char folder[PATH_MAX];
    if (spill_folder() != folder && !realpath(spill_folder(), folder))
        return status_hint(system_error("make a folder for user code in", spill_folder()),
                           "name another with --temp-dir");
    spill_set_folder(folder);
    return dotnet_load(request, folder, cluster->rank == 0);
}

Status user_code_send(Cluster *cluster, const LogicalPlan *plan) {
    if (plan->dotnet.size == 0) return STATUS_OK;
    Buffer request = {0}, replies = {0};
    buffer_append(&request, plan->dotnet.bytes, plan->dotnet.size);
    Status status = worker_lead_task(cluster, TASK_LOAD_USER_CODE, &request, &replies);
    buffer_free(&request);
    buffer_free(&replies);
    return status;
}
