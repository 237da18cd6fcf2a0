/* System.DateTime. The local time zone is UTC, so converting between zones changes only the Kind. */
#include <math.h>

#include "column/calendar.h"
#include "expr/object.h"
#include "expr/parsing.h"
#include "expr/sql_kernel.h"

MAP1(year, u64, i64, ticks_to_date(datetime_ticks(x)).year)
MAP1(month, u64, i64, ticks_to_date(datetime_ticks(x)).month)
MAP1(day, u64, i64, ticks_to_date(datetime_ticks(x)).day)
MAP1(hour, u64, i64, ticks_to_time(datetime_ticks(x)).hour)
MAP1(minute, u64, i64, ticks_to_time(datetime_ticks(x)).minute)
MAP1(second, u64, i64, ticks_to_time(datetime_ticks(x)).second)
MAP1(millisecond, u64, i64, ticks_to_time(datetime_ticks(x)).fraction / TICKS_PER_MILLISECOND)
MAP1(day_of_week, u64, i64, ticks_to_day_of_week(datetime_ticks(x)))
MAP1(day_from_sunday, u64, i64, ticks_to_day_of_week(datetime_ticks(x)) + 1)
MAP1(day_of_year, u64, i64, ticks_to_day_of_year(datetime_ticks(x)))
MAP1(all_ticks, u64, i64, datetime_ticks(x))
MAP1(kind, u64, i64, datetime_kind(x))
MAP1(time_of_day, u64, i64, datetime_ticks(x) % TICKS_PER_DAY)
MAP1(midnight, u64, u64, x - datetime_ticks(x) % TICKS_PER_DAY)
MAP1(with_kind, u64, u64, datetime_make(datetime_ticks(x), call->builtin->datum))
MAP2(difference, u64, i64, datetime_ticks(x) - datetime_ticks(y))
MAP2(days_between, i64, i64, (x - y) / TICKS_PER_DAY)

static Status not_a_date(const Call *call, size_t i) {
    return call_error(call, i, "is not a valid DateTime");
}

/* The last argument if it is a Kind, which a cast can have made any number. */
static inline uint64_t arg_kind(const Call *call, size_t i) {
    size_t last = call->arg_count - 1;
    return arg_has_type(call, last, TYPE_DATETIME_KIND) ? arg_u64(call, last, i) : KIND_UNSPECIFIED;
}

/* From ticks, or from another DateTime. */
ROW_KERNEL(from_ticks) {
    uint64_t word = arg_u64(call, 0, i);
    int64_t ticks = call->args[0].type == TYPE_DATETIME ? datetime_ticks(word) : (int64_t)word;
    if (!ticks_are_valid(ticks) || arg_kind(call, i) > KIND_LOCAL) return not_a_date(call, i);
    out->u64[i] = datetime_make(ticks, arg_kind(call, i));
    return STATUS_OK;
}

ROW_KERNEL(from_parts) {
    enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, MILLISECOND, PARTS };
    int parts[PARTS] = {0};
    for (size_t a = 0; a < PARTS && arg_has_type(call, a, TYPE_INT); a++) parts[a] = (int)arg_i64(call, a, i);
    Date date = {parts[YEAR], parts[MONTH], parts[DAY]};
    if (!date_is_valid(date) || !time_is_valid(parts[HOUR], parts[MINUTE], parts[SECOND]) ||
        (unsigned)parts[MILLISECOND] >= 1000 || arg_kind(call, i) > KIND_LOCAL)
        return not_a_date(call, i);
    int64_t time = time_to_ticks(parts[HOUR], parts[MINUTE], parts[SECOND]);
    out->u64[i] = datetime_make(date_to_ticks(date) + time + parts[MILLISECOND] * TICKS_PER_MILLISECOND,
                                arg_kind(call, i));
    return STATUS_OK;
}

static Status out_of_range(const Call *call, size_t i, Vector *out) {
    if (call->builtin->never_fails) return null_unless(false, call, i, out);
    if (call->builtin->form == OPERATOR) return call_error(call, i, "is outside the years 1 to 9999");
    return call_error(call, i, "takes %s outside the years 1 to 9999", arg_shown(call, 0, i).text);
}

/* The sum may wrap, but not into the valid range. */
ALWAYS_INLINE Status move_by(const Call *call, size_t i, uint64_t ticks, Vector *out) {
    uint64_t start = arg_u64(call, 0, i);
    if (!ticks_are_valid((int64_t)(datetime_ticks(start) + ticks))) return out_of_range(call, i, out);
    out->u64[i] = start + ticks;
    return STATUS_OK;
}

/* `datum` is 1 or -1. */
ROW_KERNEL(add_ticks) { return move_by(call, i, arg_u64(call, 1, i) * call->builtin->datum, out); }

/* `datum` is the unit in ticks. The whole and the fraction are scaled apart, and NaN adds nothing, as in
 * .NET. */
ROW_KERNEL(add_units) {
    int64_t unit = call->builtin->datum;
    double amount = isnan(arg_f64(call, 1, i)) ? 0 : arg_f64(call, 1, i);
    if (fabs(amount) * (double)unit > 2 * (double)DATETIME_MAX_TICKS) return out_of_range(call, i, out);
    int64_t whole = (int64_t)amount;
    return move_by(call, i, whole * unit + (int64_t)((amount - (double)whole) * (double)unit), out);
}

/* `datum` is 1 or -1. The days are first kept so few that their ticks cannot wrap. */
ROW_KERNEL(add_days) {
    const int64_t most = 2 * DATETIME_MAX_TICKS / TICKS_PER_DAY;
    int64_t days = MIN(MAX(arg_i64(call, 1, i), -most), most);
    return move_by(call, i, days * call->builtin->datum * TICKS_PER_DAY, out);
}

/* `datum` is the unit in months. */
ROW_KERNEL(add_months) {
    int64_t ticks = datetime_ticks(arg_u64(call, 0, i));
    Date from = ticks_to_date(ticks);
    int64_t months = from.year * 12 + from.month - 1 + arg_i64(call, 1, i) * call->builtin->datum;
    if (months < 12 || months / 12 > MAX_YEAR) return out_of_range(call, i, out);
    Date to = {(int)(months / 12), (int)(months % 12) + 1, 0};
    to.day = MIN(from.day, days_in_month(to.year, to.month));
    return move_by(call, i, date_to_ticks(to) + ticks % TICKS_PER_DAY - ticks, out);
}

/* DaysInMonth, or with no month IsLeapYear. */
ROW_KERNEL(calendar_fact) {
    Date first = {(int)arg_i64(call, 0, i), (int)arg_or(call, 1, i, 1), 1};
    if (!date_is_valid(first)) return call_error(call, i, "is outside the calendar");
    out->i64[i] = call->arg_count > 1 ? days_in_month(first.year, first.month) : year_is_leap(first.year);
    return STATUS_OK;
}

MAP1(today, u64, u64, datetime_make(ticks_to_days(datetime_ticks(x)) * TICKS_PER_DAY, KIND_LOCAL))

/* clang-format off */
#define DATETIME TYPE_DATETIME
#define INT TYPE_INT
#define KIND TYPE_DATETIME_KIND
#define STYLES TYPE_DATETIME_STYLES
#define NEW(function, optional_count, ...) \
    {"DateTime.new", STATIC_METHOD, DATETIME, {__VA_ARGS__}, function, .optional = (optional_count)}
#define PART(name, T, function) \
    {"DateTime." name, PROPERTY, T, {DATETIME}, .kernel = (function), .never_fails = true}
#define ADD(name, T, function, unit) \
    {"DateTime." name, METHOD, DATETIME, {DATETIME, T}, function, .datum = (unit)}
#define CLOCK(name, function, new_kind) \
    {"DateTime." name, STATIC_PROPERTY, DATETIME, {0}, function, .reads_clock = true, .datum = (new_kind), \
     .never_fails = true}

const Builtin datetime_builtins[] = {
    NEW(from_ticks, 1, TYPE_LONG, KIND),
    NEW(from_parts, 0, INT, INT, INT),
    NEW(from_parts, 1, INT, INT, INT, INT, INT, INT, KIND),
    NEW(from_parts, 1, INT, INT, INT, INT, INT, INT, INT, KIND),
    {"DateTime.MinValue", STATIC_FIELD, DATETIME, .datum = 0},
    {"DateTime.MaxValue", STATIC_FIELD, DATETIME, .datum = DATETIME_MAX_TICKS},
    CLOCK("Now", with_kind, KIND_LOCAL),
    CLOCK("UtcNow", with_kind, KIND_UTC),
    CLOCK("Today", today, KIND_LOCAL),

    PART("Year", INT, year),
    PART("Month", INT, month),
    PART("Day", INT, day),
    PART("Hour", INT, hour),
    PART("Minute", INT, minute),
    PART("Second", INT, second),
    PART("Millisecond", INT, millisecond),
    PART("DayOfWeek", TYPE_DAY_OF_WEEK, day_of_week),
    PART("DayOfYear", INT, day_of_year),
    PART("Ticks", TYPE_LONG, all_ticks),
    PART("Kind", KIND, kind),
    PART("Date", DATETIME, midnight),
    PART("TimeOfDay", TYPE_TIMESPAN, time_of_day),

    ADD("AddYears", INT, add_months, 12),
    ADD("AddMonths", INT, add_months, 1),
    ADD("AddDays", TYPE_DOUBLE, add_units, TICKS_PER_DAY),
    ADD("AddHours", TYPE_DOUBLE, add_units, TICKS_PER_HOUR),
    ADD("AddMinutes", TYPE_DOUBLE, add_units, TICKS_PER_MINUTE),
    ADD("AddSeconds", TYPE_DOUBLE, add_units, TICKS_PER_SECOND),
    ADD("AddMilliseconds", TYPE_DOUBLE, add_units, TICKS_PER_MILLISECOND),
    ADD("AddTicks", TYPE_LONG, add_ticks, 1),
    ADD("Add", TYPE_TIMESPAN, add_ticks, 1),
    ADD("Subtract", TYPE_TIMESPAN, add_ticks, -1),
    {"DateTime.Subtract", METHOD, TYPE_TIMESPAN, {DATETIME, DATETIME}, .kernel = difference,
     .never_fails = true},
    {"+", OPERATOR, DATETIME, {DATETIME, TYPE_TIMESPAN}, add_ticks, NULL_GIVES_NULL, .datum = 1},
    {"-", OPERATOR, DATETIME, {DATETIME, TYPE_TIMESPAN}, add_ticks, NULL_GIVES_NULL, .datum = -1},
    {"-", OPERATOR, TYPE_TIMESPAN, {DATETIME, DATETIME}, difference, .nulls = NULL_GIVES_NULL,
     .never_fails = true},

    {"DateTime.ToUniversalTime", METHOD, DATETIME, {DATETIME}, with_kind, .datum = KIND_UTC,
     .never_fails = true},
    {"DateTime.ToLocalTime", METHOD, DATETIME, {DATETIME}, with_kind, .datum = KIND_LOCAL,
     .never_fails = true},
    {"DateTime.SpecifyKind", STATIC_METHOD, DATETIME, {DATETIME, KIND}, .kernel = from_ticks},
    {"DateTime.DaysInMonth", STATIC_METHOD, INT, {INT, INT}, .kernel = calendar_fact},
    {"DateTime.IsLeapYear", STATIC_METHOD, TYPE_BOOL, {INT}, .kernel = calendar_fact},
    {"DateTime.Compare", STATIC_METHOD, INT, {DATETIME, DATETIME}, .kernel = kernel_compare_to,
     .never_fails = true},
    COMPARABLE_ROWS("DateTime", DATETIME),

    PARSE_ROWS("DateTime", DATETIME),
    PARSE_PAIR("DateTime", "", DATETIME, kernel_parse, 0, TYPE_CULTURE, STYLES),
    PARSE_PAIR("DateTime", "Exact", DATETIME, kernel_parse_exact, 1, TYPE_STRING, TYPE_CULTURE, STYLES),
    PARSE_PAIR("DateTime", "Exact", DATETIME, kernel_parse_exact, 1, TYPE_CLR_ARRAY, TYPE_CULTURE, STYLES),
    FORMATTABLE_ROWS("DateTime", DATETIME),
    {"DateTime.ToShortDateString", METHOD, TYPE_STRING, {DATETIME}, kernel_to_string, .datum = 'd'},
    {"DateTime.ToLongDateString", METHOD, TYPE_STRING, {DATETIME}, kernel_to_string, .datum = 'D'},
    {"DateTime.ToShortTimeString", METHOD, TYPE_STRING, {DATETIME}, kernel_to_string, .datum = 't'},
    {"DateTime.ToLongTimeString", METHOD, TYPE_STRING, {DATETIME}, kernel_to_string, .datum = 'T'},

    SQL_FUNCTION("year", year, .result = INT, {PARAM_DATE}),
    SQL_FUNCTION("month", month, .result = INT, {PARAM_DATE}),
    SQL_FUNCTION("day", day, .result = INT, {PARAM_DATE}),
    SQL_FUNCTION("dayofweek", day_from_sunday, .result = INT, {PARAM_DATE}),
    SQL_FUNCTION("hour", hour, .result = INT, {DATETIME}),
    SQL_FUNCTION("minute", minute, .result = INT, {DATETIME}),
    SQL_FUNCTION("second", second, .result = INT, {DATETIME}),
    SQL_FUNCTION("datediff", days_between, .result = INT, {PARAM_DATE, PARAM_DATE}),
    SQL_FUNCTION("date_add", add_days, .result = (TypeId)PARAM_DATE, {PARAM_DATE, INT}, .datum = 1),
    SQL_FUNCTION("date_sub", add_days, .result = (TypeId)PARAM_DATE, {PARAM_DATE, INT}, .datum = -1),
    SQL_OPERATOR("add months", add_months, .datum = 1),
    SQL_OPERATOR("midnight", midnight),
    {0},
};
/* clang-format on */
