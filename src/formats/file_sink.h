/* Writes at offsets into an output's hidden files, which other ranks write too, with one open at a time. */
#pragma once

#include "base/arena.h"
#include "formats/direct_writes.h"

/* The first four are to be set, and the rest zeroed. */
typedef struct FileSink {
    const char *path; /* of the file; or for a set, how those of its files start */
    const char *name; /* for messages */
    bool is_set;
    size_t memory; /* the bytes that it may hold */
    bool is_open, needs_locks;
    int fd;
    DirectWrites *direct;  /* or NULL */
    uint64_t until_direct; /* bytes that are still to go through the page cache; 0 once that is decided */
    uint64_t file, files_opened;
    uint64_t written,
        written_back; /* bytes in all; the offset up to which the disk was started on the open file */
} FileSink;

/* Where a file of a set is written. */
const char *numbered_file_path(const char *start, uint64_t file, Arena *arena);

MUST_USE Status file_sink_write(FileSink *sink, uint64_t file, uint64_t offset, const void *bytes,
                                size_t size);
/* Waits until all that was written is on disk. */
MUST_USE Status file_sink_sync(FileSink *sink);
void file_sink_free(FileSink *sink);
