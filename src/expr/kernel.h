/* What a kernel is given, and the ways to write one.
 *
 * Inside the evaluator a constant vector holds one row only, so arguments are read through the accessors
 * here. If all are constant, the kernel runs for one row. `out->data` is ready to be filled. */
#pragma once

#include "base/buffer.h"
#include "expr/builtin.h"
#include "expr/pool.h"

struct Call {
    const Builtin *builtin;
    size_t rows, arg_count;
    const Vector *args;
    const uint8_t *skipped; /* 1 where the null rule gives the result, so the row must not fail; or NULL */
    Pool *pool;
    Arena *text;    /* for the text of results, and of steps on the way to them */
    Buffer *buffer; /* in which to build one row's text */
};

/* Runs the kernel under its row's null rule. `out->type` is already set. */
MUST_USE Status call_run(Call *call, Vector *out);

static inline size_t arg_row(const Call *call, size_t a, size_t i) { return call->args[a].constant ? 0 : i; }

static inline int64_t arg_i64(const Call *call, size_t a, size_t i) {
    return call->args[a].i64[arg_row(call, a, i)];
}

static inline uint64_t arg_u64(const Call *call, size_t a, size_t i) { return arg_i64(call, a, i); }

static inline double arg_f64(const Call *call, size_t a, size_t i) {
    return call->args[a].f64[arg_row(call, a, i)];
}

static inline const Str *arg_str(const Call *call, size_t a, size_t i) {
    return &call->args[a].str[arg_row(call, a, i)];
}

static inline bool arg_is_null(const Call *call, size_t a, size_t i) {
    return vector_is_null(&call->args[a], arg_row(call, a, i));
}

static inline Value arg_value(const Call *call, size_t a, size_t i) {
    return vector_get(&call->args[a], arg_row(call, a, i));
}

/* With a value for each row, for code outside the evaluator. */
static inline Vector arg_in_full(const Call *call, size_t a) {
    const Vector *arg = &call->args[a];
    return arg->constant ? vector_repeat(arg->type, vector_get(arg, 0), call->rows, call->text) : *arg;
}

static inline bool arg_has_type(const Call *call, size_t a, TypeId type) {
    return a < call->arg_count && call->args[a].type == type;
}

/* An integer argument that may have been left out. */
static inline int64_t arg_or(const Call *call, size_t a, size_t i, int64_t otherwise) {
    return a < call->arg_count ? arg_i64(call, a, i) : otherwise;
}

/* For a row that reads the clock. */
static inline uint64_t arg_clock(const Call *call) { return call->args[call->arg_count - 1].u64[0]; }

/* Makes row i of the result null. Under NULL_GIVES_NULL, the nulls of the arguments stay nulls. */
void result_set_null(const Call *call, size_t i, Vector *out);

static inline void set_result(const Call *call, size_t i, Value value, Vector *out) {
    if (value.is_null)
        result_set_null(call, i, out);
    else if (type_storage(out->type) == STORAGE_STRING)
        out->str[i] = value.str;
    else if (out->type != TYPE_NONE)
        out->u64[i] = value.u64;
}

/* For a kernel that has written row i, if `is_valid`. */
static inline Status null_unless(bool is_valid, const Call *call, size_t i, Vector *out) {
    if (UNLIKELY(!is_valid)) result_set_null(call, i, out);
    return STATUS_OK;
}

/* Row i of an argument, for a message: a string in quotes, anything else as its ToString(). */
Quoted arg_shown(const Call *call, size_t a, size_t i);
/* An error that starts with the call as it was made on row i: `Substring(5) ` and then `problem`. */
MUST_USE PRINTF_LIKE(3) Status call_error(const Call *call, size_t i, const char *problem, ...);

/* Kernels that several classes share. */
Kernel kernel_identity; /* the first argument, which may change its type but not its bits */
Kernel kernel_cast;     /* between any two of the numbers, char and the enums */

/* Simple loops are also built for AVX2, and the loader picks what the processor has. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

/* A kernel that cannot fail: out->TO is `formula` of x, which is read from the argument's member FROM. */
#define MAP1(name, FROM, TO, formula)                                   \
    VECTORISED static Status name(const Call *call, Vector *out) {      \
        const __typeof__(*out->FROM) *restrict xs = call->args[0].FROM; \
        __typeof__(*out->TO) *restrict results = out->TO;               \
        for (size_t i = 0, rows = call->rows; i < rows; i++) {          \
            const __typeof__(*xs) x = xs[i];                            \
            results[i] = (formula);                                     \
        }                                                               \
        return STATUS_OK;                                               \
    }

#define MAP2_LOOP(x_row, y_row, formula)                    \
    for (size_t i = 0, rows = call->rows; i < rows; i++) {  \
        const __typeof__(*xs) x = xs[x_row], y = ys[y_row]; \
        results[i] = (formula);                             \
    }

/* The same of x and y, with a loop of its own for a constant on either side. */
#define MAP2(name, FROM, TO, formula)                                   \
    VECTORISED static Status name(const Call *call, Vector *out) {      \
        const __typeof__(*out->FROM) *restrict xs = call->args[0].FROM; \
        const __typeof__(*out->FROM) *restrict ys = call->args[1].FROM; \
        __typeof__(*out->TO) *restrict results = out->TO;               \
        if (call->args[1].constant) {                                   \
            MAP2_LOOP(i, 0, formula)                                    \
        } else if (call->args[0].constant) {                            \
            MAP2_LOOP(0, i, formula)                                    \
        } else {                                                        \
            MAP2_LOOP(i, i, formula)                                    \
        }                                                               \
        return STATUS_OK;                                               \
    }

/* Any other kernel. The body that follows sets row `i` of `out` or fails, and is inlined into the loop. */
#define ROW_KERNEL(name)                                                            \
    ALWAYS_INLINE Status name##_row(const Call *call, size_t i, Vector *out);       \
    static Status name(const Call *call, Vector *out) {                             \
        for (size_t i = 0, rows = call->rows; i < rows; i++)                        \
            if (!call->skipped || !call->skipped[i]) TRY(name##_row(call, i, out)); \
        return STATUS_OK;                                                           \
    }                                                                               \
    ALWAYS_INLINE Status name##_row(const Call *call, size_t i, Vector *out)

/* The same, where each row needs some memory for a while. */
typedef Status ScratchRow(const Call *call, size_t i, Arena *scratch, Vector *out);
MUST_USE Status call_each_row(const Call *call, ScratchRow *row, Vector *out);

#define SCRATCH_KERNEL(name)                                                                           \
    static ScratchRow name##_row;                                                                      \
    static Status name(const Call *call, Vector *out) { return call_each_row(call, name##_row, out); } \
    static Status name##_row(const Call *call, size_t i, Arena *scratch, Vector *out)
