/* The name and version that a .NET assembly gives itself, read with no .NET. */
#pragma once

#include "base/arena.h"

/* "Name, Version=1.2.3.4", or NULL if the bytes are no assembly. The name can be that of a file. */
const char *assembly_identity(const void *bytes, size_t size, Arena *arena);
