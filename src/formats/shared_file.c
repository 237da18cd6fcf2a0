#include "formats/shared_file.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/spill.h"
#include "formats/file_sink.h"

#define WRITE_SIZE (256 * KIB)
#define MOST_WAITING (32 * MIB)
#define PATIENCE_SECONDS 0.2

/* How a part ends, or how all the parts before one do. */
typedef struct Ending {
    enum { OF_PART, BEFORE_PART } kind;
    uint32_t part;
    uint64_t segment_count;
    uint64_t file, head_size, size; /* of the last segment, were it to begin its file */
    char name[];                    /* of that file */
} Ending;

/* A segment of this rank's that is not yet all written. */
typedef struct Segment {
    struct Segment *next;
    size_t part;
    bool is_placed;
    WrittenSegment about; /* `size` counts the bytes that have left `waiting` */
    Buffer name, head, index;
    Buffer frames; /* SpillFrame: what comes before `waiting` */
    Buffer waiting;
} Segment;

struct SharedFile {
    SharedFileSpec spec;
    FileSink sink;
    Segment *current, *spare;
    Segment *first, *last; /* ended ones that wait for their places, in order */
    size_t waiting;        /* bytes that those hold in memory */
    bool has_waited;       /* in vain, for the place of `first` */
    Buffer ending;         /* of the present part, so far */
    Ending **before;       /* for each part, as far as this rank knows and needs */

    /* Rank 0 only */
    Ending **ended; /* for each part that is not placed yet */
    size_t next_to_place;
    Ending *so_far;
};

static size_t ending_size(const Ending *ending) { return sizeof *ending + strlen(ending->name) + 1; }

static Ending *copy_ending(const void *bytes, size_t size) { return memcpy(memory_alloc(size), bytes, size); }

SharedFile *shared_file_new(const SharedFileSpec *spec) {
    SharedFile *file = memory_alloc(sizeof *file);
    *file = (SharedFile){*spec, .sink = {spec->path, spec->name, spec->is_set, spec->memory / 2}};
    file->before = memory_zeroed((spec->part_count + 1) * sizeof(Ending *));
    file->ended = memory_zeroed((spec->part_count + 1) * sizeof(Ending *));
    file->before[0] = memory_zeroed(sizeof(Ending) + 1);
    file->so_far = memory_zeroed(sizeof(Ending) + 1);
    return file;
}

static SpillFrame take_last_frame(Segment *segment) {
    segment->frames.size -= sizeof(SpillFrame);
    return *(SpillFrame *)(segment->frames.bytes + segment->frames.size);
}

static void free_segments(Segment *segment) {
    for (Segment *next; segment; segment = next) {
        next = segment->next;
        while (segment->frames.size > 0) spill_release(take_last_frame(segment));
        Buffer *buffers[] = {&segment->name, &segment->head, &segment->index, &segment->frames,
                             &segment->waiting};
        for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_free(buffers[i]);
        memory_free(segment);
    }
}

void shared_file_free(SharedFile *file) {
    if (!file) return;
    file_sink_free(&file->sink);
    free_segments(file->current);
    free_segments(file->first);
    free_segments(file->spare);
    for (size_t part = 0; part <= file->spec.part_count; part++) {
        memory_free(file->before[part]);
        memory_free(file->ended[part]);
    }
    buffer_free(&file->ending);
    memory_free(file->before);
    memory_free(file->ended);
    memory_free(file->so_far);
    memory_free(file);
}

static size_t most_waiting(const SharedFile *file) { return MIN(MOST_WAITING, file->spec.memory); }

static Status spill_waiting(Segment *segment) {
    Buffer *waiting = &segment->waiting;
    for (size_t at = 0; at < waiting->size; at += WRITE_SIZE) {
        SpillFrame frame;
        TRY(spill_write(waiting->bytes + at, MIN(WRITE_SIZE, waiting->size - at), &frame));
        buffer_append(&segment->frames, &frame, sizeof frame);
    }
    segment->about.size += waiting->size;
    buffer_free(waiting);
    return STATUS_OK;
}

static Status write_spilled(SharedFile *file, Segment *segment) {
    if (segment->frames.size == 0) return STATUS_OK;
    char *bytes = memory_alloc(WRITE_SIZE);
    uint64_t offset = segment->about.offset;
    const SpillFrame *frames = (const SpillFrame *)segment->frames.bytes;
    Status status = STATUS_OK;
    for (size_t i = 0; !status.error && i < segment->frames.size / sizeof *frames;
         offset += frames[i++].size) {
        status = spill_read(frames[i], bytes);
        if (!status.error)
            status = file_sink_write(&file->sink, segment->about.file, offset, bytes, frames[i].size);
    }
    memory_free(bytes);
    while (segment->frames.size > 0) spill_release(take_last_frame(segment));
    return status;
}

static bool goes_on(const Ending *before, const char *name) {
    return before->segment_count > 0 && strcmp(before->name, name) == 0;
}

static Status try_to_place(SharedFile *file, Segment *segment) {
    bool is_first = (uint32_t)segment->about.file == 0;
    const Ending *before = file->before[segment->part];
    if (segment->is_placed || (is_first && !before)) return STATUS_OK;
    segment->is_placed = true;
    if (is_first && goes_on(before, segment->name.bytes)) {
        segment->about.file = before->file;
        segment->about.offset = before->head_size + before->size;
    } else {
        segment->about.offset = segment->head.size;
        TRY(file_sink_write(&file->sink, segment->about.file, 0, segment->head.bytes, segment->head.size));
    }
    return write_spilled(file, segment);
}

static Status write_waiting(SharedFile *file, Segment *segment) {
    WrittenSegment *about = &segment->about;
    Buffer *waiting = &segment->waiting;
    TRY(file_sink_write(&file->sink, about->file, about->offset + about->size, waiting->bytes,
                        waiting->size));
    about->size += waiting->size;
    waiting->size = 0;
    if (waiting->capacity > most_waiting(file)) buffer_free(waiting);
    return STATUS_OK;
}

/* The segment is on no list. */
static Status write_ended(SharedFile *file, Segment *segment) {
    segment->next = file->spare;
    file->spare = segment;
    TRY(write_waiting(file, segment));
    file->spec.written(file->spec.context, segment->about, segment->name.bytes, &segment->index);
    if (segment->next && segment->next->next) buffer_free(&segment->waiting); /* two are enough to reuse */
    return STATUS_OK;
}

static Status write_those_placed(SharedFile *file) {
    for (Segment *segment; (segment = file->first);) {
        TRY(try_to_place(file, segment));
        if (!segment->is_placed) break;
        file->first = segment->next;
        file->has_waited = false;
        file->waiting -= segment->waiting.capacity;
        TRY(write_ended(file, segment));
    }
    return STATUS_OK;
}

/* Takes `ended` over. */
static void add_ending(SharedFile *file, Ending *ended) {
    Ending *unused = ended;
    if (ended->segment_count == 1 && goes_on(file->so_far, ended->name)) {
        file->so_far->size += ended->size;
    } else if (ended->segment_count > 0) {
        unused = file->so_far;
        file->so_far = ended;
    }
    memory_free(unused);
}

static void place_parts(SharedFile *file) {
    for (Ending *ended; (ended = file->ended[file->next_to_place]);) {
        file->ended[file->next_to_place] = NULL;
        add_ending(file, ended);
        size_t part = ++file->next_to_place;
        if (part == file->spec.part_count || (file->ended[part] && file->ended[part]->segment_count == 0))
            continue;
        Ending *before = file->so_far;
        before->kind = BEFORE_PART;
        before->part = part;
        if (file->spec.owners[part] == 0)
            file->before[part] = copy_ending(before, ending_size(before));
        else
            file->spec.exchange->send(file->spec.exchange, (int)file->spec.owners[part], file->spec.channel,
                                      before, ending_size(before));
    }
}

Status shared_file_receive(SharedFile *file, const char *message, size_t size) {
    Ending *ending = copy_ending(message, size);
    (ending->kind == OF_PART ? file->ended : file->before)[ending->part] = ending;
    place_parts(file);
    return write_those_placed(file);
}

static void set_ending(SharedFile *file, Ending ending, const char *name) {
    file->ending.size = 0;
    buffer_append(&file->ending, &ending, sizeof ending);
    buffer_append(&file->ending, name, strlen(name) + 1);
}

void shared_file_begin_part(SharedFile *file, size_t index) {
    set_ending(file, (Ending){OF_PART, index}, "");
}

static void set_bytes(Buffer *buffer, const void *bytes, size_t size) {
    buffer->size = 0;
    buffer_append(buffer, bytes, size);
}

void shared_file_begin_segment(SharedFile *file, const char *file_name, const Buffer *head) {
    const Ending *ending = (const Ending *)file->ending.bytes;
    Segment *segment = file->current = file->spare ? file->spare : memory_zeroed(sizeof *segment);
    file->spare = segment->next;
    segment->next = NULL;
    segment->part = ending->part;
    segment->is_placed = false;
    segment->about = (WrittenSegment){(uint64_t)ending->part << 32 | ending->segment_count};
    set_bytes(&segment->name, file_name, strlen(file_name) + 1);
    set_bytes(&segment->head, head->bytes, head->size);
}

Buffer *shared_file_buffer(SharedFile *file) { return &file->current->waiting; }

Status shared_file_offer(SharedFile *file) {
    Segment *segment = file->current;
    if (segment->waiting.size < MIN(WRITE_SIZE, most_waiting(file) / 2)) return STATUS_OK;
    TRY(try_to_place(file, segment));
    if (segment->is_placed) return write_waiting(file, segment);
    return file->waiting + segment->waiting.size > most_waiting(file) ? spill_waiting(segment) : STATUS_OK;
}

Status shared_file_end_segment(SharedFile *file, uint64_t rows, const Buffer *index) {
    Segment *segment = file->current;
    const Ending *earlier = (const Ending *)file->ending.bytes;
    uint64_t own_file = (uint64_t)earlier->part << 32 | earlier->segment_count;
    set_ending(file,
               (Ending){OF_PART, earlier->part, earlier->segment_count + 1, own_file, segment->head.size,
                        segment->about.size + segment->waiting.size},
               segment->name.bytes);
    segment->about.rows = rows;
    set_bytes(&segment->index, index->bytes, index->size);
    TRY(try_to_place(file, segment));
    if (!segment->is_placed && file->waiting + segment->waiting.capacity > most_waiting(file))
        TRY(spill_waiting(segment));
    file->current = NULL;
    if (segment->is_placed) return write_ended(file, segment);
    file->waiting += segment->waiting.capacity;
    *(file->first ? &file->last->next : &file->first) = segment;
    file->last = segment;
    return STATUS_OK;
}

/* A rank that is several parts ahead gains nothing by going on if the others are only slower, as when they
 * wait for the disk: it would soon spill. If they are busy with one long part, it does. */
static Status keep_in_step(SharedFile *file) {
    for (double start = clock_seconds();
         file->waiting > most_waiting(file) / 2 && file->first != file->last && !file->has_waited;) {
        file->has_waited = clock_seconds() - start > PATIENCE_SECONDS;
        TRY(file->spec.exchange->wait(file->spec.exchange));
    }
    return STATUS_OK;
}

Status shared_file_end_part(SharedFile *file) {
    Exchange *exchange = file->spec.exchange;
    if (exchange->rank == 0)
        TRY(shared_file_receive(file, file->ending.bytes, file->ending.size));
    else
        exchange->send(exchange, 0, file->spec.channel, file->ending.bytes, file->ending.size);
    return keep_in_step(file);
}

Status shared_file_finish(SharedFile *file, uint64_t *bytes_written) {
    while (file->first) TRY(file->spec.exchange->wait(file->spec.exchange));
    *bytes_written = file->sink.written;
    return file_sink_sync(&file->sink);
}
