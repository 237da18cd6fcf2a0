/* What the sinks of a flow share with OUTPUT. */
#pragma once

#include "bind/binder.h"

/* A path with no column in it. Errors have no place. */
MUST_USE Status resolve_one_output(Binder *binder, const char *written, FormatKind format,
                                   ResolvedPath *path);
/* parquet_arguments.c */
void set_parquet_defaults(size_t column_count, ParquetOptions *options);
