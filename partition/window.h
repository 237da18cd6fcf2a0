/* A window that slides over the text of an input file, as UTF-8.
 *
 * Offsets count bytes of that text, on from the place in the file where the window was opened. So they are
 * the file's own unless it is decompressed or decoded. A zeroed TextWindow is ready, and keeps its memory
 * from file to file; all its files have one encoding. */
#pragma once

#include <iconv.h>

#include "base/buffer.h"
#include "base/status.h"
#include "partition/decompress.h"
#include "partition/paths.h"

/* Bytes that can be read on both sides of the text. */
enum { WINDOW_PADDING = 80 };

typedef struct TextFile {
    ResolvedPath path;
    uint64_t size;        /* nothing past this is read, even if the file has it */
    const char *encoding; /* iconv's name, or empty for UTF-8 */
} TextFile;

typedef struct CodePageEntry CodePageEntry;

typedef struct TextWindow {
    const char *text; /* the bytes that are read and not yet passed, and then a NUL unless they are lent */
    size_t length;
    uint64_t offset; /* of text[0] */
    bool at_end;     /* the file has no more than these */

    TextFile file;
    bool is_open;
    int fd;
    Decompressor *decompressor; /* or NULL */
    iconv_t decoder;            /* or NULL */
    CodePageEntry *code_page;   /* what the decoder makes of each byte, if a character has only one */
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
/* The bytes in a code unit; or 0 if the text can be read only from its start. */
size_t encoding_unit(const char *encoding);

/* How many bytes, from the first, are valid UTF-8, or ASCII. The text has WINDOW_PADDING after it. */
size_t valid_text_length(const char *text, size_t length, bool only_ascii);
/* The most bytes that one row may have. */
size_t text_row_limit(void);

/* At offset 0, this passes a byte order mark and refuses one of another encoding or of a format that is
 * not text, and so it may read some text. A compressed file can be opened nowhere else. */
MUST_USE Status text_window_open(TextWindow *window, const TextFile *file, uint64_t offset,
                                 uint64_t wanted_end);
/* Shows text that is in memory, with WINDOW_PADDING around it, as if the file ended after it. */
void text_window_lend(TextWindow *window, const TextFile *file, const char *text, size_t length,
                      uint64_t offset);
/* Shows up to `units` code units from `offset` on, each as one byte, to look for ASCII characters in. Those
 * of UTF-8 are as they are. */
MUST_USE Status text_window_sample(TextWindow *window, const TextFile *file, uint64_t offset, size_t units);
/* Reads more, and moves `text`. The window must hold at most a part of one row: that is what the limit is
 * for. */
MUST_USE Status text_window_extend(TextWindow *window);
/* Extends it to a few bytes, if the file has them. */
MUST_USE Status text_window_have(TextWindow *window, size_t length);
void text_window_free(TextWindow *window);

static inline void text_window_pass(TextWindow *window, size_t bytes) {
    window->text += bytes;
    window->length -= bytes;
    window->offset += bytes;
}

/* Places an error at the row that starts at `offset`. */
MUST_USE Status error_in_row(Status status, uint64_t offset);
