#include "dotnet/whole_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"

static Status read_open_file(int fd, const char *path, Arena *arena, Bytes *content) {
    struct stat about;
    if (fstat(fd, &about) != 0) return system_error("read", path);
    if (!S_ISREG(about.st_mode)) return run_error("'%s' is not a file", path);
    if (about.st_size > INT32_MAX) return run_error("'%s' is larger than the limit of 2 GB", path);
    TRY(memory_ask(about.st_size, "the files of user code"));
    char *bytes = arena_bytes(arena, about.st_size);
    *content = (Bytes){bytes, about.st_size};
    return file_read_exactly(fd, path, 0, bytes, about.st_size);
}

Status read_whole_file(int folder, const char *path, Arena *arena, Bytes *content) {
    int fd = openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not hold it up */
    if (fd < 0) return system_error("read", path);
    Status status = read_open_file(fd, path, arena, content);
    close(fd);
    return status;
}

Status write_whole_file(int folder, const char *path, Bytes content) {
    int fd = openat(folder, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRWXU);
    if (fd < 0) return system_error("write", path);
    Status status = file_write_at(fd, path, 0, content.at, content.size);
    return close(fd) == 0 || status.error ? status : system_error("write", path);
}
