#include "lsp/words.h"

#include <ctype.h>

#include "syntax/parser.h"

#define OPENERS " ( [ { $\" $@\" "
#define CLOSERS " ) ] } "
#define MARKERS " " QUERY_MARKER " " STATES_MARKER " "
#define SQL_CLAUSE_WORDS                                                                                    \
    " SELECT DISTINCT FROM WHERE GROUP BY HAVING ORDER LIMIT UNION INTERSECT EXCEPT JOIN ON USING LATERAL " \
    "AS AND OR NOT IN CASE WHEN THEN ELSE BETWEEN LIKE "

enum { MOST_INTERPOLATIONS = 16 };

/* An interpolated string that is being read. */
typedef struct Interpolation {
    bool is_verbatim;
    size_t depth; /* of the brackets in its hole, with the hole's own; 0 in its text */
} Interpolation;

typedef struct Reading {
    Words *words;
    uint32_t at;
    size_t open_count;
    Interpolation open[MOST_INTERPOLATIONS];
} Reading;

static void add_word(Reading *reading, Token token) {
    Words *words = reading->words;
    ARENA_PUSH(words->lexer.arena, words->items, words->count,
               (Word){token.kind, token.start, token.end, token.text, NO_WORD, NO_WORD});
    reading->at = token.end;
}

bool word_is_name(const Words *words, size_t index) {
    TokenKind kind = word_kind(words, index);
    return kind == TOKEN_NAME ||
           (kind == TOKEN_KEYWORD && words->lexer.is_sql && !word_is(words, index, SQL_CLAUSE_WORDS));
}

static bool ends_operand(const Words *words, size_t index) {
    TokenKind kind = word_kind(words, index);
    return word_is_name(words, index) || kind == TOKEN_VARIABLE || kind == TOKEN_LITERAL ||
           word_is(words, index, CLOSERS);
}

/* An unfinished name is kept as a name. Other faults cover what cannot be cut into tokens. */
static Token extend_fault(const Lexer *lexer, Token fault) {
    const char *text = lexer->script->text + fault.start;
    uint32_t start = fault.start;
    if (strncmp(text, "/*", 2) == 0 || strncmp(text, "@\"", 2) == 0)
        fault.end = lexer->script->length;
    else if (*text == '@' || *text == '`' || *text == '[')
        return (Token){*text == '@' ? TOKEN_VARIABLE : TOKEN_NAME, start, lex_word_end(lexer, start + 1), ""};
    else if (strchr("\"'\\", *text))
        fault.end = start + MAX(strcspn(text, "\r\n"), 1);
    else /* all of a word, or an assembly's long literal would be read again from each of its digits */
        fault.end = MAX(lex_word_end(lexer, start), start + 1);
    fault.end = MIN(fault.end, lexer->script->length);
    return fault;
}

/* Its text is a literal, its holes are braces, and its closing quote stands as ')'. */
static void read_interpolated(Reading *reading, Interpolation *string, bool is_format) {
    const Lexer *lexer = &reading->words->lexer;
    Token text = lex_interpolated_text(lexer, reading->at, string->is_verbatim, is_format);
    if (text.kind == TOKEN_INVALID) {
        uint32_t end = reading->at + strcspn(lexer->script->text + reading->at, "\r\n");
        add_word(reading, (Token){TOKEN_INVALID, reading->at, end, ""});
        reading->open_count--;
        return;
    }
    add_word(reading, (Token){TOKEN_INVALID, text.start, text.end, ""});
    char next = lexer->script->text[text.end];
    add_word(reading, (Token){TOKEN_SYMBOL, text.end, text.end + 1,
                              next == '"'   ? ")"
                              : next == '{' ? "{"
                                            : "}"});
    string->depth = next == '{';
    reading->open_count -= next == '"';
}

static bool read_word(Reading *reading) {
    Words *words = reading->words;
    const Lexer *lexer = &words->lexer;
    Interpolation *string = reading->open_count ? &reading->open[reading->open_count - 1] : NULL;
    if (string && (string->depth == 0 || (string->depth == 1 && word_is(words, words->count - 1, " : ")))) {
        read_interpolated(reading, string, string->depth == 1);
        return true;
    }
    Token token = lex_token(lexer, reading->at);
    if (token.kind == TOKEN_END || token.start >= lexer->script->length) return false;
    if (!lexer->is_sql && token_is(&token, "[") && !ends_operand(words, words->count - 1) &&
        lexer->script->text[token.end] != ']')
        token = lex_quoted_name(lexer, token.start);
    add_word(reading, token.kind == TOKEN_INVALID ? extend_fault(lexer, token) : token);
    size_t last = words->count - 1;
    if (token.kind != TOKEN_SYMBOL) return true;
    if (*token.text == '$' && reading->open_count < MOST_INTERPOLATIONS)
        reading->open[reading->open_count++] = (Interpolation){token.text[1] == '@'};
    else if (string)
        string->depth += word_is(words, last, OPENERS) - word_is(words, last, CLOSERS);
    return true;
}

/* Between two words, a name would be a token unless it is in a comment. */
static bool is_in_comment(const Lexer *lexer, uint32_t from, uint32_t offset) {
    char *gap = arena_text(lexer->arena, lexer->script->text + from, offset - from + (from < offset));
    if (from == offset) return false;
    gap[offset - from] = 'x';
    Lexer own = {&(Script){"", gap, offset - from + 1}, lexer->arena, lexer->is_sql};
    return lex_token(&own, 0).start != offset - from;
}

static bool is_written_name(const Word *word) {
    return word->kind == TOKEN_NAME || word->kind == TOKEN_KEYWORD || word->kind == TOKEN_VARIABLE;
}

static void insert_cursor(Words *words, size_t index, uint32_t offset) {
    ARENA_PUSH(words->lexer.arena, words->items, words->count, (Word){0});
    memmove(words->items + index + 1, words->items + index, (words->count - index - 1) * sizeof(Word));
    words->items[index] = (Word){TOKEN_NAME, offset, offset, "", NO_WORD, NO_WORD};
    words->cursor = index;
}

static void find_cursor(Words *words, uint32_t offset, bool reads_name) {
    size_t next = 0;
    while (next < words->count && words->items[next].start < offset) next++;
    const Word *before = next ? &words->items[next - 1] : NULL;
    const Word *after =
        next < words->count && words->items[next].start == offset ? &words->items[next] : NULL;
    bool touches = before && before->end >= offset;
    if (touches && is_written_name(before) &&
        (!reads_name || before->end > offset || !after || !is_written_name(after)))
        words->cursor = next - 1;
    else if (after && is_written_name(after) &&
             (reads_name || after->kind != TOKEN_KEYWORD || word_is_name(words, next)))
        words->cursor = next;
    else if (reads_name || (touches && (before->end > offset || before->kind != TOKEN_SYMBOL ||
                                        word_is(words, next - 1, MARKERS))))
        return;
    else if (!is_in_comment(&words->lexer, before ? before->end : 0, offset))
        insert_cursor(words, next, offset);
}

static void take_as_name(Words *words, size_t index) {
    Word *word = &words->items[index];
    if (word->kind != TOKEN_KEYWORD) return;
    word->kind = TOKEN_NAME;
    word->text =
        arena_text(words->lexer.arena, words->lexer.script->text + word->start, word->end - word->start);
}

Words words_read(const Script *script, uint32_t offset, bool reads_name, Arena *arena) {
    Words words = {{script, arena, script_dialect(script) == DIALECT_DATAX}, .cursor = NO_WORD};
    for (Reading reading = {&words}; read_word(&reading);) {
    }
    find_cursor(&words, offset, reads_name);
    if (words.cursor != NO_WORD) take_as_name(&words, words.cursor);
    for (size_t i = 1; words.lexer.is_sql && i < words.count; i++) {
        if (!word_is(&words, i, " . ")) continue;
        if (word_is_name(&words, i - 1)) take_as_name(&words, i - 1);
        if (i + 1 < words.count && words.items[i + 1].start == words.items[i].end)
            take_as_name(&words, i + 1);
    }
    return words;
}

static bool starts_line(const Words *words, size_t index) {
    uint32_t from = words->items[index - 1].end;
    return memchr(words->lexer.script->text + from, '\n', words->items[index].start - from) != NULL;
}

static bool starts_sql_statement(const Words *words, size_t index) {
    if (word_is(words, index, MARKERS)) return true;
    if (word_is(words, index, " OUTPUT "))
        return starts_line(words, index) && word_is_name(words, index + 1) &&
               word_is(words, index + 2, " TO , ");
    return word_is(words, index + 1, " = ") && word_is(words, index + 2, " SELECT WITH CREATEMETRIC ");
}

static bool starts_statement(const Words *words, size_t first, size_t index, bool in_case) {
    TokenKind kind = words->items[index].kind;
    if (words->lexer.is_sql) return starts_sql_statement(words, index);
    if (kind == TOKEN_VARIABLE)
        return word_is(words, index + 1, " = ") &&
               !word_is(words, index - 1, " DECLARE CONST EXTERNAL EXPORT SET ") &&
               (starts_line(words, index) || word_is(words, index + 2, " SELECT EXTRACT "));
    if (kind != TOKEN_KEYWORD) return false;
    if (word_is(words, index, " IF "))
        return !word_is(words, index + 1 + word_is(words, index + 1, " NOT "), " EXISTS ");
    if (word_is(words, index, " DROP ")) return !word_is(words, first, " ALTER ");
    if (word_is(words, index, " ELSE END ")) return !in_case;
    return word_is(
        words, index,
        " DECLARE OUTPUT CREATE INSERT USE REFERENCE DEPLOY IMPORT RAISE TRUNCATE ALTER ELSEIF RETURN ");
}

size_t words_statement_end(const Words *words, size_t first, StatementPart *part) {
    bool has_blocks = !words->lexer.is_sql, tests = has_blocks && word_is(words, first, " IF ELSEIF ");
    *part = !has_blocks                              ? PART_WHOLE
            : word_is(words, first, " ELSEIF ELSE ") ? PART_GOES_ON
            : word_is(words, first, " END ")         ? PART_CLOSES
            : tests                                  ? PART_OPENS
                                                     : PART_WHOLE;
    if (word_is(words, first, has_blocks ? " ELSE " : MARKERS)) return first + 1;
    int cases = 0, braces = 0;
    for (size_t i = first; i < words->count; i++) {
        if (i > first && starts_statement(words, first, i, cases > 0)) return i;
        if (words->items[i].kind == TOKEN_SYMBOL) {
            char symbol = *words->items[i].text;
            braces += (symbol == '{') - (symbol == '}');
            if (symbol == ';' && (braces <= 0 || !has_blocks)) return i + 1;
        } else if (has_blocks && word_is(words, i, " CASE END BEGIN THEN ")) {
            cases += word_is(words, i, " CASE ") - word_is(words, i, " END ");
            if (word_is(words, i, " BEGIN ")) *part = PART_OPENS;
            if (word_is(words, i, tests && cases == 0 ? " BEGIN THEN " : " BEGIN ")) return i + 1;
        }
    }
    return words->count;
}

static bool starts_clause(const Words *words, size_t index) {
    if (word_is(words, index, " FROM ")) return !word_is(words, index - 1, " DISTINCT ");
    if (word_is(words, index, " GROUP ")) return word_is(words, index + 1, " BY ");
    return word_is(words, index, " WHERE HAVING ");
}

void words_nest(Words *words, Span statement) {
    Word *items = words->items;
    size_t open = NO_WORD;
    bool *holds_query = ARENA_NEW(words->lexer.arena, bool, statement.end - statement.first);
    for (size_t i = statement.first; i < statement.end; i++) {
        bool closes = open != NO_WORD && word_is(words, i, CLOSERS), is_clause = starts_clause(words, i);
        if (open != NO_WORD) holds_query[open - statement.first] |= word_is(words, i, " SELECT EXTRACT ");
        for (; open != NO_WORD && (closes || (is_clause && !holds_query[open - statement.first]));
             closes = false) {
            items[open].close = i;
            open = items[open].parent;
        }
        items[i].parent = open;
        if (!word_is(words, i, OPENERS)) continue;
        items[i].close = statement.end;
        open = i;
    }
}

size_t word_after(const Words *words, size_t index) {
    size_t close = words->items[index].close;
    return close == NO_WORD ? index + 1 : close + word_is(words, close, CLOSERS);
}

static size_t opener_of(const Words *words, Span statement, size_t close) {
    size_t open = close;
    while (open > statement.first && words->items[open].close != close) open--;
    return words->items[open].close == close ? open : close;
}

/* The name before `<int, string>`, or else the '>' itself. */
static size_t before_type_arguments(const Words *words, Span statement, size_t last) {
    size_t depth = 0;
    for (size_t i = last; i > statement.first; i--) {
        if (word_is(words, i, " > >> "))
            depth += strlen(words->items[i].text);
        else if (word_is(words, i, " < ") && --depth == 0)
            return i - 1;
        else if (!word_is_name(words, i) && !word_is(words, i, " < , . ? [ ] SQL MAP ARRAY" TYPE_KEYWORDS))
            break;
    }
    return last;
}

/* The last word of what the bracket calls, indexes or fills, or else the bracket itself. */
static size_t before_bracket(const Words *words, Span statement, size_t open) {
    if (open == statement.first || word_is(words, open, " $\" $@\" ")) return open;
    size_t last = open - 1;
    if (word_is(words, last, " > >> ") && !words->lexer.is_sql)
        last = before_type_arguments(words, statement, last);
    if (word_is(words, open, " ( ") && word_is(words, last, CLOSERS)) return open; /* a cast */
    bool is_named =
        word_kind(words, last) == TOKEN_KEYWORD &&
        (word_is(words, last,
                 FUNCTION_KEYWORDS "new default checked unchecked CSHARP MAP ARRAY" TYPE_KEYWORDS) ||
         strchr(words->items[last].text, '_'));
    return is_named || ends_operand(words, last) ? last : open;
}

size_t operand_start(const Words *words, Span statement, size_t last) {
    for (size_t at = last;;) {
        if (word_is(words, at, CLOSERS)) {
            size_t open = opener_of(words, statement, at);
            at = before_bracket(words, statement, open);
            if (at == open) return open;
        } else if (at >= statement.first + 2 && word_is(words, at - 1, " . ?. :: ")) {
            at -= 2;
        } else {
            return at - (at > statement.first && word_is(words, at - 1, " new "));
        }
    }
}
