#include "plan/stage.h"

TextFile stage_text_file(const Stage *stage, const Step *extract, size_t index) {
    const StageFile *file = &STAGE_ITEMS(stage, StageFile, extract->extract.files)[index];
    const char *path = STAGE_ITEMS(stage, char, file->path);
    return (TextFile){{path, path + file->shown_from}, file->size, extract->extract.options.encoding};
}

size_t aggregate_state_types(AggregateKind kind, TypeId argument, Type types[MOST_STATE_COLUMNS]) {
    switch (kind) {
    case AGGREGATE_COUNT_ROWS:
    case AGGREGATE_COUNT: types[0] = type_of(TYPE_LONG); return 1;
    case AGGREGATE_MIN:
    case AGGREGATE_MAX: types[0] = type_nullable(type_of(argument)); return 1;
    case AGGREGATE_SUM: break;
    }
    types[0] = type_nullable(type_of(type_is_real(argument) ? TYPE_DOUBLE : TYPE_LONG));
    types[1] = type_of(TYPE_LONG); /* how often the sum has wrapped: it may yet come back into range */
    return type_is_real(argument) ? 1 : 2;
}

size_t stage_counts_offset(const Stage *stage, size_t step) {
    size_t offset = 0;
    for (size_t i = 0; i < step; i++)
        if (step_fills_store(stage_step(stage, i)->kind)) offset += 1 + stage_step(stage, i)->partition_count;
    return offset;
}

const char *step_kind_name(StepKind kind) {
    static const char *const names[STEP_KIND_COUNT] = {
        [STEP_EXTRACT] = "extract",
        [STEP_VALUES] = "values",
        [STEP_READ] = "read",
        [STEP_FILTER] = "filter",
        [STEP_PROJECT] = "project",
        [STEP_UNION] = "union",
        [STEP_PARTIAL_AGGREGATE] = "partial aggregate",
        [STEP_FINAL_AGGREGATE] = "final aggregate",
        [STEP_JOIN] = "join",
        [STEP_TOP] = "top",
        [STEP_SAMPLE] = "sample",
        [STEP_SORT] = "sort",
        [STEP_KEEP] = "keep",
        [STEP_HASH_SHUFFLE] = "hash shuffle",
        [STEP_RANGE_SHUFFLE] = "range shuffle",
        [STEP_BROADCAST] = "broadcast",
        [STEP_OUTPUT] = "output",
    };
    return names[kind];
}
