/* Overload resolution over the table of functions, and constant folding. */
#include "bind/typing_internal.h"
#include "column/collection.h"
#include "expr/inspect.h"
#include "expr/user_call.h"

enum {
    MAX_SIZE = 1 << 23,
    MAX_DEPTH = 4000,      /* a level of a script's nesting can be several of these */
    LARGEST_FOLDED = 1024, /* operations; a larger expression would be walked again at each step */
    LONGEST_FOLDED = 1024  /* each step of a chain that builds a string would keep its own copy */
};

static unsigned param_of(const Builtin *builtin, size_t a) {
    return builtin->params[MIN(a, builtin_param_count(builtin) - 1)];
}

static bool is_collection(unsigned param) { return param == TYPE_CLR_ARRAY || param == TYPE_SEQUENCE; }

static Type item_type(const Builtin *builtin) {
    return type_of((unsigned)builtin->item == PARAM_TEXT ? TYPE_STRING : builtin->item);
}

/* An operator is lifted. A member takes a T? only as the value that it converts. */
static Type param_type(const Builtin *builtin, size_t a) {
    Type type = type_of(param_of(builtin, a));
    if (is_collection(type.id)) return type_holding(type.id, item_type(builtin));
    bool lifted = builtin->form == OPERATOR || (a == 0 && builtin->nulls == NULL_IS_VALUE);
    return lifted ? type_nullable(type) : type;
}

static bool takes_items_as_text(const Builtin *builtin, size_t a, Type type) {
    Type item;
    return is_collection(param_of(builtin, a)) && (unsigned)builtin->item == PARAM_TEXT &&
           type.id != TYPE_STRING && typing_item_type(type, &item) && typing_has_text(item);
}

static bool takes_at(const Builtin *builtin, size_t a, const Expr *arg) {
    if (param_of(builtin, a) >= PARAM_ANY) return builtin->form == OPERATOR || typing_has_text(arg->type);
    if (is_collection(param_of(builtin, a)) && (unsigned)builtin->item == PARAM_TEXT)
        return takes_items_as_text(builtin, a, arg->type);
    return typing_converts(arg, param_type(builtin, a));
}

/* Whether the last parameter is a `params` array, and the arguments are its items. */
static bool is_expanded(const Builtin *builtin, Expr *const *args, size_t count) {
    size_t most = builtin_param_count(builtin);
    return builtin->repeats && builtin->params[most - 1] == TYPE_CLR_ARRAY &&
           (count != most || !takes_at(builtin, most - 1, args[most - 1]));
}

static bool takes(const Builtin *builtin, Expr *const *args, size_t count) {
    size_t most = builtin_param_count(builtin);
    bool expanded = is_expanded(builtin, args, count);
    if (count + builtin->optional + expanded < most || (count > most && !builtin->repeats)) return false;
    for (size_t a = 0; a < count; a++)
        if (expanded && a + 1 >= most ? !typing_converts(args[a], item_type(builtin))
                                      : !takes_at(builtin, a, args[a]))
            return false;
    return true;
}

static bool is_better_target(TypeId arg, unsigned param, unsigned other) {
    if (param == other || param >= PARAM_ANY || arg == other) return false;
    if (arg == param || other >= PARAM_ANY) return arg == param;
    if (typing_widens(param, other)) return true;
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

/* Where integers reach no integer overload, as with ulong + int, C# finds a real and decimal equally good. */
static bool is_ambiguous(BuiltinRange rows, const Builtin *best, Expr *const *args, size_t count) {
    for (uint32_t f = rows.first; count > 0 && f < rows.end; f++) {
        const Builtin *row = builtin_at(f);
        bool rivals = (type_is_real(best->params[0]) && row->params[0] == TYPE_DECIMAL) ||
                      (type_is_real(row->params[0]) && best->params[0] == TYPE_DECIMAL);
        if (rivals && row->form == best->form && takes(row, args, count) &&
            !is_better(best, row, args, count))
            return true;
    }
    return false;
}

bool typing_resolve(BuiltinRange rows, BuiltinForm form, Expr *const *args, size_t count,
                    uint32_t *function) {
    const Builtin *best = NULL;
    for (uint32_t f = rows.first; f < rows.end; f++) {
        const Builtin *row = builtin_at(f);
        if (row->form != form || !takes(row, args, count)) continue;
        if (best && !is_better(row, best, args, count)) continue;
        best = row;
        *function = f;
    }
    return best && !is_ambiguous(rows, best, args, count);
}

static Expr *pass_argument(Typing *typing, SourcePos pos, const Builtin *builtin, size_t a, Expr *arg) {
    unsigned param = param_of(builtin, a);
    if (param == PARAM_ANY && (builtin->form == OPERATOR || !type_has_parts(arg->type.id))) return arg;
    if (param >= PARAM_ANY) return typing_as_text(typing, pos, arg);
    if (takes_items_as_text(builtin, a, arg->type)) {
        arg = typing_items(typing, pos, arg);
        if (type_part(arg->type, 0).id != TYPE_STRING) {
            Expr *item = typing_item_local(typing, pos, arg);
            arg = typing_pipe(typing, pos, arg, PIPE_SELECT, item, EXPRS(typing_as_text(typing, pos, item)));
        }
        return typing_retype(typing, arg, param_type(builtin, a));
    }
    Type type = param_type(builtin, a);
    type.nullable &= arg->type.nullable;
    return typing_coerce(typing, pos, arg, type);
}

Expr *typing_apply(Typing *typing, SourcePos pos, uint32_t function, Expr *const *args, size_t count) {
    const Builtin *builtin = builtin_at(function);
    Type result = type_of(builtin->result);
    Type item = builtin->result_item ? type_of(builtin->result_item) : item_type(builtin);
    if (result.id == TYPE_CLR_ARRAY) result = type_array_of(item);
    if (result.id == TYPE_SEQUENCE) result = type_list_of(item);
    result.nullable |= builtin->nulls == NULL_IS_UNKNOWN && builtin->form == STATIC_METHOD;
    if (builtin->form == STATIC_FIELD)
        return expr_constant(typing->arena, pos, result, (Value){.i64 = builtin->datum});
    Expr **passed = ARENA_ARRAY(typing->arena, Expr *, count + 2);
    bool expanded = is_expanded(builtin, args, count);
    size_t plain = expanded ? builtin_param_count(builtin) - 1 : count;
    bool lifts = builtin->nulls == NULL_GIVES_NULL || builtin->nulls == NULL_IS_UNKNOWN;
    for (size_t a = 0; a < plain; a++) {
        passed[a] = pass_argument(typing, pos, builtin, a, args[a]);
        result.nullable |= lifts && passed[a]->type.nullable;
    }
    if (expanded)
        passed[plain] = typing_pack(typing, pos, param_type(builtin, plain), args + plain, count - plain);
    count = plain + expanded;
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

static Expr *fold(Typing *typing, Expr *expr) {
    Arena scratch = {0};
    Value value = {0};
    Status status = compute(expr, &scratch, &value);
    if (!status.error && (!holds_text(expr->type.id) || str_length(&value.str) <= LONGEST_FOLDED))
        expr = expr_constant(typing->arena, expr->pos, expr->type, value);
    status_free(status);
    arena_free(&scratch);
    return expr;
}

static bool varies(const Expr *node, const void *context __attribute__((unused))) {
    return node->kind == EXPR_COLUMN || is_user_call(node) || is_volatile_call(node);
}

Expr *typing_fold(Typing *typing, Expr *expr) {
    for (size_t a = 0; a < expr->arg_count; a++)
        if (expr->args[a]->kind != EXPR_CONSTANT) return expr;
    return varies(expr, NULL) || expr->kind >= EXPR_LET ? expr : fold(typing, expr);
}

Expr *typing_fold_whole(Typing *typing, Expr *expr) {
    bool is_new = expr->kind >= EXPR_LET;
    for (size_t a = 0; a < expr->arg_count; a++) is_new |= expr->args[a]->kind >= EXPR_LET;
    bool is_small =
        expr->size <= LARGEST_FOLDED && expr->type.id != TYPE_SEQUENCE; /* it may be read in part */
    return is_new && is_small && !any_node(expr, varies, NULL) ? fold(typing, expr) : expr;
}

Expr *typing_int(Typing *typing, SourcePos pos, int64_t number) {
    return expr_constant(typing->arena, pos, type_of(TYPE_INT), (Value){.i64 = number});
}

Expr *typing_text(Typing *typing, SourcePos pos, const char *text) {
    return expr_constant(typing->arena, pos, type_of(TYPE_STRING),
                         (Value){.str = str_view(text, strlen(text))});
}

Status typing_constant(Typing *typing, const Expr *expr, Value *out) {
    *out = (Value){0};
    if (expr_calls_user_code(expr))
        return status_hint(compile_error(expr->pos, "a constant is needed here, but this value needs .NET"),
                           "C# that is not built in, and a variable that uses it, run only on rows");
    Arena scratch = {0};
    Status status = compute(expr, &scratch, out);
    if (!status.error && holds_text(expr->type.id)) out->str = str_keep(out->str, typing->arena);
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
        "BETWEEN, IN and CASE repeat their first operand, and each call repeats a Func: make the part a "
        "column in a SELECT of its own");
}
