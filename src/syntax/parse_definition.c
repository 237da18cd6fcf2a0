/* The catalog's statements, but for those on tables. */
#include <ctype.h>
#include <strings.h>

#include "column/bytes.h"
#include "syntax/parse_catalog.h"

#define SCOPED_NOUNS " VIEW FUNCTION PROCEDURE TYPE PACKAGE ASSEMBLY "

static const char *const noun_words[] = {"DATABASE",  "SCHEMA", "VIEW",    "FUNCTION",
                                         "PROCEDURE", "TYPE",   "PACKAGE", "ASSEMBLY"};
const char *const noun_names[] = {"database",  "schema", "view",    "function",
                                  "procedure", "type",   "package", "assembly"};

static Definition *start_definition(Parser *parser, StatementKind kind, Statement *statement) {
    statement->kind = kind;
    statement->definition = ARENA_NEW(parser->arena, Definition, 1);
    statement->definition->pos = statement->pos;
    return statement->definition;
}

static Status refuse_azure(const Parser *parser, SourcePos pos) {
    if (at(parser, "CREDENTIAL")) return azure_only(pos, "a CREDENTIAL");
    if (at(parser, "DATA")) return azure_only(pos, "a DATA SOURCE");
    return at(parser, "EXTERNAL") ? azure_only(pos, "an EXTERNAL TABLE") : STATUS_OK;
}

static Status parse_noun(Parser *parser, Definition *definition) {
    TRY(refuse_azure(parser, definition->pos));
    for (definition->noun = 0; definition->noun < COUNT_OF(noun_words); definition->noun++)
        if (take(parser, noun_words[definition->noun])) return STATUS_OK;
    return expected(parser, "DATABASE, SCHEMA, TABLE, VIEW, FUNCTION, PROCEDURE, TYPE, PACKAGE or ASSEMBLY");
}

static Status parse_defined_name(Parser *parser, Definition *definition) {
    if (parser->token.kind == TOKEN_VARIABLE)
        return compile_error(here(parser),
                             "%s is a script-scoped name: only DECLARE makes one, and it lasts "
                             "to the end of the script",
                             parser->token.text);
    TRY(parse_object_name(parser, "a name", &definition->name));
    if (definition->noun > NOUN_SCHEMA || definition->name.count == 1) return STATUS_OK;
    if (definition->noun == NOUN_DATABASE) return other_account(definition->name.pos);
    return status_hint(compile_error(definition->name.pos, "a schema's name has only one part here"),
                       "choose its database with USE DATABASE first");
}

/* The lexer takes no number of this length. */
static Status parse_hex_bytes(Parser *parser, FileSource *file) {
    const char *digits = parser->lexer.script->text + parser->token.start + 2;
    size_t count = strspn(digits, "0123456789abcdefABCDEF");
    if (count == 0 || count % 2 || isalnum((uint8_t)digits[count]))
        return compile_error(file->pos, "the bytes of a file are written with two hexadecimal digits each");
    char *bytes = arena_bytes(parser->arena, count / 2);
    hex_read(digits, count / 2, bytes);
    file->bytes = bytes;
    file->size = count / 2;
    parser->token.end = parser->token.start + 2 + count;
    advance(parser);
    return STATUS_OK;
}

/* file := (hex-bytes | expression) [AS expression] */
static Status parse_file(Parser *parser, bool may_rename, Definition *definition) {
    FileSource file = {here(parser)};
    bool is_hex = strncasecmp(parser->lexer.script->text + parser->token.start, "0x", 2) == 0;
    TRY(is_hex ? parse_hex_bytes(parser, &file) : parse_expression(parser, &file.path));
    if (may_rename && take(parser, "AS")) TRY(parse_expression(parser, &file.name));
    ARENA_PUSH(parser->arena, definition->files, definition->file_count, file);
    return STATUS_OK;
}

/* assembly := FROM file [WITH (ADDITIONAL FILES | ADDITIONAL_FILES) '=' '(' file {',' file} ')'] */
static Status parse_assembly(Parser *parser, Definition *definition) {
    TRY(expect(parser, "FROM"));
    TRY(parse_file(parser, false, definition));
    if (!take(parser, "WITH")) return STATUS_OK;
    if (strcmp(parser->token.text, "ADDITIONAL_FILES") == 0)
        advance(parser);
    else if (!take(parser, "ADDITIONAL") || !take(parser, "FILES"))
        return expected(parser, "ADDITIONAL FILES");
    TRY(expect(parser, "="));
    TRY(expect(parser, "("));
    do TRY(parse_file(parser, true, definition));
    while (take(parser, ","));
    return expect(parser, ")");
}

/* create := CREATE noun guard object-name [assembly | code] | DECLARE noun variable (assembly | code) */
static Status parse_create(Parser *parser, bool is_scoped, Statement *statement) {
    Definition *definition = start_definition(parser, STATEMENT_CREATE, statement);
    TRY(parse_noun(parser, definition));
    if (is_scoped) {
        TRY(parse_scoped_name(parser, &definition->name));
        statement->variable = (Name){definition->name.parts[0], definition->name.pos};
    } else {
        TRY(parse_guard(parser, true, &definition->is_guarded));
        TRY(parse_defined_name(parser, definition));
    }
    if (definition->noun == NOUN_ASSEMBLY) return parse_assembly(parser, definition);
    return definition->noun > NOUN_SCHEMA ? parse_code(parser, definition) : STATUS_OK;
}

/* drop := DROP noun guard object-name */
static Status parse_drop(Parser *parser, Statement *statement) {
    Definition *definition = start_definition(parser, STATEMENT_DROP, statement);
    TRY(parse_noun(parser, definition));
    TRY(parse_guard(parser, false, &definition->is_guarded));
    return parse_defined_name(parser, definition);
}

/* use := USE [DATABASE | SCHEMA] name */
static Status parse_use(Parser *parser, Statement *statement) {
    Definition *definition = start_definition(parser, STATEMENT_USE, statement);
    definition->noun = at(parser, "SCHEMA") ? NOUN_SCHEMA : NOUN_DATABASE;
    take_any(parser, " DATABASE SCHEMA ");
    return parse_defined_name(parser, definition);
}

/* reference := (REFERENCE | EXPORT) [SYSTEM] ASSEMBLY object-name */
static Status parse_reference(Parser *parser, StatementKind kind, Statement *statement) {
    Definition *definition = start_definition(parser, kind, statement);
    definition->noun = take(parser, "SYSTEM") ? NOUN_SYSTEM_ASSEMBLY : NOUN_ASSEMBLY;
    TRY(expect(parser, "ASSEMBLY"));
    if (parser->token.kind == TOKEN_VARIABLE && definition->noun == NOUN_ASSEMBLY)
        return parse_scoped_name(parser, &definition->name);
    return parse_object_name(parser, "an assembly's name", &definition->name);
}

/* export := EXPORT (reference | [CONST] variable [type] '=' expression) */
static Status parse_export(Parser *parser, Statement *statement) {
    if (!parser->in_package) return compile_error(statement->pos, "EXPORT can stand only in a package");
    if (token_is_among(&parser->token, " SYSTEM ASSEMBLY "))
        return parse_reference(parser, STATEMENT_EXPORT_ASSEMBLY, statement);
    statement->declare.exported = true;
    return at(parser, "EXTERNAL") ? expected(parser, "a variable") : parse_declare(parser, statement);
}

/* deploy := DEPLOY RESOURCE expression {',' expression} */
static Status parse_deploy(Parser *parser, Statement *statement) {
    Definition *definition = start_definition(parser, STATEMENT_DEPLOY, statement);
    TRY(expect(parser, "RESOURCE"));
    do TRY(parse_file(parser, false, definition));
    while (take(parser, ","));
    return STATUS_OK;
}

static CallStatement *start_call(Parser *parser, StatementKind kind, Statement *statement) {
    statement->kind = kind;
    return statement->call = ARENA_NEW(parser->arena, CallStatement, 1);
}

/* import := IMPORT PACKAGE use [AS name] */
static Status parse_import(Parser *parser, Statement *statement) {
    CallStatement *call = start_call(parser, STATEMENT_IMPORT, statement);
    TRY(expect(parser, "PACKAGE"));
    TRY(parse_object_use(parser, "a package's name", &call->use));
    return take(parser, "AS") ? parse_name(parser, "an alias", &call->alias) : STATUS_OK;
}

static Status parse_call(Parser *parser, const char *what, CallStatement *call) {
    TRY(parse_object_use(parser, what, &call->use));
    return call->use->is_call ? STATUS_OK : expected(parser, "'(' and the arguments");
}

/* results := '(' variable {',' variable} ')' '=' use */
static Status parse_results(Parser *parser, Statement *statement) {
    CallStatement *call = start_call(parser, STATEMENT_ASSIGN_RESULTS, statement);
    do {
        Name target;
        TRY(parse_own_variable(parser, &target));
        ARENA_PUSH(parser->arena, call->targets, call->target_count, target);
    } while (take(parser, ","));
    TRY(expect(parser, ")"));
    TRY(expect(parser, "="));
    return parse_call(parser, "the call of a function", call);
}

static Status refuse_change(Parser *parser, SourcePos pos) {
    if (at(parser, "RENAME"))
        return status_hint(compile_error(pos, "RENAME is not supported"),
                           "copy the table with CREATE TABLE ... AS, and drop the old one");
    if (!take(parser, "ALTER"))
        return status_hint(
            compile_error(pos, "U-SQL has no %s", parser->token.text),
            "read the table into a rowset, TRUNCATE TABLE, and INSERT the rows as they should be");
    TRY(refuse_azure(parser, pos));
    return status_hint(expected(parser, "TABLE"), "to change any other object, DROP it and CREATE it again");
}

bool at_catalog_statement(const Parser *parser) {
    Token next = token_after(parser, &parser->token);
    if (at(parser, "DECLARE")) return token_is_among(&next, SCOPED_NOUNS);
    if (at(parser, "(")) return next.kind == TOKEN_VARIABLE;
    if (at_object(parser)) return at(parser, "[") || token_is_among(&next, " ( . ");
    return token_is_among(&parser->token,
                          " CREATE DROP ALTER TRUNCATE INSERT UPDATE DELETE MERGE RENAME USE REFERENCE "
                          "DEPLOY IMPORT EXPORT ");
}

Status parse_catalog_statement(Parser *parser, Statement *statement) {
    if (at_table_statement(parser)) return parse_table_statement(parser, statement);
    if (at(parser, "INSERT")) return parse_insert(parser, statement);
    if (take(parser, "CREATE")) return parse_create(parser, false, statement);
    if (take(parser, "DECLARE")) return parse_create(parser, true, statement);
    if (take(parser, "DROP")) return parse_drop(parser, statement);
    if (take(parser, "USE")) return parse_use(parser, statement);
    if (take(parser, "REFERENCE")) return parse_reference(parser, STATEMENT_REFERENCE, statement);
    if (take(parser, "EXPORT")) return parse_export(parser, statement);
    if (take(parser, "DEPLOY")) return parse_deploy(parser, statement);
    if (take(parser, "IMPORT")) return parse_import(parser, statement);
    if (take(parser, "(")) return parse_results(parser, statement);
    if (!at_object(parser)) return refuse_change(parser, statement->pos);
    return parse_call(parser, "a procedure's name", start_call(parser, STATEMENT_CALL, statement));
}
