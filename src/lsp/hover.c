/* The one symbol that the cursor points at: what it is, and where it is defined. */
#include "column/shape.h"
#include "lsp/cursor.h"

/* Of symbols with one name, what follows the word tells which is meant. */
static const Symbol *find_used(const Cursor *cursor) {
    const Words *words = &cursor->words;
    const Symbols *symbols = &cursor->analysis->symbols;
    const Symbol *found = NULL;
    bool is_called = word_is(words, words->cursor + 1, " ( "),
         has_dot = word_is(words, words->cursor + 1, " . ");
    for (size_t i = 0; i < symbols->count; i++) {
        const Symbol *symbol = &symbols->items[i];
        if (symbol->kind == SYMBOL_KEYWORD ||
            !same_name(words->lexer.is_sql, symbol->name, cursor->word->text))
            continue;
        if ((is_called && symbol->kind == SYMBOL_FUNCTION) || (has_dot && symbol->kind == SYMBOL_ALIAS))
            return symbol;
        if (!found && (symbol->kind != SYMBOL_FUNCTION || !words->lexer.is_sql)) found = symbol;
    }
    return found;
}

/* What the word itself defines, as the whole script is bound. */
static bool find_defined(const Request *request, Cursor *cursor, Symbol *symbol) {
    const Analysis *whole = cursor->analysis = analyse(request, NULL);
    SourcePos pos = cursor->word->start + 1;
    for (size_t i = 0; i < whole->variable_count; i++) {
        if (whole->variables[i]->name.pos != pos || whole->variables[i]->has_failed) continue;
        *symbol = symbol_of_variable(request->arena, whole->variables[i], whole->flow);
        return true;
    }
    for (const Naming *naming = whole->namings; naming && naming < whole->namings + whole->naming_count;
         naming++) {
        if (naming->pos != pos || strcmp(naming->column.name, cursor->word->text) != 0) continue;
        *symbol = symbol_of_column(request->arena, naming->column, whole->flow);
        symbol->pos = pos;
        return true;
    }
    return false;
}

static bool find_symbol(const Request *request, Cursor *cursor, Symbol *symbol) {
    look_at_cursor(request, true, cursor);
    if (!cursor->analysis) return false;
    const Symbol *used = find_used(cursor);
    if (used) *symbol = *used;
    return used || find_defined(request, cursor, symbol);
}

/* A long struct's name is cut short, so its fields are listed as a rowset's columns are. */
static void describe(const Cursor *cursor, const Symbol *symbol, Buffer *text) {
    Symbols parts = {cursor->words.lexer.arena};
    if (symbol->type.id == TYPE_STRUCT) add_fields(&parts, symbol->type);
    for (size_t i = 0; i < symbol->column_count; i++)
        add_symbol(&parts, symbol_of_column(parts.arena, symbol->columns[i], cursor->words.lexer.is_sql));
    const char *detail = symbol->type.id == TYPE_STRUCT ? "struct" : symbol->detail;
    buffer_printf(text, "%s%s%s%s", symbol->name, detail ? " " : "", detail ? detail : "",
                  parts.count ? " (" : "");
    for (size_t i = 0; i < parts.count; i++)
        buffer_printf(text, "\n    %s %s%s", spelling_of(cursor, parts.items[i].name), parts.items[i].detail,
                      i + 1 < parts.count ? "," : "\n)");
}

json_t *find_hover(const Request *request) {
    Cursor cursor;
    Symbol symbol;
    if (!find_symbol(request, &cursor, &symbol) || (!symbol.detail && !symbol.column_count)) return NULL;
    Buffer text = {0};
    if (request->shows_markdown) buffer_printf(&text, "```\n");
    describe(&cursor, &symbol, &text);
    if (symbol.note) buffer_printf(&text, "\n%s %s", cursor.words.lexer.is_sql ? "--" : "//", symbol.note);
    if (request->shows_markdown) buffer_printf(&text, "\n```");
    json_t *hover =
        json_pack("{s{ssso}so}", "contents", "kind", request->shows_markdown ? "markdown" : "plaintext",
                  "value", json_of_text(text.bytes), "range",
                  document_range(request->document, cursor.word->start, cursor.word->end));
    buffer_free(&text);
    return hover;
}

json_t *find_definition_place(const Request *request) {
    Cursor cursor;
    Symbol symbol;
    if (!find_symbol(request, &cursor, &symbol)) return NULL;
    SourcePos pos =
        symbol.rel ? analysis_column_origin(cursor.analysis, symbol.rel, symbol.index) : symbol.pos;
    if (pos) pos = analysis_origin(cursor.analysis, pos);
    return pos ? json_pack("{ssso}", "uri", request->document->uri, "range",
                           document_token_range(request->document, pos, request->arena))
               : NULL;
}
