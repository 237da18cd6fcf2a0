/* `from ... select`, as calls of LINQ's methods. Where there are several range variables, an item is a tuple
 * of them. */
#include "bind/csharp.h"

typedef struct Clause {
    Callable callable;
    Binder *binder;
    const Scope *scope;
    size_t variable_count;
    const Node **variables; /* those before this clause */
    const Node *value;      /* NULL if it is the second argument */
    const Node *item_type;  /* of the `from` whose collection the value is, or NULL */
    bool is_added;          /* the result is the variables and then the value */
} Clause;

/* `from T x` casts each item. */
static Status cast_items(Binder *binder, const Node *written, Expr **items) {
    if (!typing_item_type((*items)->type, &(Type){0}))
        return compile_error((*items)->pos, "'from' needs a collection, not %s",
                             type_name((*items)->type).text);
    if (!*written->text) return STATUS_OK;
    Type type;
    TRY(bind_type(binder, name_of(written), &type));
    MemberUse use = {written->pos,      *items, .name = "Cast", .is_call = true, .type_arg_count = 1,
                     .type_args = &type};
    return typing_member(&binder->typing, &use, items);
}

static Status apply(const Callable *callable, Expr **args, size_t arg_count, const Type *result, Expr **out) {
    const Clause *clause = (const Clause *)callable;
    Binder *binder = clause->binder;
    Typing *typing = &binder->typing;
    size_t count = clause->variable_count;
    const Scope *scope = open_block(binder, clause->scope, NULL);
    Expr **values = ARENA_ARRAY(binder->arena, Expr *, count + 1);
    for (size_t v = 0; v < count; v++) {
        values[v] = count == 1 ? args[0] : typing_tuple_member(typing, args[0]->pos, args[0], v);
        TRY(add_local(binder, scope, name_of(clause->variables[v]), (Local){.value = values[v]}));
    }
    *out = args[arg_count - 1];
    if (clause->value) TRY(bind_expression(binder, scope, clause->value, out));
    if (clause->item_type) TRY(cast_items(binder, clause->item_type, out));
    if (result) return typing_convert(typing, (*out)->pos, *out, *result, out);
    if ((*out)->type.id == TYPE_NONE)
        return compile_error((*out)->pos, "null alone has no type; write (string) null");
    values[count] = *out;
    if (clause->is_added) *out = typing_tuple(typing, args[0]->pos, TYPE_TUPLE, values, count + 1);
    return STATUS_OK;
}

Status bind_linq_query(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    const Node **variables = ARENA_ARRAY(binder->arena, const Node *, node->child_count);
    variables[0] = node->children[0]->children[0];
    TRY(bind_expression(binder, scope, variables[0]->children[1], out));
    TRY(cast_items(binder, variables[0]->children[0], out));
    for (size_t c = 1, count = 1; c < node->child_count; c++) {
        const Node *written = node->children[c], *part = written->children[0];
        if (part->kind == NODE_FRAGMENT) return bind_expression(binder, scope, part, out);
        Clause first = {{1, apply}, binder, scope, count, variables, part}, second = first;
        const Callable *functions[] = {&first.callable, &second.callable};
        MemberUse use = {written->pos,    *out,           .name = written->text,
                         .is_call = true, .arg_count = 1, .functions = functions};
        if (part->kind == NODE_DECLARE) {
            bool is_from = strcmp(written->text, "from") == 0;
            variables[count++] = part;
            first.value = part->children[1];
            first.item_type = is_from ? part->children[0] : NULL;
            first.is_added = !is_from;
            second.value = NULL;
            second.is_added = true;
            use.name = is_from ? "SelectMany" : "Select";
            use.arg_count += is_from;
        }
        TRY(typing_member(&binder->typing, &use, out));
    }
    return STATUS_OK;
}
