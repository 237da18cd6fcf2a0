#include "cluster/hosts.h"

#include <errno.h>
#include <unistd.h>

#include "base/process.h"
#include "cluster/task.h"
#include "cluster/worker.h"

static Status unseen(const char *data_root, const char *path) {
    const char *cause = strerror(errno);
    size_t length = strlen(data_root);
    Status status =
        strncmp(path, data_root, length) == 0 && path[length] == '/'
            ? run_error("the host %s does not see the data root '%s': looking for '%s' there gives: %s",
                        host_name(), data_root, path + length + 1, cause)
            : run_error("the host %s does not see '%s': %s", host_name(), path, cause);
    return status_hint(status,
                       "every host needs the job's folders on a shared file system, at the same paths");
}

/* The request is the data root and then paths, each with its NUL, and one more NUL. */
Status hosts_see_paths(Cluster *cluster, const char *request, Buffer *reply) {
    (void)cluster, (void)reply;
    for (const char *path = request + strlen(request) + 1; *path; path += strlen(path) + 1)
        if (access(path, F_OK) != 0) return unseen(request, path);
    return STATUS_OK;
}

static void add_path(Buffer *request, const char *path) {
    if (path) buffer_append(request, path, strlen(path) + 1);
}

Status hosts_check(Cluster *cluster, const LogicalPlan *plan, const Commit *commit, const char *own_file) {
    if (!cluster->has_several_hosts) return STATUS_OK;
    Buffer request = {0}, replies = {0};
    add_path(&request, commit->data_root);
    for (size_t i = 0; i < plan->rel_count; i++) {
        const Rel *rel = plan->rels[i];
        if (rel->kind == REL_EXTRACT && rel->extract.file_count > 0)
            add_path(&request, rel->extract.files->path.host);
        if (rel->kind == REL_OUTPUT) add_path(&request, commit->outputs[rel->id].pending);
    }
    add_path(&request, own_file);
    add_path(&request, "");
    Status status = worker_lead_task(cluster, TASK_SEE_PATHS, &request, &replies);
    buffer_free(&request);
    buffer_free(&replies);
    return status;
}
