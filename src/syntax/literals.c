/* C#'s literals: numbers, chars and strings. And the strings of Spark SQL. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <utf8proc.h>

#include "column/decimal.h"
#include "syntax/lexer.h"

#define DECIMAL_DIGITS "0123456789_"
#define HEX_DIGITS "0123456789abcdefABCDEF_"

typedef struct Number {
    int base;
    bool is_real;       /* it has a fraction or an exponent */
    const char *digits; /* with no prefix, separators or suffix */
    const char *suffix; /* in lower case */
} Number;

/* Returns the end of the fraction and the exponent that may follow a whole number. */
static const char *skip_real_part(const char *at) {
    if (at[0] == '.' && isdigit((uint8_t)at[1])) at += 1 + strspn(at + 1, DECIMAL_DIGITS);
    if (at[0] != 'e' && at[0] != 'E') return at;
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    return isdigit((uint8_t)*exponent) ? exponent + strspn(exponent, DECIMAL_DIGITS) : at;
}

static const char *lowered_without_separators(const char *at, const char *end, Arena *arena) {
    char *copy = arena_bytes(arena, end - at + 1), *out = copy;
    for (; at < end; at++)
        if (*at != '_') *out++ = (char)tolower((uint8_t)*at);
    *out = '\0';
    return copy;
}

/* Returns the number's end. */
static const char *split_number(const char *text, Arena *arena, Number *number) {
    int base = strncasecmp(text, "0x", 2) == 0 ? 16 : strncasecmp(text, "0b", 2) == 0 ? 2 : 10;
    const char *digits = base == 10 ? text : text + 2;
    const char *whole_end = digits + strspn(digits, base == 16  ? HEX_DIGITS
                                                    : base == 2 ? "01_"
                                                                : DECIMAL_DIGITS);
    const char *suffix = base == 10 ? skip_real_part(whole_end) : whole_end, *end = suffix;
    while (isalnum((uint8_t)*end)) end++;
    *number = (Number){base, suffix != whole_end, lowered_without_separators(digits, suffix, arena),
                       lowered_without_separators(suffix, end, arena)};
    return end;
}

const char *lex_real(const char *digits, bool is_float, Literal *literal) {
    double value = is_float ? strtof(digits, NULL) : strtod(digits, NULL);
    *literal = (Literal){is_float ? TYPE_FLOAT : TYPE_DOUBLE, {.f64 = value}};
    return isinf(value) ? "this number is too large for its type" : NULL;
}

/* These two return an error's message, or NULL. */
static const char *read_real(const Number *number, Literal *literal) {
    if (*number->suffix == 'm') {
        Decimal value;
        if (decimal_parse(number->digits, strlen(number->digits), &value) != PARSE_OK)
            return "this number is too large for decimal";
        *literal = (Literal){TYPE_DECIMAL, {.str = decimal_pack(value)}};
        return NULL;
    }
    return lex_real(number->digits, *number->suffix == 'f', literal);
}

static const char *read_integer(const Number *number, Literal *literal) {
    bool suffix_fits = !*number->suffix || word_is_among(number->suffix, " u l ul lu ");
    if (number->is_real || !*number->digits || !suffix_fits) return "this is not a valid number";
    errno = 0;
    uint64_t value = literal->value.u64 = strtoull(number->digits, NULL, number->base);
    if (errno) return "this integer is too large, even for ulong";
    bool is_unsigned = strchr(number->suffix, 'u');
    if (!strchr(number->suffix, 'l') && value <= UINT32_MAX)
        literal->type = is_unsigned || value > INT32_MAX ? TYPE_UINT : TYPE_INT;
    else
        literal->type = is_unsigned || value > INT64_MAX ? TYPE_ULONG : TYPE_LONG;
    return NULL;
}

Token lex_number(const Lexer *lexer, uint32_t start) {
    const char *text = lexer->script->text;
    Number number;
    const char *end = split_number(text + start, lexer->arena, &number);
    Token token = {TOKEN_LITERAL, start, end - text, .text = ""};
    bool is_real =
        *number.suffix ? number.base == 10 && word_is_among(number.suffix, " f d m ") : number.is_real;
    const char *problem =
        is_real ? read_real(&number, &token.literal) : read_integer(&number, &token.literal);
    return problem ? lex_invalid(start, problem) : token;
}

/* The character that the escape at `text` stands for, or -1. */
static int32_t read_escape(const char *text, uint32_t *size) {
    static const char letters[] = "'\"\\0abfnrtv", meanings[] = "'\"\\\0\a\b\f\n\r\t\v";
    const char *letter = memchr(letters, text[1], sizeof letters - 1);
    *size = 2;
    if (letter) return meanings[letter - letters];
    if (text[1] != 'x' && text[1] != 'u' && text[1] != 'U') return -1;
    char digits[9] = "";
    size_t most = text[1] == 'U' ? 8 : 4, least = text[1] == 'x' ? 1 : most, count = 0;
    for (; count < most && isxdigit((uint8_t)text[2 + count]); count++) digits[count] = text[2 + count];
    *size += count;
    long point = strtol(digits, NULL, 16);
    return count >= least && point <= 0x10FFFF ? (int32_t)point : -1;
}

/* The offset of the quote that closes the one at `open`, or 0. */
static uint32_t find_closing_quote(const Script *script, uint32_t open, bool verbatim) {
    const char *text = script->text;
    for (uint32_t at = open + 1; at < script->length; at++) {
        if (verbatim ? text[at] == '"' && text[at + 1] == '"' : text[at] == '\\')
            at++;
        else if (text[at] == text[open])
            return at;
        else if (!verbatim && (text[at] == '\n' || text[at] == '\r'))
            break;
    }
    return 0;
}

typedef struct Text {
    char *bytes;
    size_t length, characters;
    int32_t last;
} Text;

/* Two halves of a surrogate pair become one character. */
static void append_character(Text *text, int32_t point) {
    if (text->last >> 10 == 0xD800 >> 10 && point >> 10 == 0xDC00 >> 10) {
        point = 0x10000 + ((text->last & 0x3FF) << 10 | (point & 0x3FF));
        text->length -= 3;
        text->characters--;
    }
    text->length += utf8proc_encode_char(point, (uint8_t *)text->bytes + text->length);
    text->characters++;
    text->last = point;
}

/* Gives an invalid token, or else TOKEN_END. */
static Token read_text(const Lexer *lexer, uint32_t start, uint32_t end, bool verbatim, Text *text) {
    const char *source = lexer->script->text;
    *text = (Text){.bytes = arena_bytes(lexer->arena, end - start + 1)};
    for (uint32_t at = start, size; at < end; at += size) {
        if (verbatim && source[at] == '"') at++;
        bool escaped = !verbatim && source[at] == '\\';
        int32_t point = escaped ? read_escape(source + at, &size) : lex_character(lexer, at, &size);
        if (point < 0 && escaped)
            return lex_invalid(at,
                               "this is not an escape of C#; for a backslash, write \\\\ or use @\"...\"");
        if (point < 0) return lex_invalid(at, "the script is not valid UTF-8 here");
        append_character(text, point);
    }
    return (Token){TOKEN_END};
}

Token lex_interpolated_text(const Lexer *lexer, uint32_t start, bool verbatim, bool is_format) {
    const char *source = lexer->script->text;
    uint32_t end = start;
    for (;; end++) {
        if (end >= lexer->script->length || (!verbatim && (source[end] == '\n' || source[end] == '\r')))
            return lex_invalid(start, "this literal has no closing quote");
        bool is_brace = source[end] == '{' || source[end] == '}', is_quote = source[end] == '"';
        bool is_doubled = source[end + 1] == source[end] && (is_brace ? !is_format : is_quote && verbatim);
        if (is_doubled || (!verbatim && source[end] == '\\'))
            end++;
        else if (is_brace || is_quote)
            break;
    }
    Text text;
    Token fault = read_text(lexer, start, end, verbatim, &text);
    if (fault.kind == TOKEN_INVALID) return fault;
    return (Token){TOKEN_LITERAL, start, end, "", {TYPE_STRING, {.str = str_view(text.bytes, text.length)}}};
}

/* Any escape has a meaning. An unknown one is the character after the backslash. */
static int32_t read_sql_escape(const Lexer *lexer, uint32_t at, uint32_t *size) {
    const char *text = lexer->script->text + at;
    if ((text[1] == '0' || text[1] == '1') && (text[2] & ~7) == '0' && (text[3] & ~7) == '0') {
        *size = 4;
        return (text[1] & 7) << 6 | (text[2] & 7) << 3 | (text[3] & 7);
    }
    int32_t point = text[1] && strchr("0bnrtuU", text[1]) ? read_escape(text, size) : -1;
    if (point >= 0) return point;
    if (text[1] == '%' || text[1] == '_') return lex_character(lexer, at, size); /* for LIKE */
    point = lex_character(lexer, at + 1, size);
    ++*size;
    return point == 'Z' ? 0x1A : point;
}

/* It may span lines. After an R, a backslash is itself. */
Token lex_sql_text(const Lexer *lexer, uint32_t start) {
    const char *source = lexer->script->text;
    bool raw = isalpha((uint8_t)source[start]);
    uint32_t open = start + raw, close = open + 1;
    while (close < lexer->script->length && source[close] != source[open])
        close += 1 + (!raw && source[close] == '\\');
    if (close >= lexer->script->length) return lex_invalid(start, "this literal has no closing quote");
    Text text = {.bytes = arena_bytes(lexer->arena, close - open)};
    for (uint32_t at = open + 1, size; at < close; at += size) {
        int32_t point =
            !raw && source[at] == '\\' ? read_sql_escape(lexer, at, &size) : lex_character(lexer, at, &size);
        if (point < 0) return lex_invalid(at, "the script is not valid UTF-8 here");
        append_character(&text, point);
    }
    if (utf8proc_decompose((const uint8_t *)text.bytes, text.length, NULL, 0, 0) < 0)
        return lex_invalid(start, "this string has half of a surrogate pair");
    Literal literal = {TYPE_STRING, {.str = str_view(text.bytes, text.length)}};
    return (Token){TOKEN_LITERAL, start, close + 1, "", literal};
}

Token lex_text(const Lexer *lexer, uint32_t start) {
    const char *source = lexer->script->text;
    bool verbatim = source[start] == '@';
    uint32_t open = start + verbatim, close = find_closing_quote(lexer->script, open, verbatim);
    if (!close) return lex_invalid(start, "this literal has no closing quote");
    Text text;
    Token fault = read_text(lexer, open + 1, close, verbatim, &text);
    if (fault.kind == TOKEN_INVALID) return fault;
    Literal literal = {TYPE_STRING, {.str = str_view(text.bytes, text.length)}};
    if (source[open] == '\'') {
        if (text.characters != 1 || text.last > 0xFFFF)
            return lex_invalid(start, arena_printf(lexer->arena,
                                                   "single quotes hold one char; for a string, write %s",
                                                   quote_value(text.bytes, text.length).text));
        literal = (Literal){TYPE_CHAR, {.i64 = text.last}};
    }
    return (Token){TOKEN_LITERAL, start, close + 1, "", literal};
}
