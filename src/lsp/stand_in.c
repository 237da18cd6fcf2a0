#include "lsp/stand_in.h"

#include "bind/context.h"
#include "bind/sql_lowering.h"
#include "column/shape.h"
#include "syntax/operator_tree.h"

static bool succeeds(Status status) {
    bool is_ok = !status.error;
    status_free(status);
    return is_ok;
}

Rel *stand_in_rowset(Binder *binder, SourcePos pos, Column *columns, size_t count) {
    Rel *rel = add_rel(binder, REL_VALUES, pos, NULL, 0);
    rel->column_count = count;
    rel->columns = columns;
    return rel;
}

static Expr *value_of_type(Salvage *salvage, SourcePos pos, Name written) {
    Type type;
    if (!written.text || !succeeds(bind_column_type(salvage->binder, written, &type))) {
        type = type_user(UNKNOWN_TYPE, false);
        salvage->has_unknowns = true;
    }
    return expr_column(salvage->binder->arena, pos, type, 0);
}

static void add_column(Salvage *salvage, Items *columns, Name name, Expr *value) {
    items_add(salvage->binder, columns, name.text, value);
    observe_column(salvage->binder, &columns->columns[columns->count - 1], name.pos);
}

static void add_declared(Salvage *salvage, Items *columns, const ColumnDefinition *written, size_t count) {
    for (const ColumnDefinition *column = written; count-- > 0; column++) {
        salvage->is_partial |= !column->name.text;
        if (column->name.text)
            add_column(salvage, columns, column->name,
                       value_of_type(salvage, column->name.pos, column->type));
    }
}

/* The columns that a step of FROM would have added, if it names them. */
static Items names_of_step(Salvage *salvage, const Source *step) {
    Items columns = {0};
    if (step->kind == SOURCE_EXPLODE || step->kind == SOURCE_APPLY_VALUES || step->kind == SOURCE_VALUES)
        add_declared(salvage, &columns, step->values.columns, step->values.width);
    for (size_t i = 0; step->kind == SOURCE_LATERAL && i < step->lateral.names.count; i++) {
        Name name = name_of(step->lateral.names.items[i]);
        add_column(salvage, &columns, name, value_of_type(salvage, name.pos, (Name){0}));
    }
    salvage->is_partial |= columns.count == 0;
    return columns;
}

static void add_lost_step(Salvage *salvage, const Source *step, Scope *scope) {
    Binder *binder = salvage->binder;
    Items columns = names_of_step(salvage, step);
    if (columns.count == 0) return;
    Rel *rel = add_rel_over(binder, REL_VALUES, step->pos, scope->rel);
    memcpy(widen_rel(binder, rel, columns.count), columns.columns, columns.count * sizeof(Column));
    Scope left = *scope,
          added = scope_of_last(binder, rel, columns.count, step->alias.text ? step->alias.text : "");
    status_free(scope_merge(binder, step->pos, &left, &added, scope));
    scope->rel = rel;
}

static bool binds_whole(Binder *binder, const Source *source, Scope *scope) {
    return succeeds(bind_source(binder, source, scope)) &&
           (!binder->is_sql || succeeds(sql_settle_joins(binder, scope, (Terms){0})));
}

/* The step on top of what is kept so far; a join may lose its condition. NULL if it does not bind. */
static Source *keep_step(Binder *binder, Source *kept, const Source *step, Scope *scope) {
    if (!kept && step->kind == SOURCE_JOIN)
        step = step->join.right;
    else if (!kept && step->left)
        return NULL;
    Source *copy = arena_copy(binder->arena, step, sizeof *step);
    if (kept) copy->left = kept;
    Scope bound;
    bool binds = binds_whole(binder, copy, &bound);
    if (!binds && copy->kind == SOURCE_JOIN) {
        copy->join.condition = NULL;
        copy->join.using = (NodeList){0};
        binds = binds_whole(binder, copy, &bound);
    }
    if (binds) *scope = bound;
    return binds ? copy : NULL;
}

static Scope salvage_sources(Salvage *salvage, SourcePos pos, Source *source) {
    Binder *binder = salvage->binder;
    Scope scope;
    salvage->kept = source;
    if (source && binds_whole(binder, source, &scope)) return scope;
    salvage->kept = NULL;
    scope = (Scope){stand_in_rowset(binder, pos, ARENA_NEW(binder->arena, Column, 1), 0), "",
                    .is_sql = binder->is_sql, .columns = ARENA_NEW(binder->arena, ScopeColumn, 1)};
    const Source **steps = NULL, **lost = NULL;
    size_t count = 0, lost_count = 0;
    for (; source; source = source->left) ARENA_PUSH(binder->arena, steps, count, source);
    while (count-- > 0) {
        const Source *step = steps[count];
        Source *longer = keep_step(binder, salvage->kept, step, &scope);
        if (longer)
            salvage->kept = longer;
        else
            ARENA_PUSH(binder->arena, lost, lost_count, step->kind == SOURCE_JOIN ? step->join.right : step);
    }
    salvage->has_lost_source = lost_count > 0;
    for (size_t i = 0; i < lost_count; i++) add_lost_step(salvage, lost[i], &scope);
    return scope;
}

static void add_star(Salvage *salvage, const Scope *scope, const SelectItem *item, Items *results) {
    const char *qualifier = item->path ? item->path->text : item->name.text;
    size_t before = results->count;
    for (const ScopeColumn *column = scope->columns; column < scope->columns + scope->count; column++)
        if (qualifier ? scope_names_match(scope, column->qualifier, qualifier) : !column->is_hidden)
            items_add(salvage->binder, results, column->column.name,
                      expr_column(salvage->binder->arena, item->pos, column->column.type, column->index));
    salvage->is_partial |= results->count == before;
}

bool salvage_type(Salvage *salvage, Node *value, Type *type) {
    const Select *whole = &salvage->query->select;
    Query query = {QUERY_SELECT, salvage->query->pos};
    SelectItem item = {value->pos, value, {"value", value->pos}};
    for (int has_keys = whole->group_by.count > 0; has_keys >= 0 && salvage->kept; has_keys--) {
        Rel *rel;
        query.select = (Select){.has_aggregate = whole->has_aggregate, 1, &item, salvage->kept};
        if (has_keys) query.select.group_by = whole->group_by;
        if (!succeeds(salvage->bind(salvage->binder, &query, &rel))) continue;
        *type = rel->columns[0].type;
        return true;
    }
    return false;
}

/* Over the rows if it can be, so that a missing key does not hide its type. */
static Expr *item_value(Salvage *salvage, const Scope *rows, Node *node) {
    const Select *select = &salvage->query->select;
    Binder *binder = salvage->binder;
    Expr *value;
    Type type;
    if (salvage->before_item) salvage->before_item(salvage->context, binder, rows, node);
    Status status = bind_column_value(binder, rows, node, &value);
    if (!status.error) return value;
    if (salvage->after_failure && !binder->is_sql && !select->has_aggregate && !select->group_by.count &&
        !salvage->is_partial)
        salvage->after_failure(salvage->context, status.error);
    status_free(status);
    if (salvage_type(salvage, node, &type)) return expr_column(binder->arena, node->pos, type, 0);
    return value_of_type(salvage, node->pos, (Name){0});
}

static void add_selected(Salvage *salvage, Items *results) {
    const Select *select = &salvage->query->select;
    Scope rows = salvage_sources(salvage, salvage->query->pos, select->from), scope = rows;
    if (!salvage->binder->is_sql) scope.windows = windows_start(salvage->binder, &rows);
    for (const SelectItem *item = select->items; item < select->items + select->item_count; item++) {
        Node *node = item->value;
        if (!node) {
            add_star(salvage, &rows, item, results);
            continue;
        }
        if (salvage->before_item && item == select->items + select->item_count - 1) scope.results = results;
        Expr *value = item_value(salvage, &scope, node);
        bool names_itself = node->kind == NODE_NAME || node->kind == NODE_MEMBER;
        Name name = item->name.text ? item->name
                    : names_itself  ? name_of(node)
                                    : (Name){item->text, item->pos};
        salvage->is_partial |= !name.text || item->names.count;
        if (name.text) add_column(salvage, results, name, value);
    }
}

static void add_produced(Salvage *salvage, const ColumnUses *produced, Items *columns) {
    for (size_t i = 0; i < produced->count; i++) {
        const ColumnUse *use = &produced->items[i];
        add_column(salvage, columns, use->name, value_of_type(salvage, use->name.pos, use->type));
    }
}

Rel *salvage_query(Salvage *salvage) {
    const Query *query = salvage->query;
    Items columns = {0};
    Rel *rel;
    const Query *inner = query->kind == QUERY_CHAIN    ? query->chain.first
                         : query->kind == QUERY_NESTED ? query->nested
                                                       : NULL;
    /* OUTER UNION and a sampler's weight add columns. */
    for (size_t i = 0; query->kind == QUERY_CHAIN && i < query->chain.count; i++) {
        const ChainLink *link = &query->chain.links[i];
        salvage->is_partial |= link->kind == LINK_SAMPLE || link->set.is_outer;
    }
    if (inner && succeeds(bind_query(salvage->binder, inner, &rel))) return rel;
    if (query->kind == QUERY_SELECT) add_selected(salvage, &columns);
    if (query->kind == QUERY_EXTRACT)
        add_declared(salvage, &columns, query->extract.columns, query->extract.column_count);
    if (query->kind == QUERY_OPERATOR) add_produced(salvage, &query->user->produce, &columns);
    return columns.count ? stand_in_rowset(salvage->binder, query->pos, columns.columns, columns.count)
                         : NULL;
}

static Variable stand_in_argument(Binder *binder, const Formal *parameter) {
    Variable variable = {parameter->variable};
    const CatalogTable *table;
    if ((parameter->table_type.name.count || parameter->table_type.columns.count) &&
        succeeds(bind_table_type(binder, &parameter->table_type, &table))) {
        Column *columns = ARENA_NEW(binder->arena, Column, table->column_count);
        for (size_t i = 0; i < table->column_count; i++)
            columns[i] = (Column){table->columns[i].name, table->columns[i].type};
        variable.rowset = stand_in_rowset(binder, variable.name.pos, columns, table->column_count);
    } else if (parameter->scalar_type.text &&
               succeeds(bind_type(binder, parameter->scalar_type, &variable.type))) {
        variable.value = typing_default(&binder->typing, variable.name.pos, variable.type)->value;
    } else {
        variable.type = type_user(UNKNOWN_TYPE, false);
        variable.value.is_null = true;
    }
    return variable;
}

Status bind_with_stand_ins(Binder *binder, const Definition *definition) {
    for (size_t i = 0; i < binder->variable_count; i++)
        binder->variables[i]->has_failed |= !binder->variables[i]->code;
    for (size_t i = 0; i < definition->parameters.count; i++)
        TRY(add_variable(binder, stand_in_argument(binder, &definition->parameters.items[i])));
    return bind_body(binder, &definition->body);
}
