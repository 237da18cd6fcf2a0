/* PROCESS, REDUCE and COMBINE, and the clauses that they share with appliers and extractors. */
#include "syntax/operator_tree.h"

typedef enum Suffix { NO_SUFFIX, DIRECTION, ANY_TYPE, NEEDED_TYPE, ONE_OUTPUT, OUTPUTS } Suffix;

/* outputs := '(' name {',' name} ')' */
static Status parse_outputs(Parser *parser, bool takes_several, ColumnUse *use) {
    if (!take(parser, "(")) return STATUS_OK;
    do {
        Name output;
        TRY(parse_name(parser, "the name of an output column", &output));
        ARENA_PUSH(parser->arena, use->outputs, use->output_count, output);
    } while (takes_several && take(parser, ","));
    return expect(parser, ")");
}

/* use := [(name | variable) '.'] name [ASC | DESC | type | outputs] */
static Status parse_use(Parser *parser, Suffix suffix, ColumnUse *use) {
    if (suffix != NEEDED_TYPE && (at_name(parser) || parser->token.kind == TOKEN_VARIABLE) &&
        then_comes(parser, ".")) {
        use->qualifier = take_text(parser);
        advance(parser);
    }
    TRY(parse_name(parser, "a column's name", &use->name));
    if (suffix == DIRECTION) {
        use->descending = at(parser, "DESC");
        take_any(parser, " ASC DESC ");
    }
    if (suffix == NEEDED_TYPE ||
        (suffix == ANY_TYPE && !token_is_among(&parser->token, " , ; SORTED READONLY REQUIRED USING ")))
        return parse_type(parser, &use->type);
    return suffix >= ONE_OUTPUT ? parse_outputs(parser, suffix == OUTPUTS, use) : STATUS_OK;
}

static Status parse_uses(Parser *parser, Suffix suffix, ColumnUses *uses) {
    do {
        ColumnUse use = {0};
        TRY(parse_use(parser, suffix, &use));
        ARENA_PUSH(parser->arena, uses->items, uses->count, use);
    } while (take(parser, ","));
    return STATUS_OK;
}

static bool take_clause(Parser *parser, const char *word, ColumnUses *uses) {
    if (at(parser, word)) uses->pos = here(parser);
    return take(parser, word);
}

/* sorted := SORTED BY uses */
static Status parse_sorted_by(Parser *parser, UserOperator *op) {
    if (!take_clause(parser, "SORTED", &op->sorted_by)) return STATUS_OK;
    TRY(expect(parser, "BY"));
    return parse_uses(parser, DIRECTION, &op->sorted_by);
}

/* required := REQUIRED ('*' | NONE | uses) */
static Status parse_required(Parser *parser, UserOperator *op) {
    if (!take_clause(parser, "REQUIRED", &op->required) || take(parser, "NONE")) return STATUS_OK;
    op->required.has_star = take(parser, "*");
    return op->required.has_star ? STATUS_OK : parse_uses(parser, OUTPUTS, &op->required);
}

/* promises := [READONLY ('*' | uses)] [required] */
static Status parse_promises(Parser *parser, UserOperator *op) {
    if (take_clause(parser, "READONLY", &op->read_only)) {
        op->read_only.has_star = take(parser, "*");
        if (!op->read_only.has_star) TRY(parse_uses(parser, ONE_OUTPUT, &op->read_only));
    }
    return parse_required(parser, op);
}

/* input := source [AS name] [PRESORT uses] */
static Status parse_input(Parser *parser, UserOperator *op, int side) {
    TRY(parse_output_source(parser, &op->inputs[side]));
    Source *source = op->inputs[side];
    if (take(parser, "AS")) TRY(parse_name(parser, "an alias", &source->alias));
    bool has_name =
        source->kind == SOURCE_VARIABLE || (source->kind == SOURCE_OBJECT && !source->object->is_call);
    if (op->kind == OPERATOR_COMBINER && !has_name && !source->alias.text)
        return expected(parser, "AS and an alias for this input of COMBINE");
    if (op->kind == OPERATOR_PROCESSOR || !take_clause(parser, "PRESORT", &op->presort[side]))
        return STATUS_OK;
    return parse_uses(parser, DIRECTION, &op->presort[side]);
}

static UserOperator *make_operator(Parser *parser, OperatorKind kind) {
    return arena_copy(parser->arena, &(UserOperator){kind}, sizeof(UserOperator));
}

bool at_operator_query(const Parser *parser) {
    return token_is_among(&parser->token, " PROCESS REDUCE COMBINE ");
}

/* query := (PROCESS input | REDUCE input (ALL | ON uses) | COMBINE input WITH input ON expression)
 *          PRODUCE uses [sorted] promises USING expression */
Status parse_operator_query(Parser *parser, UserOperator **out) {
    UserOperator *op = *out = make_operator(parser, at(parser, "PROCESS")  ? OPERATOR_PROCESSOR
                                                    : at(parser, "REDUCE") ? OPERATOR_REDUCER
                                                                           : OPERATOR_COMBINER);
    advance(parser);
    TRY(parse_input(parser, op, 0));
    if (op->kind == OPERATOR_REDUCER && !take(parser, "ALL")) {
        if (!take_clause(parser, "ON", &op->keys)) return expected(parser, "ON and the keys, or ALL");
        TRY(parse_uses(parser, NO_SUFFIX, &op->keys));
    }
    if (op->kind == OPERATOR_COMBINER) {
        TRY(expect(parser, "WITH"));
        TRY(parse_input(parser, op, 1));
        TRY(expect(parser, "ON"));
        TRY(parse_expression(parser, &op->condition));
    }
    TRY(expect(parser, "PRODUCE"));
    TRY(parse_uses(parser, ANY_TYPE, &op->produce));
    if (op->kind != OPERATOR_PROCESSOR) TRY(parse_sorted_by(parser, op));
    TRY(parse_promises(parser, op));
    TRY(expect(parser, "USING"));
    return parse_expression(parser, &op->instance);
}

Status parse_extract_clauses(Parser *parser, UserOperator **out) {
    *out = make_operator(parser, OPERATOR_EXTRACTOR);
    TRY(parse_sorted_by(parser, *out));
    return parse_required(parser, *out);
}

/* applier := [USING] expression AS name '(' uses ')' promises */
Status parse_applier(Parser *parser, bool is_outer, Source *source) {
    UserOperator *op = source->applier = make_operator(parser, OPERATOR_APPLIER);
    source->kind = SOURCE_APPLIER;
    op->is_outer = is_outer;
    take(parser, "USING");
    TRY(parse_expression(parser, &op->instance));
    if (!take(parser, "AS")) return expected(parser, "AS and the applier's columns, as in AS T(a int)");
    TRY(parse_name(parser, "an alias", &source->alias));
    TRY(expect(parser, "("));
    TRY(parse_uses(parser, NEEDED_TYPE, &op->produce));
    TRY(expect(parser, ")"));
    return parse_promises(parser, op);
}
