#include "expr/user_call.h"

#include "expr/builtin_lists.h"
#include "expr/inspect.h"
#include "expr/kernel.h"

static UserCaller *connected;

void user_calls_connect(UserCaller *caller) { connected = caller; }

/* The first argument is the function's number. */
static Status call_user_code(const Call *call, Vector *out) {
    if (!connected) return run_error("a value that .NET computes is not a constant");
    out->nulls = pool_take(call->pool, 1);
    TRY(connected(arg_u64(call, 0, 0), call->args + 1, call->rows, out, call->text));
    *out = vector_without_needless_nulls(*out, call->rows);
    return STATUS_OK;
}

const Builtin user_call_builtins[] = {
    {"user code",
     OPERATOR,
     TYPE_NONE,
     {TYPE_UINT, PARAM_ANY},
     call_user_code,
     NULL_IS_UNKNOWN,
     .repeats = true,
     .runs_for_each_row = true},
    {0},
};

Expr *expr_user_call(Arena *arena, SourcePos pos, uint32_t function, Type type, Expr *const *args,
                     size_t count) {
    Expr **all = ARENA_ARRAY(arena, Expr *, count + 1);
    all[0] = expr_constant(arena, pos, type_of(TYPE_UINT), (Value){.u64 = function});
    for (size_t a = 0; a < count; a++) all[a + 1] = args[a];
    return expr_call(arena, pos, builtin_named(user_call_builtins->name).first, type, all, count + 1);
}

bool is_user_call(const Expr *node) {
    return node->kind == EXPR_CALL && builtin_at(node->function) == user_call_builtins;
}

static bool is_user_node(const Expr *node, const void *context __attribute__((unused))) {
    return is_user_call(node);
}

bool expr_calls_user_code(const Expr *expr) { return any_node(expr, is_user_node, NULL); }
