/* An instance of a user-defined operator, which lives in .NET (dotnet/operators). It pulls its input through
 * ports, and its rows are pulled from it a batch at a time. */
#pragma once

#include "base/buffer.h"
#include "expr/expr.h"

/* How to make an operator, as flat bytes that Rels and stages carry. */
typedef struct UserCode {
    const char *bytes;
    size_t size;
} UserCode;

/* The two numbers are factories: of a Layout, and of the instance, whose arguments are constants. */
UserCode user_code_pack(uint32_t layout, uint32_t factory, Expr *const *args, size_t count, Arena *arena);

/* Each kind of operator uses only some of these. Ports in dotnet/operators/Entry.cs mirrors it. */
typedef struct UserPorts {
    void *context;
    /* The batch lasts until the next call for that side, and has no rows if none are at hand. */
    Status (*next_rows)(void *context, uint32_t side, Batch *batch);
    void (*write)(void *context, const char *bytes, size_t size);
    /* Gives fewer than `size` bytes only at the end of the file. */
    Status (*read)(void *context, uint64_t offset, char *into, size_t size, size_t *got);
    Status (*measure)(void *context, uint64_t *size);
    uint64_t start, length; /* of an extent; the last of a file needs no length */
    bool is_last;
} UserPorts;

/* A zeroed one is closed. */
typedef struct UserObject {
    void *handle;
    bool has_ended; /* the last run used up the input at hand; the next starts on new input */
} UserObject;

MUST_USE Status user_object_open(UserObject *object, const char *code, const UserPorts *ports);
/* Gives its next rows, which may be none, in `arena`. Columns of TYPE_NONE are not filled. */
MUST_USE Status user_object_run(UserObject *object, const Type *types, size_t count, Arena *arena,
                                Batch *batch);
void user_object_close(UserObject *object);

/* For `next_rows`: gives the batch at `*pending` once. */
static inline Status user_take_pending(const Batch **pending, Batch *batch) {
    *batch = *pending ? **pending : (Batch){0};
    *pending = NULL;
    return STATUS_OK;
}
