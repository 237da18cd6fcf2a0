#include "expr/items.h"

#include "base/memory.h"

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

Status new_items(TypeId type, size_t count, Arena *scratch, Vector *items) {
    if (count > BATCH_ROWS) TRY(memory_ask(count * sizeof(Value), "the items of an array"));
    *items = vector_new(type, count, scratch);
    items->nulls = arena_zeroed(scratch, count);
    return STATUS_OK;
}

Status pack_selected(ArrayView array, TypeId type, Selection picks, Arena *scratch, Arena *arena, Str *out) {
    Vector items;
    TRY(new_items(type, picks.count, scratch, &items));
    for (size_t k = 0; k < picks.count; k++) vector_set(&items, k, array_item(&array, picks.rows[k], type));
    return array_pack(&items, 0, picks.count, arena, out);
}
