#include "formats/parquet_pages.h"

#include <isa-l/crc.h>

#include "base/memory.h"

#define READ_AHEAD (8 * KIB)
#define LONGEST_HEADER (64 * MIB) /* it may hold two whole values, as statistics */

typedef struct PageHeader {
    StoredPage page;
    size_t size, stored_size;
    bool is_compressed, has_checksum;
    uint32_t checksum;
} PageHeader;

Status parquet_renew_buffer(Buffer *buffer, size_t size) {
    buffer->size = 0;
    if (size < buffer->capacity) return STATUS_OK;
    buffer_free(buffer);
    TRY(memory_ask(size, "a Parquet page"));
    buffer_grow(buffer, size);
    return STATUS_OK;
}

void parquet_pages_start(PageReader *pages, const ParquetSource *source, Codecs *codecs,
                         const ColumnChunk *chunk, uint64_t end) {
    uint64_t chunk_end = MIN(chunk->offset + chunk->stored_size, end);
    *pages = (PageReader){source,    codecs, chunk->codec, chunk->offset,
                          chunk_end, end,    pages->ahead, .page = pages->page};
    pages->ahead.size = 0;
    buffer_reserve(&pages->ahead, 0);
}

/* The part of a header that depends on the page's type. It is field 5, 7 or 8, and these are its numbers. */
static void read_details(ThriftField details, PageHeader *header) {
    StoredPage *page = &header->page;
    FOR_EACH_FIELD(field, details) {
        switch (field.id < 10 ? details.id * 10 + field.id : 0) {
        case 51:
        case 71:
        case 81: page->value_count = thrift_read_count(field, INT32_MAX); break;
        case 52:
        case 72:
        case 84: page->encoding = thrift_read_int(field); break;
        case 53: page->definition_encoding = thrift_read_int(field); break;
        case 54: page->repetition_encoding = thrift_read_int(field); break;
        case 85: page->definition_size = thrift_read_count(field, INT32_MAX); break;
        case 86: page->repetition_size = thrift_read_count(field, INT32_MAX); break;
        case 87: header->is_compressed = thrift_read_bool(field); break;
        default: thrift_skip(field);
        }
    }
}

static PageHeader parse_header(ByteInput *input) {
    PageHeader header = {.is_compressed = true};
    FOR_EACH_FIELD(field, thrift_root(input)) {
        switch (field.id) {
        case 1: header.page.type = thrift_read_int(field); break;
        case 2: header.size = thrift_read_count(field, INT32_MAX); break;
        case 3: header.stored_size = thrift_read_count(field, INT32_MAX); break;
        case 4: header.checksum = thrift_read_int(field), header.has_checksum = true; break;
        case 5:
        case 7:
        case 8: read_details(field, &header); break;
        default: thrift_skip(field);
        }
    }
    return header;
}

/* A header does not tell its size, so more is read until it parses. */
static Status read_header(PageReader *pages, PageHeader *header) {
    Buffer *ahead = &pages->ahead;
    for (;;) {
        size_t held = ahead->size - pages->ahead_used;
        ByteInput input = input_of(ahead->bytes + pages->ahead_used, held);
        *header = parse_header(&input);
        if (!input.failed) {
            pages->ahead_used = input.at - ahead->bytes;
            return STATUS_OK;
        }
        if (pages->offset >= pages->chunk_end || held >= LONGEST_HEADER)
            return held ? parquet_damaged("the header of a page cannot be read")
                        : parquet_damaged("its pages have too few values");
        memmove(ahead->bytes, ahead->bytes + pages->ahead_used, held);
        ahead->size = held, pages->ahead_used = 0;
        size_t more = MIN(MAX(held, READ_AHEAD), pages->chunk_end - pages->offset);
        TRY(memory_ask(more, "the header of a Parquet page"));
        TRY(parquet_read_bytes(pages->source, pages->offset, buffer_reserve(ahead, more), more));
        ahead->size += more, pages->offset += more;
    }
}

static Status read_body(PageReader *pages, const PageHeader *header, Buffer *into) {
    size_t size = header->stored_size, held = MIN(size, pages->ahead.size - pages->ahead_used);
    if (size - held > pages->end - pages->offset) return parquet_damaged("a page is longer than the file");
    TRY(parquet_renew_buffer(into, size));
    memcpy(into->bytes, pages->ahead.bytes + pages->ahead_used, held);
    TRY(parquet_read_bytes(pages->source, pages->offset, into->bytes + held, size - held));
    pages->ahead_used += held, pages->offset += size - held;
    if (header->has_checksum && crc32_gzip_refl(0, (const uint8_t *)into->bytes, size) != header->checksum)
        return parquet_damaged("a page does not match its checksum");
    return STATUS_OK;
}

static Status read_compressed(PageReader *pages, const PageHeader *header) {
    size_t levels = header->page.repetition_size + header->page.definition_size; /* are not compressed */
    if (levels > MIN(header->size, header->stored_size))
        return parquet_damaged("a page is shorter than its levels");
    Buffer *stored = &pages->codecs->stored;
    TRY(read_body(pages, header, stored));
    TRY(parquet_renew_buffer(&pages->page, header->size));
    memcpy(pages->page.bytes, stored->bytes, levels);
    TRY(parquet_decompress(pages->codecs, pages->codec,
                           input_of(stored->bytes + levels, header->stored_size - levels),
                           pages->page.bytes + levels, header->size - levels));
    if (stored->capacity > memory_limit() / 32) buffer_free(stored);
    return STATUS_OK;
}

Status parquet_pages_next(PageReader *pages, StoredPage *page) {
    PageHeader header;
    TRY(read_header(pages, &header));
    bool is_compressed = header.is_compressed && pages->codec != CODEC_UNCOMPRESSED;
    TRY(is_compressed ? read_compressed(pages, &header) : read_body(pages, &header, &pages->page));
    *page = header.page;
    page->bytes = input_of(pages->page.bytes, is_compressed ? header.size : header.stored_size);
    return STATUS_OK;
}

void parquet_pages_free(PageReader *pages) {
    buffer_free(&pages->ahead);
    buffer_free(&pages->page);
}
