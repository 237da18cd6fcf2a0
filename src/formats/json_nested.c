#include "formats/json_nested.h"

#include "column/collection.h"
#include "column/json_strings.h"
#include "column/shape.h"
#include "column/sql_parse.h"

/* How to make the values of one node, in one type. */
typedef struct Recipe {
    JsonNode *node;
    Type type;
    struct Recipe *parts;
} Recipe;

typedef struct NestedColumn {
    JsonNode *node;
    Recipe recipe; /* if it is wanted */
} NestedColumn;

static JsonNode *field_of(const JsonNested *self, const JsonNode *parent, const char *name) {
    return json_schema_find(&self->schema, parent, name, strlen(name));
}

/* Slots are only marked here, and numbered later. */
static void want(JsonNode *node) {
    for (; node->parent && !node->slot; node = node->parent) node->slot = 1;
}

static Recipe recipe_for(JsonNested *self, JsonNode *node, Type type) {
    size_t count = type_part_count(type);
    Recipe recipe = {node, type, ARENA_NEW(&self->schema.arena, Recipe, count)};
    want(node);
    for (size_t i = 0; i < count; i++) {
        JsonNode *part = field_of(self, node, type.id == TYPE_STRUCT ? type_field_name(type, i) : "");
        recipe.parts[i] = recipe_for(self, part, type_part(type, i));
    }
    return recipe;
}

static void find_time(JsonNested *self, JsonNode *node, Type type) {
    if (type.id == TYPE_DATETIME) {
        want(node);
        self->time = node;
    }
    for (size_t i = 0; type.id == TYPE_STRUCT && !self->time && i < type_part_count(type); i++)
        find_time(self, field_of(self, node, type_field_name(type, i)), type_part(type, i));
}

/* `type` has an array around the node's own type for each array that the node lies in. */
static Recipe recipe_in_arrays(JsonNested *self, JsonNode *node, Type type) {
    size_t levels = 0;
    for (const JsonNode *outer = node; outer->parent; outer = outer->parent) levels += outer->length == 0;
    while (levels-- > 0) type = type_part(type, 0);
    Recipe recipe = recipe_for(self, node, type);
    for (; node->parent; node = node->parent)
        if (node->length == 0)
            recipe =
                (Recipe){node->parent, {TYPE_ARRAY}, arena_copy(&self->schema.arena, &recipe, sizeof recipe)};
    return recipe;
}

static void plan_column(JsonNested *self, size_t index) {
    const FileColumn *column = &self->spec->columns[index];
    uint32_t parent = self->spec->projection[index];
    JsonNode *node = parent == JSON_TOP_LEVEL ? &self->schema.root : self->columns[parent].node;
    while (node->item) node = node->item;
    node = self->columns[index].node = field_of(self, node, column->name);
    if (parent == JSON_TOP_LEVEL) find_time(self, node, column->type);
    if (column->wanted) self->columns[index].recipe = recipe_in_arrays(self, node, column->type);
}

static void number_slots(JsonNested *self, JsonNode *node, size_t *width) {
    if (!node->slot) return;
    node->slot = (*width)++;
    for (JsonNode *field = node->first_field; field; field = field->next_field)
        number_slots(self, field, width);
    node->inner_slots = *width - node->slot - 1;
    if (!node->item) return;
    node->rows = ARENA_NEW(&self->schema.arena, JsonItemRows, 1);
    *node->rows = (JsonItemRows){.width = 1, .next = self->walk.item_rows};
    self->walk.item_rows = node->rows;
    number_slots(self, node->item, &node->rows->width);
}

void json_nested_init(JsonNested *self, const ReadSpec *spec) {
    *self = (JsonNested){spec};
    uint32_t shape = spec->format->flow_schema;
    json_walk_init(&self->walk, &self->schema, !shape);
    if (!shape) return;
    json_schema_unpack(&self->schema, (Type){TYPE_STRUCT, true, shape});
    self->columns = ARENA_NEW(&self->schema.arena, NestedColumn, spec->column_count);
    for (size_t c = 0; c < spec->column_count; c++) plan_column(self, c);
    for (JsonNode *field = self->schema.root.first_field; field; field = field->next_field)
        number_slots(self, field, &self->walk.width);
}

void json_nested_free(JsonNested *self) {
    json_walk_free(&self->walk);
    json_schema_free(&self->schema);
}

typedef struct Maker {
    const JsonNested *nested;
    Arena *arena;
    Vector times;
} Maker;

static JsonSpan span_of(JsonValues rows, size_t row, const JsonNode *node) {
    return rows.spans[row * rows.stride + node->slot];
}

static Vector new_vector(const Maker *maker, JsonValues rows, const JsonNode *node, TypeId type) {
    Vector out = vector_new(type, rows.count, maker->arena);
    out.nulls = (uint8_t *)arena_bytes(maker->arena, rows.count);
    for (size_t row = 0; row < rows.count; row++) out.nulls[row] = span_of(rows, row, node).kind <= JSON_NIL;
    return vector_without_needless_nulls(out, rows.count);
}

static Status make(const Maker *maker, const Recipe *recipe, JsonValues rows, Vector *out);

static Status make_structs(const Maker *maker, const Recipe *recipe, JsonValues rows, Vector *out) {
    size_t count = type_part_count(recipe->type);
    Vector *fields = ARENA_ARRAY(maker->arena, Vector, count);
    for (size_t i = 0; i < count; i++) TRY(make(maker, &recipe->parts[i], rows, &fields[i]));
    *out = new_vector(maker, rows, recipe->node, TYPE_STRUCT);
    for (size_t row = 0; row < rows.count; row++)
        TRY(array_pack_row(fields, vector_is_null(out, row) ? 0 : count, row, maker->arena, &out->str[row]));
    return STATUS_OK;
}

static Status make_arrays(const Maker *maker, const Recipe *recipe, JsonValues rows, Vector *out) {
    const JsonItemRows *found = recipe->node->rows;
    JsonValues inner = {rows.text, (const JsonSpan *)found->spans.bytes, found->width, found->count};
    Vector items = {0};
    if (inner.count > 0) TRY(make(maker, recipe->parts, inner, &items));
    *out = new_vector(maker, rows, recipe->node, TYPE_ARRAY);
    for (size_t row = 0; row < rows.count; row++) {
        JsonSpan span = span_of(rows, row, recipe->node);
        size_t count = span.kind == JSON_LIST ? span.end - span.before : 0;
        TRY(array_pack(&items, span.before, count, maker->arena, &out->str[row]));
    }
    return STATUS_OK;
}

static Status make_scalars(const Maker *maker, const JsonNode *node, Type type, JsonValues rows,
                           Vector *out) {
    const FileFormat *format = maker->nested->spec->format;
    rows.spans += node->slot;
    return json_convert(rows, &(FileColumn){node->name, type}, format, maker->arena, out, &(size_t){0});
}

static Status make(const Maker *maker, const Recipe *recipe, JsonValues rows, Vector *out) {
    switch (recipe->type.id) {
    case TYPE_STRUCT: return make_structs(maker, recipe, rows, out);
    case TYPE_ARRAY: return make_arrays(maker, recipe, rows, out);
    case TYPE_DATETIME: *out = maker->times; return STATUS_OK;
    default: return make_scalars(maker, recipe->node, recipe->type, rows, out);
    }
}

static bool cast_to_time(const Vector *values, size_t row, int64_t *ticks) {
    switch (values->type) {
    case TYPE_STRING:
        return sql_parse_timestamp(str_bytes(&values->str[row]), str_length(&values->str[row]), ticks);
    case TYPE_DOUBLE: return sql_seconds_to_timestamp(values->f64[row], ticks);
    case TYPE_LONG: return sql_seconds_to_timestamp((double)values->i64[row], ticks);
    default: return false;
    }
}

static Status unreadable_time(const Maker *maker, const char *text, JsonSpan span) {
    Str value = json_text(text, span, maker->arena);
    return status_hint(run_error("cannot read %s as a timestamp, for the timestampColumn '%s'",
                                 quote_value(str_bytes(&value), str_length(&value)).text,
                                 maker->nested->time->name),
                       "write times as 2024-02-29T23:44:59Z, or all of them as seconds since 1970");
}

/* Cuts the rows short at the first that has no time. */
static Status make_times(Maker *maker, JsonValues *rows) {
    const JsonNode *node = maker->nested->time;
    Vector values;
    Status status = make_scalars(maker, node, json_scalar_type(node), *rows, &values);
    maker->times = new_vector(maker, *rows, node, TYPE_DATETIME);
    size_t row = 0;
    for (; !status.error && row < rows->count; row++) {
        maker->times.u64[row] = 0;
        if (vector_is_null(&values, row) || cast_to_time(&values, row, &maker->times.i64[row])) continue;
        status = unreadable_time(maker, rows->text, span_of(*rows, row, node));
        break;
    }
    rows->count = row;
    return status;
}

Status json_nested_convert(const JsonNested *self, JsonValues records, Arena *arena, Batch *batch) {
    Maker maker = {self, arena};
    Status late = self->time ? make_times(&maker, &records) : STATUS_OK;
    *batch = batch_new(records.count, self->spec->column_count, arena);
    for (size_t c = 0; c < batch->column_count && batch->rows > 0; c++) {
        if (!self->spec->columns[c].wanted) continue;
        Status status = make(&maker, &self->columns[c].recipe, records, &batch->columns[c]);
        if (status.error) batch->rows = 0;
        late = status_first(status, late);
    }
    return late;
}
