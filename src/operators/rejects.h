/* The rows that an EXTRACT leaves out. They are kept with their line in their piece; a later stage, which
 * knows how many lines each piece had, gives them their line in the file. A zeroed Rejects is ready. */
#pragma once

#include "column/rows.h"
#include "operators/operator.h"

typedef struct Rejects {
    Rows held;
    uint64_t count; /* on this rank */
} Rejects;

MUST_USE Status rejects_add(Rejects *rejects, Operator *extract, const char *file, uint64_t lines_before,
                            const BadRow *row);
/* Before each piece ends. */
MUST_USE Status rejects_flush(Rejects *rejects, Operator *extract);
void rejects_free(Rejects *rejects);
