/* A writer turns batches into the bytes of one format. Each format has a WriterType, and a writer struct that
 * starts with a Writer.
 *
 * A file is its head, then parts, then its tail. Many ranks make the parts at once, and none knows where its
 * own will stand, so a part's bytes do not depend on that. One writer serves many parts and many files. Every
 * function appends to `out`. */
#pragma once

#include "base/buffer.h"
#include "base/status.h"
#include "formats/format.h"

typedef struct WriteSpec {
    const FileFormat *format;
    size_t column_count;
    const FileColumn *columns;
    size_t memory;         /* about how many bytes the writer may hold */
    const char *user_code; /* FORMAT_USER: see user_object.h */
} WriteSpec;

typedef struct Writer {
    const struct WriterType *type;
    const WriteSpec *spec;
} Writer;

typedef struct WrittenPart {
    uint64_t offset;   /* in the file */
    const char *index; /* as `end_part` gave it; not aligned */
    size_t index_size;
} WrittenPart;

typedef struct WriterType {
    Writer *(*create)(const WriteSpec *spec); /* `spec` must outlive it */
    void (*destroy)(Writer *writer);
    Status (*rows)(Writer *writer, const Batch *batch, Buffer *out);

    /* The rest may be NULL. */

    Status (*head)(Writer *writer, Buffer *out); /* the same bytes for every file, on every rank */
    /* Gives the rows that it still holds, and appends to `index` what `tail` must know of this part. */
    Status (*end_part)(Writer *writer, Buffer *out, Buffer *index);
    Status (*tail)(Writer *writer, const WrittenPart *parts, size_t count, Buffer *out);
    /* Is shown the first batch of each part before `head`, which may then depend on it. */
    Status (*preview)(Writer *writer, const Batch *batch);
} WriterType;

extern const WriterType text_writer_type, json_writer_type, parquet_writer_type, user_writer_type,
    block_writer_type;

Writer *writer_new(const WriteSpec *spec);
void writer_free(Writer *writer); /* which may be NULL */
