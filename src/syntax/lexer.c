#include "syntax/lexer.h"

#include <ctype.h>
#include <utf8proc.h>

enum { NAME_LIMIT = 128 }; /* characters */

/* Every word of three or more capitals is reserved too. */
static const char reserved_words[] =
    " AS BY DO IF IN IS ON OR TO abstract as base bool break byte case catch char checked class const "
    "continue"
    " decimal default delegate do double else enum event explicit extern false finally fixed float for "
    "foreach"
    " goto if implicit in int interface internal is lock long namespace new null object operator out override"
    " params private protected public readonly ref return sbyte sealed short sizeof stackalloc static string"
    " struct switch this throw true try typeof uint ulong unchecked unsafe ushort using virtual void volatile"
    " while ";

/* The longer ones come first. Some are here only so that the parser can say what to write instead. */
static const char *const symbols[] = {"==", "!=", "<=", ">=", "<<", ">>", "&&", "||", "??", "?.",
                                      "=>", "::", "<>", "--", "(",  ")",  ",",  ";",  ".",  "[",
                                      "]",  "{",  "}",  "+",  "-",  "*",  "/",  "%",  "<",  ">",
                                      "=",  "!",  "~",  "&",  "|",  "^",  "?",  ":"};

bool word_is_among(const char *word, const char *list) {
    for (const char *at = list + 1; *word && (at = strchr(at, *word)); at++) {
        if (at[-1] != ' ') continue;
        size_t same = 1;
        while (word[same] && word[same] == at[same]) same++;
        if (!word[same] && at[same] == ' ') return true;
    }
    return false;
}

Token lex_invalid(uint32_t start, const char *message) {
    return (Token){TOKEN_INVALID, start, start, .text = message};
}

int32_t lex_character(const Lexer *lexer, uint32_t offset, uint32_t *size) {
    const Script *script = lexer->script;
    int32_t point = (uint8_t)script->text[offset];
    *size = 1;
    if (point < 0x80 && offset < script->length) return point;
    ssize_t read = utf8proc_iterate((const uint8_t *)script->text + offset, script->length - offset, &point);
    *size = MAX(read, 1);
    return read > 0 ? point : -1;
}

/* A byte order mark counts, as joining two scripts leaves one in the middle. */
bool lex_is_space(int32_t point) {
    if (point < 0x80) return point >= 0 && isspace(point);
    utf8proc_category_t category = utf8proc_category(point);
    return point == 0x85 || point == 0xFEFF ||
           (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

static bool starts_name(int32_t point) {
    if (point < 0x80) return point == '_' || ((point | 0x20) >= 'a' && (point | 0x20) <= 'z');
    utf8proc_category_t category = utf8proc_category(point);
    return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
           category == UTF8PROC_CATEGORY_NL;
}

static bool continues_name(int32_t point) {
    if (point < 0x80) return starts_name(point) || (point >= '0' && point <= '9');
    utf8proc_category_t category = utf8proc_category(point);
    return starts_name(point) || category == UTF8PROC_CATEGORY_ND || category == UTF8PROC_CATEGORY_PC ||
           category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC ||
           category == UTF8PROC_CATEGORY_CF;
}

uint32_t lex_word_end(const Lexer *lexer, uint32_t offset) {
    for (uint32_t size; continues_name(lex_character(lexer, offset, &size));) offset += size;
    return offset;
}

/* Stops at a comment that is never closed. */
static uint32_t skip_blanks(const Lexer *lexer, uint32_t at) {
    const char *text = lexer->script->text;
    size_t length = lexer->script->length;
    for (uint32_t size;;) {
        if (lex_is_space(lex_character(lexer, at, &size))) {
            at += size;
        } else if (text[at] == '/' && text[at + 1] == '/') {
            while (at < length && text[at] != '\n' && text[at] != '\r') at++;
        } else if (text[at] == '/' && text[at + 1] == '*') {
            const char *close = memmem(text + at + 2, length - at - 2, "*/", 2);
            if (!close) return at;
            at = close + 2 - text;
        } else {
            return at;
        }
    }
}

static bool is_reserved(const char *word) {
    size_t capitals = 0;
    while (word[capitals] >= 'A' && word[capitals] <= 'Z') capitals++;
    return (capitals >= 3 && !word[capitals]) || word_is_among(word, reserved_words);
}

static Token name_too_long(const Lexer *lexer, uint32_t start) {
    return lex_invalid(
        start, arena_printf(lexer->arena, "this name is longer than the limit of %d characters", NAME_LIMIT));
}

/* A name, a reserved word or a variable. */
static Token lex_word(const Lexer *lexer, uint32_t start) {
    const char *text = lexer->script->text + start;
    uint32_t signs = text[0] != '@' ? 0 : text[1] != '@' ? 1 : 2, end = start + signs, size;
    if (!starts_name(lex_character(lexer, end, &size))) return lex_invalid(start, "a name must follow '@'");
    for (int count = 0; continues_name(lex_character(lexer, end, &size)); end += size)
        if (++count > NAME_LIMIT) return name_too_long(lexer, start);
    const char *word = arena_text(lexer->arena, text, end - start);
    TokenKind kind = signs ? TOKEN_VARIABLE : is_reserved(word) ? TOKEN_KEYWORD : TOKEN_NAME;
    return (Token){kind, start, end, .text = word};
}

Token lex_quoted_name(const Lexer *lexer, uint32_t start) {
    const char *text = lexer->script->text;
    char name[4 * NAME_LIMIT];
    uint32_t at = start + 1, length = 0, size;
    for (int count = 0; text[at] != ']' || text[at + 1] == ']'; at += size) {
        if (text[at] == ']') at++;
        if (!text[at] || text[at] == '\n') return lex_invalid(start, "this quoted name has no closing ']'");
        if (lex_character(lexer, at, &size) < 0) return lex_invalid(at, "the script is not valid UTF-8 here");
        if (++count > NAME_LIMIT) return name_too_long(lexer, start);
        memcpy(name + length, text + at, size);
        length += size;
    }
    if (!length) return lex_invalid(start, "a quoted name cannot be empty");
    return (Token){TOKEN_NAME, start, at + 1, .text = arena_text(lexer->arena, name, length)};
}

Token lex_symbol(const Lexer *lexer, uint32_t start) {
    const char *text = lexer->script->text + start;
    if (text[0] == '/' && text[1] == '*') return lex_invalid(start, "this comment has no closing '*/'");
    if (text[0] == '?' && text[1] == '.' && isdigit((uint8_t)text[2])) /* as in `c ?.5 : 1` */
        return (Token){TOKEN_SYMBOL, start, start + 1, .text = "?"};
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        const char *symbol = symbols[i];
        if (text[0] == symbol[0] && (!symbol[1] || text[1] == symbol[1]))
            return (Token){TOKEN_SYMBOL, start, start + strlen(symbol), .text = symbol};
    }
    uint32_t size;
    int32_t point = lex_character(lexer, start, &size);
    if (point < 0) return lex_invalid(start, "the script is not valid UTF-8 here");
    return lex_invalid(start, arena_printf(lexer->arena, "unexpected character %s (U+%04X)",
                                           quote_value(text, size).text, (unsigned)point));
}

Token lex_token(const Lexer *lexer, uint32_t offset) {
    if (lexer->is_sql) return lex_sql_token(lexer, offset);
    uint32_t start = skip_blanks(lexer, offset), size;
    const char *text = lexer->script->text + start;
    /* The end is placed after the last token, where whatever is missing belongs. */
    if (start == lexer->script->length) return (Token){TOKEN_END, offset, offset, .text = ""};
    if (strncmp(text, "$\"", 2) == 0) return (Token){TOKEN_SYMBOL, start, start + 2, .text = "$\""};
    if (strncmp(text, "$@\"", 3) == 0 || strncmp(text, "@$\"", 3) == 0)
        return (Token){TOKEN_SYMBOL, start, start + 3, .text = "$@\""};
    if (text[0] == '"' || text[0] == '\'' || (text[0] == '@' && text[1] == '"'))
        return lex_text(lexer, start);
    if (isdigit((uint8_t)text[text[0] == '.'])) return lex_number(lexer, start);
    if (text[0] == '@' || starts_name(lex_character(lexer, start, &size))) return lex_word(lexer, start);
    return lex_symbol(lexer, start);
}
