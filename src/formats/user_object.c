#include "formats/user_object.h"

#include "dotnet/runtime.h"

/* The code is this, and then the text of the arguments. */
typedef struct Header {
    uint32_t layout, factory, count;
    struct Argument {
        TypeId type;
        uint32_t is_null;
        uint64_t word; /* the value, or the length of its text */
    } args[];
} Header;

static struct {
    Status (*open)(uint32_t layout, uint32_t factory, const Vector *args, const UserPorts *ports,
                   void **handle);
    Status (*run)(void *handle, Batch *batch, Arena *text, bool *has_ended);
    void (*free)(void *handle);
} entries;

UserCode user_code_pack(uint32_t layout, uint32_t factory, Expr *const *args, size_t count, Arena *arena) {
    Buffer all = {0};
    buffer_append(&all, (uint32_t[sizeof(Header) / sizeof(uint32_t)]){layout, factory, count},
                  sizeof(Header));
    for (size_t i = 0; i < count; i++) {
        const Value *value = &args[i]->value;
        struct Argument argument = {args[i]->type.id, value->is_null, value->u64};
        if (holds_text(argument.type)) argument.word = str_length(&value->str);
        buffer_append(&all, &argument, sizeof argument);
    }
    for (size_t i = 0; i < count; i++)
        if (holds_text(args[i]->type.id))
            buffer_append(&all, str_bytes(&args[i]->value.str), str_length(&args[i]->value.str));
    UserCode code = {arena_copy(arena, all.bytes, all.size), all.size};
    buffer_free(&all);
    return code;
}

static Status find_entries(void) {
    static const char class_name[] = "Usql.Operators.Entry";
    if (entries.free) return STATUS_OK;
    TRY(dotnet_entry(class_name, "Open", (void **)&entries.open));
    TRY(dotnet_entry(class_name, "Run", (void **)&entries.run));
    return dotnet_entry(class_name, "Free", (void **)&entries.free);
}

static Status make_instance(UserObject *object, const Header *header, const UserPorts *ports, Arena *arena) {
    Vector *args = ARENA_NEW(arena, Vector, header->count);
    const char *text = (const char *)&header->args[header->count];
    for (size_t i = 0; i < header->count; i++) {
        struct Argument argument = header->args[i];
        Value value = {argument.is_null, .u64 = argument.word};
        if (holds_text(argument.type)) {
            value.str = str_view(text, argument.word);
            text += argument.word;
        }
        args[i] = vector_repeat(argument.type, value, 1, arena);
    }
    dotnet_enter();
    Status status = entries.open(header->layout, header->factory, args, ports, &object->handle);
    dotnet_leave();
    return status;
}

Status user_object_open(UserObject *object, const char *code, const UserPorts *ports) {
    user_object_close(object);
    TRY(find_entries());
    Arena arena = {0};
    Status status = make_instance(object, (const Header *)code, ports, &arena);
    arena_free(&arena);
    return status;
}

Status user_object_run(UserObject *object, const Type *types, size_t count, Arena *arena, Batch *batch) {
    *batch = batch_new(BATCH_ROWS, count, arena);
    for (size_t c = 0; c < count; c++) {
        if (types[c].id == TYPE_NONE) continue;
        batch->columns[c] = vector_new(types[c].id, BATCH_ROWS, arena);
        if (types[c].nullable) batch->columns[c].nulls = arena_alloc(arena, BATCH_ROWS);
    }
    dotnet_enter();
    Status status = entries.run(object->handle, batch, arena, &object->has_ended);
    dotnet_leave();
    TRY(status);
    for (size_t c = 0; c < count; c++)
        batch->columns[c] = vector_without_needless_nulls(batch->columns[c], batch->rows);
    return STATUS_OK;
}

void user_object_close(UserObject *object) {
    if (object->handle) entries.free(object->handle);
    *object = (UserObject){0};
}
