/* The flow file: where a Data Accelerator script's input is, and where its output goes.
 *
 * Its form has been checked. Paths are as they are written, not empty, and not yet resolved. */
#pragma once

#include "syntax/script.h"

#define FLOW_INPUT "DataXProcessedInput"

/* JSON Lines. */
typedef struct FlowInput {
    const char *path;
    const char *timestamp_column; /* a name or a dotted path, or NULL */
} FlowInput;

/* CSV with a header row. */
typedef struct FlowReference {
    const char *name, *path;
    const char *delimiter; /* one character */
} FlowReference;

typedef enum FlowSinkKind { SINK_JSON, SINK_CSV, SINK_PARQUET, SINK_SQLITE, SINK_COMMAND } FlowSinkKind;

typedef struct FlowSink {
    const char *name;
    FlowSinkKind kind;
    const char *path;           /* NULL for a command */
    const char *table;          /* of SINK_SQLITE */
    const char *const *command; /* the program and its arguments, ended by NULL */
} FlowSink;

typedef struct Flow {
    const char *file; /* as the user gave it, for messages */
    const char *text; /* the whole file */
    const char *name;
    bool has_batch_time;
    int64_t batch_time; /* UTC ticks. The binder's `typing.now` is this, if there is one */
    FlowInput input;
    size_t reference_count, sink_count;
    FlowReference *references; /* in both lists, no two names are the same but for case */
    FlowSink *sinks;
} Flow;

/* Every error is a compile error that names the file, and the line or the key. */
MUST_USE Status flow_load(const char *path, Arena *arena, Flow *flow);
/* The same for a text, which must last as long as the Flow. */
MUST_USE Status flow_parse(const Script *file, Arena *arena, Flow *flow);
