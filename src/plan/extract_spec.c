#include "plan/extract_spec.h"

static bool may_match(void *context, const ValueRange *ranges) {
    ExtractSpec *spec = context;
    for (size_t f = 0; f < spec->read.column_count; f++) spec->ranges[spec->fields[f].column] = ranges[f];
    for (size_t i = 0; i < spec->test_count; i++)
        if (expr_may_hold(spec->tests[i], spec->ranges)) return true;
    return false;
}

/* Rows can be skipped only if every step that takes them is a filter. */
static void find_tests(ExtractSpec *spec, const void *stage, const Step *steps, const Step *step,
                       Arena *arena) {
    const uint32_t *consumers = STAGE_ITEMS(stage, uint32_t, step->consumers);
    for (size_t i = 0; i < step->consumers.count; i++)
        if (steps[consumers[i]].kind != STEP_FILTER) return;
    for (size_t i = 0; i < step->consumers.count; i++) {
        Span packed = *STAGE_ITEMS(stage, Span, steps[consumers[i]].expressions);
        ARENA_PUSH(arena, spec->tests, spec->test_count,
                   expr_unpack(STAGE_ITEMS(stage, char, packed), arena));
    }
    spec->ranges = ARENA_NEW(arena, ValueRange, spec->column_count);
    if (spec->test_count > 0) spec->read.may_match = may_match;
}

void extract_spec_init(ExtractSpec *spec, const void *stage, const Step *steps, size_t index, Arena *arena) {
    const Step *step = &steps[index];
    const ExtractStep *extract = &step->extract;
    const StageField *fields = STAGE_ITEMS(stage, StageField, extract->fields);
    FileColumn *columns = ARENA_NEW(arena, FileColumn, extract->fields.count);
    for (size_t f = 0; f < extract->fields.count; f++) {
        bool is_wanted = STAGE_ITEMS(stage, Type, step->columns)[fields[f].column].id != TYPE_NONE;
        columns[f] = (FileColumn){STAGE_ITEMS(stage, char, fields[f].stored_name), fields[f].type, is_wanted,
                                  fields[f].guess};
    }
    *spec = (ExtractSpec){{&extract->format, extract->fields.count, columns, extract->projection.count,
                           STAGE_ITEMS(stage, uint32_t, extract->projection), .context = spec},
                          fields,
                          step->columns.count};
    spec->read.user_code = STAGE_ITEMS(stage, char, step->user_code);
    if (extract->format.kind == FORMAT_PARQUET) find_tests(spec, stage, steps, step, arena);
}

void locate_input_error(const Stage *stage, Error *error) {
    const Piece *piece = &STAGE_ITEMS(stage, Piece, stage->pieces)[error->input_piece];
    Arena arena = {0};
    ExtractSpec spec;
    extract_spec_init(&spec, stage, stage_step(stage, 0), piece->source, &arena);
    InputFile file = stage_input_file(stage, stage_step(stage, piece->source), piece->extent.file);
    Reader *reader = reader_new(&spec.read);
    Extent extent = piece->is_spread ? (Extent){.end = UINT64_MAX} : piece->extent;
    uint64_t line = 0;
    Status counted = STATUS_OK;
    if (reader->type->line_at)
        counted = reader->type->line_at(reader, &file, extent, error->input_offset, &line);
    error_set_place(error, file.path.shown, counted.error ? 0 : line);
    status_free(counted);
    reader_free(reader);
    arena_free(&arena);
}
