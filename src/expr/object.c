#include "expr/object.h"

#include <math.h>

#include "column/bytes.h"
#include "column/cursor.h"
#include "column/datetime_format.h"
#include "column/number_format.h"
#include "expr/regex.h"
#include "expr/text.h"

/* The types that take no format. */
static Status print_plain(TypeId type, uint64_t word, const char *format, size_t format_length, Buffer *out) {
    (void)format, (void)format_length;
    if (type == TYPE_CHAR) point_append((int32_t)word, out);
    if (type == TYPE_BOOL) buffer_append(out, word ? "True" : "False", 5 - word);
    return STATUS_OK;
}

static Status bad_format(TypeId type, const char *format, size_t length) {
    return run_error("%s is not a format for the type %s", quote_value(format, length).text,
                     type_table[type].name);
}

/* Appends the member that is `value` or, of flags, the members that make it up. False if there are none. */
static bool append_members(TypeId type, uint64_t value, bool flags, Buffer *out) {
    BuiltinRange members = builtin_of_class(type_table[type].system_name);
    const Builtin *best = NULL;
    for (uint32_t f = members.first; f < members.end; f++) {
        uint64_t member = builtin_at(f)->datum;
        bool fits = builtin_at(f)->form == STATIC_FIELD &&
                    (member == value || (flags && member && (member & value) == member));
        if (fits && (!best || builtin_at(f)->datum > best->datum)) best = builtin_at(f);
    }
    uint64_t rest = best ? value ^ best->datum : 0;
    if (!best || (rest && !append_members(type, rest, flags, out))) return false;
    buffer_printf(out, "%s%s", rest ? ", " : "", builtin_member(best));
    return true;
}

static Status print_enum(TypeId type, uint64_t word, const char *format, size_t format_length, Buffer *out) {
    char letter = format_length ? ascii_lower(*format) : 'g';
    if (format_length > 1 || !letter || !strchr("gfdx", letter))
        return bad_format(type, format, format_length);
    bool flags = letter == 'f' || type == TYPE_DATETIME_STYLES || type >= TYPE_SPLIT_OPTIONS;
    if (strchr("gf", letter) && append_members(type, word, flags, out)) return STATUS_OK;
    return print_number(TYPE_INT, word, letter == 'x' ? "X8" : "D1", 2, out);
}

static Status print_guid(const Str *guid, const char *format, size_t format_length, Buffer *out) {
    char letter = format_length ? ascii_lower(*format) : 'd';
    if (format_length > 1 || !letter || !strchr("dnbp", letter))
        return bad_format(TYPE_GUID, format, format_length);
    bool enclosed = letter == 'b' || letter == 'p';
    char *end = buffer_reserve(out, GUID_TEXT_LENGTH + 2);
    if (enclosed) *end++ = letter == 'b' ? '{' : '(';
    end = guid_write(guid, letter != 'n', end);
    if (enclosed) *end++ = letter == 'b' ? '}' : ')';
    out->size = end - out->bytes;
    return STATUS_OK;
}

static Status print_ticks(TypeId type, uint64_t word, const char *format, size_t format_length, Buffer *out) {
    return type == TYPE_DATETIME ? print_datetime(word, format, format_length, out)
                                 : print_timespan((int64_t)word, format, format_length, out);
}

/* Appends ToString(format) of a value that is held in a word. An empty format never fails. */
typedef Status Printer(TypeId type, uint64_t word, const char *format, size_t format_length, Buffer *out);

static Printer *printer_of(TypeId type) {
    if (type_is_integer(type) || type_is_real(type)) return print_number;
    if (type == TYPE_DATETIME || type == TYPE_TIMESPAN) return print_ticks;
    return type_is_enum(type) ? print_enum : print_plain;
}

Status value_print(TypeId type, Value value, const char *format, size_t format_length, Buffer *out) {
    if (type_storage(type) != STORAGE_STRING)
        return printer_of(type)(type, value.u64, format, format_length, out);
    switch (type) {
    case TYPE_DECIMAL: return print_decimal(decimal_unpack(&value.str), format, format_length, out);
    case TYPE_GUID: return print_guid(&value.str, format, format_length, out);
    case TYPE_STRING: break;
    case TYPE_BYTES: value.str = str_view("System.Byte[]", strlen("System.Byte[]")); break;
    case TYPE_REGEX:
    case TYPE_MATCH:
    case TYPE_GROUP: value.str = regex_value_text(type, &value.str); break;
    default: return run_error("a value of the type %s cannot be made a string", type_table[type].name);
    }
    buffer_append(out, str_bytes(&value.str), str_length(&value.str));
    return STATUS_OK;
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
    char letter = (char)call->builtin->datum;
    const Str own_format = str_view(&letter, letter != 0);
    for (size_t i = 0; i < call->rows; i++) {
        const Str *format = arg_has_type(call, 1, TYPE_STRING) ? arg_str(call, 1, i) : &own_format;
        TRY(text_begin(call, 0));
        if (!arg_is_null(call, 0, i))
            TRY(value_print(type, arg_value(call, 0, i), str_bytes(format), str_length(format),
                            call->buffer));
        if (call->buffer->size > STR_SHORT) TRY(text_allow(call->buffer->size)); /* "D999999999" */
        out->str[i] = text_end(call);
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
    {"DayOfWeek.ToString",
     METHOD,
     TYPE_STRING,
     {TYPE_DAY_OF_WEEK, TYPE_STRING},
     kernel_to_string,
     NULL_RECEIVER_IS_ERROR,
     .optional = 1},
    {0},
};
