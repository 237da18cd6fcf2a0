/* Writes to a file past the page cache, while the caller goes on. A large output has to reach the disk before
 * the job ends anyway, and filling the cache on the way costs about as much as printing the rows.
 *
 * Only whole pages can go that way. The bytes before and after them share pages with other ranks' bytes, and
 * go through the cache. */
#pragma once

#include "base/status.h"

#define DIRECT_WRITES_BYTES (8 * MIB) /* of memory */

typedef struct DirectWrites DirectWrites;

/* `fd` is the file at `path`, and must stay open. NULL if its file system is not known to gain by this. */
DirectWrites *direct_writes_new(int fd, const char *path, const char *name);
/* Copies the bytes. An error may be that of an earlier write. */
MUST_USE Status direct_writes_add(DirectWrites *writes, uint64_t offset, const char *bytes, size_t size);
/* Waits until all is written, though not synced. */
MUST_USE Status direct_writes_finish(DirectWrites *writes);
void direct_writes_free(DirectWrites *writes);
