/* Spark's date_trunc and intervals, and its formats of times. Those are Java's, and are respelled as .NET's.
 */
#include "column/calendar.h"
#include "column/cursor.h"
#include "column/datetime_exact.h"
#include "column/datetime_format.h"
#include "expr/sql_kernel.h"
#include "expr/text.h"

/* Day 0 is a Monday, so a week is a fixed unit too. */
typedef struct Unit {
    const char *name;
    int64_t ticks;
    int months;
} Unit;

static const Unit *find_unit(const Str *name) {
    static const Unit units[] = {{"microsecond", TICKS_PER_MICROSECOND},
                                 {"millisecond", TICKS_PER_MILLISECOND},
                                 {"second", TICKS_PER_SECOND},
                                 {"minute", TICKS_PER_MINUTE},
                                 {"hour", TICKS_PER_HOUR},
                                 {"day", TICKS_PER_DAY},
                                 {"dd", TICKS_PER_DAY},
                                 {"week", 7 * TICKS_PER_DAY},
                                 {"month", 0, 1},
                                 {"mon", 0, 1},
                                 {"mm", 0, 1},
                                 {"quarter", 0, 3},
                                 {"year", 0, 12},
                                 {"yyyy", 0, 12},
                                 {"yy", 0, 12}};
    for (const Unit *unit = units; unit < units + COUNT_OF(units); unit++) {
        Cursor text = {str_bytes(name), str_bytes(name) + str_length(name)};
        if (cursor_take_word(&text, unit->name) && cursor_done(&text)) return unit;
    }
    return NULL;
}

static int64_t start_of_unit(int64_t ticks, const Unit *unit) {
    if (!unit->months) return ticks - ticks % unit->ticks;
    Date date = ticks_to_date(ticks);
    return date_to_ticks((Date){date.year, date.month - (date.month - 1) % unit->months, 1});
}

static Status truncate_times(const Call *call, Vector *out) {
    const Unit *unit = NULL;
    for (size_t i = 0; i < call->rows; i++) {
        if (i == 0 || !call->args[0].constant) unit = find_unit(arg_str(call, 0, i));
        if (unit)
            out->i64[i] = start_of_unit(arg_i64(call, 1, i), unit);
        else
            result_set_null(call, i, out);
    }
    return STATUS_OK;
}

ROW_KERNEL(add_microseconds) {
    const int64_t most = DATETIME_MAX_TICKS / TICKS_PER_MICROSECOND + 1;
    out->i64[i] = arg_i64(call, 0, i) + MIN(MAX(arg_i64(call, 1, i), -most), most) * TICKS_PER_MICROSECOND;
    return null_unless(ticks_are_valid(out->i64[i]), call, i, out);
}

MAP2(microseconds_between, i64, i64, (x - y) / TICKS_PER_MICROSECOND)

/* What .NET has for a run of one letter. NULL where it has nothing that means the same. */
typedef struct Field {
    const char *java, *to_write, *to_read;
} Field;

static const Field fields[] = {
    {"y", "yyyy", "yyyy"},
    {"yy", "yy", "yy"},
    {"yyy", "yyyy", "yyyy"},
    {"yyyy", "yyyy", "yyyy"},
    {"M", "M", "M"},
    {"MM", "MM", "MM"},
    {"MMM", "MMM", "MMM"},
    {"MMMM", "MMMM", "MMMM"},
    {"d", "d", "d"},
    {"dd", "dd", "dd"},
    {"E", "ddd"},
    {"EE", "ddd"},
    {"EEE", "ddd"},
    {"EEEE", "dddd"},
    {"H", "H", "H"},
    {"HH", "HH", "HH"},
    {"h", "h", "h"},
    {"hh", "hh", "hh"},
    {"a", "tt", "tt"},
    {"m", "m", "m"},
    {"mm", "mm", "mm"},
    {"s", "s", "s"},
    {"ss", "ss", "ss"},
    {"S", "f", "F"},
    {"SS", "ff", "FF"},
    {"SSS", "fff", "FFF"},
    {"SSSS", "ffff", "FFFF"},
    {"SSSSS", "fffff", "FFFFF"},
    {"SSSSSS", "ffffff", "FFFFFF"},
    {"SSSSSSS", "fffffff", "FFFFFFF"},
    {"X", "'Z'", "K"},
    {"XX", "'Z'", "K"},
    {"XXX", "'Z'", "K"},
    {"Z", "'+0000'", "zzz"},
};

static const char *find_field(const char *run, size_t size, bool reads) {
    for (const Field *field = fields; field < fields + COUNT_OF(fields); field++)
        if (strlen(field->java) == size && memcmp(field->java, run, size) == 0)
            return reads ? field->to_read : field->to_write;
    return NULL;
}

/* Empty quotes keep runs apart, and keep a short format from being taken for a standard one. */
static Status respell(const Call *call, size_t i, bool reads, Arena *arena, Text *format) {
    enum { MOST_GROWTH = 10 };
    Text java = arg_points(call, 1, i);
    TRY(text_allow(MOST_GROWTH * java.size));
    char *begin = arena_bytes(arena, MOST_GROWTH * java.size + 3), *end = stpcpy(begin, "''");
    bool is_quoted = false;
    for (Cursor rest = {java.bytes, java.bytes + java.size}; !cursor_done(&rest);) {
        const char *run = rest.at++;
        bool is_letter = ascii_lower(*run) >= 'a' && ascii_lower(*run) <= 'z';
        if (*run == '\'' && !cursor_take(&rest, '\'')) {
            is_quoted = !is_quoted;
        } else if (is_quoted || !(is_letter || (*run && strchr("[]{}#", *run)))) {
            *end++ = '\\';
            *end++ = *run;
        } else {
            size_t size = 1 + cursor_take_run(&rest, *run);
            const char *field = find_field(run, size, reads);
            if (!field)
                return status_hint(
                    run_error("%s is not supported in the time format %s", quote_value(run, size).text,
                              arg_shown(call, 1, i).text),
                    "a format has yyyy, MM, dd, HH, mm, ss and SSS, and other letters in quotes");
            end = stpcpy(end[-1] == *field ? stpcpy(end, "''") : end, field);
        }
    }
    *format = (Text){begin, end - begin};
    return is_quoted
               ? run_error("the time format %s has a quote that is not closed", arg_shown(call, 1, i).text)
               : STATUS_OK;
}

static Status write_time(const Call *call, size_t i, Text format, Vector *out) {
    TRY(text_begin(call, format.size));
    TRY(print_datetime(arg_u64(call, 0, i), format.bytes, format.size, call->buffer));
    out->str[i] = text_end(call);
    return STATUS_OK;
}

/* .NET reads the years from 50 on as those of the last century, and Java reads none so. */
static int64_t in_this_century(int64_t ticks) {
    Date date = ticks_to_date(ticks);
    if (date.year < 2000) date.year += 100;
    return date_to_ticks(date) + ticks % TICKS_PER_DAY;
}

static Status read_time(const Call *call, size_t i, const ExactFormat *format, bool has_short_year,
                        Vector *out) {
    const Str *s = arg_str(call, 0, i);
    uint64_t value;
    if (!format || !exact_format_read(format, str_bytes(s), str_length(s), 0, UNIX_EPOCH_TICKS, &value))
        return null_unless(false, call, i, out);
    int64_t ticks = has_short_year ? in_this_century(datetime_ticks(value)) : datetime_ticks(value);
    out->i64[i] = ticks - ticks % TICKS_PER_MICROSECOND;
    return STATUS_OK;
}

static Status convert_rows(const Call *call, Arena *arena, Vector *out) {
    bool reads = out->type == TYPE_DATETIME, has_short_year = false, is_ready = false;
    Text format = {""};
    const ExactFormat *compiled = NULL;
    for (size_t i = 0; i < call->rows; i++) {
        if (call->skipped && call->skipped[i]) continue;
        if (!is_ready) {
            is_ready = call->args[1].constant;
            arena_reset(arena);
            TRY(respell(call, i, reads, arena, &format));
            if (reads) compiled = exact_format_compile(format.bytes, format.size, arena);
            has_short_year =
                memmem(format.bytes, format.size, "yy", 2) && !memmem(format.bytes, format.size, "yyyy", 4);
        }
        TRY(reads ? read_time(call, i, compiled, has_short_year, out) : write_time(call, i, format, out));
    }
    return STATUS_OK;
}

/* A string to a timestamp, or the reverse, in the format that follows it. */
static Status convert_in_format(const Call *call, Vector *out) {
    Arena arena = {0};
    Status status = convert_rows(call, &arena, out);
    arena_free(&arena);
    return status;
}

#define STRING TYPE_STRING
#define TIMESTAMP TYPE_DATETIME

const Builtin sql_time_builtins[] = {
    SQL_FUNCTION("date_trunc", truncate_times, .result = TIMESTAMP, {STRING, TIMESTAMP}),
    SQL_OPERATOR("add microseconds", add_microseconds),
    SQL_OPERATOR("microseconds between", microseconds_between),
    SQL_FAILING("date_format", convert_in_format, .result = STRING, {TIMESTAMP, STRING}),
    SQL_FUNCTION("date_format", convert_in_format),
    SQL_FAILING("to_timestamp", convert_in_format, .result = TIMESTAMP, {STRING, STRING}),
    SQL_FUNCTION("to_timestamp", convert_in_format),
    {0},
};
