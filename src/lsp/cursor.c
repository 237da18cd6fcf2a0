#include "lsp/cursor.h"

static void add_vocabulary(Cursor *cursor) {
    Symbols *symbols = &cursor->analysis->symbols;
    const Words *words = &cursor->words;
    Place place = cursor->repair.place;
    size_t class = place == PLACE_FORMAT ? words->cursor - 2 : cursor->repair.first;
    Direction direction = strcmp(words->items[class].text, "Extractors") == 0 ? FOR_EXTRACTOR : FOR_OUTPUTTER;
    if (place == PLACE_RESERVED) add_after_keyword(symbols, words->items[words->cursor - 2].text);
    if (place == PLACE_FORMAT) add_formats(symbols, direction);
    if (place == PLACE_PARAMETER) add_parameters(symbols, direction, words->items[class + 2].text);
    if (place == PLACE_VALUE) add_functions_and_classes(symbols, words->lexer.is_sql);
    if (place == PLACE_VALUE || place == PLACE_NEW_NAME) add_keywords(symbols, words->lexer.is_sql);
}

/* A statement that was lost to a syntax error may define a name that belongs here. */
static bool is_answered(const Cursor *cursor, Effort effort) {
    const Analysis *analysis = cursor->analysis;
    if (!analysis->has_reached_probe) return false;
    if (effort >= EFFORT_STATEMENTS || !analysis->has_lost_statement) return true;
    return cursor->repair.place == PLACE_MEMBER && analysis->symbols.count && !analysis->has_lost_source;
}

void look_at_cursor(const Request *request, bool reads_name, Cursor *cursor) {
    *cursor = (Cursor){document_script(request->document)};
    cursor->words = words_read(&cursor->script, request->offset, reads_name, request->arena);
    if (cursor->words.cursor == NO_WORD) return;
    cursor->word = &cursor->words.items[cursor->words.cursor];
    /* The last check's rowsets do not lead back to where their columns are defined. */
    const Checked *checked = reads_name ? &(Checked){0} : &request->document->checked;
    for (Effort effort = EFFORT_PROBE; effort <= EFFORT_NO_LAMBDAS; effort++) {
        cursor->repair = repair_script(&cursor->words, checked, effort);
        bool binds = cursor->repair.place < PLACE_NEW_NAME;
        cursor->analysis =
            binds ? analyse(request, &cursor->repair)
                  : arena_copy(request->arena,
                               &(Analysis){.has_reached_probe = true, .symbols = {request->arena}},
                               sizeof(Analysis));
        buffer_free(&cursor->repair.draft.text);
        if (is_answered(cursor, effort)) break;
    }
    add_vocabulary(cursor);
}

const char *spelling_of(const Cursor *cursor, const char *name) {
    Lexer lexer = cursor->words.lexer;
    lexer.script = &(Script){"", name, strlen(name)};
    Token token = lex_token(&lexer, 0);
    bool is_word = token.kind == TOKEN_NAME || token.kind == TOKEN_VARIABLE ||
                   (lexer.is_sql && token.kind == TOKEN_KEYWORD);
    if ((is_word && token.start == 0 && !name[token.end] && *name != '`') ||
        (!lexer.is_sql && (*name == '@' || strstr(name, ".@"))))
        return name;
    const char *quotes = lexer.is_sql ? "``" : "[]";
    char *quoted = arena_zeroed(lexer.arena, 2 * strlen(name) + 3), *out = quoted;
    *out++ = quotes[0];
    for (; *name; name++) {
        if (*name == quotes[1]) *out++ = *name;
        *out++ = *name;
    }
    *out = quotes[1];
    return quoted;
}
