/* Locals, and the pipelines that LINQ's methods become. */
#include "bind/typing_internal.h"
#include "expr/inspect.h"

static Expr *naming(Typing *typing, SourcePos pos, ExprKind kind, Type type, uint32_t local,
                    Expr *const *args, size_t count) {
    Expr *expr = expr_node(typing->arena, pos, kind, type, args, count);
    expr->local = local;
    return expr;
}

Expr *typing_local(Typing *typing, SourcePos pos, Type type) {
    return naming(typing, pos, EXPR_LOCAL, type, typing->next_local++, NULL, 0);
}

Expr *typing_let(Typing *typing, const Expr *local, Expr *value, Expr *body) {
    return naming(typing, body->pos, EXPR_LET, body->type, local->local, EXPRS(value, body));
}

Expr *typing_variable(Typing *typing, const Expr *local, Expr *value, Expr *body) {
    return naming(typing, body->pos, EXPR_VARIABLE, body->type, local->local, EXPRS(value, body));
}

Expr *typing_assign(Typing *typing, const Expr *local, Expr *value) {
    return naming(typing, value->pos, EXPR_ASSIGN, type_of(TYPE_BOOL), local->local, &value, 1);
}

Expr *typing_then(Typing *typing, Expr *first, Expr *second) {
    return typing_let(typing, typing_local(typing, first->pos, first->type), first, second);
}

Status typing_unless_null(Typing *typing, SourcePos pos, const Expr *local, Expr *value, Expr *rest,
                          Expr **out) {
    Type type = type_nullable(rest->type);
    Expr *held = naming(typing, pos, EXPR_LOCAL, value->type, local->local, NULL, 0);
    Expr *parts[] = {typing_call(typing, pos, "is null", type_of(TYPE_BOOL), &held, 1),
                     expr_constant(typing->arena, pos, type, (Value){.is_null = true}),
                     typing_retype(typing, rest, type)};
    Expr *choice = expr_node(typing->arena, pos, EXPR_CHOOSE, type, parts, COUNT_OF(parts));
    return typing_finish(pos, typing_let(typing, local, value, choice), out);
}

Expr *typing_item_local(Typing *typing, SourcePos pos, const Expr *items) {
    Expr *item = typing_local(typing, pos, type_part(items->type, 0));
    typing->next_local++; /* for the index */
    return item;
}

static Expr *new_stage(Typing *typing, SourcePos pos, PipeStage kind, Type type, const Expr *item,
                       Expr *const *args, size_t count) {
    Expr *stage = naming(typing, pos, EXPR_STAGE, type, item ? item->local : 0, args, count);
    stage->stage = kind;
    return stage;
}

static Expr *start(Typing *typing, SourcePos pos, Expr *source, PipeStage kind, Type item) {
    return expr_node(typing->arena, pos, EXPR_PIPELINE, type_holding(TYPE_SEQUENCE, item),
                     EXPRS(source, new_stage(typing, pos, kind, item, NULL, NULL, 0)));
}

Expr *typing_range(Typing *typing, SourcePos pos, Expr *first, Expr *count) {
    Expr *range = typing_call(typing, pos, "range", type_of(TYPE_LONG), EXPRS(first, count));
    return start(typing, pos, range, PIPE_RANGE, type_of(TYPE_INT));
}

bool typing_is_lazy(const Expr *items) {
    return items->kind == EXPR_PIPELINE && items->type.id == TYPE_SEQUENCE && !type_is_list(items->type) &&
           items->args[items->arg_count - 1]->stage != PIPE_FOLD;
}

static bool is_index_of(const Expr *node, const void *stage) {
    return node->kind == EXPR_LOCAL && node->local == ((const Expr *)stage)->local + 1;
}

/* The place of the first in a run of stages of one kind that take no index and end before `end`. */
static size_t start_of_run(const Expr *pipeline, size_t end, PipeStage kind) {
    while (pipeline->args[end - 1]->stage == kind &&
           !any_node(pipeline->args[end - 1], is_index_of, pipeline->args[end - 1]))
        end--;
    return end;
}

/* Where .NET can index the source, it runs no selector on an item that is skipped. */
static size_t place_of_skip(const Expr *pipeline) {
    size_t place = start_of_run(pipeline, pipeline->arg_count, PIPE_SELECT);
    for (size_t a = 1; a < place; a++)
        if (pipeline->args[a]->stage > PIPE_TAKE) return pipeline->arg_count;
    return place;
}

Expr *typing_pipe(Typing *typing, SourcePos pos, Expr *items, PipeStage stage, const Expr *item,
                  Expr *const *args, size_t count) {
    Type type = type_part(items->type, 0);
    if (!typing_is_lazy(items)) items = start(typing, pos, items, PIPE_ITEMS, type);
    size_t length = items->arg_count, place = stage == PIPE_SKIP ? place_of_skip(items) : length;
    if (stage == PIPE_SELECT || stage == PIPE_FOLD) type = args[0]->type;
    if (stage == PIPE_MANY) type = type_part(args[0]->type, 0);
    if (stage == PIPE_COUNT) type = type_of(TYPE_LONG);
    Expr **parts = ARENA_ARRAY(typing->arena, Expr *, length + 1);
    for (size_t a = 0; a < length; a++) parts[a + (a >= place)] = items->args[a];
    parts[place] =
        new_stage(typing, pos, stage, place < length ? parts[place - 1]->type : type, item, args, count);
    if (stage != PIPE_FOLD && stage != PIPE_COUNT) type = type_holding(TYPE_SEQUENCE, type);
    Expr *pipeline = expr_node(typing->arena, pos, EXPR_PIPELINE, type, parts, length + 1);
    /* The stages after such a one run inside it, deeper in the stack. */
    for (size_t a = 1; a <= length; a++) pipeline->depth += parts[a]->stage == PIPE_MANY;
    return pipeline;
}

Expr *typing_reversed(Typing *typing, SourcePos pos, Expr *items) {
    Type type = type_holding(TYPE_SEQUENCE, type_part(items->type, 0));
    return typing_call(typing, pos, "reverse", type, EXPRS(items, typing_witness(typing, items)));
}

Expr *typing_backwards(Typing *typing, SourcePos pos, Expr *items) {
    if (!typing_is_lazy(items) || items->args[1]->stage != PIPE_ITEMS ||
        start_of_run(items, start_of_run(items, items->arg_count, PIPE_SELECT), PIPE_WHERE) != 2)
        return typing_reversed(typing, pos, items);
    Expr **parts = arena_copy(typing->arena, items->args, items->arg_count * sizeof *parts);
    parts[0] = typing_reversed(typing, pos, parts[0]);
    return expr_like(typing->arena, items, parts, items->arg_count);
}
