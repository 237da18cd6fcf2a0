#include "bind/context.h"
#include "bind/suggestion.h"

Status resolve_object_name(Binder *binder, const ObjectName *written, FullName *name) {
    size_t count = written->count;
    if (count > 3) return other_account(written->pos);
    *name = (FullName){count == 3 ? written->parts[0] : binder->context->database,
                       count > 1 ? written->parts[count - 2] : binder->context->schema,
                       written->parts[count - 1], written->pos};
    if (!*name->schema) name->schema = DEFAULT_SCHEMA;
    name->shown = arena_printf(binder->arena, "%s.%s.%s", name->database, name->schema, name->name);
    return STATUS_OK;
}

Status resolve_assembly_name(Binder *binder, const ObjectName *written, FullName *name) {
    size_t count = written->count;
    if (count > 2)
        return status_hint(other_account(written->pos),
                           "an assembly has no schema: write database.name, and put a name with dots in []");
    *name = (FullName){count == 2 ? written->parts[0] : binder->context->database, "",
                       written->parts[count - 1], written->pos};
    name->shown = arena_printf(binder->arena, "%s.%s", name->database, name->name);
    return STATUS_OK;
}

Status look_for_home(Binder *binder, const FullName *name, CatalogEntry **home) {
    TRY(status_at(catalog_find(binder->catalog, NULL, CATALOG_DATABASE, name->database, home), name->pos));
    if (!*home || !*name->schema) return STATUS_OK;
    return status_at(catalog_find(binder->catalog, *home, CATALOG_SCHEMA, name->schema, home), name->pos);
}

/* `d.n` is easily written for `d..n`. */
static Status hint_at_database(Binder *binder, const FullName *name, Status failure) {
    CatalogEntry *database = NULL;
    if (failure.error)
        status_free(catalog_find(binder->catalog, NULL, CATALOG_DATABASE, name->schema, &database));
    if (!database) return failure;
    return status_hint(failure, "a name of two parts starts with a schema; for the database, write %s..%s",
                       name->schema, name->name);
}

Status find_home(Binder *binder, const FullName *name, CatalogEntry **home) {
    TRY(status_at(catalog_get(binder->catalog, NULL, CATALOG_DATABASE, name->database, home), name->pos));
    if (!*name->schema) return STATUS_OK;
    if (strcmp(name->schema, RESERVED_SCHEMA) == 0)
        return compile_error(name->pos,
                             "the schema %s is reserved for the catalog's views, which are read-only",
                             RESERVED_SCHEMA);
    Status status = catalog_get(binder->catalog, *home, CATALOG_SCHEMA, name->schema, home);
    return hint_at_database(binder, name, status_at(status, name->pos));
}

Status look_for_object(Binder *binder, const FullName *name, CatalogKind kind, CatalogEntry **entry) {
    TRY(look_for_home(binder, name, entry));
    return *entry ? status_at(catalog_find(binder->catalog, *entry, kind, name->name, entry), name->pos)
                  : STATUS_OK;
}

Status get_object(Binder *binder, const FullName *name, CatalogKind kind, CatalogEntry **entry) {
    CatalogEntry *home;
    TRY(find_home(binder, name, &home));
    return status_at(catalog_get(binder->catalog, home, kind, name->name, entry), name->pos);
}

Status unknown_object(Binder *binder, const FullName *name, const char *what) {
    CatalogEntry *home;
    TRY(find_home(binder, name, &home));
    Suggestion suggestion = {.wanted = name->name};
    for (CatalogKind kind = CATALOG_TABLE; kind < CATALOG_KIND_COUNT; kind++) {
        CatalogList list;
        TRY(status_at(catalog_list(binder->catalog, home, kind, &list), name->pos));
        for (size_t i = 0; i < list.count; i++) suggestion_consider(&suggestion, list.entries[i]->name);
    }
    return suggestion_offer(&suggestion, compile_error(name->pos, "there is no %s %s", what, name->shown));
}
