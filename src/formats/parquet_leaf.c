#include "formats/parquet_leaf.h"

#include "base/memory.h"
#include "expr/kernel.h"

static const SchemaElement *element_of(const LeafReader *leaf) { return leaf->conversion.leaf->element; }

Status parquet_leaf_start(LeafReader *leaf, const ParquetSource *source, Codecs *codecs,
                          const ColumnChunk *chunk, uint64_t end) {
    if (chunk->lacking) return run_error("Parquet's %s is not supported", chunk->lacking);
    if (chunk->physical != element_of(leaf)->physical)
        return parquet_damaged("a row group has another type than the schema");
    parquet_pages_start(&leaf->pages, source, codecs, chunk, end);
    leaf->chunk_left = chunk->value_count;
    leaf->page_left = leaf->levels.size = leaf->levels_used = leaf->dictionary_count = 0;
    leaf->has_dictionary = false;
    return STATUS_OK;
}

/* Where to decode values that are to be converted into `out`. */
static void *raw_room(const LeafReader *leaf, size_t count, Arena *scratch, void *out) {
    return leaf->conversion.only_checks ? out
                                        : arena_alloc(scratch, count * raw_size(element_of(leaf)->physical));
}

static Status decode_values(LeafReader *leaf, size_t count, Arena *scratch, void *out) {
    ValueDecoder *decoder = &leaf->values;
    const char *begin = decoder->input.at;
    void *raw = raw_room(leaf, count, scratch, out);
    TRY(parquet_values_read(decoder, count, scratch, raw));
    bool are_views = decoder->encoding == PAGE_PLAIN || decoder->encoding == PAGE_DELTA_LENGTH_BYTE_ARRAY;
    if (are_views && parquet_text_is_plain(&leaf->conversion, begin, decoder->input.at)) return STATUS_OK;
    return parquet_convert(&leaf->conversion, raw, count, out);
}

static Status load_dictionary(LeafReader *leaf, const StoredPage *page, Arena *scratch) {
    const SchemaElement *element = element_of(leaf);
    size_t count = page->value_count, size = value_size(leaf->conversion.type.id);
    bool is_plain = page->encoding == PAGE_PLAIN || page->encoding == PAGE_PLAIN_DICTIONARY;
    if (leaf->has_dictionary || !is_plain || count > input_left(&page->bytes) * 8)
        return parquet_damaged("a dictionary cannot be read");
    TRY(parquet_renew_buffer(&leaf->dictionary, count * MAX(size, raw_size(element->physical))));
    TRY(parquet_values_start(&leaf->values, element, PAGE_PLAIN, page->bytes));
    Status status = STATUS_OK;
    Arena step = {0};
    for (size_t at = 0; at < count && !status.error; at += BATCH_ROWS, arena_reset(&step))
        status = decode_values(leaf, MIN(BATCH_ROWS, count - at), &step, leaf->dictionary.bytes + at * size);
    arena_free(&step);
    leaf->dictionary_is_raw = fault_has_index(status);
    if (!leaf->dictionary_is_raw) TRY(status);
    status_free(status);
    if (leaf->dictionary_is_raw) {
        TRY(parquet_values_start(&leaf->values, element, PAGE_PLAIN, page->bytes));
        TRY(parquet_values_read(&leaf->values, count, scratch, leaf->dictionary.bytes));
    }
    leaf->has_dictionary = true, leaf->dictionary_count = count;
    if (raw_is_str(element->physical)) {
        Buffer spare = leaf->dictionary_page;
        leaf->dictionary_page = leaf->pages.page, leaf->pages.page = spare;
    }
    return STATUS_OK;
}

/* Takes one kind of levels off the front of the page. */
static Status start_levels(StoredPage *page, unsigned highest, PageEncoding encoding, size_t size,
                           Runs *runs) {
    ByteInput *bytes = &page->bytes;
    unsigned width = highest ? 32 - __builtin_clz(highest) : 0;
    if (page->type == PAGE_TYPE_DATA_V2)
        *runs = runs_of(input_take(bytes, size), width);
    else if (highest && encoding == PAGE_RLE)
        *runs = runs_of(input_take(bytes, input_number(bytes, 4)), width);
    else if (highest && encoding == PAGE_BIT_PACKED)
        *runs = runs_of_bits(input_take(bytes, divide_up(page->value_count * width, 8)), width, true);
    else if (highest)
        input_fail(bytes);
    return bytes->failed ? parquet_damaged("the levels of a page cannot be read") : STATUS_OK;
}

static Status start_page(LeafReader *leaf, StoredPage *page) {
    const SchemaLeaf *schema = leaf->conversion.leaf;
    if (page->value_count > leaf->chunk_left) return parquet_damaged("its pages have too many values");
    leaf->chunk_left -= leaf->page_left = page->value_count;
    TRY(start_levels(page, schema->repetition, page->repetition_encoding, page->repetition_size,
                     &leaf->repetitions));
    TRY(start_levels(page, schema->definition, page->definition_encoding, page->definition_size,
                     &leaf->definitions));
    leaf->is_indexed = page->encoding == PAGE_PLAIN_DICTIONARY || page->encoding == PAGE_RLE_DICTIONARY;
    if (!leaf->is_indexed)
        return parquet_values_start(&leaf->values, schema->element, page->encoding, page->bytes);
    unsigned width = input_number(&page->bytes, 1); /* which a page of nulls may leave out */
    leaf->indexes = runs_of(page->bytes, width);
    return width <= RUNS_WIDEST ? STATUS_OK : parquet_damaged("the indexes of a page are too wide");
}

Status parquet_leaf_fill(LeafReader *leaf, Arena *scratch) {
    while (leaf->page_left == 0) {
        StoredPage page;
        TRY(parquet_pages_next(&leaf->pages, &page));
        bool has_data = page.type == PAGE_TYPE_DATA || page.type == PAGE_TYPE_DATA_V2;
        if (page.type == PAGE_TYPE_DICTIONARY) TRY(load_dictionary(leaf, &page, scratch));
        if (has_data && page.value_count > 0) TRY(start_page(leaf, &page));
    }
    return STATUS_OK;
}

VECTORISED static uint32_t greatest_of(const uint32_t *numbers, size_t count) {
    uint32_t greatest = 0;
    for (size_t i = 0; i < count; i++) greatest = MAX(greatest, numbers[i]);
    return greatest;
}

static Status look_up_values(LeafReader *leaf, size_t count, Arena *scratch, void *out) {
    uint32_t indexes[BATCH_ROWS];
    bool is_raw = leaf->dictionary_is_raw;
    TypeId raw_type = raw_is_str(element_of(leaf)->physical) ? TYPE_BYTES : TYPE_LONG;
    Vector dictionary = {is_raw ? raw_type : leaf->conversion.type.id, .data = leaf->dictionary.bytes};
    Vector values = {dictionary.type, .data = is_raw ? raw_room(leaf, count, scratch, out) : out};
    for (size_t at = 0; at < count; at += BATCH_ROWS) {
        size_t step = MIN(BATCH_ROWS, count - at);
        if (!runs_read(&leaf->indexes, indexes, step)) return parquet_damaged("a page has too few indexes");
        if (greatest_of(indexes, step) >= leaf->dictionary_count)
            return parquet_damaged("an index is outside its dictionary");
        Vector rest = vector_from(&values, at);
        vector_copy(&dictionary, (Selection){indexes, step}, &rest);
    }
    return is_raw && count ? parquet_convert(&leaf->conversion, values.data, count, out) : STATUS_OK;
}

Status parquet_leaf_values(LeafReader *leaf, size_t count, Arena *scratch, void *out) {
    return leaf->is_indexed ? look_up_values(leaf, count, scratch, out)
                            : decode_values(leaf, count, scratch, out);
}

Status parquet_read_levels(Runs *runs, unsigned highest, size_t count, uint32_t *levels) {
    if (!runs_read(runs, levels, count)) return parquet_damaged("a page has too few levels");
    return greatest_of(levels, count) <= highest ? STATUS_OK : parquet_damaged("a level is too high");
}

ALWAYS_INLINE void spread_words(const uint64_t *restrict from, size_t words, const uint8_t *restrict nulls,
                                size_t rows, uint64_t *restrict to) {
#pragma GCC unroll 4
    for (size_t i = 0; i < rows; i++) {
        uint64_t mask = (uint64_t)nulls[i] - 1;
        for (size_t w = 0; w < words; w++) to[i * words + w] = from[w] & mask;
        from += words & mask;
    }
}

void parquet_spread(const void *values, size_t rows, Vector *out) {
    if (value_size(out->type) == sizeof(Str))
        spread_words(values, 2, out->nulls, rows, out->u64);
    else
        spread_words(values, 1, out->nulls, rows, out->u64);
}

Status parquet_null_error(Type type) {
    return status_hint(run_error("a value is null, which %s cannot hold", type_name(type).text),
                       "declare it as %s", type_name(type_nullable(type)).text);
}

VECTORISED static size_t mark_nulls(const uint32_t *restrict levels, uint32_t highest, size_t rows,
                                    uint8_t *restrict nulls) {
    uint32_t count = 0;
    for (size_t i = 0; i < rows; i++) count += nulls[i] = levels[i] != highest;
    return count;
}

static size_t row_of_value(const uint8_t *nulls, size_t index) {
    size_t row = 0;
    for (; nulls[row] || index > 0; row++) index -= !nulls[row];
    return row;
}

Status parquet_leaf_flat_rows(LeafReader *leaf, size_t rows, Arena *scratch, Vector *out) {
    Type type = leaf->conversion.type;
    unsigned highest = leaf->conversion.leaf->definition;
    *out = vector_new(type.id, rows, scratch);
    leaf->page_left -= rows;
    if (highest == 0 || runs_skip_equal(&leaf->definitions, highest, rows))
        return parquet_leaf_values(leaf, rows, scratch, out->data);
    uint32_t levels[BATCH_ROWS];
    uint8_t *nulls = arena_alloc(scratch, rows);
    TRY(parquet_read_levels(&leaf->definitions, highest, rows, levels));
    size_t count = rows - mark_nulls(levels, highest, rows, nulls);
    if (count == rows) return parquet_leaf_values(leaf, rows, scratch, out->data);
    if (!type.nullable) return fault_at(parquet_null_error(type), (uint8_t *)memchr(nulls, 1, rows) - nulls);
    void *values = arena_alloc(scratch, count * value_size(type.id));
    Status status = parquet_leaf_values(leaf, count, scratch, values);
    if (fault_has_index(status)) return fault_at(status, row_of_value(nulls, status.error->input_offset));
    out->nulls = nulls;
    if (!status.error) parquet_spread(values, rows, out);
    return status;
}

void parquet_leaf_free(LeafReader *leaf) {
    parquet_pages_free(&leaf->pages);
    buffer_free(&leaf->values.previous);
    buffer_free(&leaf->dictionary);
    buffer_free(&leaf->dictionary_page);
    buffer_free(&leaf->levels);
}
