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
#include "base/process.h"

/* The unit in which space is used again. Punching holes instead would wait for the disk at each. */
#define SEGMENT (1 * MIB)
#define WRITE_SIZE (256 * KIB)
/* Blocks are compact already. Looking harder for matches takes longer than all the rest of a job. */
enum { LEVEL = -50 };

static struct {
    const char *folder;
    int fd;
    ZSTD_CCtx *compressor; /* NULL while there is no file */
    ZSTD_DCtx *decompressor;
    uint64_t size;
    uint64_t tail_offset, room_end; /* what is left of the segment that is being filled */
    Buffer tail;                    /* whole frames that are not written yet */
    Buffer incoming;
    Buffer users;  /* uint32_t for each segment: its frames, and one more while it is being filled */
    Buffer unused; /* uint64_t: offsets of segments that have none */
    uint64_t frame_count;
    SpillTotals totals;
} file;

void spill_set_folder(const char *folder) { file.folder = folder; }

const char *spill_folder(void) {
    const char *name = file.folder ? file.folder : getenv("TMPDIR");
    return name && *name ? name : "/var/tmp";
}

static Status folder_error(const char *action, const char *cause) {
    return status_hint(run_error("cannot %s the temporary folder '%s' on host %s: %s", action, spill_folder(),
                                 host_name(), cause),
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
    file.fd = open_unnamed(spill_folder());
    if (file.fd < 0) return folder_error("make a file in", strerror(errno));
    file.compressor = ZSTD_createCCtx();
    file.decompressor = ZSTD_createDCtx();
    if (file.compressor && file.decompressor) return STATUS_OK;
    return run_error("the system is out of memory");
}

static Status flush_tail(void) {
    TRY(as_folder_error(file_write_at(file.fd, "", file.tail_offset, file.tail.bytes, file.tail.size),
                        "write to"));
    file.tail_offset += file.tail.size;
    file.tail.size = 0;
    return STATUS_OK;
}

static uint32_t *users_of(uint64_t offset) { return (uint32_t *)file.users.bytes + offset / SEGMENT; }

static void leave_segment(uint64_t offset) {
    if (--*users_of(offset) == 0)
        buffer_append(&file.unused, &(uint64_t){offset - offset % SEGMENT}, sizeof offset);
}

/* A frame that is larger than a segment has several, at the end of the file. */
static void start_segment(size_t frame_size) {
    if (file.room_end > 0) leave_segment(file.room_end - 1);
    if (frame_size <= SEGMENT && file.unused.size > 0) {
        file.unused.size -= sizeof(uint64_t);
        file.tail_offset = load_u64(file.unused.bytes + file.unused.size);
    } else {
        file.tail_offset = file.size;
        file.size += round_up(frame_size, SEGMENT);
    }
    file.room_end = file.tail_offset + round_up(frame_size, SEGMENT);
    while (file.users.size < file.size / SEGMENT * sizeof(uint32_t))
        buffer_append(&file.users, &(uint32_t){0}, sizeof(uint32_t));
    ++*users_of(file.room_end - 1);
}

/* The frame stands after the tail, and is to be the last part of it. */
static Status place_frame(size_t size) {
    size_t start = file.tail.size;
    if (file.tail_offset + start + size > file.room_end) {
        TRY(flush_tail());
        memmove(file.tail.bytes, file.tail.bytes + start, size);
        start_segment(size);
    }
    file.tail.size += size;
    Status status = file.tail.size >= WRITE_SIZE ? flush_tail() : STATUS_OK;
    if (status.error) file.tail.size -= size;
    if (file.tail.size == 0 && file.tail.capacity > 4 * SEGMENT) buffer_free(&file.tail);
    return status;
}

#define FOR_EACH_SEGMENT(at, frame)                               \
    for (uint64_t at = (frame).offset - (frame).offset % SEGMENT; \
         (at) < (frame).offset + (frame).compressed_size; (at) += SEGMENT)

Status spill_write(const void *bytes, size_t size, SpillFrame *frame) {
    if (!file.compressor) TRY(open_file());
    size_t room = ZSTD_compressBound(size);
    size_t compressed =
        ZSTD_compressCCtx(file.compressor, buffer_reserve(&file.tail, room), room, bytes, size, LEVEL);
    if (ZSTD_isError(compressed)) return folder_error("write to", ZSTD_getErrorName(compressed));
    TRY(place_frame(compressed));
    *frame = (SpillFrame){file.tail_offset + file.tail.size - compressed, compressed, size};
    FOR_EACH_SEGMENT(at, *frame)++ *users_of(at);
    file.frame_count++;
    file.totals.bytes += size;
    file.totals.compressed_bytes += compressed;
    return STATUS_OK;
}

Status spill_read(SpillFrame frame, void *bytes) {
    bool is_written = frame.offset < file.tail_offset || frame.offset >= file.tail_offset + file.tail.size;
    char *from = is_written ? buffer_reserve(&file.incoming, frame.compressed_size)
                            : file.tail.bytes + (frame.offset - file.tail_offset);
    errno = EIO; /* what a short file comes to */
    if (is_written)
        TRY(as_folder_error(file_read_exactly(file.fd, "", frame.offset, from, frame.compressed_size),
                            "read from"));
    size_t size = ZSTD_decompressDCtx(file.decompressor, bytes, frame.size, from, frame.compressed_size);
    if (file.incoming.capacity > 4 * SEGMENT) buffer_free(&file.incoming);
    return size == frame.size ? STATUS_OK : folder_error("read from", "the data has changed");
}

void spill_release(SpillFrame frame) {
    if (--file.frame_count == 0 && ftruncate(file.fd, 0) == 0) {
        file.size = file.tail_offset = file.room_end = 0;
        file.tail.size = file.users.size = file.unused.size = 0;
        return;
    }
    /* No other large frame will have its segments. Where there are no holes, its space comes back with the
     * last. */
    if (frame.compressed_size > SEGMENT)
        fallocate(file.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)frame.offset,
                  (off_t)frame.compressed_size);
    FOR_EACH_SEGMENT(at, frame) leave_segment(at);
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
    buffer_free(&file.users);
    buffer_free(&file.unused);
    memset(&file, 0, sizeof file);
}
