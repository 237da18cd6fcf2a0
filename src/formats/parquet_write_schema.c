#include "formats/parquet_write_schema.h"

#include "column/bytes.h"
#include "column/shape.h"
#include "formats/parquet_write_decimals.h"

static const struct {
    const char *group, *part;
} step_names[] = {
    [STEP_ITEMS] = {"list", "element"},
    [STEP_KEYS] = {"key_value", "key"},
    [STEP_VALUES] = {"key_value", "value"},
};

static bool is_collection(Type type) { return type.id == TYPE_ARRAY || type.id == TYPE_MAP; }
static StepKind step_to(Type type, size_t part) {
    return type.id == TYPE_ARRAY ? STEP_ITEMS : STEP_KEYS + part;
}

static Type part_type(Type type, size_t index) {
    Type part = type_part(type, index);
    part.nullable &= step_to(type, index) != STEP_KEYS;
    return part;
}

static void store_as(Leaf *leaf, PhysicalType physical, size_t width) {
    leaf->physical = physical;
    leaf->width = width;
}

static void store_as_integer(Leaf *leaf, bool is_wide) {
    store_as(leaf, is_wide ? PHYSICAL_INT64 : PHYSICAL_INT32, is_wide ? sizeof(int64_t) : sizeof(int32_t));
}

static void choose_decimal_storage(Leaf *leaf) {
    size_t digits = leaf->column->parquet.precision, bits = divide_up(digits * 3322, 1000) + 1; /* log2(10) */
    if (leaf->exact)
        store_as(leaf, PHYSICAL_BYTE_ARRAY, 0);
    else if (digits <= PARQUET_INT64_DIGITS)
        store_as_integer(leaf, digits > PARQUET_INT32_DIGITS);
    else
        store_as(leaf, PHYSICAL_FIXED_LEN_BYTE_ARRAY, divide_up(bits, 8));
}

static void choose_storage(Leaf *leaf) {
    switch (leaf->type) {
    case TYPE_BOOL: store_as(leaf, PHYSICAL_BOOLEAN, 0); break;
    case TYPE_FLOAT: store_as(leaf, PHYSICAL_FLOAT, sizeof(float)); break;
    case TYPE_DOUBLE: store_as(leaf, PHYSICAL_DOUBLE, sizeof(double)); break;
    case TYPE_DATETIME:
        store_as_integer(leaf, leaf->exact || leaf->column->parquet.time_unit != PARQUET_DAYS);
        break;
    case TYPE_DECIMAL: choose_decimal_storage(leaf); break;
    case TYPE_GUID: store_as(leaf, PHYSICAL_FIXED_LEN_BYTE_ARRAY, GUID_BYTES); break;
    case TYPE_STRING:
    case TYPE_BYTES: store_as(leaf, PHYSICAL_BYTE_ARRAY, 0); break;
    default: store_as_integer(leaf, type_table[leaf->type].bits > 32);
    }
}

/* `leaf` has the way down to a value of this type. */
static void add_leaves(Leaf leaf, Type type, Arena *arena, LeafList *list) {
    leaf.max_definition += type.nullable;
    if (!is_collection(type)) {
        leaf.type = type.id;
        leaf.is_optional = type.nullable;
        choose_storage(&leaf);
        ARENA_PUSH(arena, list->items, list->count, leaf);
        return;
    }
    for (size_t p = 0; p < type_part_count(type); p++) {
        LeafStep *steps = ARENA_ARRAY(arena, LeafStep, leaf.depth + 1);
        for (size_t i = 0; i < leaf.depth; i++) steps[i] = leaf.steps[i];
        steps[leaf.depth] = (LeafStep){step_to(type, p), type.nullable, type_part(type, p).id};
        Leaf deeper = leaf;
        deeper.steps = steps;
        deeper.depth++;
        deeper.max_definition++;
        add_leaves(deeper, part_type(type, p), arena, list);
    }
}

LeafList parquet_list_leaves(const WriteSpec *spec, Arena *arena) {
    LeafList list = {0};
    for (size_t c = 0; c < spec->column_count; c++) {
        Leaf leaf = {.column = &spec->columns[c], .column_index = c, .exact = spec->format->parquet.exact};
        add_leaves(leaf, leaf.column->type, arena, &list);
    }
    return list;
}

void parquet_put_path(Fields *fields, int id, const Leaf *leaf) {
    field_list(fields, id, THRIFT_BINARY, 1 + 2 * leaf->depth);
    put_binary(fields->out, leaf->column->name, strlen(leaf->column->name));
    for (size_t i = 0; i < leaf->depth; i++) {
        const char *group = step_names[leaf->steps[i].kind].group,
                   *part = step_names[leaf->steps[i].kind].part;
        put_binary(fields->out, group, strlen(group));
        put_binary(fields->out, part, strlen(part));
    }
}

/* Each annotation is given twice: as a converted type for old readers, and as a logical type. */

enum {
    ELEMENT_TYPE = 1,
    ELEMENT_TYPE_LENGTH,
    ELEMENT_REPETITION,
    ELEMENT_NAME,
    ELEMENT_CHILD_COUNT,
    ELEMENT_CONVERTED,
    ELEMENT_SCALE,
    ELEMENT_PRECISION,
    ELEMENT_LOGICAL = 10,
};

/* Returns the logical type's own struct. */
static Fields start_logical(Fields *element, LogicalType logical) {
    Fields choice = field_struct(element, ELEMENT_LOGICAL);
    return field_struct(&choice, logical);
}

static void end_logical(Fields *logical) {
    fields_end(logical);
    fields_end(logical); /* the union around it */
}

static void annotate(Fields *element, ConvertedType converted, LogicalType logical) {
    if (converted != CONVERTED_NONE) field_i32(element, ELEMENT_CONVERTED, converted);
    Fields empty = start_logical(element, logical);
    end_logical(&empty);
}

static void annotate_integer(Fields *element, TypeId type) {
    const TypeInfo *info = &type_table[type];
    ConvertedType narrowest = info->is_signed ? CONVERTED_INT_8 : CONVERTED_UINT_8;
    field_i32(element, ELEMENT_CONVERTED, narrowest + __builtin_ctz(info->bits / 8));
    Fields integer = start_logical(element, LOGICAL_INTEGER);
    field_start(&integer, 1, THRIFT_I8);
    put_byte(integer.out, info->bits);
    field_bool(&integer, 2, info->is_signed);
    end_logical(&integer);
}

static void annotate_timestamp(Fields *element, bool in_millis) {
    field_i32(element, ELEMENT_CONVERTED,
              in_millis ? CONVERTED_TIMESTAMP_MILLIS : CONVERTED_TIMESTAMP_MICROS);
    Fields timestamp = start_logical(element, LOGICAL_TIMESTAMP);
    field_bool(&timestamp, 1, false); /* isAdjustedToUTC: readers must not move it to their own zone */
    Fields unit = field_struct(&timestamp, 2);
    field_empty_struct(&unit, in_millis ? UNIT_MILLIS : UNIT_MICROS);
    fields_end(&unit);
    end_logical(&timestamp);
}

static void annotate_decimal(Fields *element, const ParquetColumn *options) {
    field_i32(element, ELEMENT_CONVERTED, CONVERTED_DECIMAL);
    field_i32(element, ELEMENT_SCALE, options->scale);
    field_i32(element, ELEMENT_PRECISION, options->precision);
    Fields decimal = start_logical(element, LOGICAL_DECIMAL);
    field_i32(&decimal, 1, options->scale);
    field_i32(&decimal, 2, options->precision);
    end_logical(&decimal);
}

static void annotate_leaf(Fields *element, const Leaf *leaf, bool has_halves) {
    const ParquetColumn *options = &leaf->column->parquet;
    if (type_is_integer(leaf->type) || leaf->type == TYPE_CHAR)
        annotate_integer(element, leaf->type);
    else if (leaf_is_exact(leaf, TYPE_DATETIME))
        annotate_integer(element, TYPE_ULONG);
    else if (leaf->type == TYPE_DATETIME && options->time_unit == PARQUET_DAYS)
        annotate(element, CONVERTED_DATE, LOGICAL_DATE);
    else if (leaf->type == TYPE_DATETIME)
        annotate_timestamp(element, options->time_unit == PARQUET_MILLIS);
    else if (leaf->type == TYPE_DECIMAL && !leaf->exact)
        annotate_decimal(element, options);
    else if (leaf->type == TYPE_GUID)
        annotate(element, CONVERTED_NONE, LOGICAL_UUID);
    else if (leaf->type == TYPE_STRING && !has_halves)
        annotate(element, CONVERTED_UTF8, LOGICAL_STRING);
}

/* The elements so far, depth first, and the leaf that comes next. */
typedef struct Elements {
    Buffer bytes;
    size_t count;
    const Leaf *leaf;
    const bool *has_halves;
} Elements;

static Fields start_element(Elements *elements) {
    elements->count++;
    return (Fields){&elements->bytes};
}

static Fields start_group(Elements *elements, Repetition repetition, const char *name, size_t child_count) {
    Fields group = start_element(elements);
    field_i32(&group, ELEMENT_REPETITION, repetition);
    field_text(&group, ELEMENT_NAME, name);
    field_i32(&group, ELEMENT_CHILD_COUNT, child_count);
    return group;
}

static void add_leaf_element(Elements *elements, Repetition repetition, const char *name) {
    const Leaf *leaf = elements->leaf++;
    Fields element = start_element(elements);
    field_i32(&element, ELEMENT_TYPE, leaf->physical);
    if (leaf->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY)
        field_i32(&element, ELEMENT_TYPE_LENGTH, leaf->width);
    field_i32(&element, ELEMENT_REPETITION, repetition);
    field_text(&element, ELEMENT_NAME, name);
    annotate_leaf(&element, leaf, *elements->has_halves++);
    fields_end(&element);
}

static void add_elements(Elements *elements, const char *name, Type type) {
    Repetition repetition = type.nullable ? REPETITION_OPTIONAL : REPETITION_REQUIRED;
    if (!is_collection(type)) {
        add_leaf_element(elements, repetition, name);
        return;
    }
    bool is_map = type.id == TYPE_MAP;
    Fields group = start_group(elements, repetition, name, 1);
    annotate(&group, is_map ? CONVERTED_MAP : CONVERTED_LIST, is_map ? LOGICAL_MAP : LOGICAL_LIST);
    fields_end(&group);
    group =
        start_group(elements, REPETITION_REPEATED, step_names[step_to(type, 0)].group, type_part_count(type));
    fields_end(&group);
    for (size_t p = 0; p < type_part_count(type); p++)
        add_elements(elements, step_names[step_to(type, p)].part, part_type(type, p));
}

void parquet_put_schema(Fields *fields, int id, const WriteSpec *spec, LeafList leaves,
                        const bool *has_halves) {
    Elements elements = {.leaf = leaves.items, .has_halves = has_halves};
    Fields root = start_group(&elements, REPETITION_REQUIRED, "schema", spec->column_count);
    fields_end(&root);
    for (size_t c = 0; c < spec->column_count; c++)
        add_elements(&elements, spec->columns[c].name, spec->columns[c].type);
    field_list(fields, id, THRIFT_STRUCT, elements.count);
    buffer_append(fields->out, elements.bytes.bytes, elements.bytes.size);
    buffer_free(&elements.bytes);
}
