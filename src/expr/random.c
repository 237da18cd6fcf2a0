/* System.Random, Guid.NewGuid and what SAMPLE needs. Each process has one generator, which the system seeds,
 * so a Random holds nothing. */
#include <sys/random.h>

#include "column/bytes.h"
#include "column/hash.h"
#include "expr/kernel.h"

/* SplitMix64's finaliser. */
static uint64_t scramble(uint64_t word) {
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
    word = (word ^ word >> 27) * 0x94D049BB133111EB;
    return word ^ word >> 31;
}

static Status fill_random(uint64_t *words, size_t count) {
    static uint64_t seed[2], drawn;
    if (!drawn && getentropy(seed, sizeof seed) != 0) return system_error("read", "random bytes");
    for (size_t i = 0; i < count; i++) words[i] = scramble(scramble(seed[0] + drawn++) ^ seed[1]);
    return STATUS_OK;
}

static Status to_shares(const Call *call, Vector *out) {
    for (size_t i = 0; i < call->rows; i++) out->f64[i] = (double)(out->u64[i] >> 11) * 0x1p-53;
    return STATUS_OK;
}

static Status next_double(const Call *call, Vector *out) {
    TRY(fill_random(out->u64, call->rows));
    return to_shares(call, out);
}

static Status next_int(const Call *call, Vector *out) {
    TRY(fill_random(out->u64, call->rows));
    for (size_t i = 0; i < call->rows; i++) {
        int64_t least = call->arg_count > 2 ? arg_i64(call, 1, i) : 0;
        int64_t end = call->arg_count > 1 ? arg_i64(call, call->arg_count - 1, i) : INT32_MAX;
        if (end < least) return call_error(call, i, "has its upper bound below its lower");
        out->i64[i] = least + (int64_t)((__uint128_t)out->u64[i] * (uint64_t)(end - least) >> 64);
    }
    return STATUS_OK;
}

ROW_KERNEL(new_random) {
    (void)call;
    out->str[i] = (Str){0};
    return STATUS_OK;
}

static Status new_guid(const Call *call, Vector *out) {
    char *bytes = arena_alloc(call->text, call->rows * GUID_BYTES);
    TRY(fill_random((uint64_t *)bytes, 2 * call->rows));
    for (size_t i = 0; i < call->rows; i++, bytes += GUID_BYTES) {
        bytes[6] = (char)((bytes[6] & 0x0F) | 0x40); /* version 4 */
        bytes[8] = (char)((bytes[8] & 0x3F) | 0x80);
        out->str[i] = str_view(bytes, GUID_BYTES);
    }
    return STATUS_OK;
}

/* The hash is scrambled, or a sample would be a few whole partitions of a shuffle. */
static Status key_share(const Call *call, Vector *out) {
    Batch keys = batch_new(call->rows, call->arg_count, call->text);
    for (size_t a = 0; a < call->arg_count; a++)
        keys.columns[a] = call->args[a].type == TYPE_NONE
                              ? vector_repeat(TYPE_INT, (Value){0}, call->rows, call->text)
                              : arg_in_full(call, a);
    hash_rows(&keys, out->u64);
    for (size_t i = 0; i < call->rows; i++) out->u64[i] = scramble(out->u64[i]);
    return to_shares(call, out);
}

/* clang-format off */
const Builtin random_builtins[] = {
    {"random", OPERATOR, TYPE_DOUBLE, {0}, next_double, .is_volatile = true, .never_fails = true},
    {"key_share", OPERATOR, TYPE_DOUBLE, {PARAM_ANY}, key_share, NULL_IS_VALUE, .optional = 1, .repeats = true,
     .never_fails = true},
    {"Random.new", STATIC_METHOD, TYPE_RANDOM, {0}, new_random, .never_fails = true},
    {"Random.Next", METHOD, TYPE_INT, {TYPE_RANDOM, TYPE_INT, TYPE_INT}, next_int, .optional = 2,
     .is_volatile = true},
    {"Random.NextDouble", METHOD, TYPE_DOUBLE, {TYPE_RANDOM}, next_double, .is_volatile = true},
    {"Guid.NewGuid", STATIC_METHOD, TYPE_GUID, {0}, new_guid, .is_volatile = true, .never_fails = true},
    {0},
};
/* clang-format on */
