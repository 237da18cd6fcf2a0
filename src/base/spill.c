#include "base/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#include "base/buffer.h"
#include "base/files.h"

#define SEGMENT (256 * KIB) /* the unit in which space is given back, and the least size of a write */
/* Blocks are compact already. A level that looks harder for matches takes longer than all the rest of a job.
 */
enum { LEVEL = -50 };

static struct {
    const char *folder;
    int fd;
    ZSTD_CCtx *compressor; /* NULL while there is no file */
    ZSTD_DCtx *decompressor;
    uint64_t written; /* the size of the file */
    Buffer tail;      /* whole frames that follow it */
    Buffer incoming;
    Buffer live; /* uint32_t for each segment: its bytes that are not released */
    uint64_t frame_count;
    SpillTotals totals;
} file;

void spill_set_folder(const char *folder) { file.folder = folder; }

static const char *folder_name(void) {
    const char *name = file.folder ? file.folder : getenv("TMPDIR");
    return name && *name ? name : "/var/tmp";
}

static Status folder_error(const char *action, const char *cause) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    return status_hint(
        run_error("cannot %s the temporary folder '%s' on host %s: %s", action, folder_name(), host, cause),
        "give --temp-dir a folder with room that every host has, or raise --memory");
}

/* For a call that failed with errno set. */
static Status as_folder_error(Status status, const char *action) {
    if (!status.error) return status;
    const char *cause = strerror(errno);
    status_free(status);
    return folder_error(action, cause);
}

/* NFS has no O_TMPFILE: there the file has a name for a moment. */
static int open_unnamed(const char *folder) {
    int fd = open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0 || (errno != EOPNOTSUPP && errno != EISDIR)) return fd;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.usql-mpi-XXXXXX", folder);
    fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0) unlink(path);
    return fd;
}

static Status open_file(void) {
    file.fd = open_unnamed(folder_name());
    if (file.fd < 0) return folder_error("make a file in", strerror(errno));
    file.compressor = ZSTD_createCCtx();
    file.decompressor = ZSTD_createDCtx();
    if (file.compressor && file.decompressor) return STATUS_OK;
    return run_error("the system is out of memory");
}

static Status flush_tail(void) {
    TRY(as_folder_error(file_write_at(file.fd, "", file.written, file.tail.bytes, file.tail.size),
                        "write to"));
    file.written += file.tail.size;
    file.tail.size = 0;
    if (file.tail.capacity > 16 * SEGMENT) buffer_free(&file.tail);
    return STATUS_OK;
}

static uint32_t bytes_in_segment(SpillFrame frame, uint64_t segment) {
    return MIN(frame.offset + frame.compressed_size, (segment + 1) * SEGMENT) -
           MAX(frame.offset, segment * SEGMENT);
}

static uint32_t *live_bytes(uint64_t segment) {
    while (file.live.size <= segment * sizeof(uint32_t))
        buffer_append(&file.live, &(uint32_t){0}, sizeof(uint32_t));
    return (uint32_t *)file.live.bytes + segment;
}

Status spill_write(const void *bytes, size_t size, SpillFrame *frame) {
    if (!file.compressor) TRY(open_file());
    size_t room = ZSTD_compressBound(size), start = file.tail.size;
    size_t compressed =
        ZSTD_compressCCtx(file.compressor, buffer_reserve(&file.tail, room), room, bytes, size, LEVEL);
    if (ZSTD_isError(compressed)) return folder_error("write to", ZSTD_getErrorName(compressed));
    SpillFrame added = {file.written + start, compressed, size};
    file.tail.size += compressed;
    Status status = file.tail.size >= SEGMENT ? flush_tail() : STATUS_OK;
    if (status.error) {
        file.tail.size = start;
        return status;
    }
    for (uint64_t segment = added.offset / SEGMENT; segment * SEGMENT < added.offset + compressed; segment++)
        *live_bytes(segment) += bytes_in_segment(added, segment);
    file.frame_count++;
    file.totals.bytes += size;
    file.totals.compressed_bytes += compressed;
    *frame = added;
    return STATUS_OK;
}

Status spill_read(SpillFrame frame, void *bytes) {
    bool is_written = frame.offset < file.written;
    char *from = is_written ? buffer_reserve(&file.incoming, frame.compressed_size)
                            : file.tail.bytes + (frame.offset - file.written);
    errno = EIO; /* what a short file comes to */
    if (is_written)
        TRY(as_folder_error(file_read_exactly(file.fd, "", frame.offset, from, frame.compressed_size),
                            "read from"));
    size_t size = ZSTD_decompressDCtx(file.decompressor, bytes, frame.size, from, frame.compressed_size);
    if (file.incoming.capacity > 16 * SEGMENT) buffer_free(&file.incoming);
    return size == frame.size ? STATUS_OK : folder_error("read from", "the data has changed");
}

void spill_release(SpillFrame frame) {
    if (--file.frame_count == 0 && ftruncate(file.fd, 0) == 0) {
        file.written = file.tail.size = file.live.size = 0;
        return;
    }
    uint64_t end = frame.offset + frame.compressed_size;
    for (uint64_t segment = frame.offset / SEGMENT; segment * SEGMENT < end; segment++) {
        bool is_dead = (*live_bytes(segment) -= bytes_in_segment(frame, segment)) == 0;
        /* Where the file system cannot make holes, the space comes back with the last frame. */
        if (is_dead)
            fallocate(file.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)(segment * SEGMENT),
                      SEGMENT);
    }
}

SpillTotals spill_take_totals(void) {
    SpillTotals totals = file.totals;
    file.totals = (SpillTotals){0};
    return totals;
}

void spill_close(void) {
    if (file.compressor) close(file.fd);
    ZSTD_freeCCtx(file.compressor);
    ZSTD_freeDCtx(file.decompressor);
    buffer_free(&file.tail);
    buffer_free(&file.incoming);
    buffer_free(&file.live);
    memset(&file, 0, sizeof file);
}
