/* What follows the name of a view, a type, a function, a procedure or a package. */
#include "syntax/parse_catalog.h"

enum { FORMAL_LIMIT = 1000 };

/* table := TABLE '(' columns ')' */
static Status parse_table_columns(Parser *parser, ColumnList *columns) {
    TRY(expect(parser, "TABLE"));
    TRY(expect(parser, "("));
    TRY(parse_column_list(parser, true, columns));
    return expect(parser, ")");
}

/* table-type := table | object-name */
static Status parse_table_type(Parser *parser, TableTypeUse *type) {
    if (at(parser, "TABLE")) return parse_table_columns(parser, &type->columns);
    if (parser->token.kind == TOKEN_VARIABLE) return parse_scoped_name(parser, &type->name);
    return parse_object_name(parser, "a table type", &type->name);
}

/* Reads the type in both ways, and keeps those that reach its end. */
static Status parse_parameter_type(Parser *parser, Formal *formal) {
    if (at(parser, "TABLE") || parser->token.kind == TOKEN_VARIABLE)
        return parse_table_type(parser, &formal->table_type);
    Parser as_table = *parser;
    Status status = parse_table_type(&as_table, &formal->table_type);
    bool may_be_table = !status.error && token_is_among(&as_table.token, " , ) ");
    status_free(status);
    if (!may_be_table) formal->table_type = (TableTypeUse){0};
    status = parse_type(parser, &formal->scalar_type);
    if (!may_be_table) return status;
    if (status.error || parser->token.start != as_table.token.start) formal->scalar_type = (Name){0};
    status_free(status);
    *parser = as_table;
    return STATUS_OK;
}

static bool has_formal(const FormalList *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].variable.text, name) == 0) return true;
    return false;
}

/* parameter := variable (table-type | type ['=' expression])        result := variable [table-type] */
static Status parse_formal(Parser *parser, Definition *definition, FormalList *list) {
    Formal formal = {0};
    TRY(parse_own_variable(parser, &formal.variable));
    Name name = formal.variable;
    if (list->count == FORMAL_LIMIT)
        return compile_error(name.pos, "this list is longer than the limit of 1,000 variables");
    if (has_formal(&definition->parameters, name.text))
        return compile_error(name.pos, "%s is already the name of a parameter", name.text);
    if (has_formal(&definition->results, name.text))
        return compile_error(name.pos, "%s is already the name of a result", name.text);
    if (list == &definition->parameters)
        TRY(parse_parameter_type(parser, &formal));
    else if (!token_is_among(&parser->token, " , ) AS BEGIN "))
        TRY(parse_table_type(parser, &formal.table_type));
    if (formal.scalar_type.text && take(parser, "=")) TRY(parse_expression(parser, &formal.fallback));
    if (at(parser, "=")) return compile_error(here(parser), "a table cannot have a default value");
    ARENA_PUSH(parser->arena, list->items, list->count, formal);
    return STATUS_OK;
}

/* formals := '(' [formal {',' formal}] ')'. There is at least one result. */
static Status parse_formals(Parser *parser, Definition *definition, FormalList *list) {
    TRY(expect(parser, "("));
    if (list == &definition->parameters && take(parser, ")")) return STATUS_OK;
    do TRY(parse_formal(parser, definition, list));
    while (take(parser, ","));
    return expect(parser, ")");
}

/* What a body of this kind cannot hold, or NULL if it can hold the statement. */
static const char *forbidden(Noun body, const Statement *statement) {
    switch (statement->kind) {
    case STATEMENT_CREATE:
    case STATEMENT_DROP: {
        const Definition *inner = statement->definition;
        if (inner->name.is_scoped) return body == NOUN_PACKAGE ? "a script-scoped object" : NULL;
        if (body != NOUN_PROCEDURE) return "DDL, such as CREATE or DROP";
        bool is_code = inner->noun == NOUN_FUNCTION || inner->noun == NOUN_PROCEDURE;
        return is_code ? "CREATE or DROP of a function or a procedure" : NULL;
    }
    case STATEMENT_TABLE: return body == NOUN_PROCEDURE ? NULL : "DDL, such as CREATE or DROP";
    case STATEMENT_INSERT: return body == NOUN_PROCEDURE ? NULL : "INSERT";
    case STATEMENT_OUTPUT: return body == NOUN_PROCEDURE ? NULL : "OUTPUT";
    case STATEMENT_CALL: return body == NOUN_PROCEDURE ? NULL : "the call of a procedure";
    case STATEMENT_ASSIGN:
    case STATEMENT_ASSIGN_RESULTS: return body == NOUN_PACKAGE ? "a query" : NULL;
    default: return NULL;
    }
}

static Status check_block(Parser *parser, Definition *definition, const Block *block) {
    for (const Statement *statement = block->statements; statement < block->statements + block->count;
         statement++) {
        const char *what = forbidden(definition->noun, statement);
        if (what)
            return compile_error(statement->pos, "a %s cannot hold %s", noun_names[definition->noun], what);
        if (statement->kind == STATEMENT_DECLARE && statement->declare.external && !definition->external.text)
            definition->external = statement->variable;
        for (size_t i = 0; statement->kind == STATEMENT_IF && i < statement->conditional.count; i++)
            TRY(check_block(parser, definition, &statement->conditional.branches[i].body));
    }
    return STATUS_OK;
}

static size_t count_errors(Status errors) {
    size_t count = 0;
    for (const Error *error = errors.error; error; error = error->next) count++;
    return count;
}

/* body := [AS] BEGIN block [RETURN ';'] END */
static Status parse_body(Parser *parser, Definition *definition) {
    take(parser, "AS");
    TRY(expect(parser, "BEGIN"));
    TRY(descend(parser));
    bool was_in_package = parser->in_package;
    size_t errors_before = count_errors(parser->errors);
    parser->in_package = definition->noun == NOUN_PACKAGE;
    parse_block(parser, " END RETURN ", &definition->body);
    parser->in_package = was_in_package;
    parser->depth--;
    /* What follows could only fail for want of this definition. */
    parser->has_given_up |= count_errors(parser->errors) > errors_before;
    if (parser->has_given_up) return expected(parser, "END");
    if (take(parser, "RETURN")) TRY(expect(parser, ";"));
    TRY(expect(parser, "END"));
    return check_block(parser, definition, &definition->body);
}

/* routine := formals [RETURNS (formals | result)] body */
static Status parse_routine(Parser *parser, Definition *definition) {
    if (definition->noun != NOUN_PACKAGE || at(parser, "("))
        TRY(parse_formals(parser, definition, &definition->parameters));
    if (definition->noun == NOUN_FUNCTION) {
        TRY(expect(parser, "RETURNS"));
        TRY((at(parser, "(") ? parse_formals : parse_formal)(parser, definition, &definition->results));
    }
    return parse_body(parser, definition);
}

/* code := AS query | AS table | routine */
Status parse_code(Parser *parser, Definition *definition) {
    if (definition->noun == NOUN_VIEW || definition->noun == NOUN_TYPE) {
        TRY(expect(parser, "AS"));
        TRY(definition->noun == NOUN_VIEW ? parse_query(parser, &definition->query)
                                          : parse_table_columns(parser, &definition->columns));
    } else {
        TRY(parse_routine(parser, definition));
    }
    definition->end = here(parser);
    return STATUS_OK;
}
