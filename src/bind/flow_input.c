/* The schema is guessed from the first rows, and the readers test every value against it. If anything then
 * goes wrong, the script is compiled again with `infers_exactly`, as it is for EXTRACT *. */
#include "bind/flow_input.h"

#include "bind/sql_typing.h"
#include "bind/suggestion.h"
#include "column/name_index.h"
#include "column/shape.h"
#include "formats/json_nested.h"
#include "formats/survey.h"
#include "partition/decompress.h"

#define SAMPLE_BYTES (4 * MIB)
#define END_BYTES (256 * KIB)
#define OPENING_COST (4 * KIB)

/* On this rank alone, from the first line at or after `begin`. */
static Status survey_file(Reader *reader, const InputFile *file, uint64_t begin, uint64_t most_bytes,
                          Survey *part, bool *is_whole) {
    Extent rest = {begin, UINT64_MAX};
    Status status = reader->type->start(reader, file, rest);
    if (!status.error) status = reader->type->survey(reader, most_bytes, part, is_whole);
    return reader_place_error(reader, file, rest, status);
}

/* A sample has no gaps, so that its fields come in their true order. It keeps what came before a fault. */
static Status survey_start(Reader *reader, const ExtractRel *extract, uint64_t most_bytes, JsonSchema *schema,
                           bool *is_whole) {
    Status status = STATUS_OK;
    *is_whole = true;
    for (size_t f = 0; f < extract->file_count && *is_whole; f++) {
        uint64_t spent = reader->bytes_read + f * OPENING_COST;
        Survey part = {0};
        *is_whole = spent < most_bytes;
        if (*is_whole)
            status = survey_file(reader, &extract->files[f], 0, most_bytes - spent, &part, is_whole);
        *is_whole &= !status.error;
        json_schema_merge(schema, part.news.bytes, part.news.size);
        survey_free(&part);
    }
    return status;
}

/* A schema that changes over time would show a guess to be wrong only after most of a pass. */
static bool end_has_news(Reader *reader, const ExtractRel *extract) {
    const InputFile *last = &extract->files[extract->file_count - 1];
    uint64_t begin = compression_of(last->path.host) ? 0 : last->size - MIN(last->size, END_BYTES);
    Survey part = {0};
    status_free(survey_file(reader, last, begin, END_BYTES, &part, &(bool){0}));
    bool has_news = part.news.size > 0;
    survey_free(&part);
    return has_news;
}

static Status infer_with(Binder *binder, const Rel *rel, Reader *reader, JsonSchema *schema) {
    const BindOptions *options = binder->options;
    bool is_whole;
    /* A fault in the sample will be met again. */
    status_free(survey_start(reader, &rel->extract, SAMPLE_BYTES, schema, &is_whole));
    if (is_whole) return STATUS_OK;
    if (!options->infers_exactly && !(options->survey && end_has_news(reader, &rel->extract))) {
        binder->plan->has_guesses = true;
        return STATUS_OK;
    }
    Type guess = json_schema_pack(schema);
    Status status = options->survey ? options->survey(options->context, rel, &(Survey){.nested = schema})
                                    : survey_start(reader, &rel->extract, UINT64_MAX, schema, &is_whole);
    binder->plan->guesses_were_wrong |= status.error || !type_equal(guess, json_schema_pack(schema));
    return status;
}

static Status infer_schema(Binder *binder, const Rel *rel, JsonSchema *schema) {
    ReadSpec spec = {&rel->extract.format};
    Reader *reader = reader_new(&spec);
    Status status = infer_with(binder, rel, reader, schema);
    reader_free(reader);
    return status;
}

/* How many fields have the name, in any case. */
static size_t find_fields(const JsonNode *parent, const char *name, size_t length, JsonNode **found) {
    size_t count = 0;
    for (JsonNode *field = parent->first_field; field && parent->kinds != SEEN_MIX;
         field = field->next_field) {
        if (names_compare(field->name, field->length, name, length) != 0) continue;
        *found = field;
        count++;
    }
    return count;
}

static Status no_time_field(const JsonNode *parent, const char *written, const char *name) {
    Suggestion suggestion = {.wanted = name};
    for (const JsonNode *field = parent->first_field; field; field = field->next_field)
        suggestion_consider(&suggestion, field->name);
    return suggestion_offer(&suggestion,
                            compile_error(0, "the timestampColumn is '%s', but the input has no field '%s'%s",
                                          written, name, parent->parent ? " there" : ""));
}

/* A key may have dots of its own. An input with no fields at all is taken to have this one. */
static Status find_time(Arena *arena, JsonSchema *schema, const char *written, JsonNode **node) {
    bool is_empty = schema->count == 0;
    *node = &schema->root;
    for (const char *name = written;; name++) {
        JsonNode *parent = *node;
        size_t length = find_fields(parent, name, strlen(name), node) ? strlen(name) : strcspn(name, ".");
        if (is_empty && length > 0) {
            json_schema_widen(schema, parent, 1 << JSON_MEMBERS, 0);
            json_schema_add(schema, parent, name, length);
        }
        size_t count = find_fields(parent, name, length, node);
        if (count == 0) return no_time_field(parent, written, arena_text(arena, name, length));
        if (count > 1)
            return compile_error(
                0, "the timestampColumn '%s' is ambiguous: the input spells it in several ways", written);
        if (!*(name += length)) break;
    }
    if (json_scalar_type(*node).id != TYPE_NONE) return STATUS_OK;
    return compile_error(0, "the timestampColumn '%s' holds %s, not times", written,
                         (*node)->item ? "arrays" : "objects");
}

static void take_columns(Binder *binder, Rel *rel, Type row) {
    size_t count = rel->column_count = type_part_count(row);
    uint32_t *parents = ARENA_ARRAY(binder->arena, uint32_t, count);
    rel->columns = ARENA_ARRAY(binder->arena, Column, count);
    rel->extract.path_values = ARENA_ARRAY(binder->arena, int32_t, count);
    for (size_t c = 0; c < count; c++) {
        rel->columns[c] = (Column){type_field_name(row, c), type_part(row, c)};
        rel->extract.path_values[c] = -1;
        parents[c] = JSON_TOP_LEVEL;
    }
    rel->extract.projection_count = count;
    rel->extract.projection = parents;
}

/* NULL for the root, whose type is `row`. */
static Expr *value_of(Binder *binder, SourcePos pos, Type row, const JsonNode *node) {
    if (!node->parent) return NULL;
    Expr *whole = value_of(binder, pos, row, node->parent);
    size_t index = 0;
    while (strcmp(type_field_name(whole ? whole->type : row, index), node->name) != 0) index++;
    return whole ? sql_field_at(&binder->typing, pos, whole, index)
                 : expr_column(binder->arena, pos, type_part(row, index), index);
}

static Status bind_schema(Binder *binder, const char *timestamp_column, JsonSchema *schema, FlowRows *rows) {
    JsonNode *time = NULL;
    TRY(infer_schema(binder, rows->rel, schema));
    if (timestamp_column)
        TRY(status_at(find_time(binder->arena, schema, timestamp_column, &time), rows->rel->pos));
    rows->rel->extract.format.flow_schema = json_schema_pack(schema).shape;
    Type row = json_schema_visible(schema, time);
    take_columns(binder, rows->rel, row);
    rows->time = time ? value_of(binder, rows->rel->pos, row, time) : NULL;
    return STATUS_OK;
}

Status bind_flow_input(Binder *binder, const char *path, const char *timestamp_column, SourcePos pos,
                       FlowRows *rows) {
    *rows = (FlowRows){add_rel(binder, REL_EXTRACT, pos, NULL, 0)};
    ExtractRel *extract = &rows->rel->extract;
    memset(extract, 0, sizeof *extract);
    extract->format.kind = FORMAT_JSON;
    extract->format.is_flow = true;
    extract->max_failures = NO_FAILURE_LIMIT;
    TRY(status_at(file_set_find_below(&binder->options->data_root, path, binder->arena, &extract->files,
                                      &extract->file_count),
                  pos));
    JsonSchema schema = {0};
    Status status = bind_schema(binder, timestamp_column, &schema, rows);
    json_schema_free(&schema);
    return status;
}
