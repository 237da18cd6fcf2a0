/* What gives Spark SQL several columns at once: stars, explode as an item, and LATERAL VIEW. */
#include "bind/observer.h"
#include "bind/sql_lowering.h"
#include "bind/typing_internal.h"

static void add_output(Binder *binder, Outputs *outputs, const SelectItem *item, Name name, Node *node) {
    ARENA_PUSH(binder->arena, outputs->columns, outputs->count,
               (OutputColumn){name, item->value && item->name.text, item, node});
}

static Status list_fields(Binder *binder, const Scope *scope, Node *path, SourcePos pos, NodeList *nodes) {
    Expr *value;
    TRY(bind_expression(binder, scope, path, &value));
    if (value->type.id != TYPE_STRUCT)
        return compile_error(pos, "only a table or a struct can stand before .*, and '%s' is %s", path->text,
                             sql_type_name(value->type).text);
    Node **parent = arena_copy(binder->arena, (void *)&path, sizeof(Node *));
    for (size_t i = 0; i < type_part_count(value->type); i++) {
        Node field = {NODE_MEMBER, pos, .child_count = 1, .children = parent,
                      .text = arena_printf(binder->arena, "%s", type_field_name(value->type, i))};
        ARENA_PUSH(binder->arena, nodes->items, nodes->count,
                   arena_copy(binder->arena, &field, sizeof field));
    }
    return STATUS_OK;
}

Status sql_expand_star(Binder *binder, const Scope *scope, Node *path, SourcePos pos, NodeList *nodes) {
    if (path && (path->kind != NODE_NAME || !scope_has_qualifier(scope, path->text)))
        return list_fields(binder, scope, path, pos, nodes);
    if (scope->count == 0) return compile_error(pos, "* has no columns to give here");
    for (size_t i = 0; i < scope->count; i++) {
        const ScopeColumn *column = &scope->columns[i];
        if (path ? scope_names_match(scope, column->qualifier, path->text) : !column->is_hidden)
            ARENA_PUSH(binder->arena, nodes->items, nodes->count, scope_pin_column(binder, scope, i, pos));
    }
    return STATUS_OK;
}

static Status list_star(Binder *binder, const Scope *scope, const SelectItem *item, Outputs *outputs) {
    NodeList nodes = {0};
    TRY(sql_expand_star(binder, scope, item->path, item->pos, &nodes));
    for (size_t i = 0; i < nodes.count; i++)
        add_output(binder, outputs, item, name_of(nodes.items[i]), nodes.items[i]);
    return STATUS_OK;
}

static Name name_item(const SelectItem *item) {
    const Node *node = item->value;
    if (item->name.text) return item->name;
    if (node->kind == NODE_NAME || node->kind == NODE_MEMBER || sql_is_function(node, "window"))
        return name_of(node);
    return (Name){item->text, item->pos};
}

bool sql_is_generator(const Node *node) {
    return node->kind == NODE_FUNCTION &&
           word_is_among(node->text, " explode posexplode explode_outer posexplode_outer ");
}

Status sql_list_outputs(Binder *binder, const Scope *scope, const Select *select, Outputs *outputs) {
    bool explodes = false;
    for (const SelectItem *item = select->items; item < select->items + select->item_count; item++) {
        if (!item->value) {
            TRY(list_star(binder, scope, item, outputs));
            continue;
        }
        bool is_generator = sql_is_generator(item->value);
        if (is_generator && explodes)
            return status_hint(compile_error(item->pos, "a SELECT can have only one explode"),
                               "write LATERAL VIEW for the others");
        if (!is_generator && item->names.count)
            return compile_error(item->pos, "only explode takes several names");
        explodes |= is_generator;
        add_output(binder, outputs, item, name_item(item), item->value);
    }
    if (outputs->count > 0) return STATUS_OK;
    return compile_error(select->items->pos, "this SELECT has no columns");
}

/* The new Rel ends with `count` columns, which are named. */
static Status add_generator(Binder *binder, Scope *scope, const LateralSource *view, Rel **rel,
                            size_t *count) {
    Typing *typing = &binder->typing;
    SourcePos pos = view->collection->pos;
    Expr *collection, **parts, *arrays[3];
    TRY(sql_lift_subqueries(binder, scope, view->collection));
    TRY(bind_expression(binder, scope, view->collection, &collection));
    Type type = collection->type;
    if (type.id != TYPE_ARRAY && type.id != TYPE_MAP)
        return compile_error(pos, "explode takes an array or a map, not %s", sql_type_name(type).text);
    if (type.id == TYPE_ARRAY && type_part(type, 0).id == TYPE_NONE)
        TRY(sql_cast(typing, pos, collection, type_holding(TYPE_ARRAY, sql_type(TYPE_STRING)), &collection));
    TRY(typing_explode(typing, pos, collection, &parts, count));
    arrays[0] =
        typing_call(typing, pos, "sql.positions", type_holding(TYPE_ARRAY, sql_type(TYPE_INT)), parts, 1);
    for (size_t p = 0; p < *count; p++) arrays[1 + p] = parts[p];
    const char *defaults[] = {"pos", *count == 1 ? "col" : "key", "value"};
    size_t first = !view->has_position;
    *count += view->has_position;
    if (view->names.count && view->names.count != *count)
        return compile_error(view->names.items[0]->pos,
                             "this explode gives %zu column%s, but the number of names is %zu", *count,
                             *count == 1 ? "" : "s", view->names.count);
    *rel = add_explode(binder, pos, scope->rel, arrays + first, *count, view->is_outer);
    Column *columns = (*rel)->columns + (*rel)->column_count - *count;
    for (size_t c = 0; c < *count; c++) {
        columns[c].name = view->names.count ? view->names.items[c]->text : defaults[first + c];
        observe_column(binder, &columns[c], view->names.count ? view->names.items[c]->pos : pos);
    }
    return STATUS_OK;
}

Status sql_bind_lateral(Binder *binder, const Source *source, Scope *scope) {
    Rel *rel = NULL;
    size_t count = 0;
    TRY(sql_settle_joins(binder, scope, (Terms){0}));
    TRY(add_generator(binder, scope, &source->lateral, &rel, &count));
    Scope left = *scope,
          added = scope_of_last(binder, rel, count, source->alias.text ? source->alias.text : "");
    TRY(scope_merge(binder, source->pos, &left, &added, scope));
    scope->rel = rel;
    return STATUS_OK;
}

static Status explode_output(Binder *binder, Scope *scope, const OutputColumn *output, Outputs *outputs) {
    const Node *call = output->node;
    if (call->child_count != 1) return compile_error(call->pos, "%s takes one argument", call->text);
    const SelectItem *item = output->item;
    LateralSource view = {call->children[0], strstr(call->text, "outer"), call->text[0] == 'p', item->names};
    Node *alias = &(Node){NODE_NAME, item->name.pos, .text = item->name.text};
    if (alias->text) view.names = (NodeList){1, &alias};
    Rel *rel = scope->rel;
    size_t count = 0;
    TRY(add_generator(binder, scope, &view, &rel, &count));
    scope->rel = rel;
    for (size_t c = rel->column_count - count; c < rel->column_count; c++) {
        Expr *value = expr_column(binder->arena, call->pos, type_nullable(rel->columns[c].type), c);
        ARENA_PUSH(binder->arena, outputs->columns, outputs->count,
                   (OutputColumn){{rel->columns[c].name, item->pos}, true, item, output->node, value});
    }
    return STATUS_OK;
}

Status sql_explode_item(Binder *binder, Scope *scope, Outputs *outputs) {
    Outputs all = {0};
    for (const OutputColumn *output = outputs->columns; output < outputs->columns + outputs->count;
         output++) {
        if (sql_is_generator(output->node))
            TRY(explode_output(binder, scope, output, &all));
        else
            ARENA_PUSH(binder->arena, all.columns, all.count, *output);
    }
    *outputs = all;
    return STATUS_OK;
}
