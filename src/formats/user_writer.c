/* A user-defined outputter: one instance for each part. The plan gives an atomic one a single part. */
#include "base/memory.h"
#include "formats/user_object.h"
#include "formats/writer.h"
#include "partition/window.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct UserWriter {
    Writer writer;
    UserObject object;
    const Batch *pending;
    Buffer *out;
    bool has_first; /* the part's first batch has been written to `first` */
    Buffer first;
    size_t mark_size; /* at the start of that */
} UserWriter;

static Writer *user_create(const WriteSpec *spec) {
    UserWriter *self = memory_zeroed(sizeof *self);
    self->writer = (Writer){&user_writer_type, spec};
    return &self->writer;
}

static void user_destroy(Writer *writer) {
    user_object_close(&((UserWriter *)writer)->object);
    buffer_free(&((UserWriter *)writer)->first);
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
static Status call_outputter(Writer *writer, const Batch *batch, Buffer *out) {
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

/* Each instance that writes UTF-8 may start with a byte order mark. As the head, it is in the file once. */
static Status user_preview(Writer *writer, const Batch *batch) {
    enum { MARK_SIZE = sizeof BYTE_ORDER_MARK - 1, LONGEST_CHARACTER = 4 };
    UserWriter *self = (UserWriter *)writer;
    Buffer *first = &self->first;
    first->size = 0;
    TRY(call_outputter(writer, batch, first));
    memset(buffer_reserve(first, WINDOW_PADDING), 0, WINDOW_PADDING);
    bool is_marked_text =
        memcmp(first->bytes, BYTE_ORDER_MARK, MARK_SIZE) == 0 &&
        valid_text_length(first->bytes, first->size, false) + LONGEST_CHARACTER > first->size;
    self->mark_size = is_marked_text ? MARK_SIZE : 0;
    self->has_first = true;
    return STATUS_OK;
}

static Status user_head(Writer *writer, Buffer *out) {
    buffer_append(out, BYTE_ORDER_MARK, ((UserWriter *)writer)->mark_size);
    return STATUS_OK;
}

static Status user_rows(Writer *writer, const Batch *batch, Buffer *out) {
    UserWriter *self = (UserWriter *)writer;
    if (!self->has_first) return call_outputter(writer, batch, out);
    self->has_first = false;
    buffer_append(out, self->first.bytes + self->mark_size, self->first.size - self->mark_size);
    return STATUS_OK;
}

static Status user_end_part(Writer *writer, Buffer *out, Buffer *index) {
    (void)index;
    Status status = call_outputter(writer, NULL, out);
    user_object_close(&((UserWriter *)writer)->object);
    return status;
}

/* An outputter is closed even if it got no rows. It then has no stream, and so writes nothing. */
static Status user_tail(Writer *writer, const WrittenPart *parts, size_t count, Buffer *out) {
    (void)parts;
    return count == 0 ? user_end_part(writer, out, NULL) : STATUS_OK;
}

const WriterType user_writer_type = {user_create,   user_destroy, user_rows,   user_head,
                                     user_end_part, user_tail,    user_preview};
