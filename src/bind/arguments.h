/* The named arguments of a built-in extractor or outputter, each read by a row of a table. */
#pragma once

#include "bind/binder.h"

typedef struct Argument {
    Binder *binder;
    const char *name;
    const Node *node; /* its value */
    void *target;     /* as bind_arguments was given it */
} Argument;

typedef struct Parameter {
    const char *name;
    Status (*read)(const Argument *argument);
    uint32_t users; /* a bit for each built-in that has it; 0 if all that share the table do */
} Parameter;

typedef struct ParameterTable {
    const Parameter *parameters;
    size_t count;  /* at most 64 */
    uint32_t user; /* the bit of the built-in that is called */
    size_t passed; /* the count of first arguments that the caller reads itself */
} ParameterTable;

bool parameter_is_offered(ParameterTable table, size_t index);

/* formats.c. The name of a built-in by its index from 0; NULL after the last. */
const char *built_in_format(Direction direction, size_t index);
/* Empty if there is no such built-in. */
ParameterTable format_parameters(Direction direction, const char *name);

/* Reads the arguments in the order in which they are written. It refuses a name that is unknown, missing or
 * given twice; only an `encoding` may come first with no name. */
MUST_USE Status bind_arguments(Binder *binder, const Node *call, ParameterTable table, void *target);

/* Each of these wants a constant. */
MUST_USE Status argument_value(const Argument *argument, Type type, Value *value);
MUST_USE Status argument_flag(const Argument *argument, bool *flag);
MUST_USE Status argument_number(const Argument *argument, int64_t least, int64_t most, uint64_t *number);
/* NULL for a null. */
MUST_USE Status argument_text(const Argument *argument, const char **text);
