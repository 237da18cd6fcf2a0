/* A user-defined outputter: one instance for each part. The plan gives an atomic one a single part. */
#include "base/memory.h"
#include "formats/user_object.h"
#include "formats/writer.h"

typedef struct UserWriter {
    Writer writer;
    UserObject object;
    const Batch *pending;
    Buffer *out;
} UserWriter;

static Writer *user_create(const WriteSpec *spec) {
    UserWriter *self = memory_zeroed(sizeof *self);
    self->writer = (Writer){&user_writer_type, spec};
    return &self->writer;
}

static void user_destroy(Writer *writer) {
    user_object_close(&((UserWriter *)writer)->object);
    memory_free(writer);
}

static Status next_rows(void *context, uint32_t side, Batch *batch) {
    (void)side;
    return user_take_pending(&((UserWriter *)context)->pending, batch);
}

static void write_bytes(void *context, const char *bytes, size_t size) {
    buffer_append(((UserWriter *)context)->out, bytes, size);
}

/* With no batch, the outputter's Close is called. */
static Status user_rows(Writer *writer, const Batch *batch, Buffer *out) {
    UserWriter *self = (UserWriter *)writer;
    if (!self->object.handle)
        TRY(user_object_open(&self->object, writer->spec->user_code,
                             &(UserPorts){self, next_rows, write_bytes}));
    self->pending = batch;
    self->out = out;
    Arena arena = {0};
    Status status = user_object_run(&self->object, NULL, 0, &arena, &(Batch){0});
    arena_free(&arena);
    return status;
}

static Status user_end_part(Writer *writer, Buffer *out, Buffer *index) {
    (void)index;
    Status status = user_rows(writer, NULL, out);
    user_object_close(&((UserWriter *)writer)->object);
    return status;
}

/* An outputter is closed even if it got no rows. It then has no stream, and so writes nothing. */
static Status user_tail(Writer *writer, const WrittenPart *parts, size_t count, Buffer *out) {
    (void)parts;
    return count == 0 ? user_end_part(writer, out, NULL) : STATUS_OK;
}

const WriterType user_writer_type = {user_create, user_destroy, user_rows, .end_part = user_end_part,
                                     .tail = user_tail};
