/* What a written name means in the current database and schema. */
#pragma once

#include "bind/binder.h"

#define RESERVED_SCHEMA "usql"

typedef struct FullName {
    const char *database, *schema, *name; /* an assembly's schema is "" */
    SourcePos pos;
    const char *shown; /* for messages: "master.dbo.Orders" */
} FullName;

/* These two do not look into the catalog. */
MUST_USE Status resolve_object_name(Binder *binder, const ObjectName *written, FullName *name);
MUST_USE Status resolve_assembly_name(Binder *binder, const ObjectName *written, FullName *name);

/* Fails unless an object can be created there: the database and the schema exist, and it is not `usql`. */
MUST_USE Status check_home(Binder *binder, const FullName *name);
/* The error for a name that the catalog does not have. `what` is "table", for example. It tells a missing
 * database or schema as such, and suggests a name. */
MUST_USE Status unknown_object(Binder *binder, const FullName *name, const char *what);
