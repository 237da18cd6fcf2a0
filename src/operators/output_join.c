/* A share is a file that has, in place of a tail, a list of its parts and then a ShareEnd. It holds all that
 * the join needs, so one that a checkpoint has saved serves too. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "formats/file_encoder.h"
#include "formats/file_sink.h"
#include "operators/output.h"

#define COPY_BYTES (1 * MIB)

/* It is followed by the index. */
typedef struct ListedPart {
    uint64_t offset, index_size;
} ListedPart;

typedef struct ShareEnd {
    uint64_t begin, end; /* of the parts */
} ShareEnd;

void output_list_parts(const WrittenPart *parts, size_t count, uint64_t end, Buffer *out) {
    for (const WrittenPart *part = parts; part < parts + count; part++) {
        buffer_append(out, &(ListedPart){part->offset, part->index_size}, sizeof(ListedPart));
        buffer_append(out, part->index, part->index_size);
    }
    buffer_append(out, &(ShareEnd){count ? parts->offset : end, end}, sizeof(ShareEnd));
}

typedef struct Joiner {
    FileEncoder encoder;
    FileSink file;
    Arena arena;
    Buffer bytes;
    WrittenPart *parts;
    size_t part_count;
} Joiner;

static Status write_bytes(Joiner *self) {
    size_t size = self->bytes.size;
    self->bytes.size = 0;
    return file_sink_write(&self->file, 0, self->file.written, self->bytes.bytes, size);
}

static Status read_parts(Joiner *self, int fd, ShareEnd *share) {
    const char *name = self->file.name;
    struct stat about;
    if (fstat(fd, &about) != 0) return system_error("write", name);
    uint64_t list_end = about.st_size - sizeof *share;
    TRY(file_read_exactly(fd, name, list_end, share, sizeof *share));
    size_t size = list_end - share->end;
    char *list = arena_bytes(&self->arena, size);
    TRY(file_read_exactly(fd, name, share->end, list, size));
    for (const char *at = list; at < list + size;) {
        ListedPart part;
        memcpy(&part, at, sizeof part);
        at += sizeof part;
        ARENA_PUSH(&self->arena, self->parts, self->part_count,
                   (WrittenPart){self->file.written + part.offset - share->begin, at, part.index_size});
        at += part.index_size;
    }
    return STATUS_OK;
}

static Status add_share(Joiner *self, int fd) {
    ShareEnd share = {0};
    TRY(read_parts(self, fd, &share));
    for (uint64_t at = share.begin; at < share.end; at += COPY_BYTES) {
        size_t size = MIN(share.end - at, COPY_BYTES);
        TRY(file_read_exactly(fd, self->file.name, at, buffer_reserve(&self->bytes, size), size));
        self->bytes.size = size;
        TRY(write_bytes(self));
    }
    return STATUS_OK;
}

static Status join(Joiner *self, const char *const *shares, size_t count) {
    TRY(file_encoder_head(&self->encoder, false, &self->bytes));
    TRY(write_bytes(self));
    for (size_t i = 0; i < count; i++) {
        int fd = open(shares[i], O_RDONLY | O_CLOEXEC);
        if (fd < 0) return system_error("write", self->file.name);
        Status status = add_share(self, fd);
        close(fd);
        TRY(status);
    }
    Writer *writer = self->encoder.writer;
    if (writer->type->tail) TRY(writer->type->tail(writer, self->parts, self->part_count, &self->bytes));
    TRY(write_bytes(self));
    return file_sink_sync(&self->file);
}

Status output_join(const Rel *first, const char *const *shares, size_t count, const char *whole) {
    const OutputRel *output = &first->output;
    Joiner self = {.file = {whole, output->path.shown}};
    FileColumn *columns = ARENA_NEW(&self.arena, FileColumn, first->column_count);
    for (size_t c = 0; c < first->column_count; c++)
        columns[c] =
            (FileColumn){first->columns[c].name, written_type(&output->format, first->columns[c].type), true,
                         .parquet = output->parquet_columns[c]};
    WriteSpec spec = {&output->format, first->column_count, columns, COPY_BYTES};
    self.encoder = (FileEncoder){writer_new(&spec), compression_of(output->path.shown)};
    Status status = join(&self, shares, count);
    file_encoder_free(&self.encoder);
    file_sink_free(&self.file);
    buffer_free(&self.bytes);
    arena_free(&self.arena);
    return status;
}
