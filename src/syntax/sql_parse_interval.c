/* Lengths of time: INTERVAL and TIMEWINDOW. */
#include <strings.h>

#include "column/calendar.h"
#include "column/decimal.h"
#include "syntax/sql_parser.h"

enum { SECOND_DIGITS = 6 };

static const struct Unit {
    const char *name;
    int64_t months, ticks;
} units[] = {
    {"year", 12},
    {"month", 1},
    {"week", 0, 7 * TICKS_PER_DAY},
    {"day", 0, TICKS_PER_DAY},
    {"hour", 0, TICKS_PER_HOUR},
    {"minute", 0, TICKS_PER_MINUTE},
    {"second", 0, TICKS_PER_SECOND},
    {"millisecond", 0, TICKS_PER_MILLISECOND},
    {"microsecond", 0, TICKS_PER_MICROSECOND},
};

/* In any case, and in the plural too. NULL for any other word. */
static const struct Unit *find_unit(const char *word) {
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        size_t length = strlen(units[i].name);
        if (strncasecmp(word, units[i].name, length) == 0 &&
            (!word[length] || strcasecmp(word + length, "s") == 0))
            return &units[i];
    }
    return NULL;
}

typedef struct Span {
    int64_t months, ticks;
    const struct Unit *finest; /* NULL while it has no part */
    size_t part_count;
} Span;

/* Only seconds may have a fraction. No part is longer than the calendar. */
static bool add_part(Span *span, const char *amount, bool negative, const struct Unit *unit) {
    Decimal count;
    if (!unit || strpbrk(amount, "eE") || decimal_parse(amount, strlen(amount), &count) != PARSE_OK)
        return false;
    if (count.scale > (unit->ticks == TICKS_PER_SECOND ? SECOND_DIGITS : 0)) return false;
    int64_t step = unit->months ? unit->months : unit->ticks / (int64_t)decimal_power_of_ten(count.scale);
    int64_t *total = unit->months ? &span->months : &span->ticks;
    int64_t limit = unit->months ? INT64_C(12) * MAX_YEAR : DATETIME_MAX_TICKS;
    if (count.magnitude > (uint64_t)(limit / step)) return false;
    *total += (negative != count.negative ? -step : step) * (int64_t)count.magnitude;
    span->finest = span->finest && span->finest > unit ? span->finest : unit;
    span->part_count++;
    return *total >= -limit && *total <= limit;
}

static char *text_of(const Parser *parser, const Literal *string) {
    return arena_text(parser->arena, str_bytes(&string->value.str), str_length(&string->value.str));
}

/* "1 hour 30 minutes" */
static bool add_parts(Span *span, char *text) {
    static const char blanks[] = " \t\r\n";
    char *rest;
    for (const char *amount = strtok_r(text, blanks, &rest); amount; amount = strtok_r(NULL, blanks, &rest)) {
        const char *unit = strtok_r(NULL, blanks, &rest);
        if (!unit || !add_part(span, amount, false, find_unit(unit))) return false;
    }
    return span->part_count > 0;
}

int64_t read_length_of_time(const char *text, Arena *arena) {
    static const char word[] = "interval ";
    text += strspn(text, " ");
    if (strncasecmp(text, word, strlen(word)) == 0) text += strlen(word);
    Span span = {0};
    return add_parts(&span, arena_text(arena, text, strlen(text))) && !span.months ? MAX(span.ticks, 0) : 0;
}

/* Whether a part starts at the token. */
static bool starts_part(const Parser *parser, Token token) {
    if (token_is_among(&token, " + - ")) token = token_after(parser, &token);
    if (token.kind != TOKEN_LITERAL) return false;
    token = token_after(parser, &token);
    return token.kind == TOKEN_KEYWORD && find_unit(token.text);
}

bool at_interval(const Parser *parser) {
    if (!at(parser, "INTERVAL")) return false;
    Token next = token_after(parser, &parser->token);
    return next.kind == TOKEN_LITERAL || starts_part(parser, next);
}

/* part := ['+' | '-'] (number | string) unit */
static bool parse_part(Parser *parser, Span *span) {
    bool negative = at(parser, "-");
    take_any(parser, " + - ");
    Token amount = parser->token;
    advance(parser);
    const char *text = amount.literal.type == TYPE_STRING ? text_of(parser, &amount.literal)
                                                          : text_since(parser, amount.start);
    return add_part(span, text, negative, find_unit(take_text(parser).text));
}

/* interval := INTERVAL (part {part} | string) */
Status parse_interval(Parser *parser, Node **node) {
    SourcePos pos = take_text(parser).pos;
    Span span = {0};
    bool is_valid = true;
    while (is_valid && starts_part(parser, parser->token)) is_valid = parse_part(parser, &span);
    if (is_valid && !span.finest && at_string(parser)) {
        is_valid = add_parts(&span, text_of(parser, &parser->token.literal));
        advance(parser);
    }
    if (!is_valid || !span.finest)
        return status_hint(
            compile_error(pos, "this is not a valid interval"),
            "write whole numbers with units from MICROSECONDS to YEARS, as in INTERVAL 20 MINUTES");
    const char *finest = span.finest->months                   ? "month"
                         : span.finest->ticks >= TICKS_PER_DAY ? "day"
                                                               : "second";
    Node *months = make_literal(parser, pos, (Literal){TYPE_LONG, {.i64 = span.months}});
    Node *rest = make_literal(parser, pos, (Literal){TYPE_LONG, {.i64 = span.ticks / TICKS_PER_MICROSECOND}});
    return make_node(parser, NODE_INTERVAL, (Name){finest, pos}, NODES(months, rest), node);
}

/* time-window := TIMEWINDOW '(' string ')' */
Status parse_time_window(Parser *parser, TableSource *table) {
    if (!at(parser, "TIMEWINDOW") || !then_comes(parser, "(")) return STATUS_OK;
    table->window_pos = take_text(parser).pos;
    advance(parser);
    Node *length;
    TRY(parse_sql_string(parser, "a length of time, such as '5 minutes'", &length));
    const char *written = text_of(parser, &length->literal);
    Span span = {0};
    if (!add_parts(&span, text_of(parser, &length->literal)) || span.part_count != 1 || span.ticks <= 0 ||
        span.finest->ticks < TICKS_PER_SECOND || span.finest->ticks > TICKS_PER_DAY)
        return compile_error(length->pos,
                             "TIMEWINDOW takes a number of seconds, minutes, hours or days, not %s",
                             quote_value(written, strlen(written)).text);
    table->window_ticks = span.ticks;
    return expect(parser, ")");
}
