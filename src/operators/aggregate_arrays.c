/* ARRAY_AGG. Its state is a list that can be added to at the end: for each item a byte that says whether it
 * is null, and then its word, or its length and its bytes. A list has room up to the next power of two. */
#include "base/memory.h"
#include "column/collection.h"
#include "operators/aggregate_states.h"

#define PURPOSE "ARRAY_AGG or MAP_AGG"

static size_t room_for(size_t length) { return (size_t)1 << (64 - __builtin_clzll((length - 1) | 31)); }

static Status append(Vector *state, size_t group, const void *bytes, size_t size, Arena *text) {
    Str *list = &state->str[group];
    size_t length = str_length(list), new_length = length + size;
    state->nulls[group] = 0;
    if (new_length <= STR_SHORT) {
        memcpy(list->in_place.bytes + length, bytes, size);
        list->in_place.length = new_length;
        return STATUS_OK;
    }
    char *room = (char *)list->view.bytes;
    if (length <= STR_SHORT || new_length > room_for(length)) {
        if (new_length > STR_MAX_LENGTH)
            return run_error("an array is larger than the limit of %zu MB", STR_MAX_LENGTH / MIB);
        TRY(memory_ask(room_for(new_length), PURPOSE));
        room = memcpy(arena_bytes(text, room_for(new_length)), str_bytes(list), length);
    }
    memcpy(room + length, bytes, size);
    *list = str_view(room, new_length);
    return STATUS_OK;
}

static Status add_items(const Vector *values, Grouping by, Vector *state) {
    bool are_strs = type_storage(values->type) == STORAGE_STRING;
    for (size_t i = 0; i < by.count; i++) {
        size_t row = source_row(by, i);
        char head[9] = {(char)vector_is_null(values, row)};
        store_u64(head + 1, are_strs ? str_length(&values->str[row]) : values->u64[row]);
        TRY(append(state, by.groups[i], head, are_strs ? 5 : 9, by.text));
        if (are_strs)
            TRY(append(state, by.groups[i], str_bytes(&values->str[row]), str_length(&values->str[row]),
                       by.text));
    }
    return STATUS_OK;
}

static Status join_lists(const Vector *partial, Grouping by, Vector *state) {
    for (size_t i = 0; i < by.count; i++) {
        const Str *list = &partial->str[source_row(by, i)];
        if (str_length(list) > 0)
            TRY(append(state, by.groups[i], str_bytes(list), str_length(list), by.text));
    }
    return STATUS_OK;
}

static Status list_to_array(const Str *list, TypeId type, Arena *scratch, Arena *arena, Str *array) {
    size_t most = str_length(list) / 5, count = 0;
    TRY(memory_ask(most * sizeof(Str), PURPOSE));
    Vector items = vector_new(type, most, scratch);
    items.nulls = arena_alloc(scratch, most);
    for (const char *at = str_bytes(list), *end = at + str_length(list); at < end; count++) {
        items.nulls[count] = *at++;
        uint64_t word = load_u64(at);
        if (type_storage(type) == STORAGE_STRING) {
            items.str[count] = str_view_padded(at + 4, (uint32_t)word);
            at += 4 + (uint32_t)word;
        } else {
            items.u64[count] = word;
            at += 8;
        }
    }
    return array_pack(&items, 0, count, arena, array);
}

static Status make_arrays(const StageAggregate *aggregate, const Vector *state, size_t rows, Arena *arena,
                          Vector *result) {
    *result = (Vector){TYPE_ARRAY, .nulls = state->nulls, .str = ARENA_NEW(arena, Str, rows)};
    Arena scratch = {0};
    Status status = STATUS_OK;
    for (size_t row = 0; row < rows && !status.error; row++, arena_reset(&scratch))
        if (!vector_is_null(state, row))
            status =
                list_to_array(&state->str[row], aggregate->argument_type, &scratch, arena, &result->str[row]);
    arena_free(&scratch);
    return status;
}

const AggregateType array_aggregate = {add_items, join_lists, make_arrays};
