#include "expr/items.h"

#include "column/collection.h"

Status arg_items(const Call *call, size_t a, size_t i, TypeId item, Vector *items, size_t *count) {
    if (call->args[a].type == item) {
        *items = vector_from(&call->args[a], arg_row(call, a, i));
        *count = 1;
        return STATUS_OK;
    }
    *count = array_count(arg_str(call, a, i));
    TRY(text_allow(*count * value_size(item)));
    *items = vector_new(item, *count, call->text);
    items->nulls = (uint8_t *)arena_bytes(call->text, *count);
    array_unpack(arg_str(call, a, i), 0, *count, items, 0);
    return STATUS_OK;
}

Status items_end(const Call *call, Str *array) {
    Vector items = {TYPE_STRING, .data = call->buffer->bytes};
    return array_pack(&items, 0, call->buffer->size / sizeof(Str), call->text, array);
}
