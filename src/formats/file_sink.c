#include "formats/file_sink.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/files.h"

#define WRITEBACK_SIZE (8 * MIB)
/* So much of each file goes through the cache, so that a small one is at hand for whoever reads it next. */
#define CACHED_BYTES (8 * MIB)
enum { MOST_SYNCED_SINGLY = 32 }; /* for more files, one sync of their file system is faster */

const char *numbered_file_path(const char *start, uint64_t file, Arena *arena) {
    return arena_printf(arena, "%s%" PRIx64, start, file);
}

static const char *path_of_file(const FileSink *sink, uint64_t file, Arena *arena) {
    return sink->is_set ? numbered_file_path(sink->path, file, arena) : sink->path;
}

static void start_direct_writes(FileSink *sink) {
    if (sink->memory < DIRECT_WRITES_BYTES) return;
    Arena arena = {0};
    sink->direct = direct_writes_new(sink->fd, path_of_file(sink, sink->file, &arena), sink->name);
    arena_free(&arena);
}

static Status end_direct_writes(FileSink *sink) {
    if (!sink->direct) return STATUS_OK;
    Status status = direct_writes_finish(sink->direct);
    direct_writes_free(sink->direct);
    sink->direct = NULL;
    return status;
}

static Status close_file(FileSink *sink) {
    if (!sink->is_open) return STATUS_OK;
    TRY(end_direct_writes(sink));
    sink->is_open = false;
    if (sink->files_opened <= MOST_SYNCED_SINGLY) return file_sync_and_close(sink->fd, sink->name);
    return close(sink->fd) == 0 ? STATUS_OK : system_error("write", sink->name);
}

static Status open_file(FileSink *sink, uint64_t file) {
    TRY(close_file(sink));
    Arena arena = {0};
    sink->fd =
        open(path_of_file(sink, file, &arena), O_WRONLY | O_CLOEXEC | (sink->is_set ? O_CREAT : 0), 0666);
    Status status = sink->fd < 0 ? system_error("write", sink->name) : STATUS_OK;
    arena_free(&arena);
    TRY(status);
    sink->is_open = true;
    sink->file = file;
    sink->written_back = 0;
    sink->until_direct = CACHED_BYTES;
    struct statfs about;
    if (sink->files_opened++ == 0)
        sink->needs_locks = fstatfs(sink->fd, &about) == 0 && about.f_type == NFS_SUPER_MAGIC;
    return STATUS_OK;
}

/* An NFS client writes back whole pages, over its neighbours' bytes, unless it holds a lock on its range. */
static Status lock_range(const FileSink *sink, short type, uint64_t offset, size_t size) {
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = size};
    if (!sink->needs_locks || fcntl(sink->fd, F_SETLKW, &range) == 0) return STATUS_OK;
    return system_error("lock", sink->name);
}

static Status write_cached(FileSink *sink, uint64_t offset, const void *bytes, size_t size) {
    TRY(lock_range(sink, F_WRLCK, offset, size));
    Status status = file_write_at(sink->fd, sink->name, offset, bytes, size);
    TRY(status_first(status, lock_range(sink, F_UNLCK, offset, size)));
    /* Start the disk now, so that the sync at the end finds little left to do. */
    if (offset >= sink->written_back + WRITEBACK_SIZE) {
        sync_file_range(sink->fd, sink->written_back, offset - sink->written_back, SYNC_FILE_RANGE_WRITE);
        sink->written_back = offset;
    }
    return STATUS_OK;
}

Status file_sink_write(FileSink *sink, uint64_t file, uint64_t offset, const void *bytes, size_t size) {
    if (size == 0) return STATUS_OK;
    if (!sink->is_open || (sink->is_set && sink->file != file)) TRY(open_file(sink, file));
    sink->written += size;
    if (sink->until_direct > 0 && sink->until_direct <= size) start_direct_writes(sink);
    sink->until_direct -= MIN(sink->until_direct, size);
    return sink->direct ? direct_writes_add(sink->direct, offset, bytes, size)
                        : write_cached(sink, offset, bytes, size);
}

Status file_sink_sync(FileSink *sink) {
    TRY(end_direct_writes(sink));
    if (sink->is_open && sink->files_opened > MOST_SYNCED_SINGLY && syncfs(sink->fd) != 0)
        return system_error("write", sink->name);
    return close_file(sink);
}

void file_sink_free(FileSink *sink) {
    direct_writes_free(sink->direct);
    sink->direct = NULL;
    if (sink->is_open) close(sink->fd);
    sink->is_open = false;
}
