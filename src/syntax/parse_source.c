/* What FROM reads: variables, derived tables, VALUES and joins. */
#include "syntax/parser.h"

static Status parse_joins(Parser *parser, Source **source);

static Source *make_source(Parser *parser, SourceKind kind, SourcePos pos) {
    Source *source = ARENA_NEW(parser->arena, Source, 1);
    source->kind = kind;
    source->pos = pos;
    return source;
}

/* values := VALUES row {',' row}        row := '(' expressions ')' */
static Status parse_values(Parser *parser, ValuesSource *values) {
    do {
        SourcePos pos = here(parser);
        size_t before = values->cells.count;
        TRY(expect(parser, "("));
        TRY(parse_expressions(parser, &values->cells));
        TRY(expect(parser, ")"));
        size_t width = values->cells.count - before;
        if (before && width != values->width)
            return compile_error(pos, "the number of values is %zu in this row, but %zu in the first", width,
                                 values->width);
        values->width = width;
    } while (take(parser, ","));
    return STATUS_OK;
}

/* '(' name {',' name} ')' */
static Status parse_column_names(Parser *parser, ValuesSource *values) {
    SourcePos pos = here(parser);
    size_t count = 0;
    if (!take(parser, "(")) return expected(parser, "the names of the columns, as in AS T(a, b)");
    do {
        Name name;
        TRY(parse_name(parser, "a column's name", &name));
        ARENA_PUSH(parser->arena, values->names, count, name);
    } while (take(parser, ","));
    TRY(expect(parser, ")"));
    if (count == values->width) return STATUS_OK;
    return compile_error(pos, "the number of names is %zu, but of values in a row %zu", count, values->width);
}

/* Only a variable can do without an alias, and a join has none. */
static Status parse_alias(Parser *parser, Source *source) {
    if (source->kind == SOURCE_JOIN || source->alias.text) return STATUS_OK;
    if (take(parser, "AS")) {
        TRY(parse_name(parser, "an alias", &source->alias));
        return source->kind == SOURCE_VALUES ? parse_column_names(parser, &source->values) : STATUS_OK;
    }
    if (source->kind != SOURCE_VARIABLE)
        return expected(parser, "AS and an alias for what is in parentheses");
    return at_name(parser) ? expected(parser, "AS before an alias") : STATUS_OK;
}

static Status parse_unaliased(Parser *parser, Source **source);

/* A first operand in parentheses may start a query or a join. Only what follows it tells which. */
static Status parse_inside_parentheses(Parser *parser, SourcePos pos, Source **source) {
    if (take(parser, "VALUES")) {
        *source = make_source(parser, SOURCE_VALUES, pos);
        return parse_values(parser, &(*source)->values);
    }
    if (!at(parser, "(") && parser->token.kind != TOKEN_VARIABLE) {
        *source = make_source(parser, SOURCE_QUERY, pos);
        return parse_query(parser, &(*source)->query);
    }
    TRY(parse_unaliased(parser, source));
    Source *first = *source;
    if (first->kind == SOURCE_QUERY && !first->alias.text && !at(parser, "AS")) {
        first->query = make_nested_query(parser, first->pos, first->query);
        return parse_rest_of_query(parser, &first->query);
    }
    TRY(parse_alias(parser, first));
    return parse_joins(parser, source);
}

/* unaliased := variable | '(' (values | query | source) ')' */
static Status parse_unaliased(Parser *parser, Source **source) {
    SourcePos pos = here(parser);
    if (take(parser, "(")) {
        TRY(descend(parser));
        TRY(parse_inside_parentheses(parser, pos, source));
        parser->depth--;
        return expect(parser, ")");
    }
    if (at_name(parser) || at(parser, "EXTERNAL"))
        return status_hint(
            compile_error(pos, "tables, views and functions of the catalog are not supported yet"),
            "the name of a rowset variable starts with @");
    if (parser->token.kind != TOKEN_VARIABLE) return expected(parser, "a rowset, such as @name");
    *source = make_source(parser, SOURCE_VARIABLE, pos);
    return parse_variable(parser, &(*source)->variable);
}

/* join-words := (CROSS | [INNER | [LEFT | RIGHT | FULL] [OUTER]]) hints JOIN */
static Status parse_join_words(Parser *parser, JoinSource *join) {
    join->keeps_unmatched[0] = token_is_among(&parser->token, " LEFT FULL OUTER ");
    join->keeps_unmatched[1] = token_is_among(&parser->token, " RIGHT FULL ");
    if (!take_any(parser, " CROSS INNER ")) {
        take_any(parser, " LEFT RIGHT FULL ");
        take(parser, "OUTER");
    }
    take_any(parser, " SERIAL PAIR BROADCASTLEFT BROADCASTRIGHT FULLCROSS ");
    take_any(parser, " MERGE HASH LOOP INDEXLOOKUP ");
    return expect(parser, "JOIN");
}

static bool at_join(const Parser *parser) {
    if (at(parser, "OUTER")) return !then_comes(parser, "UNION");
    return token_is_among(&parser->token, " JOIN INNER LEFT RIGHT FULL CROSS SERIAL PAIR BROADCASTLEFT"
                                          " BROADCASTRIGHT FULLCROSS MERGE HASH LOOP INDEXLOOKUP ");
}

/* joins := {join-words unaliased alias [ON expression]} */
static Status parse_joins(Parser *parser, Source **source) {
    while (at_join(parser)) {
        Source *made = make_source(parser, SOURCE_JOIN, here(parser));
        JoinSource *join = &made->join;
        bool is_cross = at(parser, "CROSS");
        join->sides[0] = *source;
        TRY(parse_join_words(parser, join));
        TRY(parse_unaliased(parser, &join->sides[1]));
        TRY(parse_alias(parser, join->sides[1]));
        if (!is_cross) {
            TRY(expect(parser, "ON"));
            TRY(parse_expression(parser, &join->condition));
        }
        made->height = 1 + MAX(join->sides[0]->height, join->sides[1]->height);
        TRY(check_nesting(made->height, made->pos));
        *source = made;
    }
    return STATUS_OK;
}

/* source := unaliased alias joins */
Status parse_source(Parser *parser, Source **source) {
    TRY(parse_unaliased(parser, source));
    TRY(parse_alias(parser, *source));
    return parse_joins(parser, source);
}

Status parse_output_source(Parser *parser, Source **source) {
    TRY(parse_unaliased(parser, source));
    if ((*source)->kind == SOURCE_VARIABLE || (*source)->kind == SOURCE_QUERY) return STATUS_OK;
    return compile_error((*source)->pos, "OUTPUT takes a rowset variable, or a query in parentheses");
}
