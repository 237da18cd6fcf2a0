#include "formats/text_value.h"

#include <utf8proc.h>

#include "column/parse.h"

static bool parse_letter(const char *text, size_t length, uint64_t *unit) {
    int32_t point;
    if (length == 0 || utf8proc_iterate((const uint8_t *)text, (ssize_t)length, &point) != (ssize_t)length)
        return false;
    *unit = (uint64_t)point;
    return point <= UINT16_MAX;
}

bool text_value_parse(TypeId type, const char *text, size_t length, const TextOptions *options, Arena *arena,
                      Value *value) {
    *value = (Value){0};
    if (type == TYPE_CHAR && options->char_as_string) return parse_letter(text, length, &value->u64);
    if (type == TYPE_BYTES && length == 0) return false;
    if (type == TYPE_DATETIME) {
        if (!parse_datetime(text, length, options->culture.order, options->today, &value->u64)) return false;
        value->i64 = datetime_ticks(value->u64);
        return true;
    }
    if (type_is_number(type) && !culture_is_invariant(options->culture)) {
        char *plain = arena_bytes(arena, length);
        length = culture_respell_number(options->culture, text, length, plain);
        text = plain;
    }
    return parse_value(type, text, length, options->today, arena, value);
}
