/* Scripts and their statements. */
#include "syntax/parse_catalog.h"

static bool is_system(Name variable) { return variable.text[1] == '@'; }

Status parse_own_variable(Parser *parser, Name *variable) {
    TRY(parse_variable(parser, variable));
    if (!is_system(*variable)) return STATUS_OK;
    return compile_error(variable->pos, "names that start with @@ are for system variables");
}

/* declare := DECLARE [CONST | EXTERNAL] variable [type] '=' expression */
Status parse_declare(Parser *parser, Statement *statement) {
    Declare *declare = &statement->declare;
    statement->kind = STATEMENT_DECLARE;
    declare->external = at(parser, "EXTERNAL");
    declare->constant = at(parser, "CONST");
    take_any(parser, " CONST EXTERNAL ");
    TRY(parse_own_variable(parser, &statement->variable));
    if (!at(parser, "=") && !at(parser, ";")) TRY(parse_type(parser, &declare->type));
    if (!take(parser, "=")) return expected(parser, "'=' and the variable's value");
    return parse_expression(parser, &declare->value);
}

/* set := SET system-variable '=' expression */
static Status parse_set(Parser *parser, Statement *statement) {
    statement->kind = STATEMENT_SET;
    TRY(parse_variable(parser, &statement->variable));
    if (!is_system(statement->variable))
        return status_hint(compile_error(statement->variable.pos,
                                         "SET cannot change %s: it is only for system variables",
                                         statement->variable.text),
                           "a variable gets its one value from DECLARE");
    TRY(expect(parser, "="));
    return parse_expression(parser, &statement->value);
}

/* assign := variable '=' query */
static Status parse_assign(Parser *parser, Statement *statement) {
    statement->kind = STATEMENT_ASSIGN;
    TRY(parse_own_variable(parser, &statement->variable));
    TRY(expect(parser, "="));
    return parse_query(parser, &statement->query);
}

/* output := OUTPUT source TO expression [EXPIRATION expression] [order-by] USING expression */
static Status parse_output(Parser *parser, Statement *statement) {
    Output *output = &statement->output;
    statement->kind = STATEMENT_OUTPUT;
    TRY(parse_output_source(parser, &output->source));
    TRY(expect(parser, "TO"));
    TRY(parse_expression(parser, &output->path));
    if (take(parser, "EXPIRATION")) TRY(parse_expression(parser, &output->expiration));
    TRY(parse_order_by(parser, &output->order));
    TRY(expect(parser, "USING"));
    return parse_expression(parser, &output->outputter);
}

/* raise := RAISE (ERROR | WARNING) expression */
static Status parse_raise(Parser *parser, Statement *statement) {
    statement->kind = at(parser, "ERROR") ? STATEMENT_RAISE_ERROR : STATEMENT_RAISE_WARNING;
    if (!take_any(parser, " ERROR WARNING ")) return expected(parser, "ERROR or WARNING");
    return parse_expression(parser, &statement->value);
}

/* using := USING [name '='] (type | quoted-name) */
static Status parse_using(Parser *parser, Statement *statement) {
    UsingClause *using = &statement->using;
    statement->kind = STATEMENT_USING;
    if (at(parser, "[")) parser->token = lex_quoted_name(&parser->lexer, parser->token.start);
    if (then_comes(parser, "=")) {
        TRY(parse_name(parser, "an alias", &using->alias));
        advance(parser);
    }
    return at(parser, "[") ? parse_name(parser, "a namespace or a type", &using->target)
                           : parse_type(parser, &using->target);
}

/* if := IF expression THEN block {ELSEIF expression THEN block} [ELSE block] END */
static Status parse_if(Parser *parser, Statement *statement) {
    Conditional *conditional = &statement->conditional;
    statement->kind = STATEMENT_IF;
    TRY(descend(parser));
    bool is_else;
    do {
        Branch branch = {.first_read = parser->tree->read_count};
        is_else = at(parser, "ELSE");
        advance(parser);
        if (!is_else) {
            TRY(parse_expression(parser, &branch.condition));
            TRY(expect(parser, "THEN"));
        }
        parse_block(parser, " ELSEIF ELSE END ", &branch.body);
        branch.end_read = parser->tree->read_count;
        ARENA_PUSH(parser->arena, conditional->branches, conditional->count, branch);
    } while (!is_else && token_is_among(&parser->token, " ELSEIF ELSE "));
    parser->depth--;
    return expect(parser, "END");
}

static Status refuse_statement(const Parser *parser) {
    SourcePos pos = here(parser);
    if (token_is_among(&parser->token, " SELECT EXTRACT "))
        return compile_error(pos, "a query must be assigned to a variable; write @name = %s ...",
                             parser->token.text);
    return expected(parser, "a statement");
}

static Status parse_statement(Parser *parser, Statement *statement) {
    memset(statement, 0, sizeof *statement);
    statement->pos = here(parser);
    if (at_catalog_statement(parser)) return parse_catalog_statement(parser, statement);
    if (parser->token.kind == TOKEN_VARIABLE) return parse_assign(parser, statement);
    if (take(parser, "DECLARE")) return parse_declare(parser, statement);
    if (take(parser, "SET")) return parse_set(parser, statement);
    if (take(parser, "OUTPUT")) return parse_output(parser, statement);
    if (take(parser, "RAISE")) return parse_raise(parser, statement);
    if (take(parser, "USING")) return parse_using(parser, statement);
    return at(parser, "IF") ? parse_if(parser, statement) : refuse_statement(parser);
}

/* After an error in an IF's own words, there is no telling where its blocks end. After one in a
 * change to the catalog, there is no telling what the later names mean. */
static void recover(Parser *parser, const Parser *start, Status failure, Block *block) {
    if (parser->has_given_up) { /* inside this statement, which is why it is cut short */
        status_free(failure);
        return;
    }
    bool is_if = at(start, "IF") || strcmp(in_capitals(start), "IF") == 0;
    parser->has_given_up = errors_add(&parser->errors, failure) == ERROR_LIMIT || is_if ||
                           token_is_among(&start->token, " CREATE DROP ALTER USE IMPORT REFERENCE ");
    if (parser->has_given_up) return;
    Status errors = parser->errors;
    *parser = *start;
    parser->errors = errors;
    skip_statement(parser, block);
}

/* block := {[statement] ';'} */
void parse_block(Parser *parser, const char *ends, Block *block) {
    while (!parser->has_given_up && parser->token.kind != TOKEN_END &&
           !token_is_among(&parser->token, ends)) {
        if (take(parser, ";")) continue;
        Parser start = *parser;
        Statement statement;
        Status status = parse_statement(parser, &statement);
        if (!status.error) status = expect(parser, ";");
        if (status.error)
            recover(parser, &start, status, block);
        else
            ARENA_PUSH(parser->arena, block->statements, block->count, statement);
    }
}

Status parse_script(const Script *script, Arena *arena, Tree *tree) {
    *tree = (Tree){0};
    Parser parser = {.lexer = {script, arena}, .arena = arena, .tree = tree};
    advance(&parser);
    parse_block(&parser, " ", &tree->script);
    return parser.errors;
}

Status parse_definition(const Script *text, uint32_t depth, Arena *arena, Tree *tree,
                        const Definition **definition) {
    *tree = (Tree){0};
    Parser parser = {.lexer = {text, arena}, .arena = arena, .depth = depth, .tree = tree};
    advance(&parser);
    Statement statement;
    Status status = parse_statement(&parser, &statement);
    if (!status.error && (statement.kind != STATEMENT_CREATE || parser.token.kind != TOKEN_END))
        status = compile_error(statement.pos, "this is not one definition");
    if (parser.errors.error) {
        status_free((Status){parser.errors.error->next});
        parser.errors.error->next = NULL;
    }
    *definition = statement.definition;
    return status_first(parser.errors, status);
}
