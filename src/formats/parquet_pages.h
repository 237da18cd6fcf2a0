/* Reads the pages of a column chunk, one at a time. */
#pragma once

#include "formats/parquet_codecs.h"
#include "formats/parquet_footer.h"

typedef struct StoredPage {
    PageType type;
    size_t value_count; /* nulls too */
    PageEncoding encoding, definition_encoding, repetition_encoding;
    size_t definition_size, repetition_size; /* of the levels, in version 2 */
    ByteInput bytes;                         /* decompressed */
} StoredPage;

typedef struct PageReader {
    const ParquetSource *source;
    Codecs *codecs;
    PageCodec codec;
    uint64_t offset;         /* of the first byte that is not read yet */
    uint64_t chunk_end, end; /* old writers' last page goes past the first, and none past the second */
    Buffer ahead;            /* read in search of a header */
    size_t ahead_used;
    Buffer page;
} PageReader;

/* `pages` is zeroed, or has been used before. */
void parquet_pages_start(PageReader *pages, const ParquetSource *source, Codecs *codecs,
                         const ColumnChunk *chunk, uint64_t end);
/* The bytes are in `pages->page`. It fails at the end of the chunk. */
MUST_USE Status parquet_pages_next(PageReader *pages, StoredPage *page);
void parquet_pages_free(PageReader *pages);

/* Makes room in a buffer whose bytes are no longer needed. */
MUST_USE Status parquet_renew_buffer(Buffer *buffer, size_t size);
