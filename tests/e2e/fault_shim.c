/* Preloaded by test_commit.py. It counts the calls that change a test's files, and makes one of them go
 * wrong.
 *
 * FAULT_ROOT is the test's folder. FAULT_CALLS lists the calls to count. At call number FAULT_AT the process
 * raises the signal FAULT_SIGNAL; or without that, the call fails with FAULT_ERRNO. No file can be
 * opened for writing in the folder FAULT_READ_ONLY, even by root. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int setting(const char *name) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

static bool is_under(const char *path, const char *folder_setting) {
    const char *folder = getenv(folder_setting);
    return folder && strncmp(path, folder, strlen(folder)) == 0;
}

/* `path` is NULL for a call that only the engine makes. */
static bool fails(const char *call, const char *path) {
    static int count;
    const char *calls = getenv("FAULT_CALLS");
    if (!calls || !strstr(calls, call) || (path && !is_under(path, "FAULT_ROOT"))) return false;
    if (++count != setting("FAULT_AT")) return false;
    if (setting("FAULT_SIGNAL")) return raise(setting("FAULT_SIGNAL")) != 0;
    errno = setting("FAULT_ERRNO");
    return true;
}

#define CALL(name, path, ...) \
    (fails(" " #name " ", path) ? -1 : ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))(__VA_ARGS__))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int rename(const char *from, const char *to) { return CALL(rename, to, from, to); }
int link(const char *from, const char *to) { return CALL(link, to, from, to); }
int unlink(const char *path) { return CALL(unlink, access(path, F_OK) == 0 ? path : "", path); }
int mkdir(const char *path, mode_t mode) { return CALL(mkdir, path, path, mode); }
int rmdir(const char *path) { return CALL(rmdir, path, path); }
int fsync(int fd) { return CALL(fsync, NULL, fd); }
int fdatasync(int fd) { return CALL(fdatasync, NULL, fd); }
ssize_t pwrite(int fd, const void *bytes, size_t size, off_t at) {
    return CALL(pwrite, NULL, fd, bytes, size, at);
}
ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t at) { /* SQLite's */
    return CALL(pwrite64, NULL, fd, bytes, size, at);
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if ((flags & O_ACCMODE) == O_RDONLY || !is_under(path, "FAULT_READ_ONLY"))
        return openat(AT_FDCWD, path, flags, mode);
    errno = EROFS;
    return -1;
}
int open64(const char *path, int flags, ...) __attribute__((alias("open")));
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
