/* The arguments of a function, a procedure or a package. A parameter's type and default are bound in the
 * callee's context, and its argument in the caller's. */
#include "bind/context.h"
#include "bind/csharp.h"
#include "bind/csharp_text.h"

static bool is_rowset(const Binder *binder, const Node *argument) {
    const Variable *variable = argument->kind == NODE_VARIABLE ? find_variable(binder, argument->text) : NULL;
    return variable && variable->rowset;
}

/* A plain name is a table type if the catalog has one so named. */
static Status takes_table(Binder *binder, const Formal *parameter, bool *takes) {
    *takes = !parameter->scalar_type.text;
    const ObjectName *written = &parameter->table_type.name;
    if (*takes || written->count == 0 || written->count > 3) return STATUS_OK;
    FullName name;
    CatalogEntry *entry;
    TRY(resolve_object_name(binder, written, &name));
    TRY(look_for_object(binder, &name, CATALOG_TYPE, &entry));
    *takes = entry && entry->kind == CATALOG_TYPE;
    return STATUS_OK;
}

static Status pass_table(Binder *binder, Context *callee, const Formal *parameter, const Node *argument,
                         Variable *variable) {
    const CatalogTable *type;
    TRY(bind_table_type(binder, &parameter->table_type, &type));
    switch_context(binder, callee->caller);
    const char *what = arena_printf(binder->arena, "the argument for %s of %s", parameter->variable.text,
                                    callee->code->name);
    if (argument->kind != NODE_VARIABLE)
        return compile_error(argument->pos, "%s must be a rowset variable", what);
    TRY(read_rowset(binder, name_of(argument), &variable->rowset));
    variable->is_read = true;
    return check_table_type(variable->rowset, type, argument->pos, what);
}

static Status pass_scalar(Binder *binder, Context *callee, const Formal *parameter, const Node *argument,
                          Variable *variable) {
    Name type = parameter->scalar_type;
    Signature signature;
    TRY(bind_signature(binder, type, &signature));
    if (!signature.types) TRY(bind_type(binder, type, &variable->type));
    /* Spelled out, so that the caller's USINGs do not change it. */
    type.text =
        signature.types ? csharp_of_type_name(binder, type.text) : csharp_of_type(binder, variable->type);
    switch_context(binder, callee->caller);
    return bind_declared_value(binder, type, argument, variable);
}

/* It starts in the caller's context, and may end in either. */
static Status pass_argument(Binder *binder, Context *callee, const Formal *parameter, const Node *argument,
                            SourcePos pos, Variable *variable) {
    bool gives_rowset = argument && is_rowset(binder, argument), is_table;
    switch_context(binder, callee);
    if (!argument && parameter->fallback)
        return bind_declared_value(binder, parameter->scalar_type, parameter->fallback, variable);
    if (!argument)
        return compile_error(pos, "the parameter %s of %s has no default, so DEFAULT cannot stand for it",
                             parameter->variable.text, callee->code->name);
    TRY(takes_table(binder, parameter, &is_table));
    /* With a rowset, a name that is no scalar's type is most likely that of a missing table type. */
    if (!is_table && gives_rowset && parameter->table_type.name.count)
        is_table = !typing_find_type(resolve_name(binder, parameter->scalar_type.text), &(TypeId){0});
    return (is_table ? pass_table : pass_scalar)(binder, callee, parameter, argument, variable);
}

Status pass_arguments(Binder *binder, Context *callee, const FormalList *parameters, const ObjectUse *use) {
    const Code *code = callee->code;
    size_t wanted = parameters->count, given = use->arguments.count;
    if (given != wanted) {
        Status failure =
            compile_error(use->name.pos, "the %s %s takes %zu argument%s, not %zu", noun_names[code->noun],
                          code->name, wanted, wanted == 1 ? "" : "s", given);
        return given < wanted && parameters->items[given].fallback
                   ? status_hint(failure, "write DEFAULT to get a parameter's default")
                   : failure;
    }
    switch_context(binder, callee);
    if (callee->tree->reads_job_info) TRY(declare_job_info(binder, binder->script));
    for (size_t i = 0; i < wanted; i++) {
        Variable variable = {parameters->items[i].variable};
        switch_context(binder, callee->caller);
        TRY(pass_argument(binder, callee, &parameters->items[i], use->arguments.items[i], use->name.pos,
                          &variable));
        switch_context(binder, callee);
        TRY(add_variable(binder, variable));
    }
    return STATUS_OK;
}
