/* Going on after an error, so that one run reports several. */
#include "syntax/parser.h"

size_t errors_add(Status *errors, Status failure) {
    Error **link = &errors->error;
    while (*link && (*link)->pos <= failure.error->pos) link = &(*link)->next;
    failure.error->next = *link;
    *link = failure.error;

    size_t count = 0;
    for (link = &errors->error; *link && count < ERROR_LIMIT; link = &(*link)->next) count++;
    status_free((Status){*link});
    *link = NULL;
    return count;
}

/* What follows an invalid token on its line cannot be cut into tokens. */
bool skip_rest_of_line(Parser *parser) {
    const char *script = parser->lexer.script->text, *rest = script + parser->token.start;
    if (strncmp(rest, "/*", 2) == 0 || strncmp(rest, "@\"", 2) == 0 || !*rest) parser->has_given_up = true;
    size_t length = strcspn(rest, "\r\n");
    parser->token.end = parser->token.start + length;
    while (length > 0 && strchr(" \t", rest[length - 1])) length--;
    return length > 0 && rest[length - 1] == ';';
}

static void note_variable(Parser *parser, Block *block) {
    Statement lost = {STATEMENT_LOST, here(parser), {parser->token.text, here(parser)}};
    lost.was_assigned = then_comes(parser, "=");
    ARENA_PUSH(parser->arena, block->statements, block->count, lost);
}

void skip_statement(Parser *parser, Block *block) {
    size_t braces = 0;
    for (bool ended = false; !ended && !parser->has_given_up; advance(parser)) {
        if (at(parser, "[")) {
            Token name = lex_quoted_name(&parser->lexer, parser->token.start);
            if (name.kind == TOKEN_NAME) parser->token = name;
        }
        /* The statements of a function's or a procedure's body would make no sense alone. */
        if (parser->token.kind == TOKEN_END || at(parser, "BEGIN")) parser->has_given_up = true;
        if (parser->token.kind == TOKEN_VARIABLE) note_variable(parser, block);
        braces += at(parser, "{") - (braces > 0 && at(parser, "}"));
        ended = parser->token.kind == TOKEN_INVALID ? skip_rest_of_line(parser) : at(parser, ";") && !braces;
    }
}
