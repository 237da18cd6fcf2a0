#pragma once

#include "expr/builtin.h"

/* The rows of each file. A row with no name ends each list. */
extern const Builtin checked_builtins[], collection_builtins[], arithmetic_builtins[], cast_builtins[],
    char_builtins[], comparison_builtins[], convert_builtins[], datetime_builtins[], enum_builtins[],
    like_builtins[], math_builtins[], number_builtins[], object_builtins[], string_builtins[],
    string_search_builtins[], timespan_builtins[], value_set_builtins[], random_builtins[], bytes_builtins[],
    decimal_builtins[], encoding_builtins[], regex_builtins[], string_format_builtins[],
    string_split_builtins[], uri_builtins[], path_builtins[], slice_builtins[], user_call_builtins[];
extern const Builtin sql_cast_builtins[], sql_json_builtins[], sql_nested_builtins[], sql_pattern_builtins[],
    sql_string_builtins[], sql_time_builtins[], sql_order_builtins[];

uint32_t builtin_count(void);
