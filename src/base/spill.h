/* This rank's temporary file, for bytes that do not fit in its memory budget.
 *
 * The file is made at the first write. It has no name and only its owner's permissions, so it is gone when
 * the process is, however that ends. It holds zstd frames, and uses their space again once they are released.
 */
#pragma once

#include "base/status.h"

typedef struct SpillFrame {
    uint64_t offset, compressed_size;
    uint64_t size; /* of the bytes that were given */
} SpillFrame;

typedef struct SpillTotals {
    uint64_t bytes, compressed_bytes;
} SpillTotals;

/* The text must outlive the file. With NULL, or until this is called, it is $TMPDIR or else /var/tmp. */
void spill_set_folder(const char *folder);
const char *spill_folder(void);

/* Small frames are gathered into large writes, so the failure may be that of an earlier frame. */
MUST_USE Status spill_write(const void *bytes, size_t size, SpillFrame *frame);
/* Fills frame.size bytes. A frame can be read any number of times. */
MUST_USE Status spill_read(SpillFrame frame, void *bytes);
/* Once for each frame, read or not. */
void spill_release(SpillFrame frame);

/* What has been written since the last call. */
SpillTotals spill_take_totals(void);
/* Frees everything. No frame may be used afterwards. */
void spill_close(void);
