/* A script that may be half written, as tokens with their brackets and statements. Nothing here fails. */
#pragma once

#include "syntax/lexer.h"

#define NO_WORD SIZE_MAX

typedef struct Word {
    TokenKind kind; /* TOKEN_NAME for a bare word of Spark SQL that cannot be a keyword where it stands */
    uint32_t start, end;
    const char *text;
    size_t parent; /* the bracket that it is in, or NO_WORD. These two are set only by words_nest */
    size_t close;  /* of an opening bracket: its partner, or else the word before which that is missing */
} Word;

/* From `first` up to `end`, which is not in it. */
typedef struct Span {
    size_t first, end;
} Span;

typedef struct Words {
    Lexer lexer;
    size_t count;
    Word *items;
    /* The name that is being written, which may be empty. NO_WORD in a comment or a literal. */
    size_t cursor;
} Words;

/* With `reads_name`, the cursor's word is the one that a reader points at, and is never empty. */
Words words_read(const Script *script, uint32_t offset, bool reads_name, Arena *arena);

/* Whether it is one of these keywords or symbols. False for any index past the end, NO_WORD included. */
static inline bool word_is(const Words *words, size_t index, const char *list) {
    if (index >= words->count) return false;
    const Word *word = &words->items[index];
    return (word->kind == TOKEN_KEYWORD || word->kind == TOKEN_SYMBOL) && word_is_among(word->text, list);
}

static inline TokenKind word_kind(const Words *words, size_t index) {
    return index < words->count ? words->items[index].kind : TOKEN_END;
}

/* A name, or a word of Spark SQL that no clause starts with. */
bool word_is_name(const Words *words, size_t index);

typedef enum StatementPart {
    PART_WHOLE,
    PART_OPENS,   /* IF ... THEN, or a definition up to its BEGIN */
    PART_GOES_ON, /* ELSEIF ... THEN, or ELSE */
    PART_CLOSES,  /* END */
} StatementPart;

/* The statement that starts at `first` ends after its ';', or where the next one plainly starts. */
size_t words_statement_end(const Words *words, size_t first, StatementPart *part);

/* Pairs the brackets of one statement. A clause's first word ends those that were left open before it. */
void words_nest(Words *words, Span statement);
/* The next word in the same brackets, or the end of those. */
size_t word_after(const Words *words, size_t index);
/* The first word of the operand that ends with `last`, such as `new T(1).a[2].F()`. */
size_t operand_start(const Words *words, Span statement, size_t last);
