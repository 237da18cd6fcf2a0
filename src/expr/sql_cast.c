/* Spark's CAST, where it differs from C#'s, and round, which also goes by the decimal digits of a number. */
#include <math.h>

#include "column/calendar.h"
#include "column/digits.h"
#include "column/numeral.h"
#include "column/shape.h"
#include "column/sql_parse.h"
#include "column/sql_spelling.h"
#include "expr/sql_kernel.h"

ROW_KERNEL(read_text) {
    const char *text = str_bytes(arg_str(call, 0, i));
    size_t length = str_length(arg_str(call, 0, i));
    bool is_read, truth;
    if (out->type == TYPE_BOOL) {
        is_read = sql_parse_bool(text, length, &truth);
        out->u64[i] = truth;
    } else if (out->type == TYPE_DATETIME) {
        is_read =
            (type_is_date(arg_type(call)) ? sql_parse_date : sql_parse_timestamp)(text, length, &out->i64[i]);
    } else {
        is_read = type_is_real(out->type) ? sql_parse_real(out->type, text, length, &out->f64[i])
                                          : sql_parse_integer(out->type, text, length, &out->u64[i]);
    }
    return null_unless(is_read, call, i, out);
}

/* `datum` is the Spelling. */
static Status spell(const Call *call, Vector *out) {
    Vector texts;
    TRY(spell_column(call->builtin->datum, arg_type(call), &call->args[0], call->rows, call->text, &texts));
    memcpy(out->str, texts.str, call->rows * sizeof(Str));
    return STATUS_OK;
}

/* Rounds half away from zero, to a place that may lie before the point. The scale is then at least 0. */
static Decimal round_decimal(Decimal d, int64_t decimals) {
    if (decimals >= 0) return decimal_round(d, (int)MIN(decimals, DECIMAL_MAX_SCALE), ROUND_AWAY_FROM_ZERO);
    if (-decimals > DECIMAL_MAX_SCALE) return (Decimal){0};
    d = decimal_round(d, 0, ROUND_TO_ZERO);
    d.scale = -decimals;
    d = decimal_round(d, 0, ROUND_AWAY_FROM_ZERO);
    d.magnitude *= decimal_power_of_ten((int)-decimals);
    return d;
}

/* Gives the value the type's scale, unless it is too large. No zero stays negative. */
ALWAYS_INLINE Status fit_decimal(const Call *call, size_t i, Decimal d, Vector *out) {
    Type type = arg_type(call);
    int scale = type_scale(type);
    if (d.scale > scale) d = decimal_round(d, scale, ROUND_AWAY_FROM_ZERO);
    int room = type_precision(type) - scale + d.scale;
    bool fits = d.magnitude < (room <= MAX_POWER_OF_TEN ? power_of_ten(room) : decimal_power_of_ten(room));
    if (d.scale < scale) d.magnitude *= decimal_power_of_ten(scale - d.scale);
    out->str[i] = decimal_pack((Decimal){d.magnitude, scale, d.negative && d.magnitude});
    return null_unless(fits, call, i, out);
}

static bool decimal_of_real(double x, int scale, Decimal *d) {
    if (!(fabs(x) < 1e28)) return false;
    Numeral numeral;
    numeral_shortest(&numeral, x, false);
    numeral_round(&numeral, numeral.point + scale);
    *d = (Decimal){0, MAX(numeral.count - numeral.point, 0), numeral.negative};
    for (int k = 0; k < MAX(numeral.count, numeral.point); k++)
        d->magnitude = d->magnitude * 10 + (numeral_digit(&numeral, k) - '0');
    return true;
}

static inline Decimal decimal_of_integer(int64_t x) {
    return (Decimal){x < 0 ? -(uint64_t)x : (uint64_t)x, 0, x < 0};
}

ROW_KERNEL(to_decimal) {
    TypeId from = call->args[0].type;
    Decimal d;
    bool is_number = true;
    if (from == TYPE_DECIMAL)
        d = decimal_unpack(arg_str(call, 0, i));
    else if (from == TYPE_STRING)
        is_number = sql_parse_decimal(str_bytes(arg_str(call, 0, i)), str_length(arg_str(call, 0, i)), &d);
    else if (type_is_real(from))
        is_number = decimal_of_real(arg_f64(call, 0, i), type_scale(arg_type(call)), &d);
    else
        d = decimal_of_integer(arg_i64(call, 0, i));
    return is_number ? fit_decimal(call, i, d, out) : null_unless(false, call, i, out);
}

enum { EXACT_POWER = 19 }; /* 10 to this power is a word, and a double too */

/* One division is the nearest where both sides are exact. */
static double nearest_real(Decimal d, TypeId type) {
    if (type == TYPE_DOUBLE && d.magnitude >> 53 == 0 && d.scale <= EXACT_POWER) return decimal_to_double(d);
    char text[DECIMAL_TEXT_ROOM];
    double value;
    parse_real(type, REAL_RULES_PARSE, text, decimal_print(d, text), &value);
    return value;
}

static inline uint64_t low_word(Decimal d) {
    return d.negative ? -(uint64_t)d.magnitude : (uint64_t)d.magnitude;
}

MAP1(decimal_to_real, str, f64, nearest_real(decimal_unpack(&x), out->type))
MAP1(decimal_to_long, str, u64, low_word(decimal_round(decimal_unpack(&x), 0, ROUND_TO_ZERO)))

ROW_KERNEL(from_seconds) {
    if (type_is_real(call->args[0].type))
        return null_unless(sql_seconds_to_timestamp(arg_f64(call, 0, i), &out->i64[i]), call, i, out);
    enum { MICROSECOND_DIGITS = 6 };
    Decimal d = call->args[0].type == TYPE_DECIMAL ? decimal_unpack(arg_str(call, 0, i))
                                                   : decimal_of_integer(arg_i64(call, 0, i));
    d = decimal_round(d, MICROSECOND_DIGITS, ROUND_TO_ZERO);
    d.magnitude *= power_of_ten(TICK_DIGITS - d.scale);
    out->u64[i] = UNIX_EPOCH_TICKS + low_word(d);
    return null_unless(d.magnitude <= DATETIME_MAX_TICKS && ticks_are_valid(out->i64[i]), call, i, out);
}

static inline int64_t since_1970(int64_t ticks, int64_t unit) { return (ticks - UNIX_EPOCH_TICKS) / unit; }

/* Before 1970, CAST goes to the earlier second and unix_timestamp to the later one. */
MAP1(earlier_second, i64, i64, since_1970(x - x % TICKS_PER_SECOND, TICKS_PER_SECOND))
MAP1(whole_seconds, i64, i64, since_1970(x, TICKS_PER_SECOND))
MAP1(exact_seconds, i64, f64, (double)since_1970(x, TICKS_PER_MICROSECOND) / 1e6)

static Status to_seconds(const Call *call, Vector *out) {
    return out->type == TYPE_DOUBLE ? exact_seconds(call, out) : earlier_second(call, out);
}

static double round_shortest_digits(double x, int64_t decimals, TypeId type) {
    Numeral numeral;
    numeral_shortest(&numeral, x, false);
    numeral_round(&numeral, numeral.point + decimals);
    char text[DOUBLE_ROUND_TRIP_DIGITS + 2 + EXPONENT_ROOM];
    const char *end = put_scientific_numeral(text, &numeral, MAX(numeral.count - 1, 0), 'e', 1);
    double size;
    parse_real(type, REAL_RULES_PARSE, text, end - text, &size);
    return size;
}

/* The digits matter only near a half, where the error of scaling might decide. */
ROW_KERNEL(round_real) {
    double x = arg_f64(call, 0, i), size = fabs(x);
    int64_t decimals = arg_i64(call, 1, i);
    bool can_scale = out->type == TYPE_DOUBLE && decimals >= 0 && decimals <= EXACT_POWER;
    double unit = can_scale ? (double)power_of_ten((int)decimals) : 1, scaled = size * unit;
    double whole = scaled < 1e14 ? (double)(int64_t)scaled : scaled, excess = scaled - whole - 0.5;
    if (can_scale && scaled < 1e14 && fabs(excess) > scaled * 1e-15)
        size = (whole + (excess > 0)) / unit;
    else if (isfinite(x))
        size = round_shortest_digits(size, decimals, out->type);
    out->f64[i] = x < 0 && size != 0 ? -size : size;
    return STATUS_OK;
}

/* An integer gives a bigint, which may wrap. A decimal's type follows the count of decimals. */
ROW_KERNEL(round_exact) {
    int64_t decimals = arg_i64(call, 1, i);
    if (out->type == TYPE_DECIMAL)
        return fit_decimal(call, i, round_decimal(decimal_unpack(arg_str(call, 0, i)), decimals), out);
    out->u64[i] = low_word(round_decimal(decimal_of_integer(arg_i64(call, 0, i)), decimals));
    return STATUS_OK;
}

const Builtin sql_cast_builtins[] = {
    SQL_FUNCTION("read", read_text),
    SQL_FUNCTION("spell", spell, .datum = SPELL_CAST),
    SQL_FUNCTION("to_json", spell, .datum = SPELL_TO_JSON),
    SQL_FUNCTION("to decimal", to_decimal),
    SQL_OPERATOR("decimal to real", decimal_to_real),
    SQL_OPERATOR("decimal to bigint", decimal_to_long),
    SQL_OPERATOR("from seconds", from_seconds),
    SQL_OPERATOR("to seconds", to_seconds),
    SQL_OPERATOR("unix_timestamp", whole_seconds),
    SQL_FUNCTION("round real", round_real),
    SQL_FUNCTION("round exact", round_exact),
    {0},
};
