#include "expr/parsing.h"

#include "column/calendar.h"
#include "column/cursor.h"
#include "column/datetime_exact.h"
#include "column/number_styles.h"
#include "column/parse.h"
#include "expr/items.h"
#include "expr/number.h"
#include "expr/text.h"

static bool is_try(const Call *call) { return call->builtin->nulls == NULL_IS_UNKNOWN; }

static void begin(const Call *call, Vector *out) {
    if (is_try(call)) out->nulls = memset(pool_take(call->pool, 1), 0, call->rows);
}

static Status refuse(const Call *call, size_t i, ParseResult result, Vector *out) {
    bool gives_null = is_try(call);
    vector_set(out, i, (Value){.is_null = gives_null});
    if (gives_null || arg_is_null(call, 0, i)) return STATUS_OK;
    return call_error(call, i, result == PARSE_MALFORMED ? "is not a valid %s" : "does not fit in %s",
                      type_table[out->type].name);
}

static uint64_t today_of(const Call *call, DateTimeStyles styles) {
    return styles & STYLE_NO_CURRENT_DATE ? 0
                                          : ticks_to_days(datetime_ticks(arg_clock(call))) * TICKS_PER_DAY;
}

static inline Status arg_date_styles(const Call *call, size_t i, DateTimeStyles *styles) {
    const unsigned assumptions = STYLE_ASSUME_LOCAL | STYLE_ASSUME_UNIVERSAL;
    size_t a = call->arg_count - 2; /* before the clock */
    *styles = arg_has_type(call, a, TYPE_DATETIME_STYLES) ? arg_u64(call, a, i) : 0;
    bool clashes =
        (*styles & assumptions) == assumptions ||
        ((*styles & STYLE_ROUNDTRIP_KIND) && (*styles & (assumptions | STYLE_ADJUST_TO_UNIVERSAL)));
    if (!clashes && (unsigned)*styles < 2 * STYLE_ROUNDTRIP_KIND) return STATUS_OK;
    return call_error(call, i, "has DateTimeStyles that are not valid");
}

/* `value` has KIND_UTC if its text named the zone, and KIND_LOCAL if that had an offset. */
static inline uint64_t with_styled_kind(uint64_t value, DateTimeStyles styles) {
    bool assumes = styles & (STYLE_ASSUME_LOCAL | STYLE_ASSUME_UNIVERSAL);
    if ((datetime_kind(value) == KIND_UNSPECIFIED && !assumes) || (styles & STYLE_ROUNDTRIP_KIND))
        return value;
    return datetime_make(datetime_ticks(value), styles & STYLE_ADJUST_TO_UNIVERSAL ? KIND_UTC : KIND_LOCAL);
}

static Status read_datetime(const Call *call, size_t i, Cursor text, uint64_t *value, ParseResult *result) {
    DateTimeStyles styles;
    TRY(arg_date_styles(call, i, &styles));
    text = cursor_trimmed(text.at, cursor_left(&text));
    if (!parse_datetime(text.at, cursor_left(&text), MONTH_FIRST, today_of(call, styles), value))
        return STATUS_OK;
    if (datetime_kind(*value) == KIND_LOCAL && !ascii_is_digit(text.end[-1]))
        *value = datetime_make(datetime_ticks(*value), KIND_UTC);
    *value = with_styled_kind(*value, styles);
    *result = PARSE_OK;
    return STATUS_OK;
}

static Status read_with_argument(const Call *call, size_t i, TypeId type, Cursor text, Value *value,
                                 ParseResult *result) {
    uint64_t argument = arg_u64(call, 1, i);
    if (call->args[1].type == TYPE_INT) {
        TRY(check_base(call, i));
        *result = parse_in_base(type, argument, text.at, cursor_left(&text), &value->u64);
    } else {
        if (!number_styles_are_valid(type, argument))
            return call_error(call, i, "has NumberStyles that are not valid");
        *result = parse_styled(type, argument, text.at, cursor_left(&text), call->buffer, value);
    }
    return STATUS_OK;
}

static ParseResult read_plain(const Call *call, TypeId type, const char *text, size_t length, Value *value) {
    if (type_is_integer(type)) return parse_integer(type, text, length, &value->u64);
    if (type_is_real(type)) return parse_real(type, REAL_RULES_PARSE, text, length, &value->f64);
    if (type == TYPE_DECIMAL) return parse_styled(type, STYLES_NUMBER, text, length, call->buffer, value);
    if (type == TYPE_TIMESPAN) return parse_timespan(text, length, &value->i64) ? PARSE_OK : PARSE_MALFORMED;
    if (type != TYPE_CHAR)
        return parse_value(type, text, length, 0, call->text, value) ? PARSE_OK : PARSE_MALFORMED;
    if (text_count_units(text, length) != 1) return PARSE_MALFORMED;
    value->i64 = point_read(&text, text + length);
    return PARSE_OK;
}

static bool has_argument(const Call *call) {
    return arg_has_type(call, 1, TYPE_INT) || arg_has_type(call, 1, TYPE_NUMBER_STYLES);
}

static Status parse_row(const Call *call, size_t i, Vector *out) {
    const Str *s = arg_str(call, 0, i);
    Cursor text = {str_bytes(s), str_bytes(s) + str_length(s)};
    Value value = {0};
    ParseResult result = PARSE_MALFORMED;
    if (out->type == TYPE_DATETIME)
        TRY(read_datetime(call, i, text, &value.u64, &result));
    else if (has_argument(call))
        TRY(read_with_argument(call, i, out->type, text, &value, &result));
    else
        result = read_plain(call, out->type, text.at, cursor_left(&text), &value);
    if (result != PARSE_OK) return refuse(call, i, result, out);
    vector_set(out, i, value);
    return STATUS_OK;
}

enum { CHUNK_ROWS = 256, LONGEST_COMMON = 32 };

/* Lays the strings out as fields, since the extractors' readers take the common spellings fastest. */
static Status parse_chunk(const Call *call, size_t first, size_t rows, DateTimeStyles styles, Vector *out) {
    char text[2 * PARSE_PADDING + CHUNK_ROWS * LONGEST_COMMON];
    uint32_t befores[CHUNK_ROWS], ends[CHUNK_ROWS], others[CHUNK_ROWS];
    const Str *strings = call->args[0].str + first;
    for (size_t r = 0; r < rows; r++) {
        size_t start = PARSE_PADDING + r * LONGEST_COMMON, length = str_length(&strings[r]);
        memcpy(text + start, str_bytes(&strings[r]), LONGEST_COMMON);
        befores[r] = start - 1;
        ends[r] = start + (length <= LONGEST_COMMON ? length : 0);
    }
    Vector part = vector_from(out, first);
    size_t other_count = parse_column(&(FieldColumn){text, befores, ends, 1, rows}, &part, others);
    for (size_t r = 0; r < rows && out->type == TYPE_DATETIME; r++) {
        DateTimeKind kind = text[ends[r] - 1] == 'Z' ? KIND_UTC : KIND_UNSPECIFIED;
        part.u64[r] = with_styled_kind(datetime_make(datetime_ticks(part.u64[r]), kind), styles);
    }
    for (size_t o = 0; o < other_count; o++) TRY(parse_row(call, first + others[o], out));
    return STATUS_OK;
}

Status kernel_parse(const Call *call, Vector *out) {
    begin(call, out);
    bool in_chunks = out->type <= TYPE_DECIMAL && out->type != TYPE_CHAR && !has_argument(call);
    for (size_t a = 0; a < call->arg_count; a++) in_chunks &= call->args[a].constant == (a > 0);
    if (!in_chunks) {
        for (size_t i = 0; i < call->rows; i++) TRY(parse_row(call, i, out));
        return STATUS_OK;
    }
    DateTimeStyles styles = 0;
    if (out->type == TYPE_DATETIME && call->rows) TRY(arg_date_styles(call, 0, &styles));
    for (size_t first = 0; first < call->rows; first += CHUNK_ROWS)
        TRY(parse_chunk(call, first, MIN(call->rows - first, CHUNK_ROWS), styles, out));
    return STATUS_OK;
}

typedef struct Formats {
    const ExactFormat **list; /* NULL stands for one that is not valid, and matches nothing */
    size_t count;
} Formats;

static Status compile_formats(const Call *call, size_t i, Formats *formats) {
    Vector texts;
    TRY(arg_items(call, 1, i, TYPE_STRING, &texts, &formats->count));
    formats->list = ARENA_ARRAY(call->text, const ExactFormat *, formats->count);
    for (size_t f = 0; f < formats->count; f++) {
        TRY(text_allow(8 * str_length(&texts.str[f])));
        formats->list[f] =
            exact_format_compile(str_bytes(&texts.str[f]), str_length(&texts.str[f]), call->text);
    }
    if (formats->count != 1 || formats->list[0] || is_try(call)) return STATUS_OK;
    return call_error(call, i, "has a format that is not valid");
}

Status kernel_parse_exact(const Call *call, Vector *out) {
    begin(call, out);
    Formats formats = {0};
    const uint64_t today = today_of(call, 0);
    DateTimeStyles styles = 0;
    const bool styles_vary = !call->args[call->arg_count - 2].constant;
    for (size_t i = 0; i < call->rows; i++) {
        if (i == 0 || styles_vary) TRY(arg_date_styles(call, i, &styles));
        if (arg_changes(call, 1, i)) TRY(compile_formats(call, i, &formats));
        const Str *s = arg_str(call, 0, i);
        bool read = false;
        for (size_t f = 0; f < formats.count && !read; f++)
            read = formats.list[f] &&
                   exact_format_read(formats.list[f], str_bytes(s), str_length(s), styles,
                                     styles & STYLE_NO_CURRENT_DATE ? 0 : today, &out->u64[i]);
        if (read)
            out->u64[i] = with_styled_kind(out->u64[i], styles);
        else
            TRY(refuse(call, i, PARSE_MALFORMED, out));
    }
    return STATUS_OK;
}
