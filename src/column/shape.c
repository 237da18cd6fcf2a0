#include "column/shape.h"

#include <search.h>
#include <stdio.h>

#include "base/arena.h"
#include "column/name_index.h"

typedef struct Shape {
    uint32_t number; /* 1 + its index in `shapes` */
    size_t count;
    const Type *parts;
    size_t text_size;
    const char *text; /* of a struct: the name of each part, and a 0 after it */
    const char **names;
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
    if (a->count != b->count) return a->count < b->count ? -1 : 1;
    if (a->text_size != b->text_size) return a->text_size < b->text_size ? -1 : 1;
    return a->text_size ? memcmp(a->text, b->text, a->text_size) : 0;
}

static void keep_names(Shape *shape) {
    const char *name = shape->text = arena_copy(&arena, shape->text, shape->text_size);
    shape->names = ARENA_ARRAY(&arena, const char *, shape->count);
    for (size_t i = 0; i < shape->count; name += strlen(name) + 1) shape->names[i++] = name;
}

static uint32_t number_shape(Shape wanted) {
    Shape **found = (Shape **)tfind(&wanted, &shape_tree, compare_shapes);
    if (found) return (*found)->number;
    wanted.number = shape_count + 1;
    wanted.parts = arena_copy(&arena, wanted.parts, wanted.count * sizeof(Type));
    if (wanted.text_size) keep_names(&wanted);
    Shape *added = arena_copy(&arena, &wanted, sizeof wanted);
    ARENA_PUSH(&arena, shapes, shape_count, added);
    tsearch(added, &shape_tree, compare_shapes);
    return added->number;
}

Type type_generic(TypeId id, const Type *parts, size_t count) {
    return (Type){id, true, number_shape((Shape){.count = count, .parts = parts})};
}

Type type_struct(const char *const *names, const Type *fields, size_t count) {
    Buffer text = {0};
    for (size_t i = 0; i < count; i++) buffer_append(&text, names[i], strlen(names[i]) + 1);
    Shape wanted = {.count = count, .parts = fields, .text_size = text.size, .text = text.bytes};
    Type type = {TYPE_STRUCT, true, number_shape(wanted)};
    buffer_free(&text);
    return type;
}

const char *type_field_name(Type type, size_t index) { return shapes[type.shape - 1]->names[index]; }

size_t type_find_field(Type type, const char *name, size_t *index) {
    size_t found = 0;
    for (size_t i = type_part_count(type); i-- > 0;) {
        if (!names_match(type_field_name(type, i), name)) continue;
        *index = i;
        found++;
    }
    return found;
}

/* Its parts follow, then its text, then zeros that align the next. */
typedef struct SavedShape {
    uint32_t count, text_size;
} SavedShape;

static size_t padding_after(size_t text_size) { return -text_size % sizeof(uint32_t); }

void shapes_save(Buffer *out) {
    for (uint32_t i = 0; i < shape_count; i++) {
        const Shape *shape = shapes[i];
        buffer_append(out, &(SavedShape){shape->count, shape->text_size}, sizeof(SavedShape));
        buffer_append(out, shape->parts, shape->count * sizeof(Type));
        if (!shape->text_size) continue;
        buffer_append(out, shape->text, shape->text_size);
        buffer_append(out, &(uint32_t){0}, padding_after(shape->text_size));
    }
}

void shapes_load(const char *saved, size_t size) {
    for (const char *end = saved + size; saved < end;) {
        SavedShape head = *(const SavedShape *)saved;
        const char *parts = saved + sizeof head, *text = parts + head.count * sizeof(Type);
        number_shape((Shape){0, head.count, (const Type *)parts, head.text_size, text});
        saved = text + head.text_size + padding_after(head.text_size);
    }
}

size_t type_part_count(Type type) {
    return type.shape && type.shape <= shape_count ? shapes[type.shape - 1]->count : 0;
}

Type type_part(Type type, size_t index) { return shapes[type.shape - 1]->parts[index]; }

bool type_contains(Type type, TypeId id) {
    for (size_t p = 0; p < type_part_count(type); p++)
        if (type_contains(type_part(type, p), id)) return true;
    return type.id == id;
}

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

static void append_sql_type(TypeName *name, Type type) {
    static const char *const words[TYPE_COUNT] = {
        [TYPE_NONE] = "void",      [TYPE_BOOL] = "boolean", [TYPE_SBYTE] = "tinyint",
        [TYPE_SHORT] = "smallint", [TYPE_LONG] = "bigint",  [TYPE_DATETIME] = "timestamp",
        [TYPE_ARRAY] = "array",    [TYPE_MAP] = "map",      [TYPE_STRUCT] = "struct"};
    const char *word = words[type.id] ? words[type.id] : type_table[type.id].name;
    append(name, type_is_date(type) ? "date" : word);
    if (type.id == TYPE_DECIMAL && type.shape) {
        char digits[16];
        snprintf(digits, sizeof digits, "(%d,%d)", type_precision(type), type_scale(type));
        append(name, digits);
    }
    size_t count = type_part_count(type);
    for (size_t i = 0; i < count && has_room(name); i++) {
        append(name, i ? "," : "<");
        if (type.id == TYPE_STRUCT) {
            append(name, type_field_name(type, i));
            append(name, ":");
        }
        append_sql_type(name, type_part(type, i));
    }
    append(name, count ? ">" : "");
}

TypeName sql_type_name(Type type) {
    TypeName name = {""};
    append_sql_type(&name, type);
    return name;
}

static void append_type(TypeName *name, Type type) {
    if (type.id == TYPE_STRUCT || (type.shape && type_is_comparable(type.id))) {
        append_sql_type(name, type);
        return;
    }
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
