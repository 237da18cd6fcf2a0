/* The numbers of the fields are those of parquet.thrift. */
#include "formats/parquet_footer.h"

#include "base/files.h"
#include "base/memory.h"

#define ENCRYPTED_MAGIC "PARE"
#define FOOTER_PURPOSE "the footer of a Parquet file"
enum { TAIL_SIZE = sizeof(uint32_t) + PARQUET_MAGIC_SIZE };

Status parquet_read_bytes(const ParquetSource *source, uint64_t offset, void *bytes, size_t size) {
    *source->bytes_read += size;
    return file_read_exactly(source->fd, source->name, offset, bytes, size);
}

static void read_logical_details(ThriftField details, SchemaElement *element) {
    bool is_time = details.id == LOGICAL_TIME || details.id == LOGICAL_TIMESTAMP;
    FOR_EACH_FIELD(field, details) {
        if (details.id == LOGICAL_DECIMAL && field.id == 1)
            element->scale = thrift_read_count(field, INT32_MAX);
        else if (details.id == LOGICAL_INTEGER && field.id == 1)
            element->bits = thrift_read_count(field, 64);
        else if (details.id == LOGICAL_INTEGER && field.id == 2)
            element->is_unsigned = !thrift_read_bool(field);
        else if (is_time && field.id == 2)
            element->unit = thrift_read_choice(field);
        else
            thrift_skip(field);
    }
}

static void take_converted_type(SchemaElement *element, uint64_t converted) {
    static const struct {
        LogicalType logical;
        StoredUnit unit;
    } meanings[] = {
        [CONVERTED_UTF8] = {LOGICAL_STRING},
        [CONVERTED_MAP] = {LOGICAL_MAP},
        [CONVERTED_MAP_KEY_VALUE] = {LOGICAL_MAP},
        [CONVERTED_LIST] = {LOGICAL_LIST},
        [CONVERTED_ENUM] = {LOGICAL_ENUM},
        [CONVERTED_DECIMAL] = {LOGICAL_DECIMAL},
        [CONVERTED_DATE] = {LOGICAL_DATE},
        [CONVERTED_TIME_MILLIS] = {LOGICAL_TIME, UNIT_MILLIS},
        [CONVERTED_TIME_MICROS] = {LOGICAL_TIME, UNIT_MICROS},
        [CONVERTED_TIMESTAMP_MILLIS] = {LOGICAL_TIMESTAMP, UNIT_MILLIS},
        [CONVERTED_TIMESTAMP_MICROS] = {LOGICAL_TIMESTAMP, UNIT_MICROS},
        [CONVERTED_JSON] = {LOGICAL_JSON},
        [CONVERTED_BSON] = {LOGICAL_BSON},
    };
    if (converted >= CONVERTED_UINT_8 && converted <= CONVERTED_INT_64) {
        element->logical = LOGICAL_INTEGER;
        element->bits = 8 << (converted - CONVERTED_UINT_8) % 4;
        element->is_unsigned = converted < CONVERTED_INT_8;
    } else if (converted < COUNT_OF(meanings)) {
        element->logical = meanings[converted].logical;
        element->unit = meanings[converted].unit;
    }
}

static SchemaElement read_element(ThriftField item) {
    SchemaElement element = {input_of("", 0)};
    int64_t converted = CONVERTED_NONE;
    FOR_EACH_FIELD(field, item) {
        switch (field.id) {
        case 1:
            element.physical = thrift_read_count(field, PHYSICAL_FIXED_LEN_BYTE_ARRAY);
            element.is_leaf = true;
            break;
        case 2: element.length = thrift_read_int(field); break;
        case 3: element.repetition = thrift_read_count(field, REPETITION_REPEATED); break;
        case 4: element.name = thrift_read_bytes(field); break;
        case 5: element.child_count = thrift_read_count(field, INT32_MAX); break;
        case 6: converted = thrift_read_int(field); break;
        case 7: element.scale = thrift_read_int(field); break;
        case 10:
            FOR_EACH_FIELD(details, field) {
                element.logical = details.id;
                read_logical_details(details, &element);
            }
            break;
        default: thrift_skip(field);
        }
    }
    element.is_leaf &= element.child_count == 0;
    if (element.logical == LOGICAL_NONE) take_converted_type(&element, converted);
    return element;
}

/* Finds the values of two keys in a list of pairs. */
static void read_pairs(ThriftField list, const char *first_key, ByteInput *first, const char *second_key,
                       ByteInput *second) {
    ThriftField item;
    for (size_t left = thrift_read_list(list, &item); left > 0; left--) {
        ByteInput pair[2] = {0};
        FOR_EACH_FIELD(field, item) {
            if (field.id == 1 || field.id == 2)
                pair[field.id - 1] = thrift_read_bytes(field);
            else
                thrift_skip(field);
        }
        if (input_is(pair[0], first_key)) *first = pair[1];
        if (input_is(pair[0], second_key)) *second = pair[1];
    }
}

static RowGroup read_group(ThriftField item, uint64_t first_row) {
    RowGroup group = {first_row};
    bool has_rows = false;
    FOR_EACH_FIELD(field, item) {
        if (field.id == 1) group.chunks = field, group.chunks_at = field.input->at;
        has_rows |= field.id == 3;
        if (field.id == 3)
            group.rows = thrift_read_count(field, INT64_MAX - first_row);
        else
            thrift_skip(field);
    }
    if (!group.chunks_at || !has_rows) input_fail(item.input);
    return group;
}

static Status start_list(ThriftField list, size_t item_size, Arena *arena, ThriftField *item, size_t *count,
                         void *items) {
    *count = thrift_read_list(list, item);
    TRY(memory_ask(*count * item_size, FOOTER_PURPOSE));
    memcpy(items, &(void *){arena_alloc(arena, *count * item_size)}, sizeof(void *));
    return STATUS_OK;
}

static Status read_footer_field(ThriftField field, Arena *arena, Footer *footer) {
    ThriftField item;
    switch (field.id) {
    case 2:
        TRY(start_list(field, sizeof(SchemaElement), arena, &item, &footer->element_count,
                       &footer->elements));
        for (size_t i = 0; i < footer->element_count; i++) footer->elements[i] = read_element(item);
        break;
    case 4:
        TRY(start_list(field, sizeof(RowGroup), arena, &item, &footer->group_count, &footer->groups));
        for (uint64_t i = 0, rows = 0; i < footer->group_count; rows += footer->groups[i++].rows)
            footer->groups[i] = read_group(item, rows);
        break;
    case 5:
        read_pairs(field, PARQUET_EXACT_KEY, &footer->exact_version, PARQUET_TYPES_KEY, &footer->exact_types);
        break;
    case 6: footer->writer = thrift_read_bytes(field); break;
    case 7:
        TRY(start_list(field, sizeof(ColumnOrder), arena, &item, &footer->order_count, &footer->orders));
        for (size_t i = 0; i < footer->order_count; i++) footer->orders[i] = thrift_read_choice(item);
        break;
    default: thrift_skip(field);
    }
    return STATUS_OK;
}

static Status read_footer_size(const ParquetSource *source, uint32_t *size) {
    char tail[TAIL_SIZE] = "";
    bool has_room = source->size >= PARQUET_MAGIC_SIZE + TAIL_SIZE;
    if (has_room) TRY(parquet_read_bytes(source, source->size - TAIL_SIZE, tail, TAIL_SIZE));
    ByteInput magic = input_of(tail + sizeof *size, PARQUET_MAGIC_SIZE);
    if (input_is(magic, ENCRYPTED_MAGIC)) return run_error("Parquet's encryption is not supported");
    if (!input_is(magic, PARQUET_MAGIC))
        return run_error("this is not a Parquet file, or it is cut short: it does not end in " PARQUET_MAGIC);
    memcpy(size, tail, sizeof *size);
    if (*size <= source->size - PARQUET_MAGIC_SIZE - TAIL_SIZE) return STATUS_OK;
    return parquet_damaged("its footer is said to be longer than the file");
}

Status parquet_read_footer(const ParquetSource *source, Arena *arena, Footer *footer) {
    uint32_t size = 0;
    TRY(read_footer_size(source, &size));
    TRY(memory_ask(size, FOOTER_PURPOSE));
    char *bytes = arena_bytes(arena, size);
    *footer = (Footer){source->size - TAIL_SIZE - size, bytes + size};
    TRY(parquet_read_bytes(source, footer->offset, bytes, size));
    ByteInput input = input_of(bytes, size);
    FOR_EACH_FIELD(field, thrift_root(&input)) TRY(read_footer_field(field, arena, footer));
    bool is_whole = !input.failed && footer->element_count > 0 && footer->groups;
    return is_whole ? STATUS_OK : parquet_damaged("its footer cannot be read");
}

static void read_statistics(ThriftField statistics, ColumnChunk *chunk) {
    FOR_EACH_FIELD(field, statistics) {
        switch (field.id) {
        case 1: chunk->signed_bounds.greatest = thrift_read_bytes(field); break;
        case 2: chunk->signed_bounds.least = thrift_read_bytes(field); break;
        case 3: chunk->null_count = thrift_read_int(field); break;
        case 5: chunk->bounds.greatest = thrift_read_bytes(field); break;
        case 6: chunk->bounds.least = thrift_read_bytes(field); break;
        case 7:
        case 8: chunk->bounds_are_cut |= !thrift_read_bool(field); break;
        default: thrift_skip(field);
        }
    }
}

static void read_chunk_details(ThriftField details, ColumnChunk *chunk) {
    uint64_t dictionary_offset = 0;
    StoredBounds *exact = &chunk->exact_bounds;
    FOR_EACH_FIELD(field, details) {
        switch (field.id) {
        case 1: chunk->physical = thrift_read_int(field); break;
        case 4: chunk->codec = thrift_read_count(field, INT32_MAX); break;
        case 5: chunk->value_count = thrift_read_count(field, INT64_MAX); break;
        case 6: chunk->size = thrift_read_count(field, INT64_MAX); break;
        case 7: chunk->stored_size = thrift_read_count(field, INT64_MAX); break;
        case 8:
            read_pairs(field, PARQUET_LEAST_KEY, &exact->least, PARQUET_GREATEST_KEY, &exact->greatest);
            break;
        case 9: chunk->offset = thrift_read_count(field, INT64_MAX); break;
        case 11: dictionary_offset = thrift_read_int(field); break;
        case 12: read_statistics(field, chunk); break;
        default: thrift_skip(field);
        }
    }
    /* Some writers give 0 for a dictionary that is not there. */
    if (dictionary_offset > 0) chunk->offset = MIN(chunk->offset, dictionary_offset);
}

static ColumnChunk read_chunk(ThriftField item) {
    ColumnChunk chunk = {.null_count = -1};
    FOR_EACH_FIELD(field, item) {
        if (field.id == 8) chunk.lacking = "encryption";
        if (field.id == 3) {
            read_chunk_details(field, &chunk);
        } else if (field.id == 1) {
            if (!input_is(thrift_read_bytes(field), "")) chunk.lacking = "storing of columns in other files";
        } else {
            thrift_skip(field);
        }
    }
    return chunk;
}

Status parquet_read_chunks(const Footer *footer, const RowGroup *group, ColumnChunk *chunks,
                           size_t leaf_count) {
    ByteInput input = {group->chunks_at, footer->end};
    ThriftField list = group->chunks, item;
    list.input = &input;
    if (thrift_read_list(list, &item) != leaf_count)
        return parquet_damaged("a row group has other columns than the schema");
    for (size_t i = 0; i < leaf_count; i++) chunks[i] = read_chunk(item);
    return input.failed ? parquet_damaged("the description of a row group cannot be read") : STATUS_OK;
}
