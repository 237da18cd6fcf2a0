/* The FROM clause of Spark SQL. */
#include "syntax/sql_parser.h"

static Status parse_sql_joins(Parser *parser, Source **source);
static Status parse_aliased(Parser *parser, Source **source);

/* table := name [time-window] */
Status parse_sql_table(Parser *parser, Source **source) {
    TRY(check_not_refused(parser));
    *source = make_source(parser, SOURCE_TABLE, here(parser));
    if (at_name(parser) && !at(parser, "TIMEWINDOW") && then_comes(parser, "("))
        return no_support(here(parser), "a function or VALUES in FROM");
    TRY(parse_name(parser, "a table's name", &(*source)->table.name));
    return parse_time_window(parser, &(*source)->table);
}

/* inside := query | aliased joins */
static Status parse_inside(Parser *parser, SourcePos pos, Source **source) {
    if (at_sql_query(parser)) {
        *source = make_source(parser, SOURCE_QUERY, pos);
        return parse_sql_query(parser, &(*source)->query);
    }
    TRY(parse_aliased(parser, source));
    Source *first = *source;
    if (first->kind != SOURCE_QUERY || first->alias.text || !at_rest_of_sql_query(parser))
        return parse_sql_joins(parser, source);
    first->query = make_nested_query(parser, first->pos, first->query);
    return parse_rest_of_sql_query(parser, &first->query);
}

/* aliased := (table | '(' inside ')') alias */
static Status parse_aliased(Parser *parser, Source **source) {
    SourcePos pos = here(parser);
    if (take(parser, "(")) {
        TRY(descend(parser));
        TRY(parse_inside(parser, pos, source));
        parser->depth--;
        TRY(expect(parser, ")"));
    } else {
        TRY(parse_sql_table(parser, source));
    }
    Name alias = {0};
    TRY(parse_sql_alias(parser, &alias));
    if (!alias.text) return STATUS_OK;
    if ((*source)->left) return no_support(alias.pos, "an alias for a join");
    (*source)->alias = alias;
    if (!at(parser, "TIMEWINDOW")) return STATUS_OK;
    return compile_error(here(parser),
                         "TIMEWINDOW must come right after DataXProcessedInput, before any alias");
}

/* join-words := [INNER | CROSS | (LEFT | RIGHT | FULL) [OUTER] | [LEFT] (SEMI | ANTI)] JOIN */
static Status parse_sql_join_words(Parser *parser, JoinSource *join) {
    join->keeps[0] = token_is_among(&parser->token, " LEFT FULL SEMI ANTI ");
    join->keeps[1] = token_is_among(&parser->token, " RIGHT FULL ");
    bool may_be_outer = take_any(parser, " LEFT RIGHT FULL ");
    if (!join->keeps[1] && token_is_among(&parser->token, " SEMI ANTI ")) {
        join->kind = at(parser, "SEMI") ? JOIN_SEMI : JOIN_ANTISEMI;
        advance(parser);
    } else {
        take_any(parser, may_be_outer ? " OUTER " : " INNER CROSS ");
    }
    return expect(parser, "JOIN");
}

/* join := ',' aliased | join-words aliased [ON expression | USING '(' names ')'] */
static Status parse_sql_join(Parser *parser, Source *source) {
    JoinSource *join = &source->join;
    bool is_comma = take(parser, ",");
    if (!is_comma) TRY(parse_sql_join_words(parser, join));
    TRY(parse_aliased(parser, &join->right));
    source->height = MAX(join->right->height + 1, source->height);
    TRY(check_nesting(source->height, source->pos));
    if (is_comma) return STATUS_OK;
    if (take(parser, "ON")) return parse_expression(parser, &join->condition);
    if (!take(parser, "USING")) return STATUS_OK;
    TRY(expect(parser, "("));
    TRY(parse_sql_names(parser, "a column's name", &join->using));
    return expect(parser, ")");
}

/* joins := {join} */
static Status parse_sql_joins(Parser *parser, Source **source) {
    while (token_is_among(&parser->token, " , JOIN INNER CROSS LEFT RIGHT FULL SEMI ANTI ")) {
        TRY(extend_source(parser, SOURCE_JOIN, source));
        TRY(parse_sql_join(parser, *source));
    }
    return STATUS_OK;
}

/* lateral := LATERAL VIEW [OUTER] (explode | posexplode) '(' expression ')' name [[AS] names] */
static Status parse_lateral(Parser *parser, Source *source) {
    LateralSource *lateral = &source->lateral;
    advance(parser);
    TRY(expect(parser, "VIEW"));
    lateral->is_outer = take(parser, "OUTER");
    lateral->is_outer |= token_is_among(&parser->token, " EXPLODE_OUTER POSEXPLODE_OUTER ");
    lateral->has_position = token_is_among(&parser->token, " POSEXPLODE POSEXPLODE_OUTER ");
    if (!take_any(parser, " EXPLODE POSEXPLODE EXPLODE_OUTER POSEXPLODE_OUTER "))
        return expected(parser, "explode or posexplode");
    TRY(expect(parser, "("));
    TRY(parse_inner_expression(parser, &lateral->collection));
    TRY(expect(parser, ")"));
    /* Spark takes AS for the view's name where that is left out. */
    TRY(parse_name(parser, "a name for the view", &source->alias));
    Name first = {0};
    TRY(parse_sql_alias(parser, &first));
    if (!first.text) return STATUS_OK;
    TRY(append_piece(parser, NODE_NAME, first, &lateral->names));
    return take(parser, ",") ? parse_sql_names(parser, "a name for a column", &lateral->names) : STATUS_OK;
}

/* from := aliased joins {lateral} */
Status parse_sql_from(Parser *parser, Source **source) {
    TRY(parse_aliased(parser, source));
    TRY(parse_sql_joins(parser, source));
    while (at(parser, "LATERAL")) {
        TRY(extend_source(parser, SOURCE_LATERAL, source));
        TRY(parse_lateral(parser, *source));
    }
    return STATUS_OK;
}
