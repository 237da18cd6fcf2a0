/* Members, functions and parameters, from the binder's own tables; and keywords. */
#include <ctype.h>

#include "bind/arguments.h"
#include "bind/csharp.h"
#include "bind/sql_typing.h"
#include "column/shape.h"
#include "expr/builtin_lists.h"
#include "lsp/symbols.h"
#include "syntax/parser.h"

static const char usql_keywords[] = " SELECT DISTINCT FROM WHERE GROUP BY HAVING ORDER ASC DESC OFFSET FETCH "
                                    "ROWS AS JOIN INNER LEFT RIGHT FULL OUTER"
                                    " CROSS SEMIJOIN ANTISEMIJOIN ON APPLY EXPLODE VALUES PIVOT UNPIVOT "
                                    "UNION INTERSECT EXCEPT ALL AND OR NOT IN IS"
                                    " NULL LIKE BETWEEN CASE WHEN THEN ELSE END OVER PARTITION UNBOUNDED "
                                    "PRECEDING FOLLOWING CURRENT ROW EXTRACT"
                                    " USING OUTPUT TO DECLARE CONST EXTERNAL SET IF ELSEIF EXISTS RAISE "
                                    "CREATE DROP ALTER TRUNCATE DATABASE SCHEMA"
                                    " TABLE VIEW FUNCTION PROCEDURE PACKAGE TYPE ASSEMBLY INDEX CLUSTERED "
                                    "DISTRIBUTED PARTITIONED HASH RETURNS"
                                    " BEGIN RETURN INSERT INTO USE REFERENCE IMPORT EXPORT DEPLOY RESOURCE "
                                    "PROCESS REDUCE COMBINE WITH PRESORT PRODUCE"
                                    " READONLY REQUIRED SAMPLE new null true false ";
static const char usql_functions[] = FUNCTION_KEYWORDS
    "ANY_VALUE ARRAY_AGG MAP_AGG ROW_NUMBER DENSE_RANK CUME_DIST PERCENT_RANK FIRST_VALUE LAST_VALUE"
    " PERCENTILE_CONT PERCENTILE_DISC ";
static const char sql_keywords[] =
    " SELECT DISTINCT FROM WHERE GROUP BY HAVING ORDER ASC DESC NULLS FIRST LAST LIMIT AS WITH JOIN INNER "
    "LEFT RIGHT"
    " FULL OUTER CROSS SEMI ANTI ON USING LATERAL VIEW UNION INTERSECT EXCEPT ALL AND OR NOT IN IS NULL LIKE "
    "RLIKE"
    " BETWEEN EXISTS CASE WHEN THEN ELSE END CAST DIV OVER PARTITION ROWS RANGE UNBOUNDED PRECEDING "
    "FOLLOWING CURRENT"
    " ROW TRUE FALSE INTERVAL DATE TIMESTAMP TIMEWINDOW OUTPUT TO CreateMetric ";
static const char sql_types[] = " boolean tinyint smallint int bigint float double decimal string ";

/* Members that the typing rules know with no row in the table. Each is offered only where they take it. */
static const char unlisted_members[] = " HasValue Value GetValueOrDefault Length Count Keys Values Key "
                                       "IndexOf ContainsKey ToString Item1 Item2 Item3"
                                       " Item4 Item5 Item6 Item7 ";

static const char *next_word(Arena *arena, const char **list) {
    size_t length = strcspn(++*list, " ");
    *list += length;
    return length ? arena_text(arena, *list - length, length) : NULL;
}

static void add_words(Symbols *symbols, SymbolKind kind, const char *list) {
    for (const char *word; (word = next_word(symbols->arena, &list));)
        add_symbol(symbols, (Symbol){kind, word});
}

static bool has_symbol(const Symbols *symbols, const char *name) {
    for (size_t i = 0; i < symbols->count; i++)
        if (strcmp(symbols->items[i].name, name) == 0) return true;
    return false;
}

static bool has_receiver(const Builtin *row) { return row->form == METHOD || row->form == PROPERTY; }

static TypeName result_name(const Builtin *row) {
    Builtin result = {.item = row->result_item ? row->result_item : row->item};
    return strstr(row->name, ".Try") ? (TypeName){"bool"} : typing_param_name(&result, row->result);
}

/* One symbol for all overloads of a name. */
static void add_rows(Symbols *symbols, BuiltinRange rows, bool wants_receiver) {
    for (uint32_t f = rows.first; f < rows.end; f++) {
        const Builtin *first = builtin_at(f);
        const char *name = builtin_member(first);
        if (has_receiver(first) != wants_receiver || first->form == OPERATOR || !isupper((uint8_t)*name) ||
            has_symbol(symbols, name))
            continue;
        bool is_method = first->form == METHOD || first->form == STATIC_METHOD;
        Buffer taken = {0};
        for (uint32_t g = f, end = builtin_named(first->name).end; is_method && g < end; g++)
            if (builtin_at(g)->form == first->form) typing_append_signature(builtin_at(g), &taken);
        add_symbol(symbols,
                   (Symbol){is_method                     ? SYMBOL_METHOD
                            : first->form == STATIC_FIELD ? SYMBOL_CONSTANT
                                                          : SYMBOL_PROPERTY,
                            name, arena_printf(symbols->arena, "%s", result_name(first).text),
                            is_method ? arena_printf(symbols->arena, "takes %s", taken.bytes) : NULL});
        buffer_free(&taken);
    }
}

/* As a property, as a method with no argument, and as one that takes an item or a key. */
static void add_if_typed(Symbols *symbols, Binder *binder, Expr *receiver, const char *name) {
    Type type = receiver->type;
    Expr *item =
        type_part_count(type) ? expr_column(binder->arena, receiver->pos, type_part(type, 0), 0) : NULL;
    for (int form = 0; form < (item ? 3 : 2) && !has_symbol(symbols, name); form++) {
        MemberUse use = {receiver->pos,
                         receiver,
                         .name = name,
                         .is_call = form > 0,
                         .arg_count = form == 2,
                         .args = &item,
                         .functions = (const Callable *[]){NULL}};
        Expr *value;
        if (form == 2 && typing_wants_function(type, name, 0, 1)) continue;
        Status status = typing_member(&binder->typing, &use, &value);
        if (!status.error)
            add_symbol(symbols, (Symbol){form ? SYMBOL_METHOD : SYMBOL_PROPERTY, name,
                                         arena_printf(symbols->arena, "%s", type_name(value->type).text)});
        status_free(status);
    }
}

void add_members(Symbols *symbols, Binder *binder, Expr *receiver) {
    Type type = receiver->type;
    if (type.id == TYPE_NONE || type.id == TYPE_USER) return;
    if (!type.nullable || type_is_reference(type.id))
        add_rows(symbols, builtin_of_class(type_table[type.id].system_name), true);
    const char *list = unlisted_members;
    for (const char *name; (name = next_word(symbols->arena, &list));)
        add_if_typed(symbols, binder, receiver, name);
    for (size_t i = 0; typing_item_type(type, &(Type){0}) && typing_linq_name(i); i++)
        if (!has_symbol(symbols, typing_linq_name(i)))
            add_symbol(symbols, (Symbol){SYMBOL_METHOD, typing_linq_name(i), "LINQ"});
}

void add_static_members(Symbols *symbols, const char *owner) {
    static const struct {
        const char *owner, *methods;
    } makers[] = {{" SqlArray ", " Create Append "},
                  {" SqlMap ", " Create Update "},
                  {" Tuple KeyValuePair ", " Create "},
                  {" Enumerable ", " Range Empty "}};
    TypeId id;
    add_rows(symbols, builtin_of_class(typing_find_type(owner, &id) ? type_table[id].system_name : owner),
             false);
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        if (word_is_among(owner, makers[i].owner)) add_words(symbols, SYMBOL_METHOD, makers[i].methods);
}

/* A field of an array of structs is an array. */
void add_fields(Symbols *symbols, Type type) {
    bool is_array = type.id == TYPE_ARRAY;
    if (is_array) type = type_part(type, 0);
    for (size_t i = 0; type.id == TYPE_STRUCT && i < type_part_count(type); i++) {
        Type field = is_array ? type_holding(TYPE_ARRAY, type_part(type, i)) : type_part(type, i);
        add_symbol(symbols,
                   symbol_of_column(symbols->arena, (Column){type_field_name(type, i), field}, true));
    }
}

static void add_classes(Symbols *symbols) {
    for (uint32_t f = 0; f < builtin_count(); f++) {
        const Builtin *row = builtin_at(f);
        if (has_receiver(row) || row->form == OPERATOR || !isupper((uint8_t)*row->name)) continue;
        const char *name = arena_text(symbols->arena, row->name, strcspn(row->name, "."));
        add_symbol(symbols, (Symbol){SYMBOL_CLASS, name});
        f = MAX(builtin_of_class(name).end, f + 1) - 1;
    }
    add_words(symbols, SYMBOL_CLASS, " Extractors Outputters SqlArray SqlMap Enumerable ");
}

void add_inside_namespace(Symbols *symbols, Binder *binder, const char *path) {
    const char *list = " Collections Generic Globalization IO Linq RegularExpressions Text ";
    if (*resolve_name(binder, arena_printf(binder->arena, "%s.", path))) return;
    for (const char *name; (name = next_word(binder->arena, &list));)
        if (!*resolve_name(binder, arena_printf(binder->arena, "%s.%s.", path, name)))
            add_symbol(symbols, (Symbol){SYMBOL_CONTAINER, name, "namespace"});
    add_classes(symbols);
}

void add_after_keyword(Symbols *symbols, const char *keyword) {
    if (strcmp(keyword, "SQL") == 0) add_words(symbols, SYMBOL_CLASS, " ARRAY MAP ");
    if (strcmp(keyword, "FILE") == 0)
        add_words(symbols, SYMBOL_FUNCTION, " EXISTS LENGTH CREATED MODIFIED URI ");
    if (strcmp(keyword, "PARTITION") == 0) add_words(symbols, SYMBOL_FUNCTION, " EXISTS ");
}

void add_functions_and_classes(Symbols *symbols, bool is_sql) {
    const SqlFunction *function;
    for (size_t i = 0; is_sql && (function = sql_function_at(i)); i++)
        add_symbol(symbols,
                   (Symbol){SYMBOL_FUNCTION, function->name,
                            arena_printf(symbols->arena, "(%s)", function->parameters), function->summary});
    if (is_sql) return;
    add_words(symbols, SYMBOL_FUNCTION, usql_functions);
    add_classes(symbols);
}

void add_keywords(Symbols *symbols, bool is_sql) {
    add_words(symbols, SYMBOL_KEYWORD, is_sql ? sql_keywords : usql_keywords);
    add_words(symbols, SYMBOL_KEYWORD, is_sql ? sql_types : TYPE_KEYWORDS);
}

void add_formats(Symbols *symbols, Direction direction) {
    const char *name;
    for (size_t i = 0; (name = built_in_format(direction, i)); i++)
        add_symbol(symbols,
                   (Symbol){SYMBOL_METHOD, name, direction == FOR_EXTRACTOR ? "extractor" : "outputter"});
}

void add_parameters(Symbols *symbols, Direction direction, const char *format) {
    ParameterTable table = format_parameters(direction, format);
    for (size_t i = 0; i < table.count; i++)
        if (parameter_is_offered(table, i))
            add_symbol(symbols, (Symbol){SYMBOL_PROPERTY, table.parameters[i].name, "parameter"});
}
