/* What the dialect refuses by name, and what to say about any other token that it does not expect. */
#include "syntax/sql_parser.h"

#define OF_A_STREAM "belongs to a running stream; aggregate over the whole input instead"
#define UNSUPPORTED "is not supported"

/* One of `words`, and then one of `sequels`, if there are any. */
static const struct Refusal {
    const char *words, *sequels, *verdict;
} refusals[] = {
    {" " STATES_MARKER " ", NULL, OF_A_STREAM},
    {" CREATE ", " TABLE ", OF_A_STREAM},
    {" WITH ", " UPSERT ", OF_A_STREAM},
    {" PROCESSRULES PROCESSALERTS PROCESSAGGREGATERULES PROCESSAGGREGATEALERTS ", " ( ",
     "cannot run: its rules are kept in the portal, not in the script; write them as WHERE"},
    {" PIVOT UNPIVOT ROLLUP CUBE TABLESAMPLE ", " ( ", UNSUPPORTED},
    {" WITH ", " ROLLUP CUBE RECURSIVE ", UNSUPPORTED},
    {" GROUPING ", " SETS ", UNSUPPORTED},
    {" SORT CLUSTER DISTRIBUTE ", " BY ", UNSUPPORTED},
    {" NATURAL ", " JOIN INNER LEFT RIGHT FULL ", UNSUPPORTED "; write USING"},
    {" IGNORE ", " NULLS ", UNSUPPORTED},
};

static const char *spelling(const Parser *parser, const Token *token) {
    if (token->kind == TOKEN_SYMBOL) return token->text;
    return arena_text(parser->arena, parser->lexer.script->text + token->start, token->end - token->start);
}

Status check_not_refused(const Parser *parser) {
    for (const struct Refusal *refusal = refusals; refusal < refusals + COUNT_OF(refusals); refusal++) {
        if (!token_is_among(&parser->token, refusal->words)) continue;
        Token next = token_after(parser, &parser->token);
        if (refusal->sequels && !token_is_among(&next, refusal->sequels)) continue;
        bool is_phrase = refusal->sequels && next.kind == TOKEN_KEYWORD;
        return compile_error(here(parser), "%s%s%s %s", spelling(parser, &parser->token),
                             is_phrase ? " " : "", is_phrase ? spelling(parser, &next) : "",
                             refusal->verdict);
    }
    return STATUS_OK;
}

Error *sql_mistake(const Parser *parser, const char *what) {
    const Token *token = &parser->token;
    SourcePos pos = here(parser);
    Status refusal = check_not_refused(parser);
    if (refusal.error) return refusal.error;
    if (token->kind == TOKEN_INVALID) return compile_error(pos, "%s", token->text).error;
    if (at(parser, "->")) return no_support(pos, "a lambda").error;
    if (token_is_among(token, " OFFSET WINDOW "))
        return compile_error(pos, "the %s clause " UNSUPPORTED, token->text).error;
    if (token->kind == TOKEN_END)
        return compile_error(pos, "expected %s, but the script ends here", what).error;
    if (token->kind == TOKEN_LITERAL)
        return compile_error(pos, "expected %s, but found a %s", what,
                             at_string(parser) ? "string" : "number")
            .error;
    return compile_error(pos, "expected %s, but found '%s'", what, spelling(parser, token)).error;
}
