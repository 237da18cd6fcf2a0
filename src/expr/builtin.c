#include "expr/builtin_lists.h"

#include <stdlib.h>

static const Builtin *const lists[] = {
    checked_builtins,    collection_builtins, arithmetic_builtins,    cast_builtins,
    char_builtins,       comparison_builtins, convert_builtins,       datetime_builtins,
    enum_builtins,       like_builtins,       math_builtins,          number_builtins,
    object_builtins,     string_builtins,     string_search_builtins, timespan_builtins,
    value_set_builtins,  random_builtins,     bytes_builtins,         decimal_builtins,
    encoding_builtins,   regex_builtins,      string_format_builtins, string_split_builtins,
    uri_builtins,        path_builtins,       slice_builtins,         user_call_builtins,
    sql_cast_builtins,   sql_json_builtins,   sql_nested_builtins,    sql_pattern_builtins,
    sql_string_builtins, sql_time_builtins,   sql_order_builtins,
};

typedef struct Entry {
    const Builtin *builtin;
    uint32_t listed; /* keeps overloads in the order in which they are written, on every rank */
} Entry;

/* Built at first use, and constant from then on. */
static Entry *entries;
static uint32_t entry_count;

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    int order = strcmp(a->builtin->name, b->builtin->name);
    return order ? order : (int)a->listed - (int)b->listed;
}

static void index_rows(void) {
    static Arena arena;
    if (entries) return;
    for (size_t l = 0; l < COUNT_OF(lists); l++)
        for (const Builtin *row = lists[l]; row->name; row++)
            ARENA_PUSH(&arena, entries, entry_count, (Entry){row, entry_count});
    if (entries) qsort(entries, entry_count, sizeof *entries, compare_entries);
}

uint32_t builtin_count(void) {
    index_rows();
    return entry_count;
}

const Builtin *builtin_at(uint32_t function) {
    index_rows();
    return entries[function].builtin;
}

/* The rows whose names start with `stem` and go on with the byte `next`. */
static BuiltinRange find_range(const char *stem, char next) {
    index_rows();
    size_t length = strlen(stem);
    uint32_t bounds[2];
    for (int upper = 0; upper < 2; upper++) {
        uint32_t low = 0, high = entry_count;
        while (low < high) {
            uint32_t middle = (low + high) / 2;
            const char *name = entries[middle].builtin->name;
            int order = strncmp(name, stem, length);
            if (order == 0) order = name[length] - next;
            if (order < upper)
                low = middle + 1;
            else
                high = middle;
        }
        bounds[upper] = low;
    }
    return (BuiltinRange){bounds[0], bounds[1]};
}

BuiltinRange builtin_named(const char *name) { return find_range(name, '\0'); }

BuiltinRange builtin_of_class(const char *class_name) {
    return strcmp(class_name, "sql") == 0 ? (BuiltinRange){0} : find_range(class_name, '.');
}

const char *builtin_member(const Builtin *builtin) {
    const char *dot = strchr(builtin->name, '.');
    return dot ? dot + 1 : builtin->name;
}
