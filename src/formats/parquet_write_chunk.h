/* Makes the pages of one leaf in one row group, and compresses each as it fills.
 *
 * A chunk starts with a dictionary. Its first page is a trial: if too few values repeat, that page and all
 * others are plain. If the dictionary fills later, the pages from there on are plain. In an exact file, which
 * only we need to read, whole numbers are stored as deltas in place of plain. */
#pragma once

#include "formats/parquet_write_bounds.h"
#include "formats/parquet_write_codecs.h"
#include "formats/parquet_write_dictionary.h"
#include "formats/parquet_write_values.h"

/* What the chunks of one writer share. */
typedef struct PageWorks {
    size_t page_bytes, dictionary_memory; /* the limits for each chunk */
    Arena scratch;                        /* the writer resets it between calls */
    Buffer page;
    PageCompressor compressor;
} PageWorks;

/* What the footer tells of a chunk. */
typedef struct ChunkSummary {
    uint64_t size, raw_size;  /* with page headers; compressed and not */
    uint64_t dictionary_size; /* of its page, which comes first, or 0 */
    uint64_t slot_count, null_count, nan_count;
    uint32_t encodings; /* a bit for each PageEncoding */
    bool has_halves;    /* of surrogate pairs, as stored */
    bool has_bounds;
} ChunkSummary;

/* It starts zeroed but for the first two. */
typedef struct ChunkWriter {
    const Leaf *leaf;
    PageWorks *works;
    ChunkSummary summary;
    Bounds bounds; /* of all but the dictionary */
    bool is_plain; /* the dictionary takes no more values */
    PageDictionary dictionary;
    Buffer pages; /* the data pages that are done */

    /* The page that is being filled. */
    size_t slot_count;
    Buffer repetitions, definitions;
    Buffer values; /* plain, or 32 bits for each dictionary number or bool */
} ChunkWriter;

MUST_USE Status chunk_writer_add(ChunkWriter *chunk, const LeafRows *rows);
/* Appends the chunk, and starts the next. */
MUST_USE Status chunk_writer_finish(ChunkWriter *chunk, Buffer *out, ChunkSummary *summary, Bound bounds[2]);
/* About the most that `finish` would append now. */
size_t chunk_writer_size(const ChunkWriter *chunk);
void chunk_writer_free(ChunkWriter *chunk);
