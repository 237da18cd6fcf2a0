/* Overload resolution over the table of functions, and constant folding. */
#include "bind/typing_internal.h"

enum {
    MAX_SIZE = 1 << 23,
    MAX_DEPTH = 4000,     /* a level of a script's nesting can be several of these */
    LONGEST_FOLDED = 1024 /* each step of a chain that builds a string would keep its own copy */
};

static unsigned param_of(const Builtin *builtin, size_t a) {
    return builtin->params[MIN(a, builtin_param_count(builtin) - 1)];
}

/* An operator is lifted. A member takes a T? only as the value that it converts. */
static Type param_type(const Builtin *builtin, size_t a) {
    Type type = type_of(param_of(builtin, a));
    bool lifted = builtin->form == OPERATOR || (a == 0 && builtin->nulls == NULL_IS_VALUE);
    return lifted ? type_nullable(type) : type;
}

static bool takes(const Builtin *builtin, Expr *const *args, size_t count) {
    size_t most = builtin_param_count(builtin);
    if (count + builtin->optional < most || (count > most && !builtin->repeats)) return false;
    for (size_t a = 0; a < count; a++)
        if (param_of(builtin, a) < PARAM_ANY && !typing_converts(args[a], param_type(builtin, a)))
            return false;
    return true;
}

static bool is_better_target(TypeId arg, unsigned param, unsigned other) {
    if (param == other || param >= PARAM_ANY || other >= PARAM_ANY || arg == other) return false;
    if (arg == param || typing_widens(param, other)) return true;
    return type_is_integer(param) && type_is_integer(other) && !typing_widens(other, param) &&
           type_table[param].is_signed;
}

static bool is_better(const Builtin *row, const Builtin *other, Expr *const *args, size_t count) {
    bool better = false;
    for (size_t a = 0; a < count; a++) {
        if (is_better_target(args[a]->type.id, param_of(other, a), param_of(row, a))) return false;
        better |= is_better_target(args[a]->type.id, param_of(row, a), param_of(other, a));
    }
    return better;
}

/* Where integers reach no integer overload, as with ulong + int, C# finds float and decimal equally good. */
static bool is_ambiguous(const Builtin *best, size_t candidates, Expr *const *args, size_t count) {
    for (size_t a = 0; a < count; a++)
        if (args[a]->type.id == TYPE_FLOAT) return false;
    return candidates > 1 && best->params[0] == TYPE_FLOAT;
}

bool typing_resolve(BuiltinRange rows, BuiltinForm form, Expr *const *args, size_t count,
                    uint32_t *function) {
    const Builtin *best = NULL;
    size_t candidates = 0;
    for (uint32_t f = rows.first; f < rows.end; f++) {
        const Builtin *row = builtin_at(f);
        if (row->form != form || !takes(row, args, count)) continue;
        candidates++;
        if (best && !is_better(row, best, args, count)) continue;
        best = row;
        *function = f;
    }
    return best && !is_ambiguous(best, candidates, args, count);
}

static Expr *pass_argument(Typing *typing, SourcePos pos, const Builtin *builtin, size_t a, Expr *arg) {
    unsigned param = param_of(builtin, a);
    if (param == PARAM_ANY) return arg;
    if (param == PARAM_TEXT) return typing_as_text(typing, pos, arg);
    Type type = param_type(builtin, a);
    type.nullable &= arg->type.nullable;
    return typing_coerce(typing, pos, arg, type);
}

Expr *typing_apply(Typing *typing, SourcePos pos, uint32_t function, Expr *const *args, size_t count) {
    const Builtin *builtin = builtin_at(function);
    Type result = type_of(builtin->result);
    if (builtin->form == STATIC_FIELD)
        return expr_constant(typing->arena, pos, result, (Value){.i64 = builtin->datum});
    Expr **passed = ARENA_ARRAY(typing->arena, Expr *, count + 1);
    bool lifts = builtin->nulls == NULL_GIVES_NULL || builtin->nulls == NULL_IS_UNKNOWN;
    for (size_t a = 0; a < count; a++) {
        passed[a] = pass_argument(typing, pos, builtin, a, args[a]);
        result.nullable |= lifts && passed[a]->type.nullable;
    }
    if (builtin->reads_clock)
        passed[count++] =
            expr_constant(typing->arena, pos, type_of(TYPE_DATETIME), (Value){.i64 = typing->now});
    return typing_fold(typing, expr_call(typing->arena, pos, function, result, passed, count));
}

Expr *typing_call(Typing *typing, SourcePos pos, const char *name, Type result, Expr *const *args,
                  size_t count) {
    return typing_fold(typing, expr_call(typing->arena, pos, builtin_named(name).first, result, args, count));
}

/* Long text in the value lives in `scratch` or in the expression. */
static Status compute(const Expr *expr, Arena *scratch, Value *out) {
    Vector vector;
    TRY(expr_evaluate(expr, &(Batch){.rows = 1}, scratch, &vector));
    *out = vector_get(&vector, 0);
    return STATUS_OK;
}

Expr *typing_fold(Typing *typing, Expr *expr) {
    for (size_t a = 0; a < expr->arg_count; a++)
        if (expr->args[a]->kind != EXPR_CONSTANT) return expr;
    Arena scratch = {0};
    Value value = {0};
    Status status = compute(expr, &scratch, &value);
    if (!status.error && (expr->type.id != TYPE_STRING || str_length(&value.str) <= LONGEST_FOLDED))
        expr = expr_constant(typing->arena, expr->pos, expr->type, value);
    status_free(status);
    arena_free(&scratch);
    return expr;
}

Status typing_constant(Typing *typing, const Expr *expr, Value *out) {
    Arena scratch = {0};
    Status status = compute(expr, &scratch, out);
    if (!status.error && expr->type.id == TYPE_STRING) out->str = str_keep(out->str, typing->arena);
    arena_free(&scratch);
    return status_as(status, ERROR_COMPILE);
}

Status typing_finish(SourcePos pos, Expr *expr, Expr **out) {
    *out = expr;
    if (expr->depth > MAX_DEPTH)
        return compile_error(pos, "this expression nests more than the limit of %d operations deep",
                             MAX_DEPTH);
    if (expr->size <= MAX_SIZE) return STATUS_OK;
    return status_hint(
        compile_error(pos, "this expression has more than the limit of %d operations", MAX_SIZE),
        "BETWEEN, IN and CASE repeat their first operand: make it a column in a SELECT of its own");
}
