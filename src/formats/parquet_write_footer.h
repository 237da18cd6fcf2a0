/* The footer, and the index from which it is made.
 *
 * A part's index lists its row groups. Each is its row count and then its chunks, which lie one after
 * another, so their offsets follow from their sizes. */
#pragma once

#include "formats/parquet_write_chunk.h"

void parquet_index_group(uint64_t rows, Buffer *index);
void parquet_index_chunk(const ChunkSummary *summary, const Bound bounds[2], Buffer *index);

MUST_USE Status parquet_put_footer(const WriteSpec *spec, LeafList leaves, const WrittenPart *parts,
                                   size_t count, Buffer *out);
