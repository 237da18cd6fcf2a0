/* The symbols at the cursor, as completion items. */
#include <ctype.h>

#include "lsp/cursor.h"

enum { BRIEF_SCHEMA = 100 }; /* bytes, about */
enum { MOST_SCHEMAS = 200 }; /* the latest rowsets come first, and a long script has thousands */

static const char *brief_schema(const Cursor *cursor, const Symbol *symbol) {
    Arena *arena = cursor->words.lexer.arena;
    Buffer text = {0};
    size_t i = 0;
    for (; i < symbol->column_count && text.size < BRIEF_SCHEMA; i++) {
        Symbol column = symbol_of_column(arena, symbol->columns[i], cursor->words.lexer.is_sql);
        buffer_printf(&text, "%s%s %s", i ? ", " : "", column.name, column.detail);
    }
    const char *schema = arena_printf(arena, "(%s%s)", text.bytes, i < symbol->column_count ? ", ..." : "");
    buffer_free(&text);
    return schema;
}

/* An editor puts a label in place of the letters before the cursor. Anything else takes an edit. */
static bool is_plain_word(const Cursor *cursor, uint32_t offset) {
    const char *text = cursor->script.text;
    for (uint32_t at = cursor->word->start; at < offset; at++)
        if (!isalnum((uint8_t)text[at]) && text[at] != '_') return false;
    return cursor->word->end == offset;
}

static json_t *completion_item(const Cursor *cursor, const Symbol *symbol, size_t order, json_t *range,
                               bool is_plain) {
    Arena *arena = cursor->words.lexer.arena;
    bool is_own = symbol->kind == SYMBOL_COLUMN || symbol->kind == SYMBOL_ROWSET ||
                  symbol->kind == SYMBOL_ALIAS || symbol->kind == SYMBOL_CONTAINER;
    const char *text = is_own ? spelling_of(cursor, symbol->name) : symbol->name;
    const char *detail =
        symbol->column_count && order < MOST_SCHEMAS ? brief_schema(cursor, symbol) : symbol->detail;
    json_t *item = json_pack("{sosiss}", "label", json_of_text(symbol->name), "kind", symbol->kind,
                             "sortText", arena_printf(arena, "%05zu", order));
    char first = cursor->script.text[cursor->word->start];
    if (first == '[' || first == '`')
        json_object_set_new(item, "filterText",
                            json_of_text(arena_printf(arena, "%c%s", first, symbol->name)));
    if (symbol->qualifier) text = arena_printf(arena, "%s.%s", spelling_of(cursor, symbol->qualifier), text);
    if (cursor->repair.place == PLACE_PARAMETER && !word_is(&cursor->words, cursor->words.cursor + 1, " : "))
        text = arena_printf(arena, "%s: ", text);
    if (!is_plain || text != symbol->name)
        json_object_set_new(item, "textEdit",
                            json_pack("{sOso}", "range", range, "newText", json_of_text(text)));
    if (detail) json_object_set_new(item, "detail", json_of_text(detail));
    if (symbol->note) json_object_set_new(item, "documentation", json_of_text(symbol->note));
    return item;
}

json_t *find_completions(const Request *request) {
    Cursor cursor;
    look_at_cursor(request, false, &cursor);
    json_t *items = json_array();
    if (cursor.analysis) {
        json_t *range = document_range(request->document, cursor.word->start, cursor.word->end);
        const Symbols *symbols = &cursor.analysis->symbols;
        bool is_plain = is_plain_word(&cursor, request->offset);
        for (size_t i = 0; i < symbols->count; i++)
            json_array_append_new(items, completion_item(&cursor, &symbols->items[i], i, range, is_plain));
        json_decref(range);
    }
    return json_pack("{sbso}", "isIncomplete", false, "items", items);
}
