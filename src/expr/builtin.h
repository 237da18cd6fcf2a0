/* The one table of functions: .NET members, operators and conversions. Typing finds a row by its name and
 * parameters; the evaluator runs its kernel. docs/architecture.md has the steps to add a function. */
#pragma once

#include "base/status.h"
#include "column/vector.h"

typedef struct Call Call;
typedef Status Kernel(const Call *call, Vector *out);

typedef enum BuiltinForm {
    METHOD, /* the first parameter of these two is the receiver */
    PROPERTY,
    STATIC_METHOD, /* a constructor is named "new" */
    STATIC_FIELD,  /* a constant: the row's `datum` */
    STATIC_PROPERTY,
    OPERATOR, /* named by its symbol, or in lower case if typing alone calls it */
} BuiltinForm;

/* What a null argument does. The driver applies the rule, so few kernels look at nulls. */
typedef enum NullRule {
    NULL_IS_ERROR,
    NULL_RECEIVER_IS_ERROR, /* the kernel sees the other arguments' nulls */
    NULL_IS_VALUE,          /* the kernel sees them all, as zeros and empty strings if it does not look */
    NULL_IS_UNKNOWN,        /* the same, and the result can be null: logic with three values */
    NULL_GIVES_NULL,
    NULL_GIVES_FALSE,
    NULL_IN_EQUAL,     /* false if just one side is null */
    NULL_IN_NOT_EQUAL, /* true if just one side is null */
} NullRule;

/* Parameters that are not types. */
enum {
    PARAM_ANY = TYPE_COUNT, /* any value, as it is */
    PARAM_TEXT,             /* any value, as the string that its ToString() gives */
    PARAM_DATE,             /* Spark SQL's date, which may be a result too */
};

enum { BUILTIN_MAX_PARAMS = 8 };

typedef struct Builtin {
    const char *name; /* "Class.Member", with the class's name in the namespace System */
    BuiltinForm form;
    TypeId result;
    uint8_t params[BUILTIN_MAX_PARAMS]; /* each a TypeId or a PARAM_; TYPE_NONE ends them */
    Kernel *kernel;
    NullRule nulls;
    uint8_t optional; /* how many parameters may be left out, from the end */
    bool repeats;     /* the last parameter may be given any number of times; an array is then `params` */
    bool reads_clock; /* the job's reading of the clock, a DateTime, follows the arguments */
    bool is_volatile; /* it gives each row another value, so it is never folded, shared or moved */
    bool runs_for_each_row; /* even if all its arguments are constants */
    bool never_fails; /* on any values that are not null, so the planner may run it on more rows than it must
                       */
    TypeId item;      /* of its result or parameters, where they are arrays or sequences; may be PARAM_TEXT */
    TypeId result_item; /* where that differs from `item` */
    union {             /* a field's value, or what tells apart the rows that share a kernel */
        int64_t datum;
        double real_datum;
    };
} Builtin;

static inline size_t builtin_param_count(const Builtin *builtin) {
    return strnlen((const char *)builtin->params, BUILTIN_MAX_PARAMS);
}

/* Rows are numbered in order of name, so overloads are neighbours. */
typedef struct BuiltinRange {
    uint32_t first, end;
} BuiltinRange;

const Builtin *builtin_at(uint32_t function);
BuiltinRange builtin_named(const char *name);
/* Of a .NET class: the rows of Spark SQL, named "sql.NAME", belong to none. */
BuiltinRange builtin_of_class(const char *class_name);
/* The name without its class. */
const char *builtin_member(const Builtin *builtin);
