/* Data Accelerator scripts and their statements. */
#include "syntax/sql_parser.h"

/* What starts a statement of Spark's own. */
#define OTHER_STATEMENTS                                                                                     \
    " ADD ALTER ANALYZE CACHE CLEAR CREATE DELETE DESC DESCRIBE DROP EXPLAIN INSERT LOAD MERGE MSCK REFRESH" \
    " REPLACE RESET SET SHOW TABLE TRUNCATE UNCACHE UPDATE USE VALUES "

static bool at_end_of_statement(const Parser *parser) {
    return parser->token.kind == TOKEN_END ||
           token_is_among(&parser->token, " ; " QUERY_MARKER " " STATES_MARKER " ");
}

/* metric := CreateMetric '(' table ',' expression ')' */
static Status parse_metric(Parser *parser, Statement *statement) {
    statement->kind = STATEMENT_METRIC;
    statement->query = make_query(parser, QUERY_SELECT, take_text(parser).pos);
    Select *select = &statement->query->select;
    TRY(expect(parser, "("));
    TRY(parse_sql_table(parser, &select->from));
    TRY(expect(parser, ","));
    SelectItem item = {here(parser)};
    size_t aggregates = parser->aggregates;
    TRY(parse_inner_expression(parser, &item.value));
    select->has_aggregate = parser->aggregates > aggregates;
    ARENA_PUSH(parser->arena, select->items, select->item_count, item);
    return expect(parser, ")");
}

/* delivery := OUTPUT names TO names */
static Status parse_delivery(Parser *parser, Statement *statement) {
    statement->kind = STATEMENT_DELIVER;
    TRY(parse_sql_names(parser, "a table's name", &statement->delivery.tables));
    TRY(expect(parser, "TO"));
    return parse_sql_names(parser, "a sink's name", &statement->delivery.sinks);
}

/* In a stream, a query with no name ends in WITH UPSERT, which is the better thing to report. */
static Status refuse_sql_statement(Parser *parser) {
    SourcePos pos = here(parser);
    TRY(check_not_refused(parser));
    if (token_is_among(&parser->token, OTHER_STATEMENTS))
        return status_hint(compile_error(pos, "the %s statement is not supported", parser->token.text),
                           "a script has only NAME = query, and OUTPUT");
    if (!at_sql_query(parser)) return expected(parser, "a statement: NAME = query, or OUTPUT");
    Query *query;
    TRY(parse_sql_query(parser, &query));
    TRY(check_not_refused(parser));
    return compile_error(pos, "a query needs a name; write NAME = SELECT ...");
}

/* statement := name '=' (query | metric) | delivery */
static Status parse_sql_statement(Parser *parser, Statement *statement) {
    if (!at_name(parser) || !then_comes(parser, "="))
        return take(parser, "OUTPUT") ? parse_delivery(parser, statement) : refuse_sql_statement(parser);
    TRY(parse_name(parser, "a table's name", &statement->variable));
    advance(parser);
    if (at(parser, "CREATEMETRIC")) return parse_metric(parser, statement);
    if (token_is_among(&parser->token, OTHER_STATEMENTS)) return refuse_sql_statement(parser);
    return parse_sql_query(parser, &statement->query);
}

/* Whether `name = SELECT` is next, which no statement has in its middle. */
static bool at_new_table(const Parser *parser) {
    if (!at_name(parser)) return false;
    Token equals = token_after(parser, &parser->token), next = token_after(parser, &equals);
    return token_is(&equals, "=") && token_is_among(&next, " SELECT CREATEMETRIC ");
}

/* From its start. Gives the name of the table that it was to make, if any. */
static Name skip_sql_statement(Parser *parser) {
    Name table = {0};
    take(parser, STATES_MARKER);
    bool creates = take(parser, "CREATE") && take(parser, "TABLE");
    if (at_name(parser) && (creates || then_comes(parser, "=")))
        status_free(parse_name(parser, "a name", &table));
    for (bool ended = false; !ended && !parser->has_given_up; advance(parser)) {
        if (at_end_of_statement(parser) || at_new_table(parser)) break;
        ended = parser->token.kind == TOKEN_INVALID && skip_rest_of_line(parser);
    }
    return table;
}

/* script := {[statement] (';' | marker)} [statement] */
Status parse_flow_script(const Script *script, Arena *arena, Tree *tree) {
    *tree = (Tree){0};
    Parser parser = {.lexer = {script, arena, .is_sql = true}, .arena = arena, .tree = tree};
    advance(&parser);
    for (Status errors = STATUS_OK;;) {
        while (take_any(&parser, " ; " QUERY_MARKER " ")) continue;
        if (parser.has_given_up || parser.token.kind == TOKEN_END) return errors;
        Parser start = parser;
        Statement statement = {STATEMENT_ASSIGN, here(&parser)};
        Status status = parse_sql_statement(&parser, &statement);
        if (!status.error && !at_end_of_statement(&parser)) status = expected(&parser, "';'");
        if (status.error) {
            parser = start;
            parser.has_given_up = errors_add(&errors, status) == ERROR_LIMIT;
            statement = (Statement){STATEMENT_LOST, statement.pos, skip_sql_statement(&parser)};
        }
        ARENA_PUSH(arena, tree->script.statements, tree->script.count, statement);
    }
}
