#include "partition/pattern.h"

#include <ctype.h>

#include "column/calendar.h"
#include "column/parse.h"

enum { DATE_PARTS = 6 };

static const struct {
    const char *spelling;
    int date_part;
    size_t least, most;
} date_formats[] = {
    {"yyyy", 0, 4, 4}, {"MM", 1, 2, 2}, {"M", 1, 1, 2}, {"dd", 2, 2, 2}, {"d", 2, 1, 2},
    {"HH", 3, 2, 2},   {"hh", 3, 2, 2}, {"H", 3, 1, 2}, {"h", 3, 1, 2},  {"mm", 4, 2, 2},
    {"m", 4, 1, 2},    {"ss", 5, 2, 2}, {"s", 5, 1, 2},
};

/* `inside` is what stands between the braces. */
static Status parse_braces(char *inside, PatternPart *part) {
    *part = (PatternPart){.kind = PATTERN_ANY, .most = SIZE_MAX};
    if (strcmp(inside, "*") == 0) return STATUS_OK;
    part->kind = PATTERN_VALUE;
    part->name = strsep(&inside, ":");
    if (!*part->name) return compile_error(0, "a pattern in a path needs a name, or *");
    if (!inside || strcmp(inside, "*") == 0) return STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(date_formats); i++) {
        if (strcmp(inside, date_formats[i].spelling) != 0) continue;
        part->kind = PATTERN_DATE_PART;
        part->date_part = date_formats[i].date_part;
        part->least = date_formats[i].least;
        part->most = date_formats[i].most;
        return STATUS_OK;
    }
    return status_hint(compile_error(0, "{%s:%s} is not a pattern", part->name, inside),
                       "give each date part its own braces: yyyy, MM, M, dd, d, HH, H, mm, m, ss or s");
}

Status pattern_parse(const char *path, Arena *arena, Pattern *pattern) {
    *pattern = (Pattern){0};
    for (const char *at = path; *at;) {
        size_t length = *at == '/' ? 1 : strcspn(at, "{/");
        PatternPart part = {.kind = *at == '/' ? PATTERN_SLASH : PATTERN_TEXT, .text = at, .length = length};
        if (*at == '{') {
            length = strcspn(at, "}/") + 1;
            if (at[length - 1] != '}') return compile_error(0, "a '{' in the path '%s' is not closed", path);
            TRY(parse_braces(arena_text(arena, at + 1, length - 2), &part));
        }
        ARENA_PUSH(arena, pattern->parts, pattern->count, part);
        at += length;
    }
    ARENA_PUSH(arena, pattern->parts, pattern->count, (PatternPart){.kind = PATTERN_SLASH});
    return STATUS_OK;
}

Status pattern_bind(Pattern *pattern, const PathColumn *columns, size_t column_count) {
    pattern->columns = columns;
    pattern->column_count = column_count;
    for (PatternPart *part = pattern->parts; part < pattern->parts + pattern->count; part++) {
        if (!part->name) continue;
        while (part->column < column_count && strcmp(columns[part->column].name, part->name) != 0)
            part->column++;
        if (part->column == column_count)
            return compile_error(0, "the path has {%s}, but the EXTRACT has no such column", part->name);
        if (part->kind == PATTERN_DATE_PART && columns[part->column].type.id != TYPE_DATETIME)
            return compile_error(0, "'%s' has date parts in the path, so it must be a DateTime", part->name);
    }
    return STATUS_OK;
}

static bool read_date_part(const PatternPart *part, int date[DATE_PARTS]) {
    int number = 0;
    for (size_t i = 0; i < part->length; i++) {
        if (!isdigit((uint8_t)part->text[i])) return false;
        number = number * 10 + part->text[i] - '0';
    }
    if (date[part->date_part] >= 0 && date[part->date_part] != number) return false;
    date[part->date_part] = number;
    return true;
}

/* Parts that are not given are -1. `year` stands in for a missing year. */
static bool make_date(int date[DATE_PARTS], int year, Value *value) {
    const int defaults[DATE_PARTS] = {year, 1, 1, 0, 0, 0};
    for (int i = 0; i < DATE_PARTS; i++)
        if (date[i] < 0) date[i] = defaults[i];
    Date day = {date[0], date[1], date[2]};
    if (!date_is_valid(day) || !time_is_valid(date[3], date[4], date[5])) return false;
    value->i64 = date_to_ticks(day) + time_to_ticks(date[3], date[4], date[5]);
    return true;
}

static bool has_date_parts(uint64_t value, const int date[DATE_PARTS]) {
    Date day = ticks_to_date(datetime_ticks(value));
    TimeOfDay time = ticks_to_time(datetime_ticks(value));
    const int own[DATE_PARTS] = {day.year, day.month, day.day, time.hour, time.minute, time.second};
    for (int i = 0; i < DATE_PARTS; i++)
        if (date[i] >= 0 && date[i] != own[i]) return false;
    return true;
}

/* The value that the first `count` parts give a column. False if they disagree, or it does not convert. */
static bool column_value(const Pattern *pattern, size_t count, size_t column, Arena *arena, Value *value) {
    const PatternPart *whole = NULL;
    int date[DATE_PARTS] = {-1, -1, -1, -1, -1, -1};
    *value = (Value){0};
    for (const PatternPart *part = pattern->parts; part < pattern->parts + count; part++) {
        if (!part->name || part->column != column) continue;
        if (part->kind == PATTERN_DATE_PART) {
            if (!read_date_part(part, date)) return false;
            continue;
        }
        if (whole && (whole->length != part->length || memcmp(whole->text, part->text, part->length) != 0))
            return false;
        whole = part;
    }
    /* A later step may still give a leap year. */
    if (!whole) return make_date(date, count == pattern->count - 1 ? 1 : 2000, value);
    Type type = pattern->columns[column].type;
    value->is_null = type.nullable && type.id != TYPE_STRING && whole->length == 0;
    if (value->is_null) return true;
    return parse_value(type.id, whole->text, whole->length, 0, arena, value) &&
           (type.id != TYPE_DATETIME || has_date_parts(value->u64, date));
}

static bool values_fit(const Pattern *pattern, size_t count) {
    Arena scratch = {0};
    Value value;
    bool fit = true;
    for (size_t column = 0; fit && column < pattern->column_count; column++)
        fit = column_value(pattern, count, column, &scratch, &value);
    arena_free(&scratch);
    return fit;
}

typedef enum Match { MATCH_NONE, MATCH_BUT_FOR_VALUES, MATCH_WHOLE } Match;

static Match match_from(Pattern *pattern, size_t first, const char *name, size_t left) {
    PatternPart *part = &pattern->parts[first];
    if (part->kind == PATTERN_SLASH)
        return left > 0 ? MATCH_NONE : values_fit(pattern, first) ? MATCH_WHOLE : MATCH_BUT_FOR_VALUES;
    if (part->kind == PATTERN_TEXT)
        return strncmp(name, part->text, part->length) == 0
                   ? match_from(pattern, first + 1, name + part->length, left - part->length)
                   : MATCH_NONE;
    bool is_remembered = left < COUNT_OF(part->is_dead_end);
    if (is_remembered && part->is_dead_end[left]) return MATCH_NONE;
    Match best = MATCH_NONE;
    part->text = name;
    for (size_t tried = MIN(left, part->most) + 1; tried > part->least && best != MATCH_WHOLE; tried--) {
        part->length = tried - 1;
        Match rest = match_from(pattern, first + 1, name + part->length, left - part->length);
        best = MAX(best, rest);
    }
    if (is_remembered) part->is_dead_end[left] = best == MATCH_NONE;
    return best;
}

bool pattern_match(Pattern *pattern, size_t first, const char *name) {
    for (PatternPart *part = &pattern->parts[first]; part->kind != PATTERN_SLASH; part++)
        memset(part->is_dead_end, 0, sizeof part->is_dead_end);
    return match_from(pattern, first, name, strlen(name)) == MATCH_WHOLE;
}

Value *pattern_values(const Pattern *pattern, Arena *arena) {
    Value *values = ARENA_NEW(arena, Value, pattern->column_count);
    for (size_t column = 0; column < pattern->column_count; column++)
        column_value(pattern, pattern->count - 1, column, arena, &values[column]);
    return values;
}

const char *pattern_text(const Pattern *pattern, size_t first, size_t end, Arena *arena) {
    size_t length = 0;
    for (size_t i = first; i < end; i++) length += pattern->parts[i].length;
    char *text = arena_zeroed(arena, length + 1), *at = text;
    for (size_t i = first; i < end; i++) at = mempcpy(at, pattern->parts[i].text, pattern->parts[i].length);
    return text;
}
