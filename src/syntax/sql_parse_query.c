/* Queries in Spark SQL. */
#include "base/lookup.h"
#include "syntax/sql_parser.h"

/* item := '*' | path '.' '*' | expression (alias | AS '(' names ')') */
static Status parse_item(Parser *parser, SelectItem *item) {
    uint32_t start = parser->token.start;
    *item = (SelectItem){.pos = here(parser)};
    Node *value;
    TRY(parse_value_or_star(parser, &value));
    if (value->kind == NODE_STAR) {
        item->path = value->child_count ? value->children[0] : NULL;
        return STATUS_OK;
    }
    item->value = value;
    item->text = text_since(parser, start);
    if (!at(parser, "AS") || !then_comes(parser, "(")) return parse_sql_alias(parser, &item->name);
    advance(parser);
    advance(parser);
    TRY(parse_sql_names(parser, "a name for a column", &item->names));
    return expect(parser, ")");
}

/* select := SELECT [DISTINCT | ALL] item {',' item} [FROM from] [WHERE expression] [GROUP BY expressions]
 *           [HAVING expression] */
static Status parse_sql_select(Parser *parser, Select *select) {
    size_t aggregates = parser->aggregates;
    select->distinct = at_keyword(parser, "DISTINCT");
    if (select->distinct || at_keyword(parser, "ALL")) advance(parser);
    do {
        ARENA_PUSH(parser->arena, select->items, select->item_count, (SelectItem){0});
        TRY(parse_item(parser, &select->items[select->item_count - 1]));
    } while (take(parser, ","));
    select->has_aggregate = parser->aggregates > aggregates;
    if (take(parser, "FROM")) TRY(parse_sql_from(parser, &select->from));
    if (take(parser, "WHERE")) TRY(parse_expression(parser, &select->where));
    if (at(parser, "GROUP")) {
        advance(parser);
        TRY(expect(parser, "BY"));
        TRY(parse_expressions(parser, &select->group_by));
    }
    aggregates = parser->aggregates;
    if (take(parser, "HAVING")) TRY(parse_expression(parser, &select->having));
    select->has_aggregate |= parser->aggregates > aggregates;
    return STATUS_OK;
}

/* '(' query ')' */
static Status parse_inner_query(Parser *parser, Query **query) {
    if (!take(parser, "(")) return expected(parser, "a query, such as SELECT");
    TRY(descend(parser));
    TRY(parse_sql_query(parser, query));
    parser->depth--;
    return expect(parser, ")");
}

/* term := select | '(' query ')' */
Status parse_sql_term(Parser *parser, Query **query) {
    *query = make_query(parser, at(parser, "SELECT") ? QUERY_SELECT : QUERY_NESTED, here(parser));
    return take(parser, "SELECT") ? parse_sql_select(parser, &(*query)->select)
                                  : parse_inner_query(parser, &(*query)->nested);
}

bool at_rest_of_sql_query(const Parser *parser) {
    return token_is_among(&parser->token, " UNION INTERSECT EXCEPT ORDER LIMIT ");
}

/* rest := {link} [sort-keys] [LIMIT (expression | ALL)] */
Status parse_rest_of_sql_query(Parser *parser, Query **query) {
    TRY(parse_chain(parser, false, query));
    OrderBy *order = &(*query)->order;
    order->pos = here(parser);
    if (at(parser, "ORDER")) TRY(parse_sort_keys(parser, order));
    if (!take(parser, "LIMIT") || take(parser, "ALL")) return STATUS_OK;
    return parse_inner_expression(parser, &order->fetch);
}

/* with := name AS '(' query ')' {',' name AS '(' query ')'} */
static Status parse_with(Parser *parser, With *with) {
    Lookup by_name = {0};
    do {
        struct WithTable table;
        TRY(parse_name(parser, "a name for the table", &table.name));
        const char *key = in_lower_case(parser, table.name.text);
        FOR_EACH_CANDIDATE(i, &by_name, lookup_hash_text(key)) {
            if (strcmp(in_lower_case(parser, with->tables[i].name.text), key) == 0)
                return compile_error(table.name.pos, "this WITH has two tables named '%s'", table.name.text);
        }
        lookup_add(parser->arena, &by_name, lookup_hash_text(key));
        if (!take(parser, "AS")) return expected(parser, "AS and a query in parentheses");
        if (!at(parser, "(")) return expected(parser, "a query in parentheses");
        TRY(parse_inner_query(parser, &table.query));
        ARENA_PUSH(parser->arena, with->tables, with->count, table);
    } while (take(parser, ","));
    return STATUS_OK;
}

/* query := [WITH with] term rest */
Status parse_sql_query(Parser *parser, Query **query) {
    if (at(parser, "WITH")) {
        TRY(check_not_refused(parser));
        *query = make_query(parser, QUERY_WITH, take_text(parser).pos);
        TRY(parse_with(parser, &(*query)->with));
        query = &(*query)->with.body;
    }
    TRY(parse_sql_term(parser, query));
    return parse_rest_of_sql_query(parser, query);
}
