#include "formats/parquet_write_chunk.h"

#include <isa-l/crc.h>

#include "column/half_pair.h"
#include "formats/parquet_write_encodings.h"

enum {
    TRIAL_SLOTS = 16384,
    MOST_ENTRIES = 1 << 17,     /* a larger dictionary is slower than plain pages, to write and to read */
    DICTIONARY_BYTES = 1 << 20, /* as in other writers */
    PAGE_HEADER_ROOM = 64,
};

static char *find_half(const char *text, const char *end) {
    for (char *at; (at = memchr(text, HALF_LEAD_BYTE, end - text)); text = at + 1)
        if (starts_with_half(at, end - at)) return at;
    return NULL;
}

/* Looks for halves of surrogate pairs in plain strings, and unless the file is exact writes U+FFFD over them,
 * which is as long. Returns the strings as they then are. */
static Vector mend_halves(ChunkWriter *self, char *plain, size_t count) {
    Vector strings = vector_new(TYPE_BYTES, count, &self->works->scratch);
    for (size_t i = 0; i < count; i++) {
        char *text = plain + sizeof(uint32_t), *end = text + (uint32_t)load_u64(plain);
        for (char *half = text; (half = find_half(half, end)); half += HALF_BYTES) {
            self->summary.has_halves = self->leaf->exact;
            if (!self->leaf->exact) put_replacement(half);
        }
        strings.str[i] = str_view_padded(text, end - text);
        plain = end;
    }
    return strings;
}

static void put_values(ChunkWriter *self, Vector values, size_t count, Buffer *out) {
    size_t start = out->size;
    parquet_put_plain(self->leaf, &values, count, out);
    if (self->leaf->type == TYPE_STRING && find_half(out->bytes + start, out->bytes + out->size))
        values = mend_halves(self, out->bytes + start, count);
    parquet_widen_bounds(&self->bounds, self->leaf, &values, count);
}

/* Compresses `works->page`. */
static Status put_page(ChunkWriter *self, PageType type, size_t count, PageEncoding encoding, Buffer *out) {
    const Buffer *page = &self->works->page, *packed = &self->works->compressor.packed;
    TRY(parquet_compress_page(&self->works->compressor, self->leaf->column->parquet.compression, page));
    size_t start = out->size;
    Fields header = {out};
    field_i32(&header, 1, type);
    field_i32(&header, 2, page->size);
    field_i32(&header, 3, packed->size);
    if (self->leaf->exact)
        field_i32(&header, 4, (int32_t)crc32_gzip_refl(0, (const uint8_t *)packed->bytes, packed->size));
    Fields details = field_struct(&header, type == PAGE_TYPE_DATA ? 5 : 7);
    field_i32(&details, 1, count);
    field_i32(&details, 2, encoding);
    if (type == PAGE_TYPE_DATA) { /* the encodings of the levels */
        field_i32(&details, 3, PAGE_RLE);
        field_i32(&details, 4, PAGE_RLE);
    }
    fields_end(&details);
    fields_end(&header);
    self->summary.encodings |= 1U << encoding | 1U << PAGE_RLE;
    self->summary.raw_size += out->size - start + page->size;
    buffer_append(out, packed->bytes, packed->size);
    self->summary.size += out->size - start;
    return STATUS_OK;
}

static bool is_boolean(const ChunkWriter *self) { return self->leaf->physical == PHYSICAL_BOOLEAN; }
static bool uses_dictionary(const ChunkWriter *self) { return !self->is_plain && !is_boolean(self); }
static bool is_on_trial(const ChunkWriter *self) { return uses_dictionary(self) && self->pages.size == 0; }

static Selection page_numbers(const ChunkWriter *self) {
    return (Selection){(const uint32_t *)self->values.bytes, self->values.size / sizeof(uint32_t)};
}

static Vector dictionary_entries(const ChunkWriter *self) {
    return (Vector){leaf_holds_bytes(self->leaf) ? TYPE_BYTES : TYPE_ULONG,
                    .data = self->dictionary.entries.bytes};
}

static size_t dictionary_page_size(const ChunkWriter *self) {
    const PageDictionary *dictionary = &self->dictionary;
    if (self->leaf->width) return dictionary->count * self->leaf->width;
    return dictionary->count * sizeof(uint32_t) + dictionary->text_size;
}

static unsigned number_width(const ChunkWriter *self) {
    return bits_to_hold(MAX(self->dictionary.count, 2) - 1);
}

/* How many times over the dictionary would have to grow to be full. */
static double dictionary_headroom(const ChunkWriter *self) {
    double by_memory =
        (double)self->works->dictionary_memory / (page_dictionary_memory(&self->dictionary) + 1);
    double by_size = (double)DICTIONARY_BYTES / (dictionary_page_size(self) + 1);
    return MIN(MIN(by_memory, by_size), (double)MOST_ENTRIES / (self->dictionary.count + 1));
}

/* The size of the trial page if it were plain. */
static size_t plain_page_size(const ChunkWriter *self) {
    Selection numbers = page_numbers(self);
    if (self->leaf->width) return numbers.count * self->leaf->width;
    const Str *entries = dictionary_entries(self).str;
    size_t size = 0;
    for (size_t i = 0; i < numbers.count; i++)
        size += sizeof(uint32_t) + str_length(&entries[numbers.rows[i]]);
    return size;
}

static bool dictionary_pays(const ChunkWriter *self, bool may_grow) {
    size_t count = page_numbers(self).count, entries = self->dictionary.count;
    if (dictionary_page_size(self) + count * number_width(self) / 8 < plain_page_size(self) / 4 * 3)
        return true;
    /* Among n values drawn from d, about n * n / 2d are repeats. */
    double expected_entries = (double)count * count / (2.0 * (count - entries + 1));
    return may_grow && expected_entries <= dictionary_headroom(self) * entries;
}

static void drop_dictionary(ChunkWriter *self) {
    Selection numbers = page_numbers(self);
    Vector entries = dictionary_entries(self);
    self->is_plain = true;
    self->values.size = 0;
    if (numbers.count)
        put_values(self, vector_gather(&entries, numbers, &self->works->scratch), numbers.count,
                   &self->values);
    page_dictionary_free(&self->dictionary);
}

static PageEncoding encode_values(const ChunkWriter *self, Buffer *page) {
    const Leaf *leaf = self->leaf;
    Selection numbers = page_numbers(self);
    if (uses_dictionary(self)) {
        put_byte(page, number_width(self));
        parquet_put_runs(numbers.rows, numbers.count, number_width(self), page);
        return PAGE_RLE_DICTIONARY;
    }
    bool is_whole = leaf->physical == PHYSICAL_INT32 || leaf->physical == PHYSICAL_INT64;
    if (leaf->exact && is_whole && self->values.size) {
        parquet_put_deltas(&self->values, leaf->width, page);
        return PAGE_DELTA_BINARY_PACKED;
    }
    if (is_boolean(self))
        parquet_put_bits(numbers.rows, numbers.count, 1, page);
    else
        buffer_append(page, self->values.bytes, self->values.size);
    return PAGE_PLAIN;
}

static Status end_page(ChunkWriter *self, bool dictionary_may_grow) {
    if (self->slot_count == 0) return STATUS_OK;
    if (is_on_trial(self) && !dictionary_pays(self, dictionary_may_grow)) drop_dictionary(self);
    PageWorks *works = self->works;
    works->page.size = 0;
    parquet_put_levels(&self->repetitions, self->leaf->depth, &works->scratch, &works->page);
    parquet_put_levels(&self->definitions, self->leaf->max_definition, &works->scratch, &works->page);
    PageEncoding encoding = encode_values(self, &works->page);
    size_t slot_count = self->slot_count;
    self->slot_count = self->repetitions.size = self->definitions.size = self->values.size = 0;
    return put_page(self, PAGE_TYPE_DATA, slot_count, encoding, &self->pages);
}

static Status close_dictionary(ChunkWriter *self) {
    TRY(end_page(self, false));
    self->is_plain = true;
    return STATUS_OK;
}

static uint32_t *add_numbers(ChunkWriter *self, size_t count) {
    uint32_t *numbers = (uint32_t *)buffer_reserve(&self->values, count * sizeof *numbers);
    self->values.size += count * sizeof *numbers;
    return numbers;
}

static void add_values(ChunkWriter *self, const Vector *values, size_t count) {
    if (uses_dictionary(self)) {
        page_dictionary_add(&self->dictionary, values, count, add_numbers(self, count));
    } else if (is_boolean(self)) {
        uint32_t *numbers = add_numbers(self, count);
        for (size_t i = 0; i < count; i++) numbers[i] = values->u64[i];
        parquet_widen_bounds(&self->bounds, self->leaf, values, count);
    } else {
        put_values(self, *values, count, &self->values);
    }
}

static size_t count_nans(const double *values, size_t count) {
    size_t nans = 0;
    for (size_t i = 0; i < count; i++) nans += __builtin_isnan(values[i]) != 0;
    return nans;
}

Status chunk_writer_add(ChunkWriter *chunk, const LeafRows *rows) {
    const Leaf *leaf = chunk->leaf;
    if (uses_dictionary(chunk) && rows->count > MOST_ENTRIES) TRY(close_dictionary(chunk));
    if (leaf->depth) buffer_append(&chunk->repetitions, rows->repetitions, rows->slot_count);
    if (leaf->max_definition) buffer_append(&chunk->definitions, rows->definitions, rows->slot_count);
    chunk->slot_count += rows->slot_count;
    chunk->summary.slot_count += rows->slot_count;
    chunk->summary.null_count += rows->slot_count - rows->count;
    if (type_is_real(leaf->type)) chunk->summary.nan_count += count_nans(rows->values.f64, rows->count);
    add_values(chunk, &rows->values, rows->count);

    if (uses_dictionary(chunk) && dictionary_headroom(chunk) < 1) return close_dictionary(chunk);
    bool is_full = MAX(chunk->values.size, chunk->slot_count * sizeof(uint32_t)) >= chunk->works->page_bytes;
    return is_full || (is_on_trial(chunk) && chunk->slot_count >= TRIAL_SLOTS) ? end_page(chunk, true)
                                                                               : STATUS_OK;
}

static Status put_dictionary_page(ChunkWriter *self, Buffer *out) {
    size_t start = out->size, count = self->dictionary.count;
    self->works->page.size = 0;
    if (count) put_values(self, dictionary_entries(self), count, &self->works->page);
    TRY(put_page(self, PAGE_TYPE_DICTIONARY, count, PAGE_PLAIN, out));
    self->summary.dictionary_size = out->size - start;
    return STATUS_OK;
}

Status chunk_writer_finish(ChunkWriter *chunk, Buffer *out, ChunkSummary *summary, Bound bounds[2]) {
    TRY(end_page(chunk, false));
    if (chunk->summary.encodings & 1U << PAGE_RLE_DICTIONARY) TRY(put_dictionary_page(chunk, out));
    buffer_append(out, chunk->pages.bytes, chunk->pages.size);
    /* Some readers take NaN for the greatest number, and would skip it by bounds that leave it out. */
    chunk->summary.has_bounds = (chunk->leaf->exact || chunk->summary.nan_count == 0) &&
                                parquet_spell_bounds(&chunk->bounds, chunk->leaf, bounds);
    memcpy(summary, &chunk->summary, sizeof *summary);
    chunk_writer_free(chunk);
    return STATUS_OK;
}

size_t chunk_writer_size(const ChunkWriter *chunk) {
    size_t page = chunk->repetitions.size + chunk->definitions.size + chunk->values.size;
    return dictionary_page_size(chunk) + chunk->pages.size + page + 2 * PAGE_HEADER_ROOM;
}

void chunk_writer_free(ChunkWriter *chunk) {
    page_dictionary_free(&chunk->dictionary);
    buffer_free(&chunk->pages);
    buffer_free(&chunk->repetitions);
    buffer_free(&chunk->definitions);
    buffer_free(&chunk->values);
    *chunk = (ChunkWriter){chunk->leaf, chunk->works};
}
