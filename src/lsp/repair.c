/* The statements before the cursor's, and the kind of place that the cursor is at. */
#include "lsp/repair.h"

#include "bind/binder.h"

#define SOURCE_WORDS " FROM JOIN SEMIJOIN ANTISEMIJOIN OUTPUT PROCESS REDUCE COMBINE SAMPLE "
#define OBJECT_WORDS " INTO TABLE VIEW FUNCTION PROCEDURE PACKAGE ASSEMBLY DATABASE SCHEMA USE IMPORT "

/* The blocks that are open, and whether each is kept. */
typedef struct Blocks {
    size_t depth;
    bool is_kept[NESTING_LIMIT];
} Blocks;

static bool is_sound(const Draft *draft, StatementPart part, size_t start) {
    if (part == PART_WHOLE) return draft_parses(draft, "", start, "");
    return draft_parses(draft, part == PART_GOES_ON ? "IF true THEN" : "", start,
                        "@r = SELECT * FROM @r; END;");
}

static void add_statement(Draft *draft, Words *words, Span span, StatementPart part, Blocks *blocks,
                          bool is_wary) {
    size_t start = draft->text.size;
    bool is_inner = part == PART_GOES_ON || part == PART_CLOSES;
    bool is_kept = !is_inner || (blocks->depth > 0 && blocks->is_kept[blocks->depth - 1]);
    draft_copy(draft, span);
    bool is_marker = words->lexer.is_sql && *words->items[span.first].text == '-';
    if ((part == PART_WHOLE || part == PART_CLOSES) && !is_marker && !word_is(words, span.end - 1, " ; "))
        draft_add(draft, ";");
    draft_add(draft, "\n");
    if (is_wary && is_kept && part != PART_CLOSES && !is_marker) is_kept = is_sound(draft, part, start);
    if (!is_kept) draft_cut(draft, start);
    if (!is_kept && part == PART_WHOLE) {
        span.end -= word_is(words, span.end - 1, " ; ");
        words_nest(words, span);
        add_remains(draft, span);
        if (!is_sound(draft, part, start)) draft_cut(draft, start);
    }
    if (part == PART_OPENS && blocks->depth < NESTING_LIMIT) blocks->is_kept[blocks->depth++] = is_kept;
    if (part == PART_CLOSES && blocks->depth > 0) blocks->depth--;
}

/* What is left of a check's variables, and how many bytes the script still shares with it. */
typedef struct Known {
    Checked checked;
    size_t unchanged;
} Known;

static Known compare_with(const Script *script, const Checked *checked) {
    size_t same = 0, most = MIN(script->length, checked->script.length);
    while (same < most && script->text[same] == checked->script.text[same]) same++;
    return (Known){*checked, same};
}

/* The word after the statement must be unchanged too, as that may be what ends it. */
static bool add_stub(Repair *repair, Span span, Known *known) {
    const Words *words = repair->draft.words;
    Checked *rest = &known->checked;
    SourcePos pos = words->items[span.first].start + 1;
    if (words->items[span.end].end >= known->unchanged || !word_is(words, span.first + 1, " = "))
        return false;
    for (; rest->variable_count && (*rest->variables)->name.pos < pos; rest->variable_count--)
        rest->variables++;
    const Variable *variable = rest->variable_count ? *rest->variables : NULL;
    if (!variable || variable->name.pos != pos || !variable->rowset) return false;
    draft_copy(&repair->draft, (Span){span.first, span.first + 2});
    ARENA_PUSH(words->lexer.arena, repair->stubs, repair->stub_count,
               (Stub){repair->draft.text.size + 1, variable->rowset});
    draft_add(&repair->draft, words->lexer.is_sql ? "SELECT 1;\n" : "@f();\n");
    return true;
}

static bool names_format_class(const Words *words, size_t index) {
    return !words->lexer.is_sql && word_kind(words, index) == TOKEN_NAME &&
           word_is_among(words->items[index].text, " Extractors Outputters ");
}

/* The nearest of these words before `index`, in the same brackets. */
static size_t last_among(const Words *words, Span statement, size_t index, const char *list) {
    for (size_t i = index; i-- > statement.first;)
        if (words->items[i].parent == words->items[index].parent && word_is(words, i, list)) return i;
    return NO_WORD;
}

static bool stands_for_source(const Words *words, Span statement, size_t first) {
    size_t clause =
        last_among(words, statement, first, " SELECT EXTRACT FROM WHERE BY HAVING LATERAL OUTPUT ");
    if (first == statement.first) return false;
    if (word_is(words, first - 1, " FROM "))
        return !word_is(words, last_among(words, statement, first, " SELECT EXTRACT CREATE "),
                        " EXTRACT CREATE ");
    if (!words->lexer.is_sql)
        return word_is(words, first - 1, SOURCE_WORDS OBJECT_WORDS) || word_is(words, first - 1, " WITH ");
    if (word_is(words, first - 1, " ( ")) return word_is(words, first - 2, " CREATEMETRIC ");
    return word_is(words, first - 1, " JOIN OUTPUT ") ||
           (word_is(words, first - 1, " , ") && word_is(words, clause, " FROM OUTPUT "));
}

static Place find_place(const Words *words, Span statement, size_t *first) {
    size_t cursor = *first = words->cursor, call = words->items[cursor].parent;
    if (cursor == statement.first) return PLACE_VALUE;
    if (word_is(words, cursor - 1, " ( , ") && call != NO_WORD && call >= 3 &&
        names_format_class(words, call - 3)) {
        *first = call - 3;
        return PLACE_PARAMETER;
    }
    while (*first > statement.first + 1 && word_is(words, *first - 1, " . ") &&
           (word_is_name(words, *first - 2) || word_is(words, *first - 2, " . ")))
        *first -= word_is(words, *first - 2, " . ") ? 3 : 2;
    *first = MIN(MAX(*first, statement.first), cursor);
    if (words->lexer.is_sql && word_is(words, statement.first, " OUTPUT ") &&
        last_among(words, statement, cursor, " TO ") != NO_WORD)
        return PLACE_SINK;
    if (word_is(words, cursor - 1, " . ") && word_is(words, cursor - 2, " SQL FILE PARTITION "))
        return PLACE_RESERVED;
    if (stands_for_source(words, statement, *first)) return PLACE_SOURCE;
    if (word_is(words, cursor - 1, " . ?. ") && cursor >= statement.first + 2)
        return names_format_class(words, cursor - 2) ? PLACE_FORMAT : PLACE_MEMBER;
    return word_is(words, cursor - 1, " AS ") ? PLACE_NEW_NAME : PLACE_VALUE;
}

Repair repair_script(Words *words, const Checked *checked, Effort effort) {
    bool is_wary = effort >= EFFORT_STATEMENTS;
    Known known = compare_with(words->lexer.script, checked);
    Repair repair = {{words}};
    Blocks blocks = {0};
    Span statement = {0};
    for (;; statement.first = statement.end) {
        StatementPart part;
        statement.end = words_statement_end(words, statement.first, &part);
        if (statement.end > words->cursor) break;
        if (!add_stub(&repair, statement, &known))
            add_statement(&repair.draft, words, statement, part, &blocks, is_wary);
    }
    /* The name that a statement assigns to means what the statement gives. */
    if (statement.first == words->cursor && word_is(words, words->cursor + 1, " = ")) {
        add_statement(&repair.draft, words, statement, PART_WHOLE, &blocks, true);
        statement.end = statement.first + 1;
    }
    /* Data Accelerator's OUTPUT sees the tables after it too. */
    bool sees_later = words->lexer.is_sql && word_is(words, statement.first, " OUTPUT ");
    for (Span later = {statement.end}; sees_later && later.first < words->count; later.first = later.end) {
        StatementPart part;
        later.end = words_statement_end(words, later.first, &part);
        add_statement(&repair.draft, words, later, part, &blocks, is_wary);
    }
    statement.end -= word_is(words, statement.end - 1, " ; ");
    words_nest(words, statement);
    repair.place = find_place(words, statement, &repair.first);
    repair.statement = repair.draft.text.size + 1;
    add_probe(&repair, statement, effort < EFFORT_NO_LAMBDAS);
    draft_add(&repair.draft, ";");
    while (blocks.depth-- > 0)
        if (blocks.is_kept[blocks.depth]) draft_add(&repair.draft, "END;");
    return repair;
}
