#include "formats/parquet_statistics.h"

#include <math.h>

#include "column/map.h"
#include "formats/parquet_values.h"

static bool are_there(StoredBounds bounds) { return bounds.least.at && bounds.greatest.at; }

/* The bounds, if they are known to be in the order of the values. */
static StoredBounds trusted_bounds(const Footer *footer, const ColumnChunk *chunk,
                                   const Conversion *conversion) {
    const SchemaLeaf *leaf = conversion->leaf;
    const SchemaElement *element = leaf->element;
    ColumnOrder order = leaf->index < footer->order_count ? footer->orders[leaf->index] : 0;
    bool is_ordered =
        order == COLUMN_ORDER_TYPE || (order == COLUMN_ORDER_IEEE_754 && leaf->meaning == MEANS_REAL);
    if (!raw_is_str(element->physical)) {
        if (is_ordered && are_there(chunk->bounds)) return chunk->bounds;
        return element->is_unsigned ? (StoredBounds){0} : chunk->signed_bounds;
    }
    bool is_number = leaf->meaning == MEANS_DECIMAL || leaf->meaning == MEANS_REAL;
    bool sorts_by_bytes = leaf->meaning == MEANS_TEXT || leaf->meaning == MEANS_UUID ||
                          (element->physical == PHYSICAL_BYTE_ARRAY && element->logical == LOGICAL_NONE);
    /* Bytes that are cut short still bound text, but are another number. Under this name, which it had
     * before version 4, Arrow put decimals in a wrong order. */
    bool number_is_safe = conversion->type.id != TYPE_BYTES && !chunk->bounds_are_cut &&
                          !input_starts_with(footer->writer, "parquet-cpp version");
    return is_ordered && (is_number ? number_is_safe : sorts_by_bytes) ? chunk->bounds : (StoredBounds){0};
}

static bool read_raw_bound(const SchemaElement *element, ByteInput stored, Arena *scratch, Str *raw) {
    size_t size = input_left(&stored);
    if (element->physical == PHYSICAL_BYTE_ARRAY) {
        *raw = str_view(stored.at, size);
        return size <= STR_MAX_LENGTH;
    }
    if (size != MAX(parquet_plain_size(element), 1)) return false;
    ValueDecoder decoder = {0};
    Status status = parquet_values_start(&decoder, element, PAGE_PLAIN, stored);
    if (!status.error) status = parquet_values_read(&decoder, 1, scratch, raw);
    status_free(status);
    return !status.error;
}

static bool read_bound(const Conversion *conversion, ByteInput stored, Arena *scratch, Value *bound) {
    if (conversion->leaf->meaning == MEANS_EXACT_DECIMAL) {
        Decimal decimal = {0};
        bool is_number = decimal_parse(stored.at, input_left(&stored), &decimal) == PARSE_OK;
        bound->str = decimal_pack(decimal);
        return is_number && conversion->type.id == TYPE_DECIMAL;
    }
    Str raw = {0};
    if (!read_raw_bound(conversion->leaf->element, stored, scratch, &raw)) return false;
    if (conversion->only_checks) bound->str = raw;
    if (conversion->run(conversion, &raw, 1, &bound->str) != 1) return false;
    return !type_is_real(conversion->type.id) || !isnan(bound->f64);
}

ValueRange parquet_chunk_range(const Footer *footer, const ColumnChunk *chunk, const Conversion *conversion,
                               Arena *scratch) {
    const SchemaLeaf *leaf = conversion->leaf;
    ValueRange range = {0};
    if (chunk->lacking || chunk->physical != leaf->element->physical) return range;
    /* Writers differ on whether a field of a null struct counts as a null. */
    bool is_counted = leaf->definition == 1 && leaf->element->repetition == REPETITION_OPTIONAL;
    range.has_no_nulls = leaf->definition == 0 || (is_counted && chunk->null_count == 0);
    range.has_only_nulls =
        is_counted && conversion->type.nullable && chunk->null_count == (int64_t)chunk->value_count;
    StoredBounds bounds = leaf->meaning == MEANS_EXACT_DECIMAL ? chunk->exact_bounds
                                                               : trusted_bounds(footer, chunk, conversion);
    range.has_bounds = are_there(bounds) && read_bound(conversion, bounds.least, scratch, &range.least) &&
                       read_bound(conversion, bounds.greatest, scratch, &range.greatest) &&
                       value_compare(conversion->type.id, &range.least, &range.greatest) <= 0;
    if (type_is_real(conversion->type.id)) { /* a bound of zero stands for both zeros */
        if (range.least.f64 == 0) range.least.f64 = -0.0;
        if (range.greatest.f64 == 0) range.greatest.f64 = 0.0;
    }
    return range;
}
