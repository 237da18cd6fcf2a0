/* The uses of tables, views, functions, procedures and packages. Code is bound anew at each use. */
#include "bind/assemblies.h"
#include "bind/context.h"
#include "bind/tables.h"

/* What a use leaves for its caller. */
typedef struct Outcome {
    size_t result_count; /* that the caller takes */
    Rel **results;
    const Context *context; /* closed, but its variables and exports can be listed */
} Outcome;

static Status take_result(Binder *binder, const Formal *result, Rel **rel) {
    Name name = result->variable;
    Variable *variable = find_variable(binder, name.text);
    if (!variable || !variable->rowset)
        return compile_error(name.pos, "the function assigns no rowset to its result %s", name.text);
    TRY(read_rowset(binder, name, rel));
    if (!result->table_type.columns.count && !result->table_type.name.count) return STATUS_OK;
    const CatalogTable *type;
    TRY(bind_table_type(binder, &result->table_type, &type));
    return check_table_type(*rel, type, variable->name.pos,
                            arena_printf(binder->arena, "the result %s", name.text));
}

static Status take_results(Binder *binder, const FormalList *results, Rel **rels) {
    /* The signature stands before any USE in the body. */
    Context *context = binder->context;
    context->database = context->code->database;
    context->schema = context->code->schema;
    for (size_t r = 0; r < results->count; r++) TRY(take_result(binder, &results->items[r], &rels[r]));
    /* A result may be assigned any number of times, and the last one counts. */
    for (size_t v = 0; v < binder->variable_count; v++) {
        Variable *variable = binder->variables[v];
        for (size_t r = 0; r < results->count && variable->rowset && !variable->is_read; r++)
            variable->is_read = strcmp(variable->name.text, results->items[r].variable.text) == 0;
    }
    return STATUS_OK;
}

static Status check_result_count(const Code *code, size_t count, size_t taken, SourcePos pos) {
    if (count == taken) return STATUS_OK;
    return status_hint(compile_error(pos, "the function %s gives %zu result%s, not %zu", code->name, count,
                                     count == 1 ? "" : "s", taken),
                       "assign each result to a variable: (@a, @b) = Function(...);");
}

static Status bind_in_context(Binder *binder, Context *context, const Definition *definition,
                              const ObjectUse *use, Outcome *outcome) {
    if (definition->noun == NOUN_FUNCTION)
        TRY(check_result_count(context->code, definition->results.count, outcome->result_count,
                               use->name.pos));
    TRY(pass_arguments(binder, context, &definition->parameters, use));
    if (definition->noun == NOUN_VIEW) return bind_query(binder, definition->query, outcome->results);
    TRY(bind_body(binder, &definition->body));
    if (outcome->results) TRY(take_results(binder, &definition->results, outcome->results));
    return check_dead_code(binder, 1);
}

static Status use_code(Binder *binder, const ObjectUse *use, Noun noun, Outcome *outcome) {
    const Code *code;
    Context *context;
    const Definition *definition;
    TRY(find_code(binder, &use->name, noun, &code));
    TRY(open_context(binder, code, use, &context, &definition));
    Status status = bind_in_context(binder, context, definition, use, outcome);
    close_context(binder, context);
    outcome->context = context;
    return status;
}

static Status unknown_rowset(Binder *binder, const ObjectUse *use, const FullName *name) {
    Status failure = unknown_object(binder, name, "table or view");
    if (use->name.count > 1 || !find_variable(binder, arena_printf(binder->arena, "@%s", name->name)))
        return failure;
    return status_hint(failure, "the name of a rowset variable starts with @: write @%s", name->name);
}

Status bind_object(Binder *binder, const ObjectUse *use, Rel **rel) {
    Outcome outcome = {1, rel};
    if (use->is_call) return use_code(binder, use, NOUN_FUNCTION, &outcome);
    if (use->name.is_scoped) return use_code(binder, use, NOUN_VIEW, &outcome);
    FullName name;
    CatalogEntry *entry;
    TRY(resolve_object_name(binder, &use->name, &name));
    if (strcmp(name.schema, RESERVED_SCHEMA) == 0) return bind_catalog_view(binder, &name, rel);
    TRY(look_for_object(binder, &name, CATALOG_TABLE, &entry));
    if (!entry) return unknown_rowset(binder, use, &name);
    if (entry->kind == CATALOG_TABLE) return bind_table_read(binder, &name, rel);
    if (entry->kind == CATALOG_VIEW) return use_code(binder, use, NOUN_VIEW, &outcome);
    Status failure = compile_error(name.pos, "%s is a %s, not a table or a view", name.shown,
                                   catalog_kind_names[entry->kind]);
    return entry->kind == CATALOG_FUNCTION ? status_hint(failure, "call it: %s(...)", name.name) : failure;
}

Status bind_results(Binder *binder, const CallStatement *call) {
    Outcome outcome = {call->target_count, ARENA_NEW(binder->arena, Rel *, call->target_count)};
    TRY(use_code(binder, call->use, NOUN_FUNCTION, &outcome));
    Variable *first = NULL;
    for (size_t i = 0; i < call->target_count; i++) {
        Name target = call->targets[i];
        Variable *variable = find_variable(binder, target.text);
        if (first && variable && (variable == first || variable->first_result == first))
            return compile_error(target.pos, "%s is in this list already", target.text);
        TRY(assign_rowset(binder, target, outcome.results[i]));
        variable = find_variable(binder, target.text);
        variable->first_result = first;
        first = first ? first : variable;
    }
    return STATUS_OK;
}

Status bind_procedure_call(Binder *binder, const CallStatement *call) {
    return use_code(binder, call->use, NOUN_PROCEDURE, &(Outcome){0});
}

/* With no alias, the package's own name serves as one. */
Status bind_import(Binder *binder, const CallStatement *call) {
    Outcome outcome = {0};
    TRY(use_code(binder, call->use, NOUN_PACKAGE, &outcome));
    const ObjectName *name = &call->use->name;
    Name alias = call->alias.text ? call->alias : (Name){name->parts[name->count - 1], name->pos};
    const Context *package = outcome.context;
    for (size_t i = 0; i < package->export_count; i++) see_assembly(binder, package->exports[i]);
    for (size_t i = 0; i < package->variable_count; i++) {
        Variable variable = *package->variables[i];
        if (!variable.is_exported) continue;
        variable.name =
            (Name){arena_printf(binder->arena, "%s.%s", alias.text, variable.name.text), alias.pos};
        variable.is_exported = false;
        TRY(status_hint(check_undeclared(binder, variable.name),
                        "give this import an alias of its own with AS"));
        TRY(add_variable(binder, variable));
    }
    return STATUS_OK;
}
