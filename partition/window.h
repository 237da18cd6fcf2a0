/* A window that slides over the text of an input file, as UTF-8.
 *
 * Offsets count bytes of that text. They are the file's own unless it is decompressed or decoded from another
 * encoding; such a file can be read only from its start. A zeroed TextWindow is ready, and keeps its memory
 * from file to file. */
#pragma once

#include <iconv.h>

#include "base/buffer.h"
#include "base/status.h"
#include "partition/decompress.h"
#include "partition/paths.h"

/* Bytes that can be read on both sides of the text. */
enum { WINDOW_PADDING = 64 };

typedef struct TextFile {
    ResolvedPath path;
    uint64_t size;        /* when the job was planned; what is appended later is not read */
    const char *encoding; /* iconv's name, or empty for UTF-8 */
} TextFile;

typedef struct TextWindow {
    const char *text; /* the bytes that are read and not yet passed */
    size_t length;
    uint64_t offset; /* of text[0] */
    bool at_end;     /* the file has no more than these */

    TextFile file;
    bool is_open;
    int fd;
    Decompressor *decompressor; /* or NULL */
    iconv_t decoder;            /* or NULL */
    uint64_t *bytes_read;       /* if set, it counts the bytes that are read of files */
    bool is_drained;            /* the file has given its last byte */
    uint64_t file_offset;       /* of the next byte to read */
    uint64_t wanted_end;        /* the reader will want little past this offset */
    Buffer buffer;
    Buffer undecoded;
} TextWindow;

/* ASCII is a part of UTF-8, so it is checked but not decoded. */
bool encoding_is_ascii(const char *encoding);
bool encoding_needs_decoding(const char *encoding);

/* At offset 0, this passes a byte order mark, and refuses one of another encoding. */
MUST_USE Status text_window_open(TextWindow *window, const TextFile *file, uint64_t offset,
                                 uint64_t wanted_end);
/* Shows text that is in memory, with WINDOW_PADDING around it, as if the file ended after it. */
void text_window_lend(TextWindow *window, const TextFile *file, const char *text, size_t length,
                      uint64_t offset);
/* Reads more, and moves `text`. The window must hold at most a part of one row: that is what the limit is
 * for. */
MUST_USE Status text_window_extend(TextWindow *window);
void text_window_free(TextWindow *window);

static inline void text_window_pass(TextWindow *window, size_t bytes) {
    window->text += bytes;
    window->length -= bytes;
    window->offset += bytes;
}

/* Places an error at the row that starts at `offset`. */
MUST_USE Status error_in_row(Status status, uint64_t offset);
