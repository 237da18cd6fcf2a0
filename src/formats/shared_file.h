/* One file that all ranks write, each its own parts, with the parts in a set order.
 *
 * A part's offset is the size of all before it. Each rank tells rank 0 the size of each part that it ends,
 * and rank 0 tells the owner of the next where that starts. Until then the part's bytes wait in memory; from
 * then on they are written as they come. A rank that gets too far ahead waits. That cannot deadlock, since
 * every rank makes its parts in order, and so the first part that is not ended always knows its offset. */
#pragma once

#include "base/buffer.h"
#include "base/exchange.h"

typedef struct SharedFileSpec {
    const char *path; /* of a file that exists and is empty */
    const char *name; /* for messages */
    Exchange *exchange;
    uint32_t channel;
    size_t part_count;
    const uint32_t *owners; /* the rank of each part */
    size_t memory;          /* about how many bytes it may hold */
} SharedFileSpec;

typedef struct SharedFile SharedFile;

SharedFile *shared_file_new(const SharedFileSpec *spec);
void shared_file_free(SharedFile *file);

/* A rank begins and ends each of its parts, empty ones too, in order. In between it appends to the buffer,
 * and calls shared_file_offer after each batch. */
void shared_file_begin_part(SharedFile *file, size_t index);
Buffer *shared_file_buffer(SharedFile *file);
MUST_USE Status shared_file_offer(SharedFile *file);
MUST_USE Status shared_file_end_part(SharedFile *file);

/* Takes a message that came on the file's channel. Rank 0 must go on doing so until all ranks have finished.
 */
MUST_USE Status shared_file_receive(SharedFile *file, const char *message);
/* Waits until this rank's parts are written and on disk. */
MUST_USE Status shared_file_finish(SharedFile *file, uint64_t *bytes_written);
