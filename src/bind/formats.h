/* The built-in extractors and outputters, with their arguments. */
#pragma once

#include "bind/arguments.h"

/* What follows USING. */
typedef struct FormatCall {
    FileFormat format;
    size_t projection_count;
    const uint32_t *projection;
    const char *rejects_path; /* or NULL */
    SourcePos rejects_pos;
    uint64_t max_failures; /* or NO_FAILURE_LIMIT */
    TypeId default_type;   /* of the columns of EXTRACT *, or TYPE_NONE */
} FormatCall;

/* formats.c. Whether an extractor or an outputter has the name. */
bool is_built_in_format(const char *name);
/* With no arguments, and no limit on failures. */
void start_format(FormatKind kind, FormatCall *bound);
/* It leaves the arguments of the Parquet outputter, which depend on the columns, to bind_parquet_options. */
MUST_USE Status bind_format(Binder *binder, const Node *call, Direction direction, FormatCall *bound);
/* Fails for a column that the format cannot hold. */
MUST_USE Status check_file_column(FormatKind format, const Column *column, Direction direction,
                                  SourcePos pos);

/* parquet_arguments.c, all for the outputter. */
ParameterTable parquet_parameters(void);
void set_parquet_defaults(size_t column_count, ParquetOptions *options);
MUST_USE Status bind_parquet_options(Binder *binder, const Node *call, const Column *columns, size_t count,
                                     ParquetOptions *options, ParquetColumn *per_column);
