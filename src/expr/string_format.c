/* String.Format, whose items are {index[,width][:format]}. */
#include <stdlib.h>

#include "column/cursor.h"
#include "expr/object.h"
#include "expr/text.h"

typedef struct Item {
    int index, width; /* a negative width pads on the right */
    Cursor format;
} Item;

/* From after the opening brace. */
static bool take_item(Cursor *text, Item *item) {
    *item = (Item){0};
    if (!cursor_take_number(text, &item->index)) return false;
    cursor_take_run(text, ' ');
    if (cursor_take(text, ',')) {
        cursor_take_run(text, ' ');
        bool negative = cursor_take(text, '-');
        if (!cursor_take_number(text, &item->width)) return false;
        if (negative) item->width = -item->width;
        cursor_take_run(text, ' ');
    }
    bool has_format = cursor_take(text, ':');
    item->format.at = text->at;
    while (has_format && !cursor_done(text) && *text->at != '}' && *text->at != '{') text->at++;
    item->format.end = text->at;
    return cursor_take(text, '}');
}

/* Pads what was written from `start` on. */
static Status pad(const Call *call, size_t start, int width) {
    Buffer *out = call->buffer;
    size_t size = out->size - start, units = text_count_units(out->bytes + start, size);
    if ((size_t)abs(width) <= units) return STATUS_OK;
    size_t spaces = abs(width) - units;
    TRY(text_make_room(call, spaces));
    char *written = out->bytes + start;
    if (width > 0) memmove(written + spaces, written, size);
    memset(width > 0 ? written : written + size, ' ', spaces);
    out->size += spaces;
    return STATUS_OK;
}

static Status append_item(const Call *call, size_t a, size_t i, Item item) {
    const Vector *arg = &call->args[a];
    size_t start = call->buffer->size;
    if (arg->type != TYPE_NONE && !arg_is_null(call, a, i)) {
        TRY(value_print(arg->type, arg_value(call, a, i), item.format.at, cursor_left(&item.format),
                        call->buffer));
        TRY(text_allow(call->buffer->size));
    }
    return item.width ? pad(call, start, item.width) : STATUS_OK;
}

/* `datum` is which argument is the format. */
ROW_KERNEL(format) {
    size_t first = call->builtin->datum + 1;
    if (arg_is_null(call, first - 1, i)) return call_error(call, i, "cannot take a null format");
    const Str *s = arg_str(call, first - 1, i);
    TRY(text_begin(call, 0));
    for (Cursor text = {str_bytes(s), str_bytes(s) + str_length(s)}; !cursor_done(&text);) {
        char c = *text.at++;
        Item item;
        if ((c != '{' && c != '}') || cursor_take(&text, c))
            TRY(text_append(call, text.at - 1, 1));
        else if (c == '}' || !take_item(&text, &item))
            return status_hint(call_error(call, i, "has a format that is not valid"),
                               "write {index[,width][:format]}, and {{ or }} for a brace");
        else if (first + item.index >= call->arg_count)
            return call_error(call, i, "has no argument for {%d}", item.index);
        else
            TRY(append_item(call, first + item.index, i, item));
    }
    out->str[i] = text_end(call);
    return STATUS_OK;
}

/* clang-format off */
const Builtin string_format_builtins[] = {
    {"String.Format", STATIC_METHOD, TYPE_STRING, {TYPE_STRING, PARAM_ANY}, format, NULL_IS_VALUE,
     .optional = 1, .repeats = true},
    {"String.Format", STATIC_METHOD, TYPE_STRING, {TYPE_CULTURE, TYPE_STRING, PARAM_ANY}, format, NULL_IS_VALUE,
     .optional = 1, .repeats = true, .datum = 1},
    {0},
};
/* clang-format on */
