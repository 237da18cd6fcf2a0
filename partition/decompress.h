/* Reads a gzip or zstd file as the bytes that it stands for, through all its members or frames. */
#pragma once

#include "base/status.h"

typedef enum Compression { COMPRESSION_NONE, COMPRESSION_GZIP, COMPRESSION_ZSTD } Compression;

/* By the last extension. */
Compression compression_of(const char *path);
/* About how many bytes of text a file holds. */
uint64_t guessed_text_size(const char *path, uint64_t stored_size);

typedef struct Decompressor Decompressor;

/* Reads the first `size` bytes of an open file. `name` is the file as messages show it. */
Decompressor *decompressor_new(Compression compression, int fd, const char *name, uint64_t size);
void decompressor_free(Decompressor *self); /* which may be NULL */

/* Gives at least one byte, or none at the end. What comes before a fault is given before its error. */
MUST_USE Status decompressor_read(Decompressor *self, char *into, size_t room, size_t *got);
/* How many bytes of the file it has used. */
uint64_t decompressor_position(const Decompressor *self);
