/* The probe: the operand under the cursor, with the lambdas, sources and WITH tables that it can see. Each
 * part is kept only if the real parser takes it. */
#include "lsp/repair.h"

#define LEADERS " SELECT EXTRACT OUTPUT PROCESS REDUCE COMBINE SAMPLE "
#define SET_OPERATORS " SELECT UNION INTERSECT EXCEPT "
#define AFTER_SQL_SOURCES " WHERE GROUP HAVING ORDER LIMIT "
#define AFTER_SOURCES " WHERE GROUP HAVING ORDER OPTION SAMPLE TO PRODUCE PRESORT ALL ANY UNIFORM "
#define ANY_FILE "FROM \"a\" USING Extractors.Json()"
#define JOINS " JOIN SEMIJOIN ANTISEMIJOIN "
#define JOIN_WORDS " INNER LEFT RIGHT FULL CROSS OUTER SEMI ANTI "

enum { MOST_MENDED_LEVELS = 3 };
enum { LONGEST_SOURCE = 10 }; /* words, of which a pair of brackets is one */

typedef struct Probe {
    Draft *draft;
    const Words *words;
    Span statement;
    size_t leader;             /* the first word of the query that the cursor is in, or NO_WORD */
    Span items, sources, keys; /* the last with its GROUP BY */
    bool sees_items;           /* the cursor's clause can name them */
    size_t depth;              /* of the queries in FROM that are being mended */
} Probe;

static bool parses_as_query(const Probe *probe, const char *before, size_t start, const char *after) {
    const Lexer *lexer = &probe->words->lexer;
    return draft_parses(probe->draft,
                        arena_printf(lexer->arena, "%s = %s", lexer->is_sql ? "t" : "@t", before), start,
                        arena_printf(lexer->arena, "%s;", after));
}

static Span inside(const Probe *probe, size_t open) {
    return open == NO_WORD ? probe->statement : (Span){open + 1, probe->words->items[open].close};
}

/* The first of these words that is not in further brackets, or the span's end. */
static size_t find_word(const Words *words, Span span, const char *list) {
    size_t i = span.first;
    while (i < span.end && !word_is(words, i, list)) i = word_after(words, i);
    return MIN(i, span.end);
}

static size_t find_last_word(const Words *words, Span span, const char *list) {
    size_t last = NO_WORD;
    for (; (span.first = find_word(words, span, list)) < span.end; span.first++) last = span.first;
    return last;
}

static bool holds_cursor(const Words *words, Span span) {
    return span.first <= words->cursor && words->cursor < span.end;
}

static void find_clauses(Probe *probe, size_t end) {
    const Words *words = probe->words;
    Span rest = {probe->leader + 1, end};
    rest.end = find_word(words, rest, SET_OPERATORS);
    if (word_is(words, probe->leader, " SELECT EXTRACT ")) {
        probe->items =
            (Span){rest.first + word_is(words, rest.first, " DISTINCT "), find_word(words, rest, " FROM ")};
        rest.first = MIN(probe->items.end + 1, rest.end);
    }
    if (word_is(words, probe->leader, " EXTRACT ")) return;
    probe->sources =
        (Span){rest.first, find_word(words, rest, words->lexer.is_sql ? AFTER_SQL_SOURCES : AFTER_SOURCES)};
    size_t group = find_word(words, rest, " GROUP ");
    probe->keys = (Span){group, find_word(words, (Span){group, rest.end}, " HAVING ORDER LIMIT OPTION ")};
    size_t clause =
        find_last_word(words, (Span){probe->sources.end, MIN(words->cursor, rest.end)}, AFTER_SQL_SOURCES);
    probe->sees_items = word_is(words, clause, words->lexer.is_sql ? " GROUP HAVING ORDER " : " ORDER ");
}

/* Looks outward from the cursor. */
static void find_query(Probe *probe) {
    const Words *words = probe->words;
    for (size_t at = words->cursor; at != NO_WORD; at = words->items[at].parent) {
        size_t open = words->items[at].parent;
        Span level = inside(probe, open), before = {level.first, at};
        probe->leader = find_last_word(words, before, words->lexer.is_sql ? " SELECT " : LEADERS);
        if (word_is(words, probe->leader, " SAMPLE ") && find_word(words, before, " SELECT ") < at)
            probe->leader = find_last_word(words, before, " SELECT ");
        if (probe->leader != NO_WORD) {
            find_clauses(probe, level.end);
            return;
        }
        bool is_metric = open != NO_WORD && word_is(words, open - 1, " CREATEMETRIC ");
        if (!is_metric && find_word(words, before, JOINS) == at) continue;
        probe->sources = (Span){level.first, is_metric ? find_word(words, level, " , ") : level.end};
        return;
    }
}

/* A source runs to the words that bring in the next. */
static size_t source_end(const Words *words, Span span) {
    size_t i = span.first;
    for (; i < span.end; i = word_after(words, i)) {
        bool is_call = word_is(words, i + 1, " ( ") && word_is(words, i, " LEFT RIGHT ");
        if (word_is(words, i, JOINS "LATERAL WITH" JOIN_WORDS) && !is_call) break;
        bool lists_sources = words->lexer.is_sql ? !word_is(words, span.first - 1, " LATERAL VIEW OUTER ")
                                                 : word_kind(words, i + 1) == TOKEN_VARIABLE;
        if (lists_sources && word_is(words, i, " , ")) break;
    }
    return MIN(i, span.end);
}

static void add_query_remains(Draft *draft, Span query, size_t depth);

/* Mends a query in brackets, and an alias that lacks the AS which U-SQL wants. */
static void add_mended_source(Probe *probe, Span source) {
    const Words *words = probe->words;
    Draft *draft = probe->draft;
    bool is_query =
        word_is(words, source.first, " ( ") && word_is(words, source.first + 1, " SELECT EXTRACT ");
    if (is_query && probe->depth < MOST_MENDED_LEVELS) {
        draft_add(draft, "(");
        add_query_remains(draft, inside(probe, source.first), probe->depth + 1);
        draft_add(draft, ")");
        source.first = word_after(words, source.first);
    }
    size_t last = source.end - 1;
    bool lacks_as = !words->lexer.is_sql && source.first + !is_query <= last && word_is_name(words, last) &&
                    !word_is(words, last - 1, " AS . ");
    draft_copy(draft, (Span){source.first, source.end - lacks_as});
    if (!lacks_as) return;
    draft_add(draft, "AS");
    draft_copy(draft, (Span){last, source.end});
}

static bool is_apply(const Words *words, Span link) {
    return find_word(words, link, " APPLY LATERAL ") < link.end;
}

/* The ways to add a source, from the most faithful on. Only the names in it matter. */
typedef enum Way { AS_WRITTEN, WITHOUT_CONDITION, CROSS_JOINED, MENDED } Way;

/* Adds it after the sources from `start` on, if they parse with it. */
static bool try_source(Probe *probe, Way way, Span link, Span source, size_t start) {
    Draft *draft = probe->draft;
    size_t size = draft->text.size;
    bool keeps_link = way < CROSS_JOINED || (way == MENDED && is_apply(probe->words, link));
    if (keeps_link) draft_copy(draft, link);
    if (!keeps_link && size > start) draft_add(draft, "CROSS JOIN");
    if (way == MENDED)
        add_mended_source(probe, source);
    else
        draft_copy(draft, source);
    if (way == WITHOUT_CONDITION) draft_add(draft, "ON true");
    bool parses = parses_as_query(probe, "SELECT * FROM", start, "");
    if (!parses) draft_cut(draft, size);
    return parses;
}

static void add_source(Probe *probe, Span link, Span whole, size_t start) {
    const Words *words = probe->words;
    bool applies = is_apply(words, link);
    bool may_link = probe->draft->text.size > start && (applies || !holds_cursor(words, probe->sources));
    Span source = whole;
    if (!applies) source.end = find_word(words, source, " ON USING ");
    if (holds_cursor(words, source))
        source.end = applies ? source.first : find_word(words, source, " PIVOT UNPIVOT ");
    if (holds_cursor(words, source) || source.first == source.end) return;
    for (Way way = may_link ? AS_WRITTEN : CROSS_JOINED; way < MENDED; way++)
        if (try_source(probe, way, link, way == AS_WRITTEN ? whole : source, start)) return;
    /* What follows it may be half a keyword, or the next statement if this one has no ';' yet. */
    size_t ends[LONGEST_SOURCE], count = 0;
    for (size_t at = source.first; at < source.end && count < LONGEST_SOURCE; count++)
        ends[count] = at = MIN(word_after(words, at), source.end);
    while (count-- > 0)
        if (try_source(probe, MENDED, link, (Span){source.first, ends[count]}, start)) return;
}

/* Says whether there is any. In FROM itself, only those before the cursor can be seen. */
static bool add_sources(Probe *probe) {
    const Words *words = probe->words;
    size_t start = probe->draft->text.size, end = probe->sources.end;
    size_t last = holds_cursor(words, probe->sources) ? words->cursor : end;
    for (size_t at = probe->sources.first; at < MIN(last, end);) {
        Span link = {at, at};
        while (link.end < end && word_is(words, link.end, JOINS ", WITH APPLY LATERAL VIEW" JOIN_WORDS))
            link.end++;
        Span source = {link.end, source_end(words, (Span){link.end, end})};
        add_source(probe, link, source, start);
        at = MAX(source.end, at + 1);
    }
    return probe->draft->text.size > start;
}

/* Each with a comma after it. */
static void add_items(Probe *probe) {
    bool extracts = word_is(probe->words, probe->leader, " EXTRACT ");
    for (Span rest = probe->items; rest.first < rest.end;) {
        size_t size = probe->draft->text.size, end = find_word(probe->words, rest, " , ");
        draft_copy(probe->draft, (Span){rest.first, end});
        draft_add(probe->draft, ",");
        if (!parses_as_query(probe, extracts ? "EXTRACT" : "SELECT", size,
                             extracts ? "a int " ANY_FILE : "a FROM a"))
            draft_cut(probe->draft, size);
        rest.first = end + 1;
    }
}

static void add_keys(Probe *probe) {
    size_t size = probe->draft->text.size;
    if (holds_cursor(probe->words, probe->keys)) return;
    draft_copy(probe->draft, probe->keys);
    if (!parses_as_query(probe, "SELECT a FROM a", size, "")) draft_cut(probe->draft, size);
}

/* Those that end before the cursor, from the outermost WITH inward. */
static void add_common_tables(Probe *probe, const size_t *levels, size_t count) {
    const Words *words = probe->words;
    Draft *draft = probe->draft;
    size_t start = draft->text.size;
    while (count-- > 0) {
        Span level = inside(probe, levels[count]);
        for (size_t at = find_word(words, level, " WITH ");
             at + 3 < level.end && word_is(words, at, " WITH , ") && word_is(words, at + 2, " AS ");) {
            size_t size = draft->text.size, end = word_after(words, at + 3);
            if (end > words->cursor) break;
            draft_add(draft, size > start ? "," : "WITH");
            draft_copy(draft, (Span){at + 1, end});
            if (!parses_as_query(probe, "", start, "SELECT 1")) draft_cut(draft, size);
            at = end;
        }
    }
}

/* Gives how many calls it has opened. */
static size_t open_lambdas(Probe *probe, const size_t *levels, size_t count) {
    const Words *words = probe->words;
    size_t opened = 0;
    for (size_t i = count; i-- > 0;) {
        size_t open = levels[i];
        if (!word_is(words, open, " ( ") || open == probe->statement.first ||
            (probe->leader != NO_WORD && open < probe->leader))
            continue;
        size_t arrow = find_last_word(words, (Span){open + 1, i ? levels[i - 1] : words->cursor}, " => ");
        if (!word_is(words, arrow, " => ")) continue;
        draft_copy(probe->draft, (Span){operand_start(words, probe->statement, open - 1), arrow + 1});
        opened++;
    }
    return opened;
}

static void add_operand(Probe *probe, Place place, const size_t *levels, size_t count) {
    const Words *words = probe->words;
    size_t opened = open_lambdas(probe, levels, count), cursor = words->cursor;
    if (place == PLACE_MEMBER)
        draft_copy(probe->draft, (Span){operand_start(words, probe->statement, cursor - 2), cursor});
    draft_add(probe->draft, PROBE);
    while (opened-- > 0) draft_add(probe->draft, ")");
}

void add_probe(Repair *repair, Span statement, bool keeps_lambdas) {
    Draft *draft = &repair->draft;
    const Words *words = draft->words;
    Probe probe = {draft, words, statement, NO_WORD};
    size_t *levels = NULL, count = 0; /* the brackets around the cursor, from the innermost to NO_WORD */
    for (size_t at = words->cursor; at != NO_WORD && count < NESTING_LIMIT;)
        ARENA_PUSH(words->lexer.arena, levels, count, at = words->items[at].parent);
    size_t lambda_levels = keeps_lambdas && !words->lexer.is_sql ? count : 0;
    size_t arrow = find_word(words, statement, " => ");
    if (lambda_levels && word_is(words, statement.first, " DECLARE ") && arrow < words->cursor) {
        draft_copy(draft, (Span){statement.first, arrow + 1});
        add_operand(&probe, repair->place, levels, lambda_levels);
        return;
    }
    if (repair->place <= PLACE_MEMBER) find_query(&probe);
    draft_add(draft, words->lexer.is_sql ? PROBE " =" : "@" PROBE " =");
    if (words->lexer.is_sql) add_common_tables(&probe, levels, count);
    repair->select = draft->text.size + 1;
    draft_add(draft, "SELECT");
    if (probe.sees_items) add_items(&probe);
    add_operand(&probe, repair->place, levels, lambda_levels);
    draft_add(draft, "FROM");
    if (add_sources(&probe)) {
        add_keys(&probe);
        return;
    }
    draft_add(draft, words->lexer.is_sql ? PROBE : "@" PROBE);
    repair->lacks_from = word_is(words, probe.leader, " SELECT ");
}

static void add_query_remains(Draft *draft, Span query, size_t depth) {
    Probe probe = {draft, draft->words, query, query.first, .depth = depth};
    find_clauses(&probe, query.end);
    draft_copy(draft, (Span){query.first, query.first + 1});
    add_items(&probe);
    draft_cut(draft, draft->text.size - strlen(", "));
    draft_add(draft, word_is(draft->words, query.first, " SELECT ") ? "FROM" : ANY_FILE);
    if (add_sources(&probe)) add_keys(&probe);
}

void add_remains(Draft *draft, Span statement) {
    Span query = {statement.first + 2, statement.end};
    if (query.first >= query.end || !word_is(draft->words, query.first, " SELECT EXTRACT ")) return;
    draft_copy(draft, (Span){statement.first, query.first});
    add_query_remains(draft, query, 0);
    draft_add(draft, ";\n");
}
