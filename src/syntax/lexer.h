/* Script text -> tokens, one at a time.
 *
 * The lexer has no state but an offset. The parser can thus look ahead freely, and can have a `[` read again
 * as a quoted name where it expects an operand. */
#pragma once

#include "column/vector.h"
#include "syntax/script.h"

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_INVALID,  /* `text` is the error's message */
    TOKEN_NAME,     /* `text` has no brackets */
    TOKEN_KEYWORD,  /* a reserved word of U-SQL or of C# */
    TOKEN_VARIABLE, /* `text` starts with @, or with @@ */
    TOKEN_SYMBOL,
    TOKEN_LITERAL, /* a number, a char or a string */
} TokenKind;

typedef struct Literal {
    TypeId type;
    Value value;
} Literal;

typedef struct Token {
    TokenKind kind;
    uint32_t start, end; /* byte offsets in the script */
    const char *text;
    Literal literal;
} Token;

typedef struct Lexer {
    const Script *script;
    Arena *arena;
    /* Spark SQL reserves no word. Every bare word is a TOKEN_KEYWORD whose `text` is in capitals, a name in
     * backquotes is a TOKEN_NAME, and a marker's line is a TOKEN_SYMBOL. */
    bool is_sql;
} Lexer;

#define QUERY_MARKER "--DataXQuery--"
#define STATES_MARKER "--DataXStates--"

/* The first token at or after `offset`. */
Token lex_token(const Lexer *lexer, uint32_t offset);
/* The name whose opening bracket is at `start`. */
Token lex_quoted_name(const Lexer *lexer, uint32_t start);

/* The text of an interpolated string from `start` to the next quote or single brace, which is the token's
 * `end`. Doubled braces stay doubled, unless the text is a hole's format, which ends at any brace. */
Token lex_interpolated_text(const Lexer *lexer, uint32_t start, bool verbatim, bool is_format);

/* Whether `word` is in a list that has a space before and after each of its words. */
bool word_is_among(const char *word, const char *list);

/* The number of Spark SQL at `start`. It is no literal if the digits only begin a name. */
Token lex_sql_number(const Lexer *lexer, uint32_t start, bool negative);

/* Between the lexer's files. */
Token lex_sql_token(const Lexer *lexer, uint32_t offset);
Token lex_sql_text(const Lexer *lexer, uint32_t start);
Token lex_symbol(const Lexer *lexer, uint32_t start);
bool lex_is_space(int32_t point);
/* The end of the letters, digits and underscores from `offset` on. */
uint32_t lex_word_end(const Lexer *lexer, uint32_t offset);
Token lex_number(const Lexer *lexer, uint32_t start);
/* Returns an error's message, or NULL. */
const char *lex_real(const char *digits, bool is_float, Literal *literal);
Token lex_text(const Lexer *lexer, uint32_t start);
Token lex_invalid(uint32_t start, const char *message);
/* The character at `offset` and its size. It is -1 for a byte that is not valid UTF-8, and at the end. */
int32_t lex_character(const Lexer *lexer, uint32_t offset, uint32_t *size);
