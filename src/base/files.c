#include "base/files.h"

#include <errno.h>
#include <sys/sendfile.h>
#include <unistd.h>

Status file_read_at(int fd, const char *name, uint64_t offset, void *bytes, size_t size, size_t *got) {
    for (*got = 0; *got < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(pread(fd, (char *)bytes + *got, size - *got, offset + *got));
        if (count < 0) return system_error("read", name);
        if (count == 0) break;
        *got += count;
    }
    return STATUS_OK;
}

Status file_read_exactly(int fd, const char *name, uint64_t offset, void *bytes, size_t size) {
    size_t got;
    TRY(file_read_at(fd, name, offset, bytes, size, &got));
    return got == size ? STATUS_OK : run_error("'%s' became shorter while it was read", name);
}

Status file_write_at(int fd, const char *name, uint64_t offset, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(pwrite(fd, (const char *)bytes + done, size - done, offset + done));
        if (count < 0) return system_error("write", name);
        done += count;
    }
    return STATUS_OK;
}

Status file_sync_and_close(int fd, const char *name) {
    Status status = fsync(fd) == 0 ? STATUS_OK : system_error("write", name);
    return close(fd) == 0 ? status : status_first(status, system_error("write", name));
}

Status file_copy(int from, int to, const char *name) {
    ssize_t sent;
    while ((sent = TEMP_FAILURE_RETRY(sendfile(to, from, NULL, 64 * MIB))) > 0) continue;
    return sent < 0 ? system_error("write", name) : STATUS_OK;
}
