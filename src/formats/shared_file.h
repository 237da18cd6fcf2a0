/* The files of one output, which all ranks write, each its own parts, with the parts in a set order.
 *
 * A part is a run of segments, each with rows for one file. Rows come grouped by file, so only a part's first
 * segment can go on with a file that earlier parts began. Each rank tells rank 0 how each of its parts ends,
 * and rank 0 tells the owner of the next which file came last and how long that is. Until then the first
 * segment's bytes wait, in memory or else in the temporary file; all others are written as they come. */
#pragma once

#include "base/buffer.h"
#include "base/exchange.h"

typedef struct WrittenSegment {
    uint64_t file; /* its number. Later files have greater ones */
    uint64_t offset, size, rows;
} WrittenSegment;

typedef struct SharedFileSpec {
    const char
        *path; /* of an empty file; or for a set, how those of new files start: see numbered_file_path */
    const char *name; /* for messages */
    bool is_set;
    Exchange *exchange;
    uint32_t channel;
    size_t part_count;
    const uint32_t *owners; /* the rank of each part */
    size_t memory;          /* about how many bytes it may hold */
    /* Called for each of this rank's segments, in no set order, once all of it is written. */
    void (*written)(void *context, WrittenSegment segment, const char *file_name, const Buffer *index);
    void *context;
} SharedFileSpec;

typedef struct SharedFile SharedFile;

SharedFile *shared_file_new(const SharedFileSpec *spec);
void shared_file_free(SharedFile *file);

/* A rank begins and ends each of its parts, empty ones too, in order. In a segment it appends to the buffer,
 * and calls shared_file_offer after each batch. `head` is written only if the segment begins its file. */
void shared_file_begin_part(SharedFile *file, size_t index);
void shared_file_begin_segment(SharedFile *file, const char *file_name, const Buffer *head);
Buffer *shared_file_buffer(SharedFile *file);
MUST_USE Status shared_file_offer(SharedFile *file);
MUST_USE Status shared_file_end_segment(SharedFile *file, uint64_t rows, const Buffer *index);
MUST_USE Status shared_file_end_part(SharedFile *file);

/* Takes a message that came on the file's channel. Rank 0 must go on doing so until all ranks have finished.
 */
MUST_USE Status shared_file_receive(SharedFile *file, const char *message, size_t size);
/* Waits until this rank's parts are written and on disk. */
MUST_USE Status shared_file_finish(SharedFile *file, uint64_t *bytes_written);
