#include "formats/direct_writes.h"

#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"

#define SLOT_BYTES (2 * MIB)
enum { SLOTS = DIRECT_WRITES_BYTES / SLOT_BYTES };
enum { HEAD, PAGES, TAIL, REQUESTS };

/* One stretch of the file. Its bytes stand in memory as they will in their pages. */
typedef struct Slot {
    char *pages;
    uint64_t offset; /* of `pages` in the file */
    size_t first, end;
    struct aiocb requests[REQUESTS]; /* those of no bytes are not under way */
} Slot;

struct DirectWrites {
    int fd, direct_fd;
    const char *name;
    size_t page;
    char *memory;
    Slot slots[SLOTS], *filling;
};

DirectWrites *direct_writes_new(int fd, const char *path, const char *name) {
    struct statfs about;
    if (fstatfs(fd, &about) != 0 || (about.f_type != EXT4_SUPER_MAGIC && about.f_type != XFS_SUPER_MAGIC))
        return NULL;
    int direct_fd = open(path, O_WRONLY | O_DIRECT | O_CLOEXEC);
    if (direct_fd < 0) return NULL;
    size_t page = MAX(getpagesize(), about.f_bsize);
    DirectWrites *writes = memory_alloc(sizeof *writes);
    *writes = (DirectWrites){
        fd, direct_fd, name, page, memory_alloc(DIRECT_WRITES_BYTES + page), .filling = writes->slots};
    for (size_t s = 0; s < SLOTS; s++)
        writes->slots[s].pages = writes->memory + -(uintptr_t)writes->memory % page + s * SLOT_BYTES;
    return writes;
}

/* What a request leaves unwritten is written in the usual way, which also finds the error if there is one. */
static Status write_rest(const DirectWrites *writes, struct aiocb *request, size_t done) {
    size_t size = request->aio_nbytes;
    request->aio_nbytes = 0;
    return file_write_at(writes->fd, writes->name, request->aio_offset + done,
                         (const char *)request->aio_buf + done, size - done);
}

static Status start_slot(const DirectWrites *writes, Slot *slot) {
    size_t first_whole = MIN(round_up(slot->first, writes->page), slot->end);
    size_t cuts[] = {slot->first, first_whole, MAX(slot->end - slot->end % writes->page, first_whole),
                     slot->end};
    slot->first = slot->end = 0;
    for (size_t r = 0; r < REQUESTS; r++) {
        struct aiocb *request = &slot->requests[r];
        *request = (struct aiocb){.aio_fildes = r == PAGES ? writes->direct_fd : writes->fd,
                                  .aio_offset = (off_t)(slot->offset + cuts[r]),
                                  .aio_buf = slot->pages + cuts[r],
                                  .aio_nbytes = cuts[r + 1] - cuts[r],
                                  .aio_sigevent.sigev_notify = SIGEV_NONE};
        if (request->aio_nbytes > 0 && aio_write(request) != 0) TRY(write_rest(writes, request, 0));
    }
    return STATUS_OK;
}

/* Returns the bytes that it wrote. */
static size_t await_request(struct aiocb *request) {
    if (request->aio_nbytes == 0) return 0;
    while (aio_error(request) == EINPROGRESS) aio_suspend(&(const struct aiocb *){request}, 1, NULL);
    ssize_t written = aio_return(request);
    return MAX(written, 0);
}

static Status await_slot(const DirectWrites *writes, Slot *slot) {
    for (struct aiocb *request = slot->requests; request < slot->requests + REQUESTS; request++)
        TRY(write_rest(writes, request, await_request(request)));
    return STATUS_OK;
}

static Status next_slot(DirectWrites *writes) {
    TRY(start_slot(writes, writes->filling));
    if (++writes->filling == writes->slots + SLOTS) writes->filling = writes->slots;
    return await_slot(writes, writes->filling);
}

Status direct_writes_add(DirectWrites *writes, uint64_t offset, const char *bytes, size_t size) {
    const Slot *last = writes->filling;
    if (last->end > 0 && last->offset + last->end != offset) TRY(next_slot(writes));
    for (size_t taken; size > 0; offset += taken, bytes += taken, size -= taken) {
        Slot *slot = writes->filling;
        if (slot->end == 0) {
            slot->first = slot->end = offset % writes->page;
            slot->offset = offset - slot->first;
        }
        taken = MIN(size, SLOT_BYTES - slot->end);
        memcpy(slot->pages + slot->end, bytes, taken);
        if ((slot->end += taken) == SLOT_BYTES) TRY(next_slot(writes));
    }
    return STATUS_OK;
}

Status direct_writes_finish(DirectWrites *writes) {
    for (size_t s = 0; s < SLOTS; s++) TRY(next_slot(writes));
    return STATUS_OK;
}

void direct_writes_free(DirectWrites *writes) {
    if (!writes) return;
    for (size_t s = 0; s < SLOTS; s++)
        for (size_t r = 0; r < REQUESTS; r++) await_request(&writes->slots[s].requests[r]);
    close(writes->direct_fd);
    memory_free(writes->memory);
    memory_free(writes);
}
