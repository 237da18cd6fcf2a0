/* The names of the catalog's objects, calls, and the clauses that several statements have. */
#include "syntax/parse_catalog.h"

/* object-name := name {'.' ['.'] name} | variable */
Status parse_rest_of_name(Parser *parser, Name first, ObjectName *name) {
    *name = (ObjectName){first.pos, .count = 1, .parts = {first.text}};
    while (at(parser, ".") && !then_comes(parser, "*")) {
        if (name->count == NAME_PART_LIMIT)
            return compile_error(name->pos, "a name has at most three parts: database.schema.object");
        advance(parser);
        Name part = {""};
        if (!at(parser, ".")) TRY(parse_name(parser, "a name after '.'", &part));
        name->parts[name->count++] = part.text;
    }
    for (size_t i = 0; i < name->count; i++)
        if (!*name->parts[i] && (name->count < 3 || i != name->count - 2))
            return compile_error(name->pos, "only a name's schema can be left out, as in database..object");
    return STATUS_OK;
}

Status other_account(SourcePos pos) {
    return status_hint(compile_error(pos, "a name with an account is not supported: it needs Azure"),
                       "leave the account out, or export its data to a file and read that with EXTRACT");
}

Status parse_object_name(Parser *parser, const char *what, ObjectName *name) {
    Name first;
    TRY(parse_name(parser, what, &first));
    return parse_rest_of_name(parser, first, name);
}

Status parse_scoped_name(Parser *parser, ObjectName *name) {
    Name variable;
    TRY(parse_own_variable(parser, &variable));
    *name = (ObjectName){variable.pos, .is_scoped = true, 1, {variable.text}};
    return STATUS_OK;
}

bool at_object(const Parser *parser) {
    if (parser->token.kind == TOKEN_VARIABLE) return then_comes(parser, "(");
    return at_name(parser) && !at_lower_case_keyword(parser) && !has_explanation(parser);
}

/* argument := DEFAULT | expression */
static Status parse_call_argument(Parser *parser, NodeList *arguments) {
    if (take(parser, "DEFAULT")) {
        APPEND_NODE(parser, *arguments, NULL);
        return STATUS_OK;
    }
    bool is_variable = parser->token.kind == TOKEN_VARIABLE;
    if ((is_variable || parser->token.kind == TOKEN_NAME) &&
        (then_comes(parser, ":") || then_comes(parser, "=")))
        return status_hint(compile_error(here(parser), "these arguments cannot be named"),
                           "give them all in order, and write DEFAULT for a default");
    if (is_variable) /* it may be a rowset */
        ARENA_PUSH(parser->arena, parser->tree->reads, parser->tree->read_count, parser->token.text);
    return append_expression(parser, arguments);
}

/* use := object-name ['(' [argument {',' argument}] ')'] */
Status parse_object_use(Parser *parser, const char *what, ObjectUse **out) {
    ObjectUse *use = *out = ARENA_NEW(parser->arena, ObjectUse, 1);
    use->depth = parser->depth;
    TRY(parser->token.kind == TOKEN_VARIABLE ? parse_scoped_name(parser, &use->name)
                                             : parse_object_name(parser, what, &use->name));
    use->is_call = take(parser, "(");
    if (!use->is_call || take(parser, ")")) return STATUS_OK;
    do TRY(parse_call_argument(parser, &use->arguments));
    while (take(parser, ","));
    return expect(parser, ")");
}

/* guard := [IF [NOT] EXISTS] */
Status parse_guard(Parser *parser, bool creates, bool *is_guarded) {
    *is_guarded = take(parser, "IF");
    if (!*is_guarded) return STATUS_OK;
    if (take(parser, "NOT") == creates && take(parser, "EXISTS")) return STATUS_OK;
    return compile_error(here(parser), "the clause here is IF %sEXISTS", creates ? "NOT " : "");
}

/* columns := name [type] {',' name [type]} */
Status parse_column_list(Parser *parser, bool has_types, ColumnList *columns) {
    do {
        ColumnDefinition column = {0};
        TRY(parse_name(parser, "a column's name", &column.name));
        if (has_types) TRY(parse_type(parser, &column.type));
        if (has_types && token_is_among(&parser->token, " NOT NULL PRIMARY DEFAULT UNIQUE CHECK "))
            return status_hint(compile_error(here(parser), "a column has no keys, defaults or constraints"),
                               "its type says whether it can be null: int or int?");
        ARENA_PUSH(parser->arena, columns->items, columns->count, column);
    } while (!(at(parser, ",") && then_comes(parser, "INDEX")) && take(parser, ","));
    return STATUS_OK;
}

/* partition-exists := PARTITION '.' EXISTS '(' object-name ',' expressions ')' */
Status parse_partition_exists(Parser *parser, Node **node) {
    Name whole = take_text(parser);
    ObjectName *table = ARENA_NEW(parser->arena, ObjectName, 1);
    NodeList values = {0};
    advance(parser);
    TRY(expect(parser, "EXISTS"));
    TRY(expect(parser, "("));
    TRY(parse_object_name(parser, "a table's name", table));
    if (!take(parser, ",")) return expected(parser, "',' and the partition's values");
    TRY(parse_expressions(parser, &values));
    TRY(expect(parser, ")"));
    for (size_t i = 0; i < table->count; i++)
        whole.text = arena_printf(parser->arena, "%s.[%s]", whole.text, table->parts[i]);
    TRY(make_node(parser, NODE_PARTITION_EXISTS, whole, values, node));
    (*node)->table = table;
    return STATUS_OK;
}
