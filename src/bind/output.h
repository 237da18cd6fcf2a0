/* What the sinks of a flow share with OUTPUT. */
#pragma once

#include "bind/formats.h"

/* A path with no column in it. Errors have no place. */
MUST_USE Status resolve_one_output(Binder *binder, const char *written, FormatKind format,
                                   ResolvedPath *path);
