/* An EXTRACT step of a stage -> what a reader needs. Rank 0 cuts files by it, and all ranks read by it. */
#pragma once

#include "plan/stage.h"

typedef struct ExtractSpec {
    ReadSpec read; /* its context is this struct, which so must not move */
    const StageField *fields;
    size_t column_count; /* of the step */
    size_t test_count;   /* if not 0, only rows that pass one of these tests are needed */
    const Expr **tests;
    ValueRange *ranges; /* by the step's columns */
} ExtractSpec;

/* `steps` need not be in the stage's bytes yet, but all that they point to must. */
void extract_spec_init(ExtractSpec *spec, const void *stage, const Step *steps, size_t index, Arena *arena);

static inline InputFile stage_input_file(const void *stage, const Step *extract, size_t index) {
    const StageFile *file = &STAGE_ITEMS(stage, StageFile, extract->extract.files)[index];
    const char *path = STAGE_ITEMS(stage, char, file->path);
    return (InputFile){.path = {path, path + file->shown_from}, .size = file->size};
}

/* Gives an error in a row of a piece its place, as "file:line". It counts the lines before that row. */
void locate_input_error(const Stage *stage, Error *error);
