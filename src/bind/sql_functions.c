/* The functions of the Data Accelerator dialect, by name. docs/datax-functions.md is made from this list. */
#include <strings.h>

#include "bind/sql_typing_internal.h"
#include "bind/suggestion.h"

enum { MANY = UINT8_MAX };

typedef struct Entry {
    SqlFunction about;
    uint8_t least, most; /* arguments */
    SqlRule *rule;       /* NULL for what is bound from its nodes */
    const char *same_as; /* the function of which it is another name */
} Entry;

/* clang-format off */
#define ALIAS(name, parameters, other) {{name, parameters, "the same as `" other "`"}, .same_as = (other)}

static const Entry entries[] = {
    {{"if", "condition, a, b", "`a` where the condition is true, and `b` where it is false or null"}, 3, 3, sql_if},
    {{"coalesce", "a, ...", "the first argument that is not null"}, 1, MANY, sql_coalesce},
    {{"nvl", "a, b", "`a`, or `b` where that is null"}, 2, 2, sql_coalesce},
    ALIAS("ifnull", "a, b", "nvl"),
    {{"nullif", "a, b", "null where `a = b`, and else `a`"}, 2, 2, sql_nullif},
    {{"greatest", "a, b, ...", "the largest argument that is not null"}, 2, MANY, sql_extreme},
    {{"least", "a, b, ...", "the smallest argument that is not null"}, 2, MANY, sql_extreme},

    {{"abs", "x", "`x` without its sign"}, 1, 1, sql_abs},
    {{"round", "x[, decimals]", "`x` rounded as it is written, with halves away from zero"}, 1, 2, sql_round},
    {{"floor", "x", "the nearest bigint at or below `x`"}, 1, 1, sql_whole},
    {{"ceil", "x", "the nearest bigint at or above `x`"}, 1, 1, sql_whole},
    ALIAS("ceiling", "x", "ceil"),
    {{"sqrt", "x", "the square root, which is NaN for a negative `x`"}, 1, 1, sql_by_row},
    {{"pow", "x, y", "`x` to the power of `y`"}, 2, 2, sql_by_row},
    ALIAS("power", "x, y", "pow"),
    {{"exp", "x", "e to the power of `x`"}, 1, 1, sql_by_row},
    {{"ln", "x", "the natural logarithm of a positive `x`, and else null"}, 1, 1, sql_by_row},

    {{"concat", "a, ...", "strings, or arrays, one after another"}, 0, MANY, sql_concat},
    {{"concat_ws", "separator, a, ...", "the strings and elements that are not null, with the separator between"}, 1, MANY, sql_concat_ws},
    {{"length", "s", "how many code points `s` has"}, 1, 1, sql_by_row},
    {{"lower", "s", "`s` in lower case"}, 1, 1, sql_by_row},
    {{"upper", "s", "`s` in upper case"}, 1, 1, sql_by_row},
    {{"trim", "s", "`s` without the spaces at either end"}, 1, 1, sql_by_row},
    {{"ltrim", "s", "`s` without the spaces at its start"}, 1, 1, sql_by_row},
    {{"rtrim", "s", "`s` without the spaces at its end"}, 1, 1, sql_by_row},
    {{"substring", "s, start[, length]", "a part of `s`, where 1 is the first code point and -1 the last"}, 2, 3, sql_by_row},
    ALIAS("substr", "s, start[, length]", "substring"),
    {{"instr", "s, part", "where the part first stands, from 1, or 0"}, 2, 2, sql_by_row},
    {{"replace", "s, old[, new]", "`s` with each `old` replaced, or left out"}, 2, 3, sql_replace},
    {{"lpad", "s, length[, filler]", "`s` filled from the left, or cut, to the length"}, 2, 3, sql_by_row},
    {{"rpad", "s, length[, filler]", "`s` filled on the right, or cut, to the length"}, 2, 3, sql_by_row},

    {{"rlike", "s, regex", "whether the expression matches anywhere in `s`"}, 2, 2, sql_by_row},
    {{"split", "s, regex[, limit]", "an array of the parts between matches, empty ones too"}, 2, 3, sql_by_row},
    {{"regexp_extract", "s, regex[, group]", "group 1, or the given one, of the first match, or `''`"}, 2, 3, sql_by_row},
    {{"regexp_replace", "s, regex, new", "`s` with each match replaced; `$1` in `new` is a group"}, 3, 3, sql_by_row},
    {{"get_json_object", "json, path", "the text at a path such as `$.a[0]`, `$['a b']` or `$.a[*].b`"}, 2, 2, sql_by_row},
    {{"to_json", "value", "a struct, an array or a map as JSON, less the null fields"}, 1, 1, sql_to_json},

    {{"current_timestamp", "", "the flow's `batchTime`, or when the job began"}, 0, 0, sql_now},
    ALIAS("now", "", "current_timestamp"),
    {{"current_date", "", "the date of `current_timestamp()`"}, 0, 0, sql_today},
    {{"unix_timestamp", "[t[, format]]", "the seconds from 1970 to `t`, or to now"}, 0, 2, sql_unix_timestamp},
    {{"to_unix_timestamp", "t[, format]", "the seconds from 1970 to `t`"}, 1, 2, sql_unix_timestamp},
    {{"from_unixtime", "seconds[, format]", "the time so long after 1970, as a string"}, 1, 2, sql_from_unixtime},
    {{"to_timestamp", "s[, format]", "a timestamp, read in the format or as CAST does"}, 1, 2, sql_to_timestamp},
    {{"to_date", "s[, format]", "a date, read in the format or as CAST does"}, 1, 2, sql_to_date},
    {{"stringToTimestamp", "s", "a timestamp, read as CAST does or else as `MM/dd/yyyy HH:mm:ss`"}, 1, 1, sql_string_to_timestamp},
    {{"date_format", "t, format", "`t` as a string"}, 2, 2, sql_by_row},
    {{"date_trunc", "unit, t", "the start of the `'year'`, `'quarter'`, `'month'`, `'week'`, `'day'`, `'hour'`, "
                               "`'minute'` or `'second'`"}, 2, 2, sql_by_row},
    {{"date_add", "date, days", "the date so many days later"}, 2, 2, sql_by_row},
    {{"date_sub", "date, days", "the date so many days earlier"}, 2, 2, sql_by_row},
    {{"datediff", "end, start", "the days from one date to the other"}, 2, 2, sql_by_row},
    {{"year", "date", "the year"}, 1, 1, sql_by_row},
    {{"month", "date", "the month, from 1"}, 1, 1, sql_by_row},
    {{"day", "date", "the day of the month"}, 1, 1, sql_by_row},
    ALIAS("dayofmonth", "date", "day"),
    {{"dayofweek", "date", "1 for Sunday, up to 7 for Saturday"}, 1, 1, sql_by_row},
    {{"hour", "t", "the hour, from 0 to 23"}, 1, 1, sql_by_row},
    {{"minute", "t", "the minute"}, 1, 1, sql_by_row},
    {{"second", "t", "the whole second"}, 1, 1, sql_by_row},

    {{"array", "a, ...", "an array of the arguments, widened to one type"}, 0, MANY, sql_array},
    {{"map", "key, value, ...", "a map, in the order given; a null or repeated key fails the job"}, 0, MANY, sql_map},
    {{"struct", "a [AS name], ...", "a struct, whose fields are named as columns are, or else `col1` and so on"}},
    {{"named_struct", "name, value, ...", "a struct with these fields"}, 0, MANY, sql_named_struct},
    {{"size", "collection", "how many elements an array or a map has; -1 for null"}, 1, 1, sql_size},
    {{"element_at", "collection, key", "the value of a key, or an element, where 1 is the first and -1 the last"}, 2, 2, sql_element_at},
    {{"array_contains", "array, value", "what `value IN` the elements would give"}, 2, 2, sql_array_contains},
    {{"sort_array", "array[, ascending]", "the array in order, with null as the least"}, 1, 2, sql_sort_array},

    {{"explode", "collection", "a row for each element", SQL_GENERATOR}},
    {{"posexplode", "collection", "a row for each element, with its position from 0", SQL_GENERATOR}},
    {{"window", "t, length", "in GROUP BY, the `start` and `end` of the tumbling window that holds `t`", SQL_GENERATOR}},

    {{"count", "x", "how many values are not null, or with `*` how many rows there are", SQL_AGGREGATE}},
    {{"count_if", "condition", "for how many rows the condition is true", SQL_AGGREGATE}},
    {{"min", "x", "the smallest value", SQL_AGGREGATE}},
    {{"max", "x", "the largest value", SQL_AGGREGATE}},
    {{"sum", "x", "the total", SQL_AGGREGATE}},
    {{"avg", "x", "the mean, as a double", SQL_AGGREGATE}},
    {{"stddev", "x", "the standard deviation of a sample", SQL_AGGREGATE}},
    {{"variance", "x", "the variance of a sample", SQL_AGGREGATE}},
    {{"first", "x", "the value of some row", SQL_AGGREGATE}},
    {{"last", "x", "the value of some row", SQL_AGGREGATE}},
    {{"collect_list", "x", "an array of the values, in no order", SQL_AGGREGATE}},
    {{"collect_set", "x", "an array of the different values, in no order", SQL_AGGREGATE}},

    {{"row_number", "", "the row's place in its partition, from 1", SQL_OVER_ONLY}},
    {{"rank", "", "the place of the first row that ties with this one", SQL_OVER_ONLY}},
    {{"dense_rank", "", "the same, with no gaps after ties", SQL_OVER_ONLY}},
    {{"ntile", "n", "which of `n` nearly equal runs of rows this one is in", SQL_OVER_ONLY}},
    {{"lag", "x[, n[, default]]", "`x` of the row `n` before, or the default if there is none", SQL_OVER_ONLY}},
    {{"lead", "x[, n[, default]]", "`x` of the row `n` after, or the default if there is none", SQL_OVER_ONLY}},
    {{"first_value", "x", "`x` of the frame's first row", SQL_OVER_ONLY}},
    {{"last_value", "x", "`x` of the frame's last row", SQL_OVER_ONLY}},
};
/* clang-format on */

const SqlFunction *sql_function_at(size_t index) {
    return index < COUNT_OF(entries) ? &entries[index].about : NULL;
}

static const Entry *find_entry(const char *name) {
    for (const Entry *entry = entries; entry < entries + COUNT_OF(entries); entry++)
        if (strcasecmp(entry->about.name, name) == 0) return entry;
    return NULL;
}

Status sql_check_function(SourcePos pos, const char *name) {
    if (find_entry(name)) return STATUS_OK;
    Suggestion suggestion = {name, .takes_any = true};
    for (size_t e = 0; e < COUNT_OF(entries); e++) suggestion_consider(&suggestion, entries[e].about.name);
    return status_hint(suggestion_offer(&suggestion, compile_error(pos, "unknown function '%s'", name)),
                       "only the functions in docs/datax-functions.md are supported");
}

Status sql_call(Typing *typing, SourcePos pos, const char *name, Expr **args, size_t count, Expr **out) {
    const Entry *named = find_entry(name),
                *entry = named && named->same_as ? find_entry(named->same_as) : named;
    if (!entry) return sql_check_function(pos, name);
    name = named->about.name;
    if (!entry->rule) return compile_error(pos, "%s is not allowed here", name);
    if (count < entry->least || (count > entry->most && entry->most != MANY))
        return compile_error(pos, "%s(%s) cannot take %zu argument%s", name, named->about.parameters, count,
                             count == 1 ? "" : "s");
    SqlCall call = {typing, pos,
                    name,   arena_printf(typing->arena, "sql.%s", entry->about.name),
                    count,  arena_copy(typing->arena, args, count * sizeof *args)};
    TRY(entry->rule(&call, out));
    return typing_finish(pos, *out, out);
}
