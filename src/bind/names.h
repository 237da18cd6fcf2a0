/* What a written name means in the current database and schema. */
#pragma once

#include "bind/binder.h"
#include "catalog/catalog.h"

#define DEFAULT_SCHEMA "dbo"
#define RESERVED_SCHEMA "usql"

typedef struct FullName {
    const char *database, *schema, *name; /* an assembly's schema is "" */
    SourcePos pos;
    const char *shown; /* for messages: "master.dbo.Orders" */
} FullName;

/* These two do not look into the catalog. */
MUST_USE Status resolve_object_name(Binder *binder, const ObjectName *written, FullName *name);
MUST_USE Status resolve_assembly_name(Binder *binder, const ObjectName *written, FullName *name);

/* The schema, or an assembly's database. Fails unless it exists and is not `usql`. */
MUST_USE Status find_home(Binder *binder, const FullName *name, CatalogEntry **home);
/* Fails unless there is one, of just that kind. */
MUST_USE Status get_object(Binder *binder, const FullName *name, CatalogKind kind, CatalogEntry **entry);
/* These two give NULL if there is none. A schema's object may be of any kind. */
MUST_USE Status look_for_home(Binder *binder, const FullName *name, CatalogEntry **home);
MUST_USE Status look_for_object(Binder *binder, const FullName *name, CatalogKind kind, CatalogEntry **entry);
/* The error for a name that the catalog does not have. `what` is "table", for example. It tells a missing
 * database or schema as such, and suggests a name. */
MUST_USE Status unknown_object(Binder *binder, const FullName *name, const char *what);
