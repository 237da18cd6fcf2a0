#include "formats/parquet_values.h"

#include "base/memory.h"
#include "expr/kernel.h"

static Status too_few(void) { return parquet_damaged("a page has too few values"); }

static Status bad_length(uint64_t length, size_t left) {
    if (length > left) return parquet_damaged("a value is longer than its page");
    return run_error("a value is larger than the limit of %zu MiB", STR_MAX_LENGTH / MIB);
}

size_t parquet_plain_size(const SchemaElement *element) {
    static const uint8_t sizes[] = {[PHYSICAL_INT32] = 4, [PHYSICAL_INT64] = 8,  [PHYSICAL_INT96] = 12,
                                    [PHYSICAL_FLOAT] = 4, [PHYSICAL_DOUBLE] = 8, [PHYSICAL_BYTE_ARRAY] = 0};
    return element->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY ? element->length : sizes[element->physical];
}

static bool encoding_suits(PageEncoding encoding, const SchemaElement *element) {
    PhysicalType physical = element->physical;
    switch (encoding) {
    case PAGE_PLAIN: return true;
    case PAGE_RLE: return physical == PHYSICAL_BOOLEAN;
    case PAGE_DELTA_BINARY_PACKED: return physical == PHYSICAL_INT32 || physical == PHYSICAL_INT64;
    case PAGE_DELTA_LENGTH_BYTE_ARRAY: return physical == PHYSICAL_BYTE_ARRAY;
    case PAGE_DELTA_BYTE_ARRAY: return physical >= PHYSICAL_BYTE_ARRAY;
    case PAGE_BYTE_STREAM_SPLIT: return parquet_plain_size(element) > 0;
    default: return false;
    }
}

Status parquet_values_start(ValueDecoder *decoder, const SchemaElement *element, PageEncoding encoding,
                            ByteInput input) {
    if (encoding == PAGE_ALP) return run_error("Parquet's encoding ALP is not supported");
    if (encoding > PAGE_ALP) return run_error("Parquet's encoding number %u is not supported", encoding);
    if (!encoding_suits(encoding, element))
        return parquet_damaged("a page's encoding does not suit its type");
    size_t size = parquet_plain_size(element);
    if (size > STR_MAX_LENGTH) return bad_length(size, size);
    if (encoding == PAGE_BYTE_STREAM_SPLIT && size && input_left(&input) % size) return too_few();
    *decoder = (ValueDecoder){element, encoding, input, .previous = decoder->previous};
    decoder->previous.size = 0;
    if (element->physical == PHYSICAL_BOOLEAN)
        decoder->bools = encoding == PAGE_PLAIN ? runs_of_bits(input, 1, false)
                                                : runs_of(input_take(&input, input_number(&input, 4)), 1);
    if (encoding == PAGE_DELTA_BYTE_ARRAY) {
        decoder->prefixes = deltas_of(input);
        input = deltas_rest(decoder->prefixes);
    }
    if (encoding >= PAGE_DELTA_BINARY_PACKED && encoding <= PAGE_DELTA_BYTE_ARRAY) {
        decoder->numbers = deltas_of(input);
        if (encoding != PAGE_DELTA_BINARY_PACKED) decoder->input = deltas_rest(decoder->numbers);
    }
    return STATUS_OK;
}

static Status read_bools(ValueDecoder *decoder, size_t count, Arena *scratch, uint64_t *out) {
    uint32_t *bits = ARENA_ARRAY(scratch, uint32_t, count);
    if (!runs_read(&decoder->bools, bits, count)) return too_few();
    for (size_t i = 0; i < count; i++) out[i] = bits[i] != 0;
    return STATUS_OK;
}

#define WIDEN(Narrow, Wide)                                     \
    for (size_t i = 0; i < count; i++) {                        \
        Narrow value;                                           \
        memcpy(&value, bytes + i * sizeof value, sizeof value); \
        ((Wide *)raw)[i] = value;                               \
    }

VECTORISED static void load_fixed(const SchemaElement *element, const char *restrict bytes, size_t count,
                                  void *restrict raw) {
    size_t size = parquet_plain_size(element);
    if (raw_is_str(element->physical))
        for (size_t i = 0; i < count; i++) ((Str *)raw)[i] = str_view_padded(bytes + i * size, size);
    else if (size == sizeof(uint64_t))
        memcpy(raw, bytes, count * size);
    else if (element->physical == PHYSICAL_FLOAT)
        WIDEN(float, double)
    else if (element->is_unsigned)
        WIDEN(uint32_t, uint64_t)
    else
        WIDEN(int32_t, int64_t)
}

static Status read_plain_strings(ByteInput *input, size_t count, Str *restrict out) {
    const char *at = input->at;
    int64_t left = input_left(input);
    for (size_t i = 0; i < count; i++) {
        uint32_t length;
        memcpy(&length, at, sizeof length);
        left -= (int64_t)sizeof length + length;
        if (UNLIKELY(left < 0 || length > STR_MAX_LENGTH))
            return bad_length(length + 1ULL, left < 0 ? 0 : SIZE_MAX);
        out[i] = str_view_padded(at + sizeof length, length);
        at += sizeof length + length;
    }
    input->at = at;
    return STATUS_OK;
}

static Status read_plain(ValueDecoder *decoder, size_t count, void *raw) {
    if (decoder->element->physical == PHYSICAL_BYTE_ARRAY)
        return read_plain_strings(&decoder->input, count, raw);
    ByteInput bytes = input_take(&decoder->input, count * parquet_plain_size(decoder->element));
    if (bytes.failed) return too_few();
    load_fixed(decoder->element, bytes.at, count, raw);
    return STATUS_OK;
}

ALWAYS_INLINE void interleave_as(const char *restrict streams, size_t stride, size_t size, size_t count,
                                 char *restrict out) {
    for (size_t i = 0; i < count; i++)
        for (size_t b = 0; b < size; b++) out[i * size + b] = streams[b * stride + i];
}

VECTORISED static void interleave(const char *streams, size_t stride, size_t size, size_t count, char *out) {
    if (size == 4)
        interleave_as(streams, stride, 4, count, out);
    else if (size == 8)
        interleave_as(streams, stride, 8, count, out);
    else
        interleave_as(streams, stride, size, count, out);
}

static Status read_split(ValueDecoder *decoder, size_t count, Arena *scratch, void *raw) {
    size_t size = parquet_plain_size(decoder->element), stride = input_left(&decoder->input) / MAX(size, 1);
    if (count > stride - decoder->taken) return too_few();
    TRY(memory_ask(count * size, "a Parquet page"));
    char *plain = arena_bytes(scratch, count * size);
    interleave(decoder->input.at + decoder->taken, stride, size, count, plain);
    decoder->taken += count;
    load_fixed(decoder->element, plain, count, raw);
    return STATUS_OK;
}

static Status read_delta_numbers(ValueDecoder *decoder, size_t count, uint64_t *out) {
    if (!deltas_read(&decoder->numbers, out, count)) return too_few();
    if (decoder->element->physical == PHYSICAL_INT64) return STATUS_OK;
    uint64_t mask = decoder->element->is_unsigned ? UINT32_MAX : UINT64_MAX;
    for (size_t i = 0; i < count; i++) out[i] = (int64_t)(int32_t)out[i] & mask;
    return STATUS_OK;
}

static Status read_delta_strings(ValueDecoder *decoder, size_t count, Arena *scratch, Str *out) {
    uint64_t *lengths = ARENA_ARRAY(scratch, uint64_t, count);
    if (!deltas_read(&decoder->numbers, lengths, count)) return too_few();
    ByteInput input = decoder->input;
    for (size_t i = 0; i < count; i++) {
        size_t length = (uint32_t)lengths[i];
        if (UNLIKELY(length > MIN(input_left(&input), STR_MAX_LENGTH)))
            return bad_length(length, input_left(&input));
        out[i] = str_view_padded(input.at, length);
        input.at += length;
    }
    decoder->input = input;
    return STATUS_OK;
}

/* Puts before each of these suffixes what it shares with the value before it. */
static Status add_prefixes(ValueDecoder *decoder, size_t count, Arena *scratch, Str *values) {
    uint64_t *prefixes = ARENA_ARRAY(scratch, uint64_t, count);
    if (!deltas_read(&decoder->prefixes, prefixes, count)) return too_few();
    size_t total = 0, length = decoder->previous.size, fixed = parquet_plain_size(decoder->element);
    for (size_t i = 0; i < count; i++) {
        prefixes[i] = (uint32_t)prefixes[i];
        if (prefixes[i] > length) return parquet_damaged("a prefix is longer than the value that it is from");
        total += length = prefixes[i] + str_length(&values[i]);
        if (length > STR_MAX_LENGTH) return bad_length(length, length);
        if (fixed && length != fixed) return parquet_damaged("a value has not the length of its column");
    }
    TRY(memory_ask(total, "the strings of a Parquet page"));
    char *text = arena_bytes(scratch, total);
    const char *previous = buffer_reserve(&decoder->previous, 0) - decoder->previous.size;
    for (size_t i = 0; i < count; i++) {
        char *end =
            mempcpy(mempcpy(text, previous, prefixes[i]), str_bytes(&values[i]), str_length(&values[i]));
        values[i] = str_view_padded(text, end - text);
        previous = text, text = end;
    }
    decoder->previous.size = 0;
    buffer_append(&decoder->previous, previous, length);
    return STATUS_OK;
}

Status parquet_values_read(ValueDecoder *decoder, size_t count, Arena *scratch, void *raw) {
    if (count == 0) return STATUS_OK;
    if (decoder->element->physical == PHYSICAL_BOOLEAN) return read_bools(decoder, count, scratch, raw);
    switch (decoder->encoding) {
    case PAGE_PLAIN: return read_plain(decoder, count, raw);
    case PAGE_BYTE_STREAM_SPLIT: return read_split(decoder, count, scratch, raw);
    case PAGE_DELTA_BINARY_PACKED: return read_delta_numbers(decoder, count, raw);
    default:
        TRY(read_delta_strings(decoder, count, scratch, raw));
        return decoder->encoding == PAGE_DELTA_BYTE_ARRAY ? add_prefixes(decoder, count, scratch, raw)
                                                          : STATUS_OK;
    }
}
