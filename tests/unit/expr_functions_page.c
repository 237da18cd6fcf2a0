/* docs/functions.md must be what the table of functions gives. */
#include "expr/builtin_lists.h"
#include "generated_page.h"

static const char introduction[] =
    "# Functions\n"
    "\n"
    "These .NET members run natively. Each means what it does in .NET 10 with the invariant culture, but for "
    "the\n"
    "differences below. Operators, arrays, maps and LINQ are in [expressions.md](expressions.md).\n"
    "\n"
    "- Only a constant pattern, which then runs on .NET, may have a look-behind of varying length, a "
    "balancing "
    "group,\n  a number as a "
    "group's name, a Unicode block such as `\\p{IsGreek}`, or the option `RightToLeft` or `ECMAScript`.\n"
    "  A pattern that backtracks too much fails the job.\n"
    "- `DateTime.Parse` refuses the forms whose meaning .NET guesses, such as `3/4`, `03/2016`, `4 Mar` and "
    "`1/2/3`,\n"
    "  and a time before its date. A `Guid` has no format `X`.\n"
    "- An encoding writes `?` for a character that it lacks, and never a similar one.\n"
    "- `Path` takes both `/` and `\\` as separators.\n"
    "- `GetHashCode` of a string is the same on every rank, in every run and in your own C#.\n"
    "- The local time zone is UTC, and the clock is read once for the job.\n"
    "\n"
    "A member that starts with a dot follows a value. Parameters in brackets may be left out, and `...` "
    "repeats one.\n"
    "Any other follows the name of its class. Every value that has a text also has `ToString()`, and\n"
    "`Equals` of a value type takes any value. `CultureInfo.InvariantCulture` may end the arguments of "
    "`ToString`,\n"
    "`ToUpper`, `ToLower`, `Compare` and the members of `Convert`.\n"
    "\n"
    "<!-- Generated from the table of functions by tests/unit/expr_functions_page.c. -->\n";

static const char *name_of(unsigned type) { return type < PARAM_ANY ? type_table[type].name : "object"; }

static void append_type(unsigned type, unsigned item, Buffer *out) {
    if (type == TYPE_CLR_ARRAY)
        buffer_printf(out, "%s[]", name_of(item));
    else if (type == TYPE_SEQUENCE)
        buffer_printf(out, "IEnumerable<%s>", name_of(item));
    else
        buffer_printf(out, "%s", name_of(type));
}

static bool is_try(const Builtin *row) { return strstr(row->name, ".Try") != NULL; }

static void append_params(const Builtin *row, Buffer *out) {
    size_t count = builtin_param_count(row), first = row->form == METHOD;
    buffer_printf(out, "(");
    for (size_t a = first; a < count; a++) {
        buffer_printf(out, "%s%s", a + row->optional >= count ? "[" : "", a > first ? ", " : "");
        bool is_params = row->repeats && a == count - 1 && row->params[a] == TYPE_CLR_ARRAY;
        append_type(is_params ? row->item : row->params[a], row->item, out);
    }
    buffer_printf(out, "%s%.*s", row->repeats ? "..." : "", row->optional, "]]]]]]]]");
    if (is_try(row)) buffer_printf(out, ", out %s", name_of(row->result));
    buffer_printf(out, ")");
}

static void append_result(const Builtin *row, Buffer *out) {
    append_type(is_try(row) ? TYPE_BOOL : row->result, row->result_item ? row->result_item : row->item, out);
}

/* One line for all overloads. */
static void append_member(BuiltinRange rows, Buffer *out) {
    const Builtin *first = builtin_at(rows.first);
    bool has_receiver = first->form == METHOD || first->form == PROPERTY, alike = true;
    buffer_printf(out, "| `%s%s` |", has_receiver ? "." : "", builtin_member(first));
    for (uint32_t f = rows.first; f < rows.end; f++) alike &= builtin_at(f)->result == first->result;
    for (uint32_t f = rows.first; f < rows.end; f++) {
        const Builtin *row = builtin_at(f);
        if (row->form != METHOD && row->form != STATIC_METHOD) continue;
        buffer_printf(out, " `%s", has_receiver && row->form == STATIC_METHOD ? "static " : "");
        if (!has_receiver && row->form == METHOD) buffer_printf(out, ".%s", builtin_member(row));
        append_params(row, out);
        buffer_printf(out, "`");
    }
    buffer_printf(out, " |");
    for (uint32_t f = rows.first; f < (alike ? rows.first + 1 : rows.end); f++) {
        if (f > rows.first && builtin_at(f)->result == builtin_at(f - 1)->result) continue;
        buffer_printf(out, " `");
        append_result(builtin_at(f), out);
        buffer_printf(out, "`");
    }
    buffer_printf(out, " |\n");
}

static void append_class(const char *name, BuiltinRange rows, Buffer *out) {
    buffer_printf(out, "\n## %s\n", name);
    size_t constants = 0, members = 0;
    for (uint32_t f = rows.first; f < rows.end; f++)
        if (builtin_at(f)->form == STATIC_FIELD)
            buffer_printf(out, "%s `%s`", constants++ ? "," : "\nConstants:", builtin_member(builtin_at(f)));
    if (constants) buffer_printf(out, ".\n");
    for (uint32_t f = rows.first; f < rows.end; f = builtin_named(builtin_at(f)->name).end) {
        if (builtin_at(f)->form == STATIC_FIELD) continue;
        if (!members++) buffer_printf(out, "\n| member | takes | gives |\n| --- | --- | --- |\n");
        append_member(builtin_named(builtin_at(f)->name), out);
    }
}

static Buffer make_page(void) {
    Buffer page = {0};
    buffer_printf(&page, "%s", introduction);
    for (uint32_t f = 0; f < builtin_count(); f++) {
        const Builtin *row = builtin_at(f);
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(row->name, "."), row->name);
        BuiltinRange rows = builtin_of_class(name);
        if (f == rows.first && f < rows.end && strcmp(name, "Object") != 0) append_class(name, rows, &page);
    }
    return page;
}

int main(int argc, char **argv) { return check_or_print_page(argc, argv, "functions.md"); }
