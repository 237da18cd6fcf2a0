/* What FROM reads: variables, derived tables, VALUES, joins, APPLY, PIVOT and UNPIVOT. */
#include "syntax/operator_tree.h"
#include "syntax/parse_catalog.h"

enum { CELL_LIMIT = 1000000 };

static Status parse_joins(Parser *parser, Source **source);

Source *make_source(Parser *parser, SourceKind kind, SourcePos pos) {
    Source *source = ARENA_NEW(parser->arena, Source, 1);
    source->kind = kind;
    source->pos = pos;
    source->depth = parser->depth;
    return source;
}

/* values := VALUES row {',' row}        row := '(' expressions ')' */
Status parse_values(Parser *parser, ValuesSource *values) {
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
        if (values->cells.count > CELL_LIMIT)
            return compile_error(pos, "this VALUES has more than the limit of 1,000,000 cells");
        values->width = width;
        values->rows++;
    } while (take(parser, ","));
    return STATUS_OK;
}

/* columns := '(' name [type] {',' name [type]} ')' */
static Status parse_column_names(Parser *parser, Source *source) {
    ValuesSource *values = &source->values;
    bool explodes = source->kind == SOURCE_EXPLODE;
    SourcePos pos = here(parser);
    size_t count = 0;
    if (!take(parser, "(")) return expected(parser, "the names of the columns, as in AS T(a, b)");
    do {
        ColumnDefinition column = {0};
        TRY(parse_name(parser, "a column's name", &column.name));
        if (explodes && !token_is_among(&parser->token, " , ) ")) TRY(parse_type(parser, &column.type));
        ARENA_PUSH(parser->arena, values->columns, count, column);
    } while (take(parser, ","));
    TRY(expect(parser, ")"));
    if (explodes) values->width = count;
    if (count == values->width) return STATUS_OK;
    return compile_error(pos, "the number of names is %zu, but of values in a row %zu", count, values->width);
}

/* Only a variable or an object can do without an alias, and a join has none. */
static Status parse_alias(Parser *parser, Source *source) {
    if (source->kind == SOURCE_JOIN || source->alias.text) return STATUS_OK;
    if (take(parser, "AS")) {
        TRY(parse_name(parser, "an alias", &source->alias));
        bool names_columns = source->kind == SOURCE_VALUES || source->kind == SOURCE_APPLY_VALUES ||
                             source->kind == SOURCE_EXPLODE;
        return names_columns ? parse_column_names(parser, source) : STATUS_OK;
    }
    if (source->kind != SOURCE_VARIABLE && source->kind != SOURCE_OBJECT)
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
    if (!at(parser, "(") && parser->token.kind != TOKEN_VARIABLE && !at_object(parser)) {
        *source = make_source(parser, SOURCE_QUERY, pos);
        return parse_query(parser, &(*source)->query);
    }
    TRY(parse_unaliased(parser, source));
    Source *first = *source;
    if (first->kind == SOURCE_OBJECT && first->object->is_call && !first->alias.text &&
        (token_is_among(&parser->token, " UNION INTERSECT EXCEPT ORDER ") ||
         (at(parser, "OUTER") && then_comes(parser, "UNION")))) {
        Query *call = make_query(parser, QUERY_CALL, first->pos);
        call->call = first->object;
        *first = (Source){SOURCE_QUERY, first->pos, .query = call};
    }
    if (first->kind == SOURCE_QUERY && !first->alias.text && !at(parser, "AS")) {
        first->query = make_nested_query(parser, first->pos, first->query);
        return parse_rest_of_query(parser, &first->query);
    }
    TRY(parse_alias(parser, first));
    return parse_joins(parser, source);
}

/* unaliased := variable | use | '(' (values | query | source) ')' */
static Status parse_unaliased(Parser *parser, Source **source) {
    SourcePos pos = here(parser);
    if (take(parser, "(")) {
        TRY(descend(parser));
        TRY(parse_inside_parentheses(parser, pos, source));
        parser->depth--;
        return expect(parser, ")");
    }
    if (at(parser, "EXTERNAL")) return azure_only(pos, "FROM EXTERNAL, a query on a data source,");
    if (at_name(parser) || at_object(parser)) {
        *source = make_source(parser, SOURCE_OBJECT, pos);
        return parse_object_use(parser, "a table's name", &(*source)->object);
    }
    if (parser->token.kind != TOKEN_VARIABLE) return expected_name(parser, "a rowset, such as @name");
    *source = make_source(parser, SOURCE_VARIABLE, pos);
    ARENA_PUSH(parser->arena, parser->tree->reads, parser->tree->read_count, parser->token.text);
    return parse_variable(parser, &(*source)->variable);
}

/* pivot := PIVOT '(' aggregate FOR column IN '(' expression AS name {',' expression AS name} ')' ')' */
static Status parse_pivot(Parser *parser, PivotSource *pivot) {
    TRY(expect(parser, "("));
    TRY(parse_inner_expression(parser, &pivot->aggregate));
    if (pivot->aggregate->kind != NODE_AGGREGATE || pivot->aggregate->clauses->distinct)
        return compile_error(pivot->aggregate->pos,
                             "PIVOT takes one aggregate, with no DISTINCT and no OVER");
    TRY(expect(parser, "FOR"));
    TRY(parse_unary(parser, &pivot->column));
    TRY(expect(parser, "IN"));
    TRY(expect(parser, "("));
    do {
        SelectItem item = {here(parser)};
        TRY(parse_inner_expression(parser, &item.value));
        if (!take(parser, "AS")) return expected(parser, "AS and a name for this value's column");
        TRY(parse_name(parser, "a name for the column", &item.name));
        ARENA_PUSH(parser->arena, pivot->values, pivot->count, item);
    } while (take(parser, ","));
    return STATUS_OK;
}

/* unpivot := UNPIVOT [(INCLUDE | EXCLUDE) NULLS] '(' name FOR name IN '(' expressions ')' ')' */
static Status parse_unpivot(Parser *parser, UnpivotSource *unpivot) {
    unpivot->includes_nulls = at(parser, "INCLUDE");
    if (take_any(parser, " INCLUDE EXCLUDE ")) TRY(expect(parser, "NULLS"));
    TRY(expect(parser, "("));
    TRY(parse_name(parser, "a name for the column of values", &unpivot->value));
    TRY(expect(parser, "FOR"));
    TRY(parse_name(parser, "a name for the column of keys", &unpivot->key));
    TRY(expect(parser, "IN"));
    TRY(expect(parser, "("));
    return parse_expressions(parser, &unpivot->columns);
}

/* Makes a source that works on `*source`, and takes its place. */
Status extend_source(Parser *parser, SourceKind kind, Source **source) {
    Source *made = make_source(parser, kind, here(parser));
    made->left = *source;
    made->height = made->left->height + 1;
    *source = made;
    return check_nesting(made->height, made->pos);
}

/* pivots := {(pivot | unpivot) alias} */
static Status parse_pivots(Parser *parser, Source **source) {
    while (token_is_among(&parser->token, " PIVOT UNPIVOT ")) {
        TRY(extend_source(parser, at(parser, "PIVOT") ? SOURCE_PIVOT : SOURCE_UNPIVOT, source));
        Source *made = *source;
        advance(parser);
        TRY(made->kind == SOURCE_PIVOT ? parse_pivot(parser, &made->pivot)
                                       : parse_unpivot(parser, &made->unpivot));
        TRY(expect(parser, ")"));
        TRY(expect(parser, ")"));
        TRY(parse_alias(parser, made));
    }
    return STATUS_OK;
}

/* apply := (CROSS | OUTER) APPLY (EXPLODE '(' expression ')' | values) alias | (CROSS | OUTER) APPLY applier
 */
static Status parse_apply(Parser *parser, Source *source) {
    source->values.is_outer = at(parser, "OUTER");
    advance(parser);
    advance(parser);
    if (take(parser, "VALUES")) {
        source->kind = SOURCE_APPLY_VALUES;
        TRY(parse_values(parser, &source->values));
    } else if (take(parser, "EXPLODE")) {
        TRY(expect(parser, "("));
        TRY(append_expression(parser, &source->values.cells));
        TRY(expect(parser, ")"));
    } else if (token_is_among(&parser->token, " USING new ") ||
               (at_name(parser) && !at_lower_case_keyword(parser))) {
        return parse_applier(parser, source->values.is_outer, source);
    } else {
        return expected(parser, "EXPLODE(...) or VALUES, with no parentheses around it");
    }
    return parse_alias(parser, source);
}

#define SPREAD_HINTS " SERIAL PAIR BROADCASTLEFT BROADCASTRIGHT FULLCROSS "
#define METHOD_HINTS " MERGE HASH LOOP INDEXLOOKUP "

/* join-words := (CROSS | [INNER | [LEFT | RIGHT | FULL] [OUTER]]) hints JOIN
 *             | [LEFT | RIGHT] hints (SEMIJOIN | ANTISEMIJOIN) */
static Status parse_join_words(Parser *parser, JoinSource *join) {
    join->keeps[0] = token_is_among(&parser->token, " LEFT FULL OUTER ");
    join->keeps[1] = token_is_among(&parser->token, " RIGHT FULL ");
    bool pairs = take_any(parser, " CROSS INNER ");
    if (!pairs) {
        pairs = take(parser, "FULL");
        if (!pairs) take_any(parser, " LEFT RIGHT ");
        pairs |= take(parser, "OUTER");
    }
    take_any(parser, SPREAD_HINTS);
    take_any(parser, METHOD_HINTS);
    if (pairs || !token_is_among(&parser->token, " SEMIJOIN ANTISEMIJOIN ")) return expect(parser, "JOIN");
    join->kind = at(parser, "SEMIJOIN") ? JOIN_SEMI : JOIN_ANTISEMI;
    join->keeps[0] = !join->keeps[1];
    advance(parser);
    return STATUS_OK;
}

/* join := join-words unaliased alias pivots [ON expression] */
static Status parse_join(Parser *parser, Source *source) {
    JoinSource *join = &source->join;
    bool is_cross = at(parser, "CROSS");
    TRY(parse_join_words(parser, join));
    TRY(parse_unaliased(parser, &join->right));
    TRY(parse_alias(parser, join->right));
    TRY(parse_pivots(parser, &join->right));
    source->height = MAX(source->height, join->right->height + 1);
    TRY(check_nesting(source->height, source->pos));
    if (is_cross) return STATUS_OK;
    TRY(expect(parser, "ON"));
    return parse_expression(parser, &join->condition);
}

static bool at_join(const Parser *parser) {
    if (at(parser, "OUTER")) return !then_comes(parser, "UNION");
    return token_is_among(
        &parser->token, " JOIN SEMIJOIN ANTISEMIJOIN INNER LEFT RIGHT FULL CROSS" SPREAD_HINTS METHOD_HINTS);
}

/* joins := pivots {(join | apply) pivots} */
static Status parse_joins(Parser *parser, Source **source) {
    TRY(parse_pivots(parser, source));
    while (at_join(parser)) {
        bool applies = token_is_among(&parser->token, " CROSS OUTER ") && then_comes(parser, "APPLY");
        TRY(extend_source(parser, applies ? SOURCE_EXPLODE : SOURCE_JOIN, source));
        TRY(applies ? parse_apply(parser, *source) : parse_join(parser, *source));
        TRY(parse_pivots(parser, source));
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
    if ((*source)->kind < SOURCE_VALUES) return STATUS_OK;
    return compile_error((*source)->pos,
                         "expected a rowset variable, a table, a view, a call, or a query in parentheses");
}
