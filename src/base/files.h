/* Whole reads and writes at an offset. `name` is the file as messages show it. */
#pragma once

#include "base/status.h"

/* Reads fewer than `size` bytes only at the end of the file. */
MUST_USE Status file_read_at(int fd, const char *name, uint64_t offset, void *bytes, size_t size,
                             size_t *got);
/* For bytes that the file had when the job was planned. */
MUST_USE Status file_read_exactly(int fd, const char *name, uint64_t offset, void *bytes, size_t size);
MUST_USE Status file_write_at(int fd, const char *name, uint64_t offset, const void *bytes, size_t size);
/* Closes the file even if syncing fails. */
MUST_USE Status file_sync_and_close(int fd, const char *name);
/* The rest of one open file, to another. `name` is that of the copy. */
MUST_USE Status file_copy(int from, int to, const char *name);
