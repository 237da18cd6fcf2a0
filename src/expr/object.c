#include "expr/object.h"

#include <math.h>

#include "column/calendar.h"
#include "column/datetime_format.h"
#include "column/datetime_parse.h"
#include "column/number_format.h"
#include "column/number_parse.h"
#include "expr/text.h"

/* The types that take no format. */
static Status print_plain(TypeId type, uint64_t word, const char *format, size_t format_length, Buffer *out) {
    (void)format, (void)format_length;
    if (type == TYPE_CHAR) point_append((int32_t)word, out);
    if (type == TYPE_BOOL) buffer_append(out, word ? "True" : "False", 5 - word);
    return STATUS_OK;
}

static Status print_enum(TypeId type, uint64_t word, const char *format, size_t format_length, Buffer *out) {
    BuiltinRange members = builtin_of_class(type_table[type].system_name);
    for (uint32_t f = members.first; f < members.end; f++) {
        if (builtin_at(f)->datum != (int64_t)word) continue;
        const char *name = builtin_member(builtin_at(f));
        buffer_append(out, name, strlen(name));
        return STATUS_OK;
    }
    return print_number(TYPE_INT, word, format, format_length, out);
}

static Status print_ticks(TypeId type, uint64_t word, const char *format, size_t format_length, Buffer *out) {
    return type == TYPE_DATETIME ? print_datetime(word, format, format_length, out)
                                 : print_timespan((int64_t)word, format, format_length, out);
}

Printer *printer_of(TypeId type) {
    if (type_is_integer(type) || type_is_real(type)) return print_number;
    if (type == TYPE_DATETIME || type == TYPE_TIMESPAN) return print_ticks;
    return type_is_enum(type) ? print_enum : print_plain;
}

static Status signed_to_string(const Call *call, Vector *out) {
    TRY(text_begin(call, NUMBER_TEXT_ROOM));
    char *digits = call->buffer->bytes;
    for (size_t i = 0; i < call->rows; i++) {
        size_t length = arg_is_null(call, 0, i) ? 0 : print_signed(arg_i64(call, 0, i), digits);
        out->str[i] = str_keep(str_view_padded(digits, length), call->text);
    }
    return STATUS_OK;
}

Status kernel_to_string(const Call *call, Vector *out) {
    TypeId type = call->args[0].type;
    if (call->arg_count == 1 && type >= TYPE_SBYTE && type <= TYPE_LONG) return signed_to_string(call, out);
    Printer *print = printer_of(type);
    char letter = (char)call->builtin->datum;
    const Str own_format = str_view(&letter, letter != 0);
    for (size_t i = 0; i < call->rows; i++) {
        const Str *format = arg_has_type(call, 1, TYPE_STRING) ? arg_str(call, 1, i) : &own_format;
        TRY(text_begin(call, 0));
        if (!arg_is_null(call, 0, i))
            TRY(print(type, arg_u64(call, 0, i), str_bytes(format), str_length(format), call->buffer));
        if (call->buffer->size > STR_SHORT) TRY(text_allow(call->buffer->size)); /* "D999999999" */
        out->str[i] = text_end(call);
    }
    return STATUS_OK;
}

typedef ParseResult Parser(const Call *call, TypeId type, const char *text, size_t length, void *word);

static ParseResult read_integer(const Call *call, TypeId type, const char *text, size_t length, void *word) {
    (void)call;
    return parse_integer(type, text, length, word);
}

static ParseResult read_real(const Call *call, TypeId type, const char *text, size_t length, void *word) {
    (void)call;
    return parse_real(type, REAL_RULES_PARSE, text, length, word);
}

static ParseResult read_ticks(const Call *call, TypeId type, const char *text, size_t length, void *word) {
    if (type == TYPE_TIMESPAN) return parse_timespan(text, length, word) ? PARSE_OK : PARSE_MALFORMED;
    uint64_t today = ticks_to_days(datetime_ticks(arg_clock(call))) * TICKS_PER_DAY;
    return parse_datetime(text, length, MONTH_FIRST, today, word) ? PARSE_OK : PARSE_MALFORMED;
}

static ParseResult read_plain(const Call *call, TypeId type, const char *text, size_t length, void *word) {
    (void)call;
    bool truth = false;
    bool valid = type == TYPE_BOOL ? parse_bool(text, length, &truth) : text_count_units(text, length) == 1;
    if (valid) store_u64(word, type == TYPE_BOOL ? truth : point_read(&text, text + length));
    return valid ? PARSE_OK : PARSE_MALFORMED;
}

static Parser *parser_of(TypeId type) {
    if (type_is_integer(type)) return read_integer;
    if (type_is_real(type)) return read_real;
    return type == TYPE_DATETIME || type == TYPE_TIMESPAN ? read_ticks : read_plain;
}

Status kernel_parse(const Call *call, Vector *out) {
    Parser *parse = parser_of(out->type);
    for (size_t i = 0; i < call->rows; i++) {
        out->u64[i] = 0;
        if (arg_is_null(call, 0, i)) continue;
        const Str *s = arg_str(call, 0, i);
        ParseResult result = parse(call, out->type, str_bytes(s), str_length(s), &out->u64[i]);
        if (result != PARSE_OK)
            return call_error(call, i, result == PARSE_MALFORMED ? "is not a valid %s" : "does not fit in %s",
                              type_table[out->type].name);
    }
    return STATUS_OK;
}

#define SIGN_OF_DIFFERENCE(x, y) (((x) > (y)) - ((x) < (y)))

MAP2(order_narrow, i64, i64, x - y) /* .NET gives the difference where it fits in an int */
MAP2(order_signed, i64, i64, SIGN_OF_DIFFERENCE(x, y))
MAP2(order_unsigned, u64, i64, SIGN_OF_DIFFERENCE(x, y))
MAP2(order_datetime, u64, i64, SIGN_OF_DIFFERENCE(datetime_ticks(x), datetime_ticks(y)))
MAP2(order_real, f64, i64, isunordered(x, y) ? !isnan(x) - !isnan(y) : SIGN_OF_DIFFERENCE(x, y))

Status kernel_compare_to(const Call *call, Vector *out) {
    TypeId type = call->args[0].type;
    switch (type_storage(type)) {
    case STORAGE_REAL: return order_real(call, out);
    case STORAGE_UNSIGNED: return order_unsigned(call, out);
    case STORAGE_DATETIME: return order_datetime(call, out);
    default: return type < TYPE_INT ? order_narrow(call, out) : order_signed(call, out);
    }
}

Status kernel_equals(const Call *call, Vector *out) {
    TRY(kernel_compare_to(call, out));
    for (size_t i = 0; i < call->rows; i++) out->u64[i] = out->u64[i] == 0;
    return STATUS_OK;
}

/* Typing looks here for a member that the receiver's own class lacks. */
const Builtin object_builtins[] = {
    {"Object.ToString", METHOD, TYPE_STRING, {PARAM_ANY}, kernel_to_string, .nulls = NULL_IS_VALUE},
    {0},
};
