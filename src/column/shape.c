#include "column/shape.h"

#include <search.h>
#include <stdio.h>

#include "base/arena.h"

typedef struct Shape {
    uint32_t number; /* 1 + its index in `shapes` */
    size_t count;
    const Type *parts;
} Shape;

/* These last as long as the process. */
static Arena arena;
static Shape **shapes;
static uint32_t shape_count;
static void *shape_tree;

typedef struct UserType {
    const char *name;
    bool is_struct;
} UserType;

/* They are numbered down from the top, where no shape is. */
static UserType *user_types;
static uint32_t user_type_count;

static uint64_t rank_of(Type type) { return (uint64_t)type.shape << 32 | type.id << 1 | type.nullable; }

static int compare_shapes(const void *left, const void *right) {
    const Shape *a = left, *b = right;
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (!type_equal(a->parts[i], b->parts[i]))
            return rank_of(a->parts[i]) < rank_of(b->parts[i]) ? -1 : 1;
    return (a->count > b->count) - (a->count < b->count);
}

Type type_generic(TypeId id, const Type *parts, size_t count) {
    Shape wanted = {shape_count + 1, count, parts};
    Shape **found = (Shape **)tfind(&wanted, &shape_tree, compare_shapes);
    if (found) return (Type){id, true, (*found)->number};
    wanted.parts = arena_copy(&arena, parts, count * sizeof *parts);
    Shape *added = arena_copy(&arena, &wanted, sizeof wanted);
    ARENA_PUSH(&arena, shapes, shape_count, added);
    tsearch(added, &shape_tree, compare_shapes);
    return (Type){id, true, added->number};
}

void shapes_save(Buffer *out) {
    for (uint32_t i = 0; i < shape_count; i++) {
        buffer_append(out, &(uint32_t){shapes[i]->count}, sizeof(uint32_t));
        buffer_append(out, shapes[i]->parts, shapes[i]->count * sizeof(Type));
    }
}

void shapes_load(const char *saved, size_t size) {
    for (const char *end = saved + size; saved < end;) {
        uint32_t count = *(const uint32_t *)saved;
        type_generic(TYPE_NONE, (const Type *)(saved + sizeof count), count);
        saved += sizeof count + count * sizeof(Type);
    }
}

size_t type_part_count(Type type) {
    return type.shape && type.shape <= shape_count ? shapes[type.shape - 1]->count : 0;
}

Type type_part(Type type, size_t index) { return shapes[type.shape - 1]->parts[index]; }

Type type_array_of(Type item) {
    return type_equal(item, type_of(TYPE_BYTE)) ? type_of(TYPE_BYTES) : type_holding(TYPE_CLR_ARRAY, item);
}

/* A second part, of no type, marks it. */
Type type_list_of(Type item) { return type_generic(TYPE_SEQUENCE, (Type[]){item, type_of(TYPE_NONE)}, 2); }

bool type_is_list(Type type) { return type.id == TYPE_SEQUENCE && type_part_count(type) == 2; }

Type type_user(const char *name, bool is_struct) {
    uint32_t index = 0;
    while (index < user_type_count &&
           (strcmp(user_types[index].name, name) != 0 || user_types[index].is_struct != is_struct))
        index++;
    if (index == user_type_count)
        ARENA_PUSH(&arena, user_types, user_type_count,
                   (UserType){arena_printf(&arena, "%s", name), is_struct});
    return (Type){TYPE_USER, !is_struct, ~index};
}

static UserType user_type(Type type) {
    bool is_known = type.id == TYPE_USER && ~type.shape < user_type_count;
    return is_known ? user_types[~type.shape] : (UserType){type_table[type.id].name, false};
}

const char *type_user_name(Type type) { return user_type(type).name; }

bool type_is_nullable_value(Type type) {
    return type.nullable && (!type_of(type.id).nullable || user_type(type).is_struct);
}

bool type_holds_user(Type type) {
    bool holds = type.id == TYPE_USER;
    for (size_t i = 0; user_type_count && !holds && i < type_part_count(type); i++)
        holds = type_holds_user(type_part(type, i));
    return holds;
}

static bool has_room(const TypeName *name) { return strlen(name->text) + 1 < sizeof name->text; }

static void append(TypeName *name, const char *text) {
    size_t length = strlen(name->text);
    snprintf(name->text + length, sizeof name->text - length, "%s", text);
}

static void append_type(TypeName *name, Type type) {
    size_t count = type_part_count(type) - type_is_list(type);
    if (type.id == TYPE_CLR_ARRAY && count) {
        append_type(name, type_part(type, 0));
        append(name, "[]");
        return;
    }
    const char *own = type_is_list(type) ? "List" : type_user_name(type), *colons = strstr(own, "::");
    append(name, colons ? colons + 2 : own);
    for (size_t i = 0; i < count && has_room(name); i++) {
        append(name, i ? ", " : "<");
        append_type(name, type_part(type, i));
    }
    append(name, count ? ">" : type_is_nullable_value(type) ? "?" : "");
}

TypeName type_name(Type type) {
    TypeName name = {""};
    append_type(&name, type);
    return name;
}
