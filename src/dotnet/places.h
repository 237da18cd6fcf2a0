/* Where .NET and our own assemblies are on this host. */
#pragma once

#include <limits.h>

#include "base/status.h"

typedef struct Installation {
    char root[PATH_MAX], hostfxr[PATH_MAX];
    char sdk[PATH_MAX]; /* empty if it has only the runtime */
} Installation;

/* How the errors of these start. */
#define NEEDS_DOTNET "this C# needs .NET"

/* Prefers one with an SDK. `parts` is what find_parts gives. */
MUST_USE Status find_installation(const char *parts, Installation *found);
/* The folder of Usql.Runtime.dll, by way of this program's own. */
MUST_USE Status find_parts(const char **folder);
MUST_USE Status no_sdk_error(void);
