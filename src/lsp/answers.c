#include "lsp/answers.h"

#include "column/shape.h"
#include "lsp/analysis.h"
#include "lsp/samples.h"
#include "lsp/transport.h"

enum { SEVERITY_ERROR = 1, SEVERITY_WARNING = 2 };
enum { BRIEF_SCHEMA = 100 }; /* bytes, about */

/* The token at a place, or nothing at the start if there is no place. */
static json_t *range_of_token(const Request *request, SourcePos pos) {
    Script script = document_script(request->document);
    Lexer lexer = {&script, request->arena, script_dialect(&script) == DIALECT_DATAX};
    uint32_t start = MIN(pos ? pos - 1 : 0, script.length);
    Token token = script.text[start] == '[' && !lexer.is_sql ? lex_quoted_name(&lexer, start)
                                                             : lex_token(&lexer, start);
    uint32_t end = token.start == start ? token.end : start;
    if (token.kind == TOKEN_INVALID) end = start + strcspn(script.text + start, "\r\n");
    return document_range(request->document, start, pos ? end : start);
}

static json_t *diagnostic(const Request *request, SourcePos pos, int severity, const char *message) {
    return json_pack("{sosissso}", "range", range_of_token(request, pos), "severity", severity, "source",
                     "usql-mpi", "message", json_of_text(message));
}

/* A name that a sample of the files lacks may be in the rest of them. */
static json_t *diagnostic_of_error(const Analysis *analysis, const Error *error) {
    bool is_doubtful = analysis->plan.has_guesses &&
                       (strstr(error->message, "no column") || strstr(error->message, "no field"));
    const char *hint = is_doubtful && !*error->hint ? "only the start of the input was read" : error->hint;
    const char *message = arena_printf(analysis->request->arena, "%s%s%s%s%s", error->place,
                                       *error->place ? ": " : "", error->message, *hint ? "\n" : "", hint);
    return diagnostic(analysis->request, error->pos, is_doubtful ? SEVERITY_WARNING : SEVERITY_ERROR,
                      message);
}

json_t *find_diagnostics(const Request *request) {
    samples_age(&request->document->samples);
    const Analysis *analysis = analyse(request, NULL);
    Script script = document_script(request->document);
    script.text = arena_text(request->arena, script.text, script.length);
    request->document->checked = (Checked){script, analysis->variable_count, analysis->variables};
    json_t *list = json_array();
    for (size_t i = 0; i < analysis->error_count; i++) {
        size_t place = i;
        for (size_t j = 0; j < i; j++) place -= analysis->errors[j]->pos > analysis->errors[i]->pos;
        json_array_insert_new(list, place, diagnostic_of_error(analysis, analysis->errors[i]));
    }
    for (size_t i = 0; i < analysis->plan.warning_count; i++) {
        const Warning *warning = &analysis->plan.warnings[i];
        json_array_append_new(list, diagnostic(request, script_own_place(&analysis->script, warning->pos),
                                               SEVERITY_WARNING, warning->message));
    }
    return list;
}

/* What may stand at the cursor. It holds pointers into itself, so it stays where it is made. */
typedef struct Cursor {
    Script script;
    Words words;
    Repair repair;
    Analysis *analysis; /* NULL if there is no word */
    const Word *word;
} Cursor;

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

static bool is_answered(const Cursor *cursor) {
    const Analysis *analysis = cursor->analysis;
    bool lacks_source = analysis->has_lost_source && (cursor->repair.has_sources || !analysis->symbols.count);
    return analysis->has_reached_probe && !(analysis->has_lost_statement && lacks_source);
}

static void look_at_cursor(const Request *request, bool reads_name, Cursor *cursor) {
    *cursor = (Cursor){document_script(request->document)};
    cursor->words = words_read(&cursor->script, request->offset, reads_name, request->arena);
    if (cursor->words.cursor == NO_WORD) return;
    cursor->word = &cursor->words.items[cursor->words.cursor];
    for (int is_wary = 0; is_wary < 2 && !(is_wary && is_answered(cursor)); is_wary++) {
        cursor->repair =
            repair_script(&cursor->words, reads_name ? &(Checked){0} : &request->document->checked, is_wary);
        bool binds = cursor->repair.place < PLACE_NEW_NAME;
        cursor->analysis =
            binds ? analyse(request, &cursor->repair)
                  : arena_copy(request->arena,
                               &(Analysis){.has_reached_probe = true, .symbols = {request->arena}},
                               sizeof(Analysis));
        buffer_free(&cursor->repair.draft.text);
    }
    add_vocabulary(cursor);
}

/* As it must be written to be read as that one name. */
static const char *spelling_of(const Cursor *cursor, const char *name) {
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

static json_t *completion_item(const Cursor *cursor, const Symbol *symbol, size_t order, json_t *range) {
    Arena *arena = cursor->words.lexer.arena;
    bool is_own = symbol->kind == SYMBOL_COLUMN || symbol->kind == SYMBOL_ROWSET ||
                  symbol->kind == SYMBOL_ALIAS || symbol->kind == SYMBOL_CONTAINER;
    const char *text = is_own ? spelling_of(cursor, symbol->name) : symbol->name;
    const char *detail = symbol->column_count ? brief_schema(cursor, symbol) : symbol->detail;
    json_t *item = json_pack("{sosiss}", "label", json_of_text(symbol->name), "kind", symbol->kind,
                             "sortText", arena_printf(arena, "%05zu", order));
    char first = cursor->script.text[cursor->word->start];
    if (first == '[' || first == '`')
        json_object_set_new(item, "filterText",
                            json_of_text(arena_printf(arena, "%c%s", first, symbol->name)));
    if (symbol->qualifier) text = arena_printf(arena, "%s.%s", spelling_of(cursor, symbol->qualifier), text);
    if (cursor->repair.place == PLACE_PARAMETER && !word_is(&cursor->words, cursor->words.cursor + 1, " : "))
        text = arena_printf(arena, "%s: ", text);
    json_object_set_new(item, "textEdit", json_pack("{sOso}", "range", range, "newText", json_of_text(text)));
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
        for (size_t i = 0; i < symbols->count; i++)
            json_array_append_new(items, completion_item(&cursor, &symbols->items[i], i, range));
        json_decref(range);
    }
    return json_pack("{sbso}", "isIncomplete", false, "items", items);
}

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
    const Symbol *used =
        cursor->repair.is_at_start && word_is(&cursor->words, cursor->words.cursor + 1, " = ")
            ? NULL
            : find_used(cursor);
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
    return pos ? json_pack("{ssso}", "uri", request->document->uri, "range", range_of_token(request, pos))
               : NULL;
}
