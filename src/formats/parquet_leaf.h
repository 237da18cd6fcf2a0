/* Reads one leaf of a row group: the levels and the converted values of one page after another. */
#pragma once

#include "formats/parquet_convert.h"
#include "formats/parquet_pages.h"
#include "formats/parquet_values.h"

typedef struct LeafReader {
    Conversion conversion;
    PageReader pages;
    uint64_t chunk_left; /* entries in the pages to come. An entry is a value, a null or an empty list */
    size_t page_left;
    Runs definitions, repetitions;
    bool is_indexed; /* the page has indexes into the dictionary */
    Runs indexes;
    ValueDecoder values;

    Buffer dictionary, dictionary_page; /* its values, and the text of the long ones */
    size_t dictionary_count;
    bool has_dictionary;
    bool dictionary_is_raw; /* it has a value that does not fit, which is a fault only in a row that has it */

    Buffer levels; /* for parquet_nested.c: those that are decoded and not yet used */
    size_t levels_used;
} LeafReader;

/* The conversion must be set. Pages end at `end`. */
MUST_USE Status parquet_leaf_start(LeafReader *leaf, const ParquetSource *source, Codecs *codecs,
                                   const ColumnChunk *chunk, uint64_t end);
/* Goes on to the next page that has entries, if this one has no more. The old page's strings are then gone.
 */
MUST_USE Status parquet_leaf_fill(LeafReader *leaf, Arena *scratch);
/* The next values of the page, with no nulls between them. */
MUST_USE Status parquet_leaf_values(LeafReader *leaf, size_t count, Arena *scratch, void *out);
/* The next rows of the page, for a leaf in no list. */
MUST_USE Status parquet_leaf_flat_rows(LeafReader *leaf, size_t rows, Arena *scratch, Vector *out);
void parquet_leaf_free(LeafReader *leaf);

/* Fails unless there are so many, and none is above `highest`. */
MUST_USE Status parquet_read_levels(Runs *runs, unsigned highest, size_t count, uint32_t *levels);
/* Moves values with no gaps to the rows that are not null. One more than there are must be readable. */
void parquet_spread(const void *values, size_t rows, Vector *out);
MUST_USE Status parquet_null_error(Type type);
