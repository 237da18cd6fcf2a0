/* Bytes of a Parquet file that are being taken apart, and the errors that all parts of its reader give. */
#pragma once

#include "base/status.h"

/* Taking more than there is gives zeros and sets `failed`, so that one check serves many steps. The bytes lie
 * in an allocation, and so MEMORY_SLACK more can be read. */
typedef struct ByteInput {
    const char *at, *end;
    bool failed;
} ByteInput;

static inline ByteInput input_of(const char *bytes, size_t size) { return (ByteInput){bytes, bytes + size}; }
static inline size_t input_left(const ByteInput *input) { return input->end - input->at; }
static inline void input_fail(ByteInput *input) { *input = (ByteInput){input->end, input->end, true}; }

static inline ByteInput input_take(ByteInput *input, uint64_t size) {
    if (UNLIKELY(size > input_left(input))) {
        input_fail(input);
        return *input;
    }
    input->at += size;
    return input_of(input->at - size, size);
}

/* Of at most 8 bytes, the lowest first. */
static inline uint64_t input_number(ByteInput *input, size_t size) {
    ByteInput bytes = input_take(input, size);
    return bytes.failed || size == 0 ? 0 : load_u64(bytes.at) & UINT64_MAX >> (64 - 8 * size);
}

static inline uint64_t input_varint(ByteInput *input) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && input->at < input->end; shift += 7) {
        uint8_t byte = *input->at++;
        value |= (uint64_t)(byte & 127) << shift;
        if (byte < 128) return value;
    }
    input_fail(input);
    return 0;
}

static inline int64_t input_zigzag(ByteInput *input) {
    uint64_t value = input_varint(input);
    return (int64_t)(value >> 1 ^ -(value & 1));
}

#define parquet_damaged(...) run_error("the Parquet file is damaged: " __VA_ARGS__)

/* Marks a failure as that of one value. Each caller turns the index into one of its own, and the last into a
 * row. */
static inline Status fault_at(Status status, size_t index) {
    status.error->in_input = true;
    status.error->input_offset = index;
    return status;
}

static inline bool fault_has_index(Status status) { return status.error && status.error->in_input; }
