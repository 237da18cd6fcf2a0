#include "formats/shared_file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"

#define UNKNOWN UINT64_MAX
#define WRITE_SIZE (256 * KIB)
#define WRITEBACK_SIZE (8 * MIB)
#define MOST_WAITING (32 * MIB)

typedef struct Note {
    enum { PART_SIZE, PART_OFFSET } kind;
    uint32_t part;
    uint64_t bytes;
} Note;

/* A part of this rank's that is not yet all written. */
typedef struct Part {
    struct Part *next;
    size_t index;
    Buffer waiting;
    uint64_t written;
} Part;

struct SharedFile {
    SharedFileSpec spec;
    int fd; /* -1 until there is something to write */
    bool needs_locks;
    uint64_t written,
        written_back; /* bytes that this rank wrote; the offset up to which the disk was started */

    Part *first, *last; /* in order */
    Part *current;      /* the last, until it is ended */
    Part *spare;
    size_t waiting;    /* bytes in ended parts */
    uint64_t *offsets; /* of each part, as far as this rank knows */

    /* Rank 0 only */
    uint64_t *sizes;
    size_t next_to_place;
    uint64_t next_offset;
};

static uint64_t *unknowns(size_t count) {
    return memset(memory_alloc(count * sizeof(uint64_t)), 0xFF, count * sizeof(uint64_t));
}

SharedFile *shared_file_new(const SharedFileSpec *spec) {
    SharedFile *file = memory_alloc(sizeof *file);
    *file = (SharedFile){.spec = *spec, .fd = -1, .offsets = unknowns(spec->part_count + 1)};
    file->offsets[0] = 0;
    if (spec->exchange->rank == 0) file->sizes = unknowns(spec->part_count + 1);
    return file;
}

static void free_parts(Part *part) {
    for (Part *next; part; part = next) {
        next = part->next;
        buffer_free(&part->waiting);
        memory_free(part);
    }
}

void shared_file_free(SharedFile *file) {
    if (!file) return;
    if (file->fd >= 0) close(file->fd);
    free_parts(file->first);
    free_parts(file->spare);
    memory_free(file->offsets);
    memory_free(file->sizes);
    memory_free(file);
}

static Status open_file(SharedFile *file) {
    file->fd = open(file->spec.path, O_WRONLY | O_CLOEXEC);
    if (file->fd < 0) return system_error("write", file->spec.name);
    struct statfs about;
    file->needs_locks = fstatfs(file->fd, &about) == 0 && about.f_type == NFS_SUPER_MAGIC;
    return STATUS_OK;
}

/* An NFS client writes back whole pages, over its neighbours' bytes, unless it holds a lock on its range. */
static Status lock_range(const SharedFile *file, short type, uint64_t offset, size_t size) {
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = size};
    if (!file->needs_locks || fcntl(file->fd, F_SETLKW, &range) == 0) return STATUS_OK;
    return system_error("lock", file->spec.name);
}

static Status write_waiting(SharedFile *file, Part *part) {
    uint64_t offset = file->offsets[part->index] + part->written;
    size_t size = part->waiting.size;
    if (size == 0) return STATUS_OK;
    if (file->fd < 0) TRY(open_file(file));
    TRY(lock_range(file, F_WRLCK, offset, size));
    TRY(status_first(file_write_at(file->fd, file->spec.name, offset, part->waiting.bytes, size),
                     lock_range(file, F_UNLCK, offset, size)));
    part->written += size;
    part->waiting.size = 0;
    if (part->waiting.capacity > file->spec.memory) buffer_free(&part->waiting);
    file->written += size;
    /* Start the disk now, so that the sync at the end finds little left to do. */
    if (offset >= file->written_back + WRITEBACK_SIZE) {
        sync_file_range(file->fd, file->written_back, offset - file->written_back, SYNC_FILE_RANGE_WRITE);
        file->written_back = offset;
    }
    return STATUS_OK;
}

/* An empty part needs no offset, and is not sent one. */
static Status write_ended_parts(SharedFile *file) {
    for (Part *part; (part = file->first) && part != file->current;) {
        size_t size = part->waiting.size;
        if (size > 0 && file->offsets[part->index] == UNKNOWN) break;
        TRY(write_waiting(file, part));
        file->waiting -= size;
        file->first = part->next;
        part->next = file->spare;
        file->spare = part;
    }
    return STATUS_OK;
}

static void send_note(const SharedFile *file, int to, Note note) {
    file->spec.exchange->send(file->spec.exchange, to, file->spec.channel, &note, sizeof note);
}

static void place_parts(SharedFile *file, Note ended) {
    file->sizes[ended.part] = ended.bytes;
    while (file->sizes[file->next_to_place] != UNKNOWN) {
        file->next_offset += file->sizes[file->next_to_place++];
        size_t part = file->next_to_place;
        file->offsets[part] = file->next_offset;
        if (part < file->spec.part_count && file->spec.owners[part] != 0 && file->sizes[part] != 0)
            send_note(file, (int)file->spec.owners[part], (Note){PART_OFFSET, part, file->next_offset});
    }
}

Status shared_file_receive(SharedFile *file, const char *message) {
    Note note;
    memcpy(&note, message, sizeof note);
    if (note.kind == PART_SIZE)
        place_parts(file, note);
    else
        file->offsets[note.part] = note.bytes;
    return write_ended_parts(file);
}

void shared_file_begin_part(SharedFile *file, size_t index) {
    Part *part = file->spare ? file->spare : memory_zeroed(sizeof *part);
    file->spare = part->next;
    *part = (Part){.index = index, .waiting = part->waiting};
    *(file->first ? &file->last->next : &file->first) = part;
    file->last = file->current = part;
}

Buffer *shared_file_buffer(SharedFile *file) { return &file->current->waiting; }

Status shared_file_offer(SharedFile *file) {
    Part *part = file->current;
    size_t most_waiting = MIN(MOST_WAITING, file->spec.memory);
    while (file->offsets[part->index] == UNKNOWN && file->waiting + part->waiting.size > most_waiting)
        TRY(file->spec.exchange->wait(file->spec.exchange));
    bool is_due =
        file->offsets[part->index] != UNKNOWN && part->waiting.size >= MIN(WRITE_SIZE, most_waiting / 2);
    return is_due ? write_waiting(file, part) : STATUS_OK;
}

Status shared_file_end_part(SharedFile *file) {
    Part *part = file->current;
    file->current = NULL;
    file->waiting += part->waiting.size;
    Note note = {PART_SIZE, part->index, part->written + part->waiting.size};
    if (file->spec.exchange->rank == 0)
        place_parts(file, note);
    else
        send_note(file, 0, note);
    return write_ended_parts(file);
}

Status shared_file_finish(SharedFile *file, uint64_t *bytes_written) {
    while (file->first) TRY(file->spec.exchange->wait(file->spec.exchange));
    *bytes_written = file->written;
    int fd = file->fd;
    file->fd = -1;
    return fd < 0 ? STATUS_OK : file_sync_and_close(fd, file->spec.name);
}
