/* docs/datax-functions.md must be what the list of the dialect's functions gives. */
#include "bind/sql_typing.h"
#include "generated_page.h"

static const char introduction[] =
    "# Functions of the Data Accelerator dialect\n"
    "\n"
    "These are the functions of [the dialect](datax.md). They follow Spark SQL 3.5 with ANSI mode off: a "
    "null\n"
    "argument makes the result null unless its row says otherwise, and an argument of another type is cast.\n"
    "Brackets mark what may be left out.\n"
    "\n"
    "- A time format is made of `yyyy`, `yy`, `M` to `MMMM`, `d`, `dd`, `H`, `HH`, `h`, `hh`, `a`, `m`, "
    "`mm`, `s`, `ss`,\n"
    "  `S` to `SSSSSSS`, `X` to `XXX`, `Z` and, for writing, `E` to `EEEE`. Other letters need quotes. With "
    "none\n"
    "  given, `unix_timestamp` and `from_unixtime` use `yyyy-MM-dd HH:mm:ss`. Text that does not fit gives "
    "null.\n"
    "- Times are in UTC and lie in the years 1 to 9999; a result outside them is null. CAST reads `Z`, "
    "`UTC`, `GMT`\n"
    "  and offsets, but no region such as `Europe/Oslo`, and no time without its date.\n"
    "- Regular expressions have Java's syntax, less `&&`, a negated set inside a set, and a look-behind of "
    "varying\n"
    "  length. A constant pattern or format is checked before the job "
    "starts.\n"
    "- A decimal has at most 28 digits. A result keeps its decimals, and is null if its whole part then has "
    "no room.\n"
    "- `exp`, `ln` and `pow` come from the C library, so their last digit may differ from Java's.\n"
    "\n"
    "<!-- Generated from the list of functions by tests/unit/bind_sql_functions_page.c. -->\n";

static Buffer make_page(void) {
    static const char *const titles[] = {[SQL_SCALAR] = "Of one row",
                                         [SQL_AGGREGATE] = "Aggregates, with or without OVER",
                                         [SQL_OVER_ONLY] = "Only with OVER",
                                         [SQL_GENERATOR] = "That make rows or groups"};
    Buffer page = {0};
    buffer_printf(&page, "%s", introduction);
    for (SqlFunctionKind kind = 0; kind < COUNT_OF(titles); kind++) {
        buffer_printf(&page, "\n## %s\n\n| function | gives |\n| --- | --- |\n", titles[kind]);
        const SqlFunction *function;
        for (size_t f = 0; (function = sql_function_at(f)); f++)
            if (function->kind == kind)
                buffer_printf(&page, "| `%s(%s)` | %s |\n", function->name, function->parameters,
                              function->summary);
    }
    return page;
}

int main(int argc, char **argv) { return check_or_print_page(argc, argv, "datax-functions.md"); }
