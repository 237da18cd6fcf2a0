/* Queries: SELECT, EXTRACT and ORDER BY. */
#include "syntax/operator_tree.h"
#include "syntax/parse_catalog.h"

Query *make_query(Parser *parser, QueryKind kind, SourcePos pos) {
    Query *query = ARENA_NEW(parser->arena, Query, 1);
    query->kind = kind;
    query->pos = pos;
    return query;
}

Query *make_nested_query(Parser *parser, SourcePos pos, Query *inner) {
    Query *query = make_query(parser, QUERY_NESTED, pos);
    query->nested = inner;
    return query;
}

/* item := '*' | qualifier '.' '*' | expression [AS name] */
static Status parse_select_item(Parser *parser, SelectItem *item) {
    *item = (SelectItem){.pos = here(parser)};
    if (take(parser, "*")) return STATUS_OK;
    /* `distinct a`: a keyword in lower case is a valid name, but no name can follow it. */
    if (at_lower_case_keyword(parser) && token_after(parser, &parser->token).kind == TOKEN_NAME)
        return expected(parser, "an expression");
    if (strcmp(in_capitals(parser), "TOP") == 0 && token_after(parser, &parser->token).kind == TOKEN_LITERAL)
        return expected(parser, "an expression");
    Node *value;
    TRY(parse_expression(parser, &value));
    if ((value->kind == NODE_NAME || value->kind == NODE_VARIABLE) && take(parser, ".")) {
        item->name = (Name){value->text, value->pos};
        return expect(parser, "*");
    }
    item->value = value;
    if (at(parser, "="))
        return status_hint(compile_error(here(parser), "a SELECT cannot assign with '='"),
                           "to name a column, write `value AS name`; to compare, write '=='");
    if (take(parser, "AS")) return parse_name(parser, "a name for the column", &item->name);
    if (parser->token.kind == TOKEN_NAME && !at_lower_case_keyword(parser))
        return expected(parser, "AS before an alias, or ','");
    return STATUS_OK;
}

/* select := SELECT [DISTINCT] item {',' item} FROM source [WHERE expression] [GROUP BY expressions]
 *           [HAVING expression] */
static Status parse_select(Parser *parser, Select *select) {
    size_t aggregates_before = parser->aggregates;
    select->distinct = take(parser, "DISTINCT");
    do {
        SelectItem item;
        TRY(parse_select_item(parser, &item));
        ARENA_PUSH(parser->arena, select->items, select->item_count, item);
    } while (take(parser, ","));
    select->has_aggregate = parser->aggregates > aggregates_before;
    TRY(expect(parser, "FROM"));
    TRY(parse_source(parser, &select->from));
    if (at(parser, ","))
        return compile_error(here(parser), "U-SQL has no comma join; write JOIN ... ON, or CROSS JOIN");
    if (take(parser, "WHERE")) TRY(parse_expression(parser, &select->where));
    if (take(parser, "GROUP")) {
        TRY(expect(parser, "BY"));
        TRY(parse_expressions(parser, &select->group_by));
    }
    return take(parser, "HAVING") ? parse_expression(parser, &select->having) : STATUS_OK;
}

/* property := FILE '.' (URI | LENGTH | CREATED | MODIFIED) '(' ')' */
static Status parse_file_property(Parser *parser, Name *property) {
    TRY(expect(parser, "FILE"));
    TRY(expect(parser, "."));
    if (!token_is_among(&parser->token, " URI LENGTH CREATED MODIFIED "))
        return expected(parser, "URI, LENGTH, CREATED or MODIFIED");
    *property = take_text(parser);
    TRY(expect(parser, "("));
    return expect(parser, ")");
}

/* column := name type | name '=' property | object-name '.' '*' */
static Status parse_column_definition(Parser *parser, ColumnDefinition *column) {
    ObjectName type;
    if (parser->token.kind == TOKEN_VARIABLE) {
        TRY(parse_scoped_name(parser, &type));
    } else {
        TRY(parse_name(parser, "a column's name", &column->name));
        if (take(parser, "=")) return parse_file_property(parser, &column->property);
        if (!at(parser, ".")) return parse_type(parser, &column->type);
        TRY(parse_rest_of_name(parser, column->name, &type));
    }
    column->table_type = arena_copy(parser->arena, &type, sizeof type);
    return take(parser, ".") && take(parser, "*") ? STATUS_OK : expected(parser, "'.*' after a table type");
}

/* extract := EXTRACT ('*' | column {',' column}) FROM expressions clauses USING expression */
static Status parse_extract(Parser *parser, Extract *extract) {
    for (bool more = !take(parser, "*"); more; more = take(parser, ",")) {
        ColumnDefinition column = {0};
        TRY(parse_column_definition(parser, &column));
        ARENA_PUSH(parser->arena, extract->columns, extract->column_count, column);
    }
    TRY(expect(parser, "FROM"));
    TRY(parse_expressions(parser, &extract->paths));
    TRY(parse_extract_clauses(parser, &extract->clauses));
    TRY(expect(parser, "USING"));
    return parse_expression(parser, &extract->extractor);
}

static Status refuse_query(const Parser *parser) {
    if (parser->token.kind == TOKEN_VARIABLE)
        return status_hint(compile_error(here(parser), "a variable alone is not a query"),
                           "for a rowset, write SELECT * FROM %s; for a scalar, use DECLARE",
                           parser->token.text);
    if (parser->token.kind == TOKEN_LITERAL)
        return status_hint(expected(parser, "a query"),
                           "a scalar variable is written DECLARE @name = value;");
    if (at(parser, "VALUES"))
        return compile_error(here(parser), "write SELECT * FROM (VALUES ...) AS T(a, b)");
    return expected(parser, "a query, such as SELECT or EXTRACT");
}

static Status parse_call_query(Parser *parser, Query *query) {
    query->kind = QUERY_CALL;
    TRY(parse_object_use(parser, "a function's name", &query->call));
    if (query->call->is_call) return STATUS_OK;
    return status_hint(compile_error(query->pos, "a name alone is not a query"),
                       "read a table or a view with SELECT * FROM, and call a function with ()");
}

/* operand := select | extract | operator-query | use | SAMPLE source sampler | '(' query ')' */
Status parse_query_operand(Parser *parser, Query **query) {
    Query *made = *query = make_query(parser, QUERY_SELECT, here(parser));
    if (take(parser, "SELECT")) return parse_select(parser, &made->select);
    made->kind = QUERY_EXTRACT;
    if (take(parser, "EXTRACT")) return parse_extract(parser, &made->extract);
    if (take(parser, "SAMPLE")) {
        made->kind = QUERY_SAMPLE;
        TRY(parse_source(parser, &made->sample.source));
        return parse_sampler(parser, &made->sample);
    }
    made->kind = QUERY_OPERATOR;
    if (at_operator_query(parser)) return parse_operator_query(parser, &made->user);
    if (at_object(parser)) return parse_call_query(parser, made);
    made->kind = QUERY_NESTED;
    if (!take(parser, "(")) return refuse_query(parser);
    TRY(descend(parser));
    TRY(parse_query(parser, &made->nested));
    parser->depth--;
    return expect(parser, ")");
}

/* A count of rows has no operator outside parentheses. */
static Status parse_row_count(Parser *parser, Node **count) {
    TRY(parse_unary(parser, count));
    take_any(parser, " ROW ROWS ");
    return STATUS_OK;
}

/* sort-keys := ORDER BY key {',' key}        key := expression [ASC | DESC], and in Spark SQL [NULLS ...] */
Status parse_sort_keys(Parser *parser, OrderBy *order) {
    order->pos = here(parser);
    TRY(expect(parser, "ORDER"));
    TRY(expect(parser, "BY"));
    do {
        OrderKey key = {0};
        TRY(parse_inner_expression(parser, &key.value));
        key.descending = at(parser, "DESC");
        take_any(parser, " ASC DESC ");
        if (in_sql(parser) && take(parser, "NULLS")) {
            key.moves_nulls = at(parser, key.descending ? "FIRST" : "LAST");
            if (!take_any(parser, " FIRST LAST ")) return expected(parser, "FIRST or LAST");
        }
        ARENA_PUSH(parser->arena, order->keys, order->key_count, key);
    } while (take(parser, ","));
    return STATUS_OK;
}

/* order-by := sort-keys [OFFSET n (ROW | ROWS)] [FETCH [FIRST | NEXT] n [ROW | ROWS] [ONLY]] */
Status parse_order_by(Parser *parser, OrderBy *order) {
    if (token_is_among(&parser->token, " OFFSET FETCH "))
        return compile_error(here(parser), "%s needs an ORDER BY before it", parser->token.text);
    if (!at(parser, "ORDER")) return STATUS_OK;
    TRY(parse_sort_keys(parser, order));
    if (take(parser, "OFFSET")) TRY(parse_row_count(parser, &order->offset));
    if (!take(parser, "FETCH")) return STATUS_OK;
    take_any(parser, " FIRST NEXT ");
    TRY(parse_row_count(parser, &order->fetch));
    take(parser, "ONLY");
    return STATUS_OK;
}

Status parse_rest_of_query(Parser *parser, Query **query) {
    TRY(parse_chain(parser, false, query));
    OrderBy *order = &(*query)->order;
    TRY(parse_order_by(parser, order));
    if (order->key_count && !order->offset && !order->fetch) {
        if (!token_is_among(&parser->token, " ; ) OPTION UNION INTERSECT EXCEPT "))
            return expected(parser, "OFFSET or FETCH");
        return status_hint(
            compile_error(order->pos, "ORDER BY in a query needs FETCH or OFFSET: a rowset has no order"),
            "to sort a file, put the ORDER BY in its OUTPUT statement");
    }
    return take(parser, "OPTION") ? skip_hints(parser) : STATUS_OK;
}

/* query := chain [order-by] [OPTION hints] */
Status parse_query(Parser *parser, Query **query) {
    TRY(parse_query_operand(parser, query));
    return parse_rest_of_query(parser, query);
}
