/* The tokens of the Data Accelerator dialect. Its strings are in literals.c. */
#include <ctype.h>
#include <strings.h>
#include <utf8proc.h>

#include "column/decimal.h"
#include "syntax/lexer.h"

#define DIGITS "0123456789"

/* The marker that `at` starts, or NULL. It must be the first thing on its line, or the first token. */
static const char *marker_at(const char *text, uint32_t at, bool is_first) {
    const char *marker = strncasecmp(text + at, QUERY_MARKER, strlen(QUERY_MARKER)) == 0     ? QUERY_MARKER
                         : strncasecmp(text + at, STATES_MARKER, strlen(STATES_MARKER)) == 0 ? STATES_MARKER
                                                                                             : NULL;
    while (marker && at > 0 && isblank((uint8_t)text[at - 1])) at--;
    return is_first || at == 0 || text[at - 1] == '\n' || text[at - 1] == '\r' ? marker : NULL;
}

/* These comments nest. Gives 0 for one that is never closed. */
static uint32_t comment_end(const Script *script, uint32_t at) {
    for (size_t open = 0; at < script->length; at++) {
        int step = (strncmp(script->text + at, "/*", 2) == 0) - (strncmp(script->text + at, "*/", 2) == 0);
        at += step != 0;
        open += step;
        if (open == 0) return at + 1;
    }
    return 0;
}

/* Stops at a marker, and at a comment that is never closed. */
static uint32_t skip_blanks(const Lexer *lexer, uint32_t offset) {
    const char *text = lexer->script->text;
    for (uint32_t at = offset, size, end;;) {
        if (lex_is_space(lex_character(lexer, at, &size)))
            at += size;
        else if (strncmp(text + at, "--", 2) == 0 && !marker_at(text, at, offset == 0))
            at += strcspn(text + at, "\r\n");
        else if (strncmp(text + at, "/*", 2) == 0 && (end = comment_end(lexer->script, at)))
            at = end;
        else
            return at;
    }
}

Dialect script_dialect(const Script *script) {
    return marker_at(script->text, skip_blanks(&(Lexer){script}, 0), true) ? DIALECT_DATAX : DIALECT_USQL;
}

static char *in_upper_case(const Lexer *lexer, uint32_t start, uint32_t end) {
    char *word = arena_text(lexer->arena, lexer->script->text + start, end - start);
    for (char *at = word; *at; at++) *at = (char)toupper((uint8_t)*at);
    return word;
}

/* These two return an error's message, or NULL. */
static const char *read_decimal(const char *digits, Literal *literal) {
    Decimal value;
    const char *point = strchr(digits, '.');
    bool fits = decimal_parse(digits, strlen(digits), &value) == PARSE_OK &&
                value.magnitude < decimal_power_of_ten(DECIMAL_MAX_SCALE) &&
                (!point || strpbrk(point, "E") || value.scale == strlen(point + 1));
    if (!fits) return "this number has more than a decimal's 28 digits; for a double, end it with D";
    value.negative &= value.magnitude != 0;
    *literal = (Literal){TYPE_DECIMAL, {.str = decimal_pack(value)}};
    return NULL;
}

/* With no suffix, it has the first of int, bigint and decimal that holds it. */
static const char *read_whole(const char *digits, char suffix, Literal *literal) {
    const char *problem = read_decimal(digits, literal);
    if (problem) return problem;
    Decimal whole = decimal_unpack(&literal->value.str);
    TypeId type = suffix == 'Y' ? TYPE_SBYTE : suffix == 'S' ? TYPE_SHORT : suffix ? TYPE_LONG : TYPE_INT;
    if (!suffix && whole.magnitude - whole.negative > type_greatest(type)) type = TYPE_LONG;
    if (whole.magnitude - whole.negative > type_greatest(type))
        return suffix ? "this number is too large for its type" : NULL;
    *literal = (Literal){type, {.u64 = (uint64_t)(whole.negative ? -whole.magnitude : whole.magnitude)}};
    return NULL;
}

Token lex_sql_number(const Lexer *lexer, uint32_t start, bool negative) {
    const char *text = lexer->script->text;
    uint32_t whole_end = start + strspn(text + start, DIGITS), at = whole_end;
    if (text[at] == '.') at += 1 + strspn(text + at + 1, DIGITS);
    uint32_t exponent = at + 1 + (text[at] && (text[at + 1] == '+' || text[at + 1] == '-'));
    bool has_exponent = (text[at] == 'e' || text[at] == 'E') && isdigit((uint8_t)text[exponent]);
    if (has_exponent) at = exponent + strspn(text + exponent, DIGITS);
    Token token = {TOKEN_LITERAL, start, lex_word_end(lexer, at), ""};
    const char *suffix = in_upper_case(lexer, at, token.end), *problem;
    const char *digits =
        arena_printf(lexer->arena, "%s%s", negative ? "-" : "", in_upper_case(lexer, start, at));
    if (word_is_among(suffix, " D F ") || (!*suffix && has_exponent))
        problem = lex_real(digits, *suffix == 'F', &token.literal);
    else if (at == whole_end && (!*suffix || word_is_among(suffix, " L S Y ")))
        problem = read_whole(digits, *suffix, &token.literal);
    else if (!*suffix || strcmp(suffix, "BD") == 0)
        problem = read_decimal(digits, &token.literal);
    else
        return (Token){TOKEN_END};
    return problem ? lex_invalid(start, problem) : token;
}

/* Two backquotes stand for one. */
static Token lex_backquoted(const Lexer *lexer, uint32_t start) {
    const char *text = lexer->script->text;
    uint32_t close = start + 1, length = 0;
    for (; text[close] != '`' || text[close + 1] == '`'; close += 1 + (text[close] == '`'))
        if (!text[close] || text[close] == '\n') return lex_invalid(start, "this name has no closing '`'");
    char *name = arena_bytes(lexer->arena, close - start);
    for (uint32_t at = start + 1; at < close; at += 1 + (text[at] == '`')) name[length++] = text[at];
    name[length] = '\0';
    if (utf8proc_decompose((const uint8_t *)name, length, NULL, 0, 0) < 0)
        return lex_invalid(start, "the script is not valid UTF-8 here");
    return (Token){TOKEN_NAME, start, close + 1, name};
}

static Token lex_sql_symbol(const Lexer *lexer, uint32_t start) {
    /* A lone '>' is found first, so that `array<array<int>>` ends with two. */
    static const char *const symbols[] = {"<=>", "->", ">=", ">"};
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (strncmp(lexer->script->text + start, symbols[i], strlen(symbols[i])) == 0)
            return (Token){TOKEN_SYMBOL, start, start + strlen(symbols[i]), symbols[i]};
    return lex_symbol(lexer, start);
}

Token lex_sql_token(const Lexer *lexer, uint32_t offset) {
    uint32_t start = skip_blanks(lexer, offset);
    const char *text = lexer->script->text + start, *marker = marker_at(lexer->script->text, start, true);
    if (start == lexer->script->length) return (Token){TOKEN_END, offset, offset, .text = ""};
    if (marker) return (Token){TOKEN_SYMBOL, start, start + strcspn(text, "\r\n"), marker};
    if (*text == '`') return lex_backquoted(lexer, start);
    char quote = text[*text == 'r' || *text == 'R'];
    if (quote == '\'' || quote == '"') return lex_sql_text(lexer, start);
    if (isdigit((uint8_t)text[*text == '.'])) {
        Token number = lex_sql_number(lexer, start, false);
        if (number.kind != TOKEN_END) return number;
    }
    uint32_t end = lex_word_end(lexer, start);
    if (end == start) return lex_sql_symbol(lexer, start);
    return (Token){TOKEN_KEYWORD, start, end, in_upper_case(lexer, start, end)};
}
