/* CREATE, DECLARE, DROP and USE, of all but tables. */
#include <ctype.h>

#include "bind/assemblies.h"
#include "bind/context.h"

/* The statement as it is written. */
static Status copy_text(Binder *binder, const Definition *definition, const char **copy) {
    const char *text = script_text_at(binder->script, definition->pos);
    size_t length = definition->end - definition->pos, clean = strnlen(text, length);
    if (clean < length)
        return compile_error(definition->pos + clean, "a definition cannot hold a NUL byte; write \\0");
    while (isspace((uint8_t)text[length - 1])) length--;
    *copy = arena_text(binder->arena, text, length);
    return STATUS_OK;
}

static Status bind_code(Binder *binder, const Definition *definition, const char **text,
                        const CatalogTable **table) {
    if (definition->noun == NOUN_TYPE)
        return bind_table_type(binder, &(TableTypeUse){definition->columns}, table);
    TRY(copy_text(binder, definition, text));
    if (definition->external.text)
        ARENA_PUSH(
            binder->arena, binder->plan->warnings, binder->plan->warning_count,
            (Warning){definition->external.pos,
                      arena_printf(binder->arena,
                                   "DECLARE EXTERNAL has no effect in a %s: nothing outside can set %s",
                                   noun_names[definition->noun], definition->external.text)});
    return STATUS_OK;
}

static Status declare_scoped(Binder *binder, const Definition *definition) {
    const Context *context = binder->context;
    Name name = {definition->name.parts[0], definition->name.pos};
    TRY(check_undeclared(binder, name));
    Code *code = ARENA_NEW(binder->arena, Code, 1);
    *code = (Code){definition->noun, name.text,       NULL,   context->database,
                   context->schema,  definition->pos, context};
    TRY(definition->noun == NOUN_ASSEMBLY ? bind_assembly(binder, definition, code)
                                          : bind_code(binder, definition, &code->text, &code->table));
    return add_variable(binder, (Variable){name, .code = code});
}

/* A schema, like an assembly, is held by a database. */
static Status resolve_defined_name(Binder *binder, const Definition *definition, FullName *name) {
    if (definition->noun > NOUN_SCHEMA && definition->noun != NOUN_ASSEMBLY)
        return resolve_object_name(binder, &definition->name, name);
    return resolve_assembly_name(binder, &definition->name, name);
}

Status bind_create(Binder *binder, const Definition *definition) {
    if (definition->name.is_scoped) return declare_scoped(binder, definition);
    FullName name;
    CatalogEntry *home = NULL, *entry;
    TRY(resolve_defined_name(binder, definition, &name));
    if (definition->noun != NOUN_DATABASE) TRY(find_home(binder, &name, &home));
    TRY(status_at(catalog_create(binder->catalog, home, kind_of_noun(definition->noun), name.name,
                                 definition->is_guarded, &entry),
                  name.pos));
    if (!entry || definition->noun <= NOUN_SCHEMA) return STATUS_OK;
    if (definition->noun == NOUN_ASSEMBLY) return fill_assembly(binder, definition, entry);
    return bind_code(binder, definition, &entry->text, &entry->table);
}

Status bind_drop(Binder *binder, const Definition *definition) {
    FullName name;
    CatalogEntry *home = NULL;
    TRY(resolve_defined_name(binder, definition, &name));
    if (definition->noun != NOUN_DATABASE) {
        bool may_lack = definition->is_guarded && strcmp(name.schema, RESERVED_SCHEMA) != 0;
        TRY((may_lack ? look_for_home : find_home)(binder, &name, &home));
        if (!home) return STATUS_OK;
    }
    return status_at(catalog_drop(binder->catalog, home, kind_of_noun(definition->noun), name.name,
                                  definition->is_guarded),
                     name.pos);
}

Status bind_use(Binder *binder, const Definition *definition) {
    Context *context = binder->context;
    const char *written = definition->name.parts[0];
    bool is_schema = definition->noun == NOUN_SCHEMA;
    FullName target = {is_schema ? context->database : written, is_schema ? written : DEFAULT_SCHEMA, "name",
                       definition->name.pos};
    FullName checked = target;
    if (strcmp(target.schema, RESERVED_SCHEMA) == 0) checked.schema = ""; /* every database has it */
    TRY(find_home(binder, &checked, &(CatalogEntry *){NULL}));
    context->database = target.database;
    context->schema = target.schema;
    return STATUS_OK;
}
