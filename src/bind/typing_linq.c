/* The methods of System.Linq.Enumerable, as pipelines and kernels over arrays. */
#include "bind/typing_linq.h"

Status linq_with_int(const Linq *linq, Expr *value, BinaryOp op, int64_t with, Expr **out) {
    return typing_binary(linq->typing, linq->pos, op, value, number(linq, with), out);
}

void linq_add_stage(Linq *linq, PipeStage stage, const Expr *item, Expr *arg) {
    linq->items = typing_pipe(linq->typing, linq->pos, linq->items, stage, item, &arg, arg != NULL);
}

Expr *linq_second_local(const Linq *linq, const Expr *item, Type type) {
    Expr *second = arena_copy(linq->typing->arena, item, sizeof *item);
    second->type = type;
    second->local++;
    return second;
}

/* Binds argument a on a new item, and on its index if it takes one and `may_index`. */
static Status apply(const Linq *linq, size_t a, bool may_index, const Type *result, Expr **item,
                    Expr **body) {
    const Callable *function = linq->use->functions[a];
    *item = typing_item_local(linq->typing, linq->pos, linq->items);
    Expr *args[] = {*item, linq_second_local(linq, *item, type_of(TYPE_INT))};
    return function->apply(function, args, may_index && function->param_count == 2 ? 2 : 1, result, body);
}

Status linq_pipe_lambda(Linq *linq, PipeStage stage, bool may_index) {
    if (linq->use->arg_count == 0) return STATUS_OK;
    Type truth = type_of(TYPE_BOOL);
    Expr *item, *body;
    TRY(apply(linq, 0, may_index, stage == PIPE_SELECT ? NULL : &truth, &item, &body));
    linq_add_stage(linq, stage, item, body);
    return STATUS_OK;
}

static Status staged(Linq *linq) { return linq_pipe_lambda(linq, linq->variant, true); }

Expr *linq_hold(Linq *linq) {
    Expr *value = linq->items;
    linq->items = typing_local(linq->typing, linq->pos, value->type);
    return value;
}

static Status as_items(const Linq *linq, Expr *collection, Expr **items) {
    if (!typing_item_type(collection->type, &(Type){0}))
        return compile_error(linq->pos, "%s needs a collection here, not %s", linq->use->name,
                             type_name(collection->type).text);
    *items = typing_items(linq->typing, linq->pos, collection);
    return STATUS_OK;
}

static Status select_many(Linq *linq) {
    Expr *outer, *inner;
    TRY(apply(linq, 0, true, NULL, &outer, &inner));
    TRY(as_items(linq, inner, &inner));
    if (linq->use->arg_count == 1) {
        linq_add_stage(linq, PIPE_MANY, outer, inner);
        return STATUS_OK;
    }
    /* The result is computed in a stage of its own, from pairs, so that it is as lazy as the rest. */
    Typing *typing = linq->typing;
    Expr *item = typing_item_local(typing, linq->pos, inner), *result;
    Expr *both = typing_tuple(typing, linq->pos, TYPE_TUPLE, EXPRS(outer, item));
    linq_add_stage(linq, PIPE_MANY, outer,
                   typing_pipe(typing, linq->pos, inner, PIPE_SELECT, item, &both, 1));
    both = typing_item_local(typing, linq->pos, linq->items);
    Expr *args[] = {typing_local(typing, linq->pos, outer->type),
                    typing_local(typing, linq->pos, item->type)};
    TRY(linq->use->functions[1]->apply(linq->use->functions[1], args, 2, NULL, &result));
    for (size_t a = 0; a < 2; a++)
        result = typing_let(typing, args[a], typing_tuple_member(typing, linq->pos, both, a), result);
    linq_add_stage(linq, PIPE_SELECT, both, result);
    return STATUS_OK;
}

static Status skip_or_take(Linq *linq) {
    Expr *count;
    TRY(typing_convert(linq->typing, linq->pos, linq->use->args[0], type_of(TYPE_INT), &count));
    linq_add_stage(linq, linq->variant, NULL, count);
    return STATUS_OK;
}

Status linq_require_scalar(const Linq *linq, Type type) {
    if (typing_is_scalar(type)) return STATUS_OK;
    return compile_error(linq->pos, "%s cannot compare values of type %s", linq->use->name,
                         type_name(type).text);
}

static Status distinct(Linq *linq) {
    Typing *typing = linq->typing;
    Expr *item = typing_item_local(typing, linq->pos, linq->items);
    bool is_tuple = item->type.id == TYPE_TUPLE || item->type.id == TYPE_PAIR;
    size_t count = is_tuple ? type_part_count(item->type) : 1;
    Expr **keys = ARENA_ARRAY(typing->arena, Expr *, count);
    for (size_t m = 0; m < count; m++) {
        Expr *member = is_tuple ? typing_tuple_member(typing, linq->pos, item, m) : item;
        TRY(linq_require_scalar(linq, member->type));
        keys[m] = typing_key_form(typing, member);
    }
    linq_add_stage(linq, PIPE_DISTINCT, item,
                   is_tuple ? typing_tuple(typing, linq->pos, TYPE_TUPLE, keys, count) : keys[0]);
    return STATUS_OK;
}

static Status reverse(Linq *linq) {
    linq->items = typing_reversed(linq->typing, linq->pos, linq->items);
    return STATUS_OK;
}

static Status concat(Linq *linq) {
    Expr *more;
    TRY(typing_convert(linq->typing, linq->pos, linq->use->args[0],
                       type_holding(TYPE_SEQUENCE, item_of(linq)), &more));
    linq->items = typing_concatenate(linq->typing, linq->pos, linq->items, more);
    return STATUS_OK;
}

enum { DESCENDING = 1, FURTHER = 2 };

/* A sort is a call on a held array, so that ThenBy can add keys to it. */
static Status order_by(Linq *linq) {
    Typing *typing = linq->typing;
    Expr *value, **args;
    size_t count = 2;
    if (linq->variant & FURTHER) {
        const Expr *earlier = linq->items->kind == EXPR_LET ? linq->items->args[1] : NULL;
        if (!earlier || earlier->kind != EXPR_CALL || earlier->function != builtin_named("sort").first ||
            earlier->args[0]->local != linq->items->local)
            return compile_error(linq->pos, "%s must come straight after OrderBy", linq->use->name);
        value = linq->items->args[0];
        count = earlier->arg_count;
        args = memcpy(ARENA_ARRAY(typing->arena, Expr *, count + 3), earlier->args, count * sizeof *args);
        linq->items = args[0];
    } else {
        value = linq_hold(linq);
        args = ARENA_ARRAY(typing->arena, Expr *, count + 3);
        args[0] = linq->items;
        args[1] = typing_witness(typing, value);
    }
    Type type = type_holding(TYPE_SEQUENCE, item_of(linq));
    TRY(linq_pipe_lambda(linq, PIPE_SELECT, false));
    TRY(linq_require_scalar(linq, item_of(linq)));
    args[count++] = linq->items;
    args[count++] = typing_witness(typing, linq->items);
    args[count++] = number(linq, linq->variant & DESCENDING);
    linq->items =
        typing_let(typing, args[0], value, typing_call(typing, linq->pos, "sort", type, args, count));
    return STATUS_OK;
}

Expr *linq_count_of(const Linq *linq) {
    if (!typing_is_lazy(linq->items)) return typing_count(linq->typing, linq->pos, linq->items);
    return typing_pipe(linq->typing, linq->pos, linq->items, PIPE_COUNT, NULL, NULL, 0);
}

static Status count(Linq *linq) {
    TRY(linq_pipe_lambda(linq, PIPE_WHERE, false));
    Expr *counted = linq_count_of(linq);
    linq->items =
        counted->type.id == (TypeId)linq->variant
            ? counted
            : typing_call(linq->typing, linq->pos, "checked cast", type_of(linq->variant), &counted, 1);
    return STATUS_OK;
}

/* Whether the count of items is `op` 0, with no look past the first. */
static Status test_count(Linq *linq, BinaryOp op) {
    if (typing_is_lazy(linq->items)) linq_add_stage(linq, PIPE_TAKE, NULL, number(linq, 1));
    return linq_with_int(linq, linq_count_of(linq), op, 0, &linq->items);
}

static Status any(Linq *linq) {
    TRY(linq_pipe_lambda(linq, PIPE_WHERE, false));
    return test_count(linq, BINARY_GREATER);
}

static Status all(Linq *linq) {
    Type truth = type_of(TYPE_BOOL);
    Expr *item, *body;
    TRY(apply(linq, 0, false, &truth, &item, &body));
    TRY(typing_unary(linq->typing, linq->pos, UNARY_NOT, body, &body));
    linq_add_stage(linq, PIPE_WHERE, item, body);
    return test_count(linq, BINARY_EQUAL);
}

static Status contains(Linq *linq) {
    Typing *typing = linq->typing;
    Expr *value, *found;
    if (!typing_is_lazy(linq->items)) {
        TRY(typing_index_of(typing, linq->pos, linq->items, linq->use->args[0], &found));
        return linq_with_int(linq, found, BINARY_GREATER_EQUAL, 0, &linq->items);
    }
    TRY(typing_convert(typing, linq->pos, linq->use->args[0], item_of(linq), &value));
    Expr *wanted = typing_local(typing, linq->pos, value->type),
         *item = typing_item_local(typing, linq->pos, linq->items);
    TRY(typing_index_of(typing, linq->pos, typing_pack(typing, linq->pos, linq->items->type, &item, 1),
                        wanted, &found));
    TRY(linq_with_int(linq, found, BINARY_EQUAL, 0, &found));
    linq_add_stage(linq, PIPE_WHERE, item, found);
    TRY(test_count(linq, BINARY_GREATER));
    linq->items = typing_let(typing, wanted, value, linq->items);
    return STATUS_OK;
}

Expr *typing_require(Typing *typing, SourcePos pos, Expr *value, Expr *condition, const char *message) {
    return typing_call(typing, pos, "require", value->type,
                       EXPRS(value, condition, typing_text(typing, pos, message)));
}

Status linq_some_items(const Linq *linq, Expr **out) {
    Expr *has_some;
    TRY(linq_with_int(linq, linq_count_of(linq), BINARY_GREATER, 0, &has_some));
    const char *message =
        arena_printf(linq->typing->arena, "%s found no item in the sequence", linq->use->name);
    *out = typing_require(linq->typing, linq->pos, linq->items, has_some, message);
    return STATUS_OK;
}

enum { OR_DEFAULT = 1, FROM_END = 2 };

static Expr *item_or_default(const Linq *linq, Expr *index) {
    Expr *fallback = typing_default(linq->typing, linq->pos, item_of(linq));
    return typing_call(linq->typing, linq->pos, "item", fallback->type, EXPRS(linq->items, index, fallback));
}

/* The first item of an array or a pipeline, or the last of an array. */
static Status end_item(Linq *linq, bool is_last) {
    Expr *value = linq_hold(linq), *held = linq->items, *index = number(linq, 0), *result;
    if (is_last) TRY(linq_with_int(linq, linq_count_of(linq), BINARY_SUBTRACT, 1, &index));
    if (linq->variant & OR_DEFAULT) {
        result = item_or_default(linq, index);
    } else {
        TRY(linq_some_items(linq, &result));
        result = typing_item_at(linq->typing, linq->pos, result, item_of(linq), index);
    }
    linq->items = typing_let(linq->typing, held, value, result);
    return STATUS_OK;
}

static Status first_or_last(Linq *linq) {
    bool from_end = linq->variant & FROM_END;
    if (!typing_is_lazy(linq->items) && linq->use->arg_count == 0) return end_item(linq, from_end);
    if (from_end) linq->items = typing_backwards(linq->typing, linq->pos, linq->items);
    TRY(linq_pipe_lambda(linq, PIPE_WHERE, false));
    linq_add_stage(linq, PIPE_TAKE, NULL, number(linq, 1));
    return end_item(linq, false);
}

static Status element_at(Linq *linq) {
    Typing *typing = linq->typing;
    Expr *given, *wanted;
    TRY(typing_convert(typing, linq->pos, linq->use->args[0], type_of(TYPE_INT), &given));
    if (!typing_is_lazy(linq->items)) {
        linq->items = linq->variant ? item_or_default(linq, given)
                                    : typing_item_at(typing, linq->pos, linq->items, item_of(linq), given);
        return STATUS_OK;
    }
    Expr *index = typing_local(typing, linq->pos, given->type);
    TRY(linq_with_int(linq, index, BINARY_GREATER_EQUAL, 0, &wanted));
    linq_add_stage(linq, PIPE_SKIP, NULL, index);
    linq_add_stage(linq, PIPE_TAKE, NULL, wanted); /* as a count, true is 1 */
    TRY(end_item(linq, false));
    linq->items = typing_let(typing, index, given, linq->items);
    return STATUS_OK;
}

static Status cast(Linq *linq) {
    const MemberUse *use = linq->use;
    if (use->type_arg_count != 1) return compile_error(linq->pos, "Cast needs one type, as in Cast<Match>()");
    if (use->type_args[0].id != item_of(linq).id || use->type_args[0].shape != item_of(linq).shape)
        return status_hint(compile_error(linq->pos, "Cast cannot turn items of type %s into %s",
                                         type_name(item_of(linq)).text, type_name(use->type_args[0]).text),
                           "convert each with Select");
    Expr *item = typing_item_local(linq->typing, linq->pos, linq->items);
    linq_add_stage(linq, PIPE_SELECT, item, typing_coerce(linq->typing, linq->pos, item, use->type_args[0]));
    return STATUS_OK;
}

static Status to_array_or_list(Linq *linq) {
    Type type = linq->variant ? type_list_of(item_of(linq)) : type_array_of(item_of(linq));
    linq->items = typing_collect(linq->typing, linq->pos, linq->items, type);
    return STATUS_OK;
}

static Status to_dictionary(Linq *linq) {
    Expr *value = linq_hold(linq), *held = linq->items, *parts[2] = {held, held}, *item, *body;
    for (size_t a = 0; a < linq->use->arg_count; a++) {
        TRY(apply(linq, a, false, NULL, &item, &body));
        parts[a] = typing_pipe(linq->typing, linq->pos, held, PIPE_SELECT, item, &body, 1);
    }
    Type type, types[] = {type_part(parts[0]->type, 0), type_part(parts[1]->type, 0)};
    TRY(typing_generic(linq->pos, TYPE_DICTIONARY, types, 2, &type));
    linq->items =
        typing_let(linq->typing, held, value, typing_map(linq->typing, linq->pos, type, parts[0], parts[1]));
    return STATUS_OK;
}

typedef struct Method {
    const char *name;
    const char *forms; /* each overload's arguments in parentheses: f for a function, and v for a value */
    Status (*build)(Linq *linq);
    int variant;
} Method;

static const Method methods[] = {
    {"Select", "(f)", staged, PIPE_SELECT},
    {"Where", "(f)", staged, PIPE_WHERE},
    {"TakeWhile", "(f)", staged, PIPE_WHILE},
    {"SelectMany", "(f)(ff)", select_many},
    {"Skip", "(v)", skip_or_take, PIPE_SKIP},
    {"Take", "(v)", skip_or_take, PIPE_TAKE},
    {"Distinct", "()", distinct},
    {"Reverse", "()", reverse},
    {"Concat", "(v)", concat},
    {"OrderBy", "(f)", order_by},
    {"OrderByDescending", "(f)", order_by, DESCENDING},
    {"ThenBy", "(f)", order_by, FURTHER},
    {"ThenByDescending", "(f)", order_by, FURTHER | DESCENDING},
    {"Count", "()(f)", count, TYPE_INT},
    {"LongCount", "()(f)", count, TYPE_LONG},
    {"Any", "()(f)", any},
    {"All", "(f)", all},
    {"Contains", "(v)", contains},
    {"First", "()(f)", first_or_last},
    {"FirstOrDefault", "()(f)", first_or_last, OR_DEFAULT},
    {"Last", "()(f)", first_or_last, FROM_END},
    {"LastOrDefault", "()(f)", first_or_last, FROM_END | OR_DEFAULT},
    {"ElementAt", "(v)", element_at},
    {"ElementAtOrDefault", "(v)", element_at, OR_DEFAULT},
    {"Min", "()(f)", linq_extreme, false},
    {"Max", "()(f)", linq_extreme, true},
    {"Sum", "()(f)", linq_sum},
    {"Average", "()(f)", linq_average},
    {"Aggregate", "(f)(vf)(vff)", linq_aggregate},
    {"Cast", "()", cast},
    {"ToArray", "()", to_array_or_list, false},
    {"ToList", "()", to_array_or_list, true},
    {"ToDictionary", "(f)(ff)", to_dictionary},
};

static const Method *find_method(Type receiver, const char *name) {
    for (size_t m = 0; m < COUNT_OF(methods); m++)
        if (strcmp(methods[m].name, name) == 0)
            return typing_item_type(receiver, &(Type){0}) ? &methods[m] : NULL;
    return NULL;
}

/* The letters of the overload with so many arguments, or NULL. */
static const char *find_form(const Method *method, size_t count) {
    for (const char *form = method->forms; *form; form += strcspn(form, ")") + 1)
        if (strcspn(form, ")") == count + 1) return form + 1;
    return NULL;
}

bool typing_wants_function(Type receiver, const char *method, size_t a, size_t count) {
    const Method *found = find_method(receiver, method);
    const char *form = found ? find_form(found, count) : NULL;
    return found && (form ? form[a] == 'f' : found->build != contains && found->build != concat);
}

Status typing_linq(Typing *typing, const MemberUse *use, Expr **out) {
    const Method *method = use->receiver && use->is_call ? find_method(use->receiver->type, use->name) : NULL;
    *out = NULL;
    if (!method) return STATUS_OK;
    if (!find_form(method, use->arg_count))
        return typing_not_native(
            use->pos, use->name,
            arena_printf(typing->arena, "%zu argument%s", use->arg_count, use->arg_count == 1 ? "" : "s"));
    if (use->type_arg_count && method->build != cast)
        return compile_error(use->pos, "write %s without its types in <>, and cast in the lambda if need be",
                             use->name);
    Linq linq = {typing, use, use->pos, method->variant, typing_items(typing, use->pos, use->receiver)};
    TRY(method->build(&linq));
    *out = linq.items;
    return STATUS_OK;
}

const char *typing_linq_name(size_t index) { return index < COUNT_OF(methods) ? methods[index].name : NULL; }
