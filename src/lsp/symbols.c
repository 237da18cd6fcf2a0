/* The names that the script has defined, as the binder holds them at the probe. */

#include "bind/context.h"
#include "bind/csharp.h"
#include "bind/flow_tables.h"
#include "bind/sql_query.h"
#include "lsp/analysis.h"
#include "lsp/stand_in.h"

enum { MOST_GUESSED_ROWSETS = 8 };

Symbol symbol_of_column(Arena *arena, Column column, bool is_sql) {
    bool is_unknown = column.type.id == TYPE_USER; /* no other can be known with no .NET */
    TypeName type = is_unknown ? (TypeName){UNKNOWN_TYPE} : (is_sql ? sql_type_name : type_name)(column.type);
    return (Symbol){SYMBOL_COLUMN, column.name, arena_printf(arena, "%s", type.text), .type = column.type};
}

Symbol symbol_of_variable(Arena *arena, const Variable *variable, bool is_sql) {
    Symbol symbol = {SYMBOL_VARIABLE, variable->name.text, .pos = variable->name.pos};
    if (variable->rowset) {
        symbol.kind = SYMBOL_ROWSET;
        symbol.column_count = variable->rowset->column_count;
        symbol.columns = variable->rowset->columns;
    } else if (variable->code) {
        symbol.kind = variable->code->noun == NOUN_VIEW ? SYMBOL_ROWSET : SYMBOL_FUNCTION;
        symbol.detail = noun_names[variable->code->noun];
    } else if (is_sql) {
        symbol.kind = SYMBOL_ROWSET;
    } else {
        symbol.detail = variable->function ? "Func"
                        : variable->needs_dotnet
                            ? UNKNOWN_TYPE
                            : symbol_of_column(arena, (Column){"", variable->type}, false).detail;
    }
    return symbol;
}

static bool is_current(const Binder *binder, const Variable *variable) {
    return binder->is_sql || find_variable(binder, variable->name.text) == variable;
}

/* It reads a reference table, which has no columns until then. */
static Rel *rowset_of(Binder *binder, const Variable *variable) {
    Rel *rel = NULL;
    if (binder->is_sql && !variable->rowset && !variable->has_failed)
        status_free(sql_bind_table(binder, &(Source){SOURCE_TABLE, .table.name = variable->name}, &rel));
    return variable->rowset;
}

/* The latest first. `package` is what the names of an import start with, or NULL for all. */
static void add_variables(Analysis *analysis, Binder *binder, bool only_sources, const char *package) {
    for (const CommonTable *table = binder->common_tables; table; table = table->next)
        add_symbol(&analysis->symbols,
                   symbol_of_variable(binder->arena, &(Variable){table->name, table->rel}, true));
    for (size_t i = binder->variable_count; i-- > 0;) {
        const Variable *variable = binder->variables[i];
        size_t skipped = package ? strlen(package) + 1 : 0;
        if (!is_current(binder, variable)) continue;
        if (!rowset_of(binder, variable) && only_sources && !variable->code && !binder->is_sql) continue;
        if (package && (strncmp(variable->name.text, package, skipped - 1) != 0 ||
                        variable->name.text[skipped - 1] != '.'))
            continue;
        Symbol symbol = symbol_of_variable(binder->arena, variable, binder->is_sql);
        symbol.name += skipped;
        add_symbol(&analysis->symbols, symbol);
    }
}

static bool is_ambiguous(const Binder *binder, const Scope *scope, const ScopeColumn *column) {
    for (size_t i = 0; scope->qualifier_count > 1 && i < scope->count; i++)
        if (&scope->columns[i] != column && !scope->columns[i].is_hidden &&
            same_name(binder->is_sql, scope->columns[i].column.name, column->column.name))
            return true;
    return false;
}

/* `qualifier` may be NULL. */
static void add_columns(Analysis *analysis, Binder *binder, const Scope *scope, const char *qualifier) {
    for (const ScopeColumn *column = scope->columns; scope->count && column < scope->columns + scope->count;
         column++) {
        if (qualifier ? !same_name(binder->is_sql, column->qualifier, qualifier) : column->is_hidden)
            continue;
        Symbol symbol = symbol_of_column(binder->arena, column->column, binder->is_sql);
        if (*column->qualifier)
            symbol.note = arena_printf(binder->arena, "a column of %s", column->qualifier);
        if (!qualifier && *column->qualifier && is_ambiguous(binder, scope, column))
            symbol.qualifier = column->qualifier;
        symbol.rel = scope->rel;
        symbol.index = column->index;
        add_symbol(&analysis->symbols, symbol);
    }
}

static void add_aliases(Analysis *analysis, Binder *binder, const Scope *scope, const Source *source) {
    for (; source; source = source->left) {
        if (source->kind == SOURCE_JOIN) add_aliases(analysis, binder, scope, source->join.right);
        Column *columns = NULL;
        size_t count = 0;
        for (size_t i = 0; source->alias.text && i < scope->count; i++)
            if (same_name(binder->is_sql, scope->columns[i].qualifier, source->alias.text))
                ARENA_PUSH(binder->arena, columns, count, scope->columns[i].column);
        if (count)
            add_symbol(&analysis->symbols,
                       (Symbol){SYMBOL_ALIAS, source->alias.text, .pos = source->alias.pos,
                                .column_count = count, .columns = columns});
    }
}

static bool has_column(const Symbols *symbols, const char *name) {
    for (size_t i = 0; i < symbols->count; i++)
        if (symbols->items[i].kind == SYMBOL_COLUMN && strcmp(symbols->items[i].name, name) == 0) return true;
    return false;
}

static void add_locals_and_results(Analysis *analysis, Binder *binder, const Scope *scope) {
    for (const Locals *block = scope->locals; block; block = block->outer) {
        for (size_t i = 0; i < block->list->count; i++) {
            const Local *local = block->list->items[i];
            Symbol symbol = symbol_of_column(binder->arena, (Column){local->name, local->value->type}, false);
            symbol.kind = SYMBOL_VARIABLE;
            add_symbol(&analysis->symbols, symbol);
        }
    }
    for (size_t i = 0; scope->results && i < scope->results->count; i++) {
        const Column *column = &scope->results->columns[i];
        Symbol symbol = symbol_of_column(binder->arena, *column, binder->is_sql);
        symbol.rel =
            arena_copy(binder->arena, &(Rel){.column_count = 1, .columns = (Column *)column}, sizeof(Rel));
        if (!has_column(&analysis->symbols, column->name)) add_symbol(&analysis->symbols, symbol);
    }
}

/* A SELECT with no FROM yet most likely reads one of the latest rowsets, or the flow's input. */
static void add_likely_columns(Analysis *analysis, Binder *binder) {
    for (size_t i = binder->variable_count, taken = 0; i-- > 0;) {
        const Variable *variable = binder->variables[i];
        if (!variable->rowset || !is_current(binder, variable) ||
            (taken++ >= MOST_GUESSED_ROWSETS && variable->name.pos))
            continue;
        Scope scope = scope_of(binder, variable->rowset, variable->name.text);
        for (size_t c = 0; c < scope.count; c++)
            if (!has_column(&analysis->symbols, scope.columns[c].column.name))
                add_columns(analysis, binder, &(Scope){scope.rel, .count = 1, .columns = &scope.columns[c]},
                            NULL);
    }
}

static void add_names(Analysis *analysis, Binder *binder, const Scope *scope) {
    add_columns(analysis, binder, scope, NULL);
    add_locals_and_results(analysis, binder, scope);
    if (analysis->repair->lacks_from) add_likely_columns(analysis, binder);
    if (analysis->probe) add_aliases(analysis, binder, scope, analysis->probe->query->select.from);
    add_variables(analysis, binder, false, NULL);
    add_catalog_objects(analysis, binder);
}

/* NULL unless it is only names and dots. */
static const char *written_name(Binder *binder, const Node *node) {
    if (node->kind != NODE_MEMBER) return node->kind == NODE_NAME ? node->text : NULL;
    const char *before = written_name(binder, node->children[0]);
    return before ? arena_printf(binder->arena, "%s.%s", before, node->text) : NULL;
}

static void add_members_in(Analysis *analysis, Binder *binder, const Scope *scope, const Node *probe) {
    const Node *receiver = probe->children[0];
    Symbols *symbols = &analysis->symbols;
    bool is_name =
        (receiver->kind == NODE_NAME || receiver->kind == NODE_VARIABLE) && !find_local(scope, receiver);
    if (is_name) add_columns(analysis, binder, scope, receiver->text);
    MemberUse use = {probe->pos, .name = PROBE};
    Status status = binder->is_sql ? bind_expression(binder, scope, receiver, &use.receiver)
                                   : bind_receiver(binder, scope, probe, &use);
    Type type;
    if (status.error) use.receiver = NULL;
    if (status.error && !symbols->count && analysis->probe &&
        salvage_type(analysis->probe, probe->children[0], &type))
        use.receiver = expr_column(binder->arena, probe->pos, type, 0);
    status_free(status);
    if (use.owner)
        add_static_members(symbols, use.owner);
    else if (use.receiver && binder->is_sql)
        add_fields(symbols, use.receiver->type);
    else if (use.receiver)
        add_members(symbols, binder, use.receiver);
}

/* If FROM does not give the name before the dot its meaning, a rowset that is not in it yet may. */
static void add_after_dot(Analysis *analysis, Binder *binder, const Scope *scope, const Node *probe) {
    bool lacks_from = analysis->repair->lacks_from || (analysis->probe && scope->count == 0);
    const Node *first = probe;
    while (first->child_count) first = first->children[0];
    add_members_in(analysis, binder, scope, probe);
    if (!analysis->symbols.count && !binder->is_sql && first->kind == NODE_NAME)
        add_variables(analysis, binder, false, first->text);
    for (size_t i = binder->variable_count; i-- > 0 && !analysis->symbols.count;) {
        const Variable *variable = binder->variables[i];
        if (!lacks_from && !same_name(binder->is_sql, variable->name.text, first->text)) continue;
        if (!is_current(binder, variable) || !rowset_of(binder, variable)) continue;
        Scope guess = scope_of(binder, variable->rowset, variable->name.text);
        add_members_in(analysis, binder, &guess, probe);
    }
    if (!analysis->symbols.count) add_catalog_objects(analysis, binder);
    const char *path =
        analysis->symbols.count || binder->is_sql ? NULL : written_name(binder, probe->children[0]);
    if (path) add_inside_namespace(&analysis->symbols, binder, path);
}

void find_symbols(Analysis *analysis, Binder *binder, const Scope *scope, const Node *probe) {
    const Repair *repair = analysis->repair;
    if (probe->kind == NODE_MEMBER) {
        add_after_dot(analysis, binder, scope, probe);
    } else if (repair->place == PLACE_SOURCE) {
        if (repair->first == repair->draft.words->cursor) add_variables(analysis, binder, true, NULL);
        add_catalog_objects(analysis, binder);
    } else if (repair->place == PLACE_SINK) {
        for (size_t i = 0; i < analysis->flow->sink_count; i++)
            add_symbol(&analysis->symbols, (Symbol){SYMBOL_CONTAINER, analysis->flow->sinks[i].name, "sink",
                                                    analysis->flow->sinks[i].path});
    } else {
        add_names(analysis, binder, scope);
    }
}
