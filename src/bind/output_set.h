/* An output that sends each row to a file that its values name.
 *
 * Its input has the columns that the files hold; then those whose values spell the names and must be checked;
 * and last a string that tells the files apart. Rows must come sorted by that. */
#pragma once

#include "bind/logical.h"
#include "partition/pattern.h"

typedef struct OutputFileSet {
    size_t file_column_count;
    ResolvedPath folder; /* the deepest that holds all the files. `shown` is empty or ends in a slash */
    const char *prefix, *suffix; /* a file's path in the folder is the last column between these */
} OutputFileSet;

static inline size_t output_file_column_count(const Rel *output) {
    return output->output.file_set ? output->output.file_set->file_column_count : output->column_count;
}

struct Binder;
/* Turns *rows into such an input, and sets output->file_set. If they are ordered, bind_order_by gave them. */
MUST_USE Status bind_output_set(struct Binder *binder, SourcePos pos, const Pattern *pattern, bool is_ordered,
                                Rel **rows, OutputRel *output);
