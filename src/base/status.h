/* The one way to fail: return a Status. Nothing below cli/ prints an error, exits or aborts. */
#pragma once

#include "base/common.h"

/* A place in the script: 1 + its byte offset in the script's UTF-8 text, or 0 for none. */
typedef uint32_t SourcePos;

typedef enum ErrorKind {
    ERROR_COMPILE,    /* bad usage, or the script does not compile: exit 2 */
    ERROR_RUN,        /* the job failed while running: exit 1 */
    ERROR_MISALIGNED, /* an extent was cut inside a quoted field: cut again and rerun the stage */
    ERROR_MISTYPED,  /* a type that EXTRACT * guessed does not hold a value: look at all, and compile again */
    ERROR_RERUN,     /* a step has noted why the stage must be laid out anew */
    ERROR_COMMIT,    /* exit 1. All stages ended well and a command may have run, so nothing is tried again */
    ERROR_CANCELLED, /* another rank failed first */
} ErrorKind;

/* But for `next`, which only compile errors have, it is flat and is sent to rank 0 as it is. */
typedef struct Error {
    struct Error *next; /* one more to report */
    ErrorKind kind;
    SourcePos pos;
    bool in_input;         /* the place is a row of an input file, given by the next two */
    uint32_t input_piece;  /* of the stage */
    uint64_t input_offset; /* where the row starts, as the file's reader counts */
    char place[1024];      /* "file:line", where that is known; it goes before `pos` */
    char message[1024];    /* the cause: lower case, no full stop */
    char hint[512];        /* what to do about it, or empty */
} Error;

/* NULL is success. Whoever does not return a failure further up calls status_free. */
typedef struct Status {
    Error *error;
} Status;

#define STATUS_OK ((Status){NULL})
#define TRY(call)                                    \
    do {                                             \
        Status status_ = (call);                     \
        if (UNLIKELY(status_.error)) return status_; \
    } while (0)

__attribute__((returns_nonnull))
PRINTF_LIKE(3) Error *error_new(ErrorKind kind, SourcePos pos, const char *format, ...);

#define compile_error(pos, ...) ((Status){error_new(ERROR_COMPILE, pos, __VA_ARGS__)})
#define run_error(...) ((Status){error_new(ERROR_RUN, 0, __VA_ARGS__)})

/* A run error that reads "cannot ACTION 'PATH': " and then errno's text. */
MUST_USE Status system_error(const char *action, const char *path);

/* These pass `status` on, and do nothing to a success. status_at keeps a place that is already set. */
MUST_USE Status status_at(Status status, SourcePos pos);
MUST_USE Status status_as(Status status, ErrorKind kind);
MUST_USE PRINTF_LIKE(2) Status status_hint(Status status, const char *format, ...);

/* A line of 0 is left out. */
void error_set_place(Error *error, const char *file, uint64_t line);

/* Returns the first failure of the two, and frees the other. */
MUST_USE Status status_first(Status first, Status second);
void status_free(Status status);

/* A value for a message: in quotes, cut if long, with control characters and bad UTF-8 escaped. */
typedef struct Quoted {
    char text[352];
} Quoted;
Quoted quote_value(const char *bytes, size_t length);
