/* The assemblies and the resource files that a script asks for. Nothing here needs .NET.
 *
 * Context.assemblies has those that a context sees, and Binder.deployment all that the job loads. */
#pragma once

#include "bind/context.h"

/* A file's `name` is bare, and it has either a `path` of this host or its `bytes`. */
typedef struct Assembly {
    const char *name;     /* in the catalog, as "master.Tools" */
    const char *identity; /* its own, as "Tools, Version=1.0.0.0" */
    CatalogFile file;
} Assembly;

typedef struct Deployment {
    size_t assembly_count, resource_count;
    const Assembly **assemblies; /* no two have the same name of their own */
    CatalogFile *resources;      /* with additional files; no two have the same name */
} Deployment;

/* Gives the code its identity and its files, of which the first is the assembly itself. */
MUST_USE Status bind_assembly(Binder *binder, const Definition *definition, Code *code);
/* Gives a new entry its identity and its files. */
MUST_USE Status fill_assembly(Binder *binder, const Definition *definition, CatalogEntry *entry);
/* REFERENCE, or EXPORT. The whole of .NET's own library is always visible, so a system assembly adds none. */
MUST_USE Status bind_reference_statement(Binder *binder, const Definition *definition, bool exports);
MUST_USE Status bind_deploy(Binder *binder, const Definition *definition);
/* Lets the current context see one of the job's assemblies. */
void see_assembly(Binder *binder, const Assembly *assembly);
