/* What makes a query of others: set operators and SAMPLE. */
#include "syntax/sql_parser.h"

static Status parse_share(Parser *parser, Sample *sample) {
    TRY(expect(parser, "("));
    TRY(parse_inner_expression(parser, sample->kind == SAMPLE_ANY ? &sample->rows : &sample->share));
    if (sample->kind == SAMPLE_DISTINCT) {
        TRY(expect(parser, ","));
        TRY(parse_inner_expression(parser, &sample->rows));
    }
    return expect(parser, ")");
}

/* sampler := (ANY '(' n ')' | UNIFORM '(' p ')' | ON expressions (UNIVERSE '(' p ')' | DISTINCT '(' p ',' n
 * ')')) [WITH WEIGHT AS name] */
Status parse_sampler(Parser *parser, Sample *sample) {
    sample->pos = here(parser);
    if (take(parser, "ON")) {
        TRY(parse_expressions(parser, &sample->keys));
        sample->kind = at(parser, "UNIVERSE") ? SAMPLE_UNIVERSE : SAMPLE_DISTINCT;
        if (!take_any(parser, " UNIVERSE DISTINCT ")) return expected(parser, "UNIVERSE or DISTINCT");
    } else {
        sample->kind = at(parser, "ANY") ? SAMPLE_ANY : SAMPLE_UNIFORM;
        if (!take_any(parser, " ANY UNIFORM ")) return expected(parser, "ANY, UNIFORM or ON");
    }
    TRY(parse_share(parser, sample));
    if (!at(parser, "WITH") || !then_comes(parser, "WEIGHT")) return STATUS_OK;
    if (sample->kind == SAMPLE_ANY) return compile_error(here(parser), "SAMPLE ANY has no weight");
    advance(parser);
    advance(parser);
    TRY(expect(parser, "AS"));
    return parse_name(parser, "a name for the weight", &sample->weight);
}

/* No hint changes a result, so only the parentheses matter. */
Status skip_hints(Parser *parser) {
    TRY(expect(parser, "("));
    for (size_t open = 1; open > 0; advance(parser)) {
        if (at(parser, "[")) parser->token = lex_quoted_name(&parser->lexer, parser->token.start);
        if (parser->token.kind == TOKEN_END || parser->token.kind == TOKEN_INVALID || at(parser, ";"))
            return expected(parser, "')'");
        open += at(parser, "(") - at(parser, ")");
    }
    return STATUS_OK;
}

static Status skip_disjoint(Parser *parser) {
    if (in_sql(parser) || !take(parser, "WITH")) return STATUS_OK;
    TRY(expect(parser, "DISJOINT"));
    return skip_hints(parser);
}

/* by-name := BY NAME [ON '(' (name {',' name} [',' '*'] | '*') ')'] */
static Status parse_by_name(Parser *parser, SetOperator *set) {
    set->by_name = !in_sql(parser) && take(parser, "BY");
    if (!set->by_name) return STATUS_OK;
    TRY(expect(parser, "NAME"));
    if (!take(parser, "ON")) return STATUS_OK;
    TRY(expect(parser, "("));
    do {
        set->has_star = take(parser, "*");
        if (set->has_star) break;
        Name name;
        TRY(parse_name(parser, "a column's name", &name));
        ARENA_PUSH(parser->arena, set->names, set->name_count, name);
    } while (take(parser, ","));
    return expect(parser, ")");
}

/* set-operator := (UNION | INTERSECT | EXCEPT) [DISTINCT | ALL] [by-name] | OUTER UNION [ALL] by-name */
static Status parse_set_operator(Parser *parser, ChainLink *link) {
    SetOperator *set = &link->set;
    set->is_outer = take(parser, "OUTER");
    link->kind = at(parser, "UNION") ? LINK_UNION : at(parser, "EXCEPT") ? LINK_EXCEPT : LINK_INTERSECT;
    set->word = take_text(parser).text;
    if (set->is_outer && at(parser, "DISTINCT"))
        return compile_error(here(parser), "OUTER UNION keeps all rows, and takes no DISTINCT");
    set->distinct = !set->is_outer && !at(parser, "ALL");
    take_any(parser, " DISTINCT ALL ");
    TRY(parse_by_name(parser, set));
    if (set->is_outer && !set->has_star && !set->name_count)
        return compile_error(link->pos, "OUTER UNION needs BY NAME ON (*), or ON and the shared columns");
    return STATUS_OK;
}

static bool at_link(const Parser *parser, bool only_intersect) {
    if (only_intersect) return at(parser, "INTERSECT");
    if (in_sql(parser)) return token_is_among(&parser->token, " UNION EXCEPT INTERSECT ");
    return token_is_among(&parser->token, " UNION EXCEPT INTERSECT SAMPLE ") ||
           (at(parser, "OUTER") && then_comes(parser, "UNION"));
}

/* link := SAMPLE sampler | INTERSECT ... operand
 *       | set-operator [disjoint] operand {INTERSECT ... operand} [disjoint] */
static Status parse_link(Parser *parser, ChainLink *link) {
    *link = (ChainLink){LINK_SAMPLE, here(parser)};
    if (take(parser, "SAMPLE")) return parse_sampler(parser, &link->sample);
    TRY(parse_set_operator(parser, link));
    if (link->kind == LINK_UNION) TRY(skip_disjoint(parser));
    TRY(in_sql(parser) ? parse_sql_term(parser, &link->operand)
                       : parse_query_operand(parser, &link->operand));
    if (link->kind != LINK_INTERSECT) TRY(parse_chain(parser, true, &link->operand));
    return link->kind == LINK_UNION ? skip_disjoint(parser) : STATUS_OK;
}

/* chain := operand {link} */
Status parse_chain(Parser *parser, bool only_intersect, Query **query) {
    if (!at_link(parser, only_intersect)) return STATUS_OK;
    Query *made = make_query(parser, QUERY_CHAIN, here(parser));
    Chain *chain = &made->chain;
    chain->first = *query;
    *query = made;
    while (at_link(parser, only_intersect)) {
        ChainLink link;
        TRY(parse_link(parser, &link));
        ARENA_PUSH(parser->arena, chain->links, chain->count, link);
    }
    return STATUS_OK;
}
