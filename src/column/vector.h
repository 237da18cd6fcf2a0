/* Vectors (the values of one column) and batches (a vector for each column), which operators pass on.
 * Neither owns its memory. A vector that one is handed is never written to: others may share it. */
#pragma once

#include "column/str.h"
#include "column/type.h"

enum { BATCH_ROWS = 2048 };

/* A null's value is all zero bits, so hashing, matching and summing need not look at `nulls`. */
typedef struct Vector {
    TypeId type;
    bool constant;  /* a hint: every row is present, and they are all the same */
    uint8_t *nulls; /* 1 for a null and else 0; NULL if there is none */
    union {
        void *data; /* NULL for TYPE_NONE */
        int64_t *i64;
        uint64_t *u64;
        double *f64;
        Str *str;
    };
} Vector;

typedef struct Batch {
    size_t rows; /* at most BATCH_ROWS, when it passes between operators */
    size_t column_count;
    Vector *columns;
} Batch;

/* Some rows of a batch. With `rows` NULL, its first `count`. */
typedef struct Selection {
    const uint32_t *rows;
    size_t count;
} Selection;

/* One value. A null is zero here too. */
typedef struct Value {
    bool is_null;
    union {
        Str str;
        int64_t i64;
        uint64_t u64;
        double f64;
    };
} Value;

static inline size_t value_size(TypeId type) {
    return type == TYPE_NONE ? 0 : type_storage(type) == STORAGE_STRING ? sizeof(Str) : sizeof(uint64_t);
}

static inline bool vector_is_null(const Vector *vector, size_t row) {
    return vector->nulls && vector->nulls[row];
}

/* The same vector, with no `nulls` if none of its rows is null: code that reads it then takes its faster
 * path. */
static inline Vector vector_without_needless_nulls(Vector vector, size_t rows) {
    if (vector.nulls && !memchr(vector.nulls, 1, rows)) vector.nulls = NULL;
    return vector;
}

/* Values are left unset, and none is null. */
Vector vector_new(TypeId type, size_t rows, Arena *arena);
/* A constant vector. Long text is shared with `value`, not copied. */
Vector vector_repeat(TypeId type, Value value, size_t rows, Arena *arena);
/* The same memory, from row `first` on. */
Vector vector_from(const Vector *vector, size_t first);
/* The selected rows, in the selection's order. Long text is shared, and so is all if `rows` is NULL. */
Vector vector_gather(const Vector *vector, Selection selection, Arena *arena);
/* The same into `to`, which has room for them, and has `nulls` if `from` has. */
void vector_copy(const Vector *from, Selection selection, Vector *to);

Value vector_get(const Vector *vector, size_t row);
/* `vector->nulls` must exist if the value is null. */
void vector_set(Vector *vector, size_t row, Value value);

/* Every column starts as TYPE_NONE. */
Batch batch_new(size_t rows, size_t column_count, Arena *arena);
Batch batch_gather(const Batch *batch, Selection selection, Arena *arena);
/* At most `count` rows from `first` on, sharing the batch's memory. */
Batch batch_slice(const Batch *batch, size_t first, size_t count, Arena *arena);
/* The given columns, sharing the batch's memory. */
Batch batch_pick(const Batch *batch, const uint32_t *columns, size_t count, Arena *arena);
/* The same columns, but TYPE_NONE where `types` has it, so that no time is spent on those. */
Batch batch_keep(const Batch *batch, const Type *types, Arena *arena);

static inline Selection batch_all_rows(const Batch *batch) { return (Selection){NULL, batch->rows}; }

/* first, first + 1, and so on. */
uint32_t *numbers_from(size_t first, size_t count, Arena *arena);
