/* C#'s typing rules: each function checks its typed operands, puts in the conversions that C# makes, and
 * builds the expression. Names and syntax are the caller's business.
 *
 * Calls on constants are folded. One that fails is left unfolded, since a guard may keep it from running;
 * typing_constant reports that failure where a constant is required. Errors are compile errors at `pos`. */
#pragma once

#include "expr/builtin.h"
#include "expr/expr.h"

typedef struct Typing {
    Arena *arena;
    int64_t now; /* the job's one reading of the clock, in UTC ticks */
    uint32_t next_local;
    bool is_checked; /* inside checked(...) */
} Typing;

typedef enum UnaryOp { UNARY_PLUS, UNARY_MINUS, UNARY_NOT, UNARY_COMPLEMENT } UnaryOp;

typedef enum BinaryOp {
    BINARY_MULTIPLY,
    BINARY_DIVIDE,
    BINARY_REMAINDER,
    BINARY_ADD,
    BINARY_SUBTRACT,
    BINARY_SHIFT_LEFT,
    BINARY_SHIFT_RIGHT,
    BINARY_LESS,
    BINARY_LESS_EQUAL,
    BINARY_GREATER,
    BINARY_GREATER_EQUAL,
    BINARY_EQUAL,
    BINARY_NOT_EQUAL,
    BINARY_BIT_AND,
    BINARY_BIT_XOR,
    BINARY_BIT_OR,
    BINARY_AND, /* && and AND */
    BINARY_OR,  /* || and OR */
    BINARY_COALESCE,
} BinaryOp;

/* Each operator as C# spells it. */
extern const char *const typing_unary_symbols[UNARY_COMPLEMENT + 1];
extern const char *const typing_binary_symbols[BINARY_COALESCE + 1];

/* A lambda or a method group, which has no type until it is given its arguments. */
typedef struct Callable {
    size_t param_count; /* 0 for a method group, too */
    /* The arguments are locals. `result` is NULL if the type of the result is free. */
    Status (*apply)(const struct Callable *self, Expr **args, size_t count, const Type *result, Expr **out);
} Callable;

/* A property, field, method, constructor or indexer of a .NET type. */
typedef struct MemberUse {
    SourcePos pos;
    Expr *receiver;    /* NULL for a static member or a constructor */
    const char *owner; /* if there is no receiver: the type as written, less its namespace: "Math", "int" */
    const char *name;  /* "new" for a constructor, "[]" for an indexer */
    bool is_call;      /* it has an argument list, even an empty one */
    size_t arg_count;
    Expr **args;
    const Callable **functions; /* where typing_wants_function says so, in the place of the argument */
    size_t type_arg_count;
    const Type *type_args;
} MemberUse;

/* Finds a type by either of its names ("int", "Int32"). */
bool typing_find_type(const char *name, TypeId *id);
/* Whether `name` can be the owner of a MemberUse: a type, or a static class or enum of the native library. */
bool typing_is_owner(const char *name);
/* Whether the owner has such a member, and it is static. */
bool typing_is_static(const char *owner, const char *member);
/* A row's parameters, and one of them, as C# spells them. The first puts " or " after any text in `out`. */
void typing_append_signature(const Builtin *row, Buffer *out);
TypeName typing_param_name(const Builtin *row, unsigned param);
/* The methods of LINQ, by index from 0; NULL after the last. */
const char *typing_linq_name(size_t index);

MUST_USE Status typing_unary(Typing *typing, SourcePos pos, UnaryOp op, Expr *operand, Expr **out);
/* A chain from the left may be of any length: the tree grows deep only along first arguments (see expr.h). */
MUST_USE Status typing_binary(Typing *typing, SourcePos pos, BinaryOp op, Expr *left, Expr *right,
                              Expr **out);
/* `parts` are condition, value {, condition, value}, else. */
MUST_USE Status typing_choose(Typing *typing, SourcePos pos, Expr **parts, size_t count, Expr **out);
MUST_USE Status typing_member(Typing *typing, const MemberUse *use, Expr **out);
#define NOT_BUILT_IN " is not built in"
/* Where every class, type, member and constructor that has no native form ends. `arguments` is NULL, or
 * describes them if `name` is native with others. */
MUST_USE Status typing_not_native(SourcePos pos, const char *name, const char *arguments);
/* That, for a call with a lambda in a place where no native method takes one. */
MUST_USE Status typing_stray_lambda(Typing *typing, const MemberUse *use);
MUST_USE Status typing_in(Typing *typing, SourcePos pos, Expr *value, Expr **list, size_t count, Expr **out);
/* `escape` is a char, or NULL. */
MUST_USE Status typing_like(Typing *typing, SourcePos pos, Expr *text, Expr *pattern, Expr *escape,
                            Expr **out);

MUST_USE Status typing_cast(Typing *typing, SourcePos pos, Expr *value, Type to, Expr **out);
/* An implicit conversion. */
MUST_USE Status typing_convert(Typing *typing, SourcePos pos, Expr *value, Type to, Expr **out);
/* The one of two types that the other converts to implicitly, nullable if either is. */
bool typing_common_type(Type a, Type b, Type *common);
/* The type in which `a == b` is compared. */
bool typing_comparison_type(Type a, Type b, Type *common);

/* A SQL.ARRAY of the items, which are converted to the type implicitly. */
MUST_USE Status typing_new_array(Typing *typing, SourcePos pos, Type item, Expr **items, size_t count,
                                 Expr **out);
/* A SQL.MAP from two arrays of one length. A null key fails the job; a repeated one keeps one of its values.
 */
MUST_USE Status typing_new_map(Typing *typing, SourcePos pos, Expr *keys, Expr *values, Expr **out);
/* What EXPLODE takes apart, as SQL.ARRAYs of one length: one for a sequence, two for a map or pairs, and one
 * for each member of tuples. They are null where the collection is. */
MUST_USE Status typing_explode(Typing *typing, SourcePos pos, Expr *collection, Expr ***arrays,
                               size_t *count);

/* Whether LINQ can go through it, and the type of its items. */
bool typing_item_type(Type collection, Type *item);
/* Whether argument a of `count`, of a method of the receiver, is a lambda. */
bool typing_wants_function(Type receiver, const char *method, size_t a, size_t count);
/* Fails if the parts are not ones that the generic type can have. */
MUST_USE Status typing_generic(SourcePos pos, TypeId id, const Type *parts, size_t count, Type *type);
/* `new T(args) {items}` of a generic type or an array, whose argument is its length. The items of a map are
 * its keys and values in turn. `items` is NULL if there are no braces. */
MUST_USE Status typing_new(Typing *typing, const MemberUse *use, Type type, Expr **items, size_t count,
                           Expr **out);
/* The one of the values' types to which all of them convert. */
MUST_USE Status typing_best_type(Typing *typing, SourcePos pos, Expr **values, size_t count, Type *type);
Expr *typing_tuple(Typing *typing, SourcePos pos, TypeId id, Expr **members, size_t count);
Expr *typing_tuple_member(Typing *typing, SourcePos pos, Expr *tuple, size_t index);
Expr *typing_default(Typing *typing, SourcePos pos, Type type);

/* A new local. It has a value only inside the body of a typing_let or a typing_variable. */
Expr *typing_local(Typing *typing, SourcePos pos, Type type);
Expr *typing_let(Typing *typing, const Expr *local, Expr *value, Expr *body);
Expr *typing_variable(Typing *typing, const Expr *local, Expr *value, Expr *body);
/* A bool that is always true. The value has the variable's type. */
Expr *typing_assign(Typing *typing, const Expr *local, Expr *value);
/* The second value, once the first has been computed. */
Expr *typing_then(Typing *typing, Expr *first, Expr *second);
/* `value?.rest`, where `rest` reads the value, unwrapped, from the local. */
MUST_USE Status typing_unless_null(Typing *typing, SourcePos pos, const Expr *local, Expr *value, Expr *rest,
                                   Expr **out);
/* Hands an expression out, unless it is past the limits that keep evaluation finite and within the stack. */
MUST_USE Status typing_finish(SourcePos pos, Expr *expr, Expr **out);
/* A constant in place of an expression that needs no local from outside, if it is one and does not fail. */
Expr *typing_fold_whole(Typing *typing, Expr *expr);

/* The value in the form that equal keys share bit for bit (see key_form), or `value` itself if it has it. */
Expr *typing_key_form(Typing *typing, Expr *value);
/* The value of an expression that reads no column. */
MUST_USE Status typing_constant(Typing *typing, const Expr *expr, Value *out);
