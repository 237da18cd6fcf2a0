/* System.TimeSpan: a signed number of ticks. */
#include <math.h>

#include "column/calendar.h"
#include "expr/object.h"
#include "expr/parsing.h"

MAP1(days, i64, i64, x / TICKS_PER_DAY)
MAP1(hours, i64, i64, x / TICKS_PER_HOUR % 24)
MAP1(minutes, i64, i64, x / TICKS_PER_MINUTE % 60)
MAP1(seconds, i64, i64, x / TICKS_PER_SECOND % 60)
MAP1(milliseconds, i64, i64, x / TICKS_PER_MILLISECOND % 1000)
MAP1(total, i64, f64, (double)x / (double)call->builtin->datum) /* `datum` is the unit in ticks */
MAP2(ratio, i64, f64, (double)x / (double)y)

/* .NET keeps this one within the whole milliseconds that a TimeSpan can hold. */
static inline double total_milliseconds_of(int64_t ticks) {
    const int64_t most = INT64_MAX / TICKS_PER_MILLISECOND;
    double amount = (double)ticks / TICKS_PER_MILLISECOND;
    return MAX(MIN(amount, (double)most), (double)-most);
}

MAP1(total_milliseconds, i64, f64, total_milliseconds_of(x))

static inline Status check(const Call *call, size_t i, bool overflowed) {
    return overflowed ? call_error(call, i, "does not fit in a TimeSpan") : STATUS_OK;
}

ALWAYS_INLINE Status set_real_ticks(const Call *call, size_t i, double ticks, Vector *out) {
    TRY(check(call, i, !(fabs(ticks) <= 0x1p63)));
    out->i64[i] = ticks == 0x1p63 ? INT64_MAX : (int64_t)ticks;
    return STATUS_OK;
}

/* For these two, `datum` is the unit in ticks. */
ROW_KERNEL(from_real) {
    return set_real_ticks(call, i, arg_f64(call, 0, i) * (double)call->builtin->datum, out);
}

ROW_KERNEL(from_whole) {
    return check(call, i, __builtin_mul_overflow(arg_i64(call, 0, i), call->builtin->datum, &out->i64[i]));
}

/* [days,] hours, minutes, seconds [, milliseconds] */
ROW_KERNEL(from_parts) {
    static const int64_t unit_milliseconds[] = {86400000, 3600000, 60000, 1000, 1};
    const int64_t *units = unit_milliseconds + (call->arg_count == 3);
    int64_t sum = 0;
    for (size_t a = 0; a < call->arg_count; a++) sum += arg_i64(call, a, i) * units[a];
    return check(call, i, __builtin_mul_overflow(sum, TICKS_PER_MILLISECOND, &out->i64[i]));
}

ROW_KERNEL(add) {
    return check(call, i, __builtin_add_overflow(arg_i64(call, 0, i), arg_i64(call, 1, i), &out->i64[i]));
}

ROW_KERNEL(subtract) {
    return check(call, i, __builtin_sub_overflow(arg_i64(call, 0, i), arg_i64(call, 1, i), &out->i64[i]));
}

ROW_KERNEL(negate) { return check(call, i, __builtin_sub_overflow(0, arg_i64(call, 0, i), &out->i64[i])); }

ROW_KERNEL(duration) {
    out->i64[i] = arg_i64(call, 0, i);
    return out->i64[i] < 0 ? negate_row(call, i, out) : STATUS_OK;
}

/* `datum` is which argument is the TimeSpan. */
ROW_KERNEL(multiply) {
    size_t span = call->builtin->datum;
    return set_real_ticks(call, i, rint((double)arg_i64(call, span, i) * arg_f64(call, !span, i)), out);
}

ROW_KERNEL(divide) {
    return set_real_ticks(call, i, rint((double)arg_i64(call, 0, i) / arg_f64(call, 1, i)), out);
}

#define SPAN TYPE_TIMESPAN
#define INT TYPE_INT
#define PART(name, T, function) \
    { "TimeSpan." name, PROPERTY, T, {SPAN}, .kernel = (function), .never_fails = true }
#define TOTAL(name, unit) \
    { "TimeSpan." name, PROPERTY, TYPE_DOUBLE, {SPAN}, total, .datum = (unit), .never_fails = true }
#define FROM(name, T, function, unit) \
    { "TimeSpan." name, STATIC_METHOD, SPAN, {T}, function, .datum = (unit) }
#define FROM_UNITS(name, Whole, unit) \
    FROM(name, TYPE_DOUBLE, from_real, unit), FROM(name, Whole, from_whole, unit)
#define LIFTED(symbol, T, function, ...) \
    { symbol, OPERATOR, T, {__VA_ARGS__}, function, .nulls = NULL_GIVES_NULL }

const Builtin timespan_builtins[] = {
    {"TimeSpan.Zero", STATIC_FIELD, SPAN, .datum = 0},
    {"TimeSpan.MinValue", STATIC_FIELD, SPAN, .datum = INT64_MIN},
    {"TimeSpan.MaxValue", STATIC_FIELD, SPAN, .datum = INT64_MAX},
    {"TimeSpan.TicksPerDay", STATIC_FIELD, TYPE_LONG, .datum = TICKS_PER_DAY},
    {"TimeSpan.TicksPerHour", STATIC_FIELD, TYPE_LONG, .datum = TICKS_PER_HOUR},
    {"TimeSpan.TicksPerMinute", STATIC_FIELD, TYPE_LONG, .datum = TICKS_PER_MINUTE},
    {"TimeSpan.TicksPerSecond", STATIC_FIELD, TYPE_LONG, .datum = TICKS_PER_SECOND},
    {"TimeSpan.TicksPerMillisecond", STATIC_FIELD, TYPE_LONG, .datum = TICKS_PER_MILLISECOND},
    {"TimeSpan.new", STATIC_METHOD, SPAN, {TYPE_LONG}, .kernel = kernel_identity, .never_fails = true},
    {"TimeSpan.new", STATIC_METHOD, SPAN, {INT, INT, INT, INT, INT}, from_parts, .optional = 2},
    FROM_UNITS("FromDays", INT, TICKS_PER_DAY),
    FROM_UNITS("FromHours", INT, TICKS_PER_HOUR),
    FROM_UNITS("FromMinutes", TYPE_LONG, TICKS_PER_MINUTE),
    FROM_UNITS("FromSeconds", TYPE_LONG, TICKS_PER_SECOND),
    FROM_UNITS("FromMilliseconds", TYPE_LONG, TICKS_PER_MILLISECOND),
    FROM("FromTicks", TYPE_LONG, from_whole, 1),

    PART("Days", INT, days),
    PART("Hours", INT, hours),
    PART("Minutes", INT, minutes),
    PART("Seconds", INT, seconds),
    PART("Milliseconds", INT, milliseconds),
    PART("Ticks", TYPE_LONG, kernel_identity),
    TOTAL("TotalDays", TICKS_PER_DAY),
    TOTAL("TotalHours", TICKS_PER_HOUR),
    TOTAL("TotalMinutes", TICKS_PER_MINUTE),
    TOTAL("TotalSeconds", TICKS_PER_SECOND),
    PART("TotalMilliseconds", TYPE_DOUBLE, total_milliseconds),

    {"TimeSpan.Add", METHOD, SPAN, {SPAN, SPAN}, .kernel = add},
    {"TimeSpan.Subtract", METHOD, SPAN, {SPAN, SPAN}, .kernel = subtract},
    {"TimeSpan.Negate", METHOD, SPAN, {SPAN}, .kernel = negate},
    {"TimeSpan.Duration", METHOD, SPAN, {SPAN}, .kernel = duration},
    LIFTED("+", SPAN, add, SPAN, SPAN),
    LIFTED("-", SPAN, subtract, SPAN, SPAN),
    LIFTED("+", SPAN, kernel_identity, SPAN),
    LIFTED("-", SPAN, negate, SPAN),
    LIFTED("*", SPAN, multiply, SPAN, TYPE_DOUBLE),
    {"*", OPERATOR, SPAN, {TYPE_DOUBLE, SPAN}, multiply, NULL_GIVES_NULL, .datum = 1},
    LIFTED("/", SPAN, divide, SPAN, TYPE_DOUBLE),
    LIFTED("/", TYPE_DOUBLE, ratio, SPAN, SPAN),

    {"TimeSpan.Compare", STATIC_METHOD, INT, {SPAN, SPAN}, .kernel = kernel_compare_to, .never_fails = true},
    PARSE_ROWS("TimeSpan", SPAN),
    COMPARABLE_ROWS("TimeSpan", SPAN),
    FORMATTABLE_ROWS("TimeSpan", SPAN),
    {0},
};
