#include "base/folders.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *folder_of(const char *path, Arena *arena) { return dirname(arena_string(arena, path)); }

const char *folder_of_user(const char *variable, const char *under_home, Arena *arena) {
    const char *named = getenv(variable), *home = getenv("HOME");
    if (named && *named == '/') return arena_printf(arena, "%s/usql-mpi", named);
    return home && *home == '/' ? arena_printf(arena, "%s/%s/usql-mpi", home, under_home) : NULL;
}

bool folder_make(const char *path, unsigned mode, bool *is_new) {
    bool is_made = mkdir(path, mode) == 0;
    if (!is_made && errno == ENOENT) {
        Arena arena = {0};
        const char *parent = folder_of(path, &arena);
        is_made = strcmp(parent, path) != 0 && folder_make(parent, mode, NULL) && mkdir(path, mode) == 0;
        arena_free(&arena);
    }
    if (is_new) *is_new = is_made;
    return is_made || errno == EEXIST;
}

bool folder_sync(const char *path) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) return errno == EACCES;
    bool has_failed = fsync(fd) != 0 && errno == EIO;
    close(fd);
    return !has_failed;
}

/* readdir and nftw would call malloc. The buffer is small, as a handler's stack may be. */
void folder_empty(int parent, const char *name, int levels) {
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0) return;
    _Alignas(struct dirent64) char entries[2 * sizeof(struct dirent64)];
    for (ssize_t size; (size = getdents64(fd, entries, sizeof entries)) > 0;) {
        for (const char *at = entries; at < entries + size; at += ((const struct dirent64 *)at)->d_reclen) {
            const char *child = at + offsetof(struct dirent64, d_name);
            if (strcmp(child, ".") != 0 && strcmp(child, "..") != 0) folder_remove(fd, child, levels - 1);
        }
    }
    close(fd);
}

void folder_remove(int parent, const char *name, int levels) {
    if (unlinkat(parent, name, 0) == 0 || levels == 0) return;
    folder_empty(parent, name, levels);
    unlinkat(parent, name, AT_REMOVEDIR);
}
