/* A user-defined extractor: one instance for each extent, which reads the bytes of the file as it likes. */
#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "formats/reader.h"
#include "formats/user_object.h"
#include "partition/window.h"

typedef struct UserReader {
    Reader reader;
    UserObject object;
    InputFile file;
    int fd;
    Compression compression;
    Decompressor *decompressor;
    uint64_t unpacked; /* the bytes that it has given */
    uint64_t length;   /* of the unpacked file, or UINT64_MAX until its end has been seen */
} UserReader;

static Reader *user_create(const ReadSpec *spec) {
    UserReader *self = memory_zeroed(sizeof *self);
    *self = (UserReader){{&user_reader_type, spec}, .fd = -1};
    return &self->reader;
}

static void close_file(UserReader *self) {
    user_object_close(&self->object);
    decompressor_free(self->decompressor);
    self->decompressor = NULL;
    if (self->fd >= 0) close(self->fd);
    self->fd = -1;
}

static void user_destroy(Reader *reader) {
    close_file((UserReader *)reader);
    memory_free(reader);
}

static Status user_cut(Reader *reader, const InputFile *file, Cutting cutting, ExtentList *list) {
    uint64_t begin = 0;
    if (!reader->spec->format->is_atomic && !compression_of(file->path.host))
        for (; file->size - begin > cutting.size; begin += cutting.size)
            extents_add(list, (Extent){begin, begin + cutting.size, cutting.size, cutting.file});
    extents_add(list, (Extent){begin, UINT64_MAX, guessed_text_size(file->path.host, file->size - begin),
                               cutting.file});
    return STATUS_OK;
}

static Status unpack(UserReader *self, char *into, size_t size, size_t *got) {
    for (*got = 0; *got < size && self->unpacked < self->length;) {
        size_t more;
        TRY(decompressor_read(self->decompressor, into + *got, size - *got, &more));
        if (more == 0) self->length = self->unpacked;
        *got += more;
        self->unpacked += more;
    }
    return STATUS_OK;
}

/* The only way back is from the start. */
static Status unpack_up_to(UserReader *self, uint64_t offset) {
    if (!self->decompressor || offset < self->unpacked) {
        decompressor_free(self->decompressor);
        self->decompressor =
            decompressor_new(self->compression, self->fd, self->file.path.shown, self->file.size);
        self->unpacked = 0;
    }
    char passed[32 * KIB];
    for (size_t got; self->unpacked < MIN(offset, self->length);)
        TRY(unpack(self, passed, MIN(sizeof passed, offset - self->unpacked), &got));
    return STATUS_OK;
}

static Status read_bytes(void *context, uint64_t offset, char *into, size_t size, size_t *got) {
    UserReader *self = context;
    if (self->compression) {
        TRY(unpack_up_to(self, offset));
        return unpack(self, into, size, got);
    }
    *got = MIN(size, self->length - MIN(offset, self->length));
    return file_read_exactly(self->fd, self->file.path.shown, offset, into, *got);
}

static Status measure(void *context, uint64_t *size) {
    UserReader *self = context;
    if (self->length == UINT64_MAX) TRY(unpack_up_to(self, UINT64_MAX));
    *size = self->length;
    return STATUS_OK;
}

static Status user_start(Reader *reader, const InputFile *file, Extent extent) {
    UserReader *self = (UserReader *)reader;
    close_file(self);
    self->file = *file;
    self->fd = open(file->path.host, O_RDONLY | O_CLOEXEC);
    if (self->fd < 0) return system_error("read", file->path.shown);
    self->compression = compression_of(file->path.host);
    self->length = self->compression ? UINT64_MAX : file->size;
    uint64_t length = MIN(extent.end, file->size) - extent.begin;
    reader->bytes_read += length;
    UserPorts ports = {self, .read = read_bytes, measure, extent.begin, length, extent.end == UINT64_MAX};
    return user_object_open(&self->object, reader->spec->user_code, &ports);
}

static Status user_next(Reader *reader, Arena *scratch, Batch *batch) {
    UserReader *self = (UserReader *)reader;
    const ReadSpec *spec = reader->spec;
    *batch = (Batch){0};
    if (self->object.has_ended) return STATUS_OK;
    Type *types = ARENA_NEW(scratch, Type, spec->column_count);
    for (size_t c = 0; c < spec->column_count; c++)
        if (spec->columns[c].wanted) types[c] = spec->columns[c].type;
    Status status = user_object_run(&self->object, types, spec->column_count, scratch, batch);
    return status.error ? error_in_row(status, 0) : STATUS_OK; /* which names the file */
}

const ReaderType user_reader_type = {user_create, user_destroy, user_cut, user_start, user_next};
