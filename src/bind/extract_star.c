/* The columns of EXTRACT *.
 *
 * They are guessed from a sample, and the readers test the guess on every value that is used. If anything
 * then goes wrong, the script is compiled again with `infers_exactly`, and every value is looked at first. */
#include "bind/binder.h"
#include "formats/reader.h"
#include "formats/survey.h"

#define SAMPLE_OF_FILE (256 * KIB)
#define WHOLE_SAMPLE (1 * MIB)
#define OPENING_COST (8 * KIB)

static Status survey_file(Reader *reader, const InputFile *file, uint64_t most_bytes, Survey *survey,
                          bool *is_whole) {
    Status started = reader->type->start(reader, file, (Extent){.end = UINT64_MAX});
    status_free(started); /* a faulty file has no say, and fails only if the job reads it */
    *is_whole = true;
    return started.error ? STATUS_OK : reader->type->survey(reader, most_bytes, survey, is_whole);
}

/* On this rank alone. A sample goes on until it has some columns. Parquet states its types, so is never
 * sampled. */
static Status survey_here(const ExtractRel *extract, uint64_t most_bytes, Survey *survey, bool *is_whole) {
    bool samples = most_bytes == SAMPLE_OF_FILE && extract->format.kind != FORMAT_PARQUET;
    ReadSpec spec = {&extract->format, .projection_count = extract->projection_count, extract->projection};
    Reader *reader = reader_new(&spec);
    Status status = STATUS_OK;
    *is_whole = true;
    size_t f = 0;
    for (; f < extract->file_count && !status.error; f++) {
        if (samples && survey->count > 0 && reader->bytes_read + f * OPENING_COST > WHOLE_SAMPLE) break;
        bool file_is_whole;
        status = survey_file(reader, &extract->files[f], most_bytes, survey, &file_is_whole);
        *is_whole &= file_is_whole;
    }
    *is_whole &= f == extract->file_count;
    reader_free(reader);
    return status;
}

static bool same_columns(const Survey *a, const Survey *b) {
    for (size_t c = 0; c < a->count && a->count == b->count; c++)
        if (strcmp(a->columns[c].name, b->columns[c].name) != 0 ||
            !type_equal(survey_type(&a->columns[c]), survey_type(&b->columns[c])))
            return false;
    return a->count == b->count;
}

static Status survey_exactly(Binder *binder, const Rel *rel, Survey *sample) {
    const BindOptions *options = binder->options;
    Survey all = {0};
    bool is_whole;
    Status status = options->survey ? options->survey(options->context, rel, &all)
                                    : survey_here(&rel->extract, UINT64_MAX, &all, &is_whole);
    binder->plan->guesses_were_wrong |= !same_columns(sample, &all);
    survey_free(sample);
    *sample = all;
    return status;
}

static Status read_through(Reader *reader, const InputFile *file, Arena *scratch) {
    Extent all = {.end = UINT64_MAX};
    Status fault = reader->type->start(reader, file, all);
    for (Batch batch = {.rows = 1}; !fault.error && batch.rows > 0; arena_reset(scratch))
        fault = reader->type->next(reader, scratch, &batch);
    return reader_place_error(reader, file, all, fault);
}

/* A survey passes over faults. Where it finds no row, reading the files shows whether one is the cause. */
static Status find_fault(const ExtractRel *extract, const Survey *survey) {
    FileColumn column = {survey->count ? survey->columns[0].name : "col0", type_of(TYPE_STRING),
                         .guess = extract->format.kind == FORMAT_TEXT ? GUESS_VERIFIED : GUESS_NONE};
    ReadSpec spec = {&extract->format, 1, &column, extract->projection_count, extract->projection};
    Reader *reader = reader_new(&spec);
    Arena scratch = {0};
    Status fault = STATUS_OK;
    for (size_t f = 0; f < extract->file_count && !fault.error; f++)
        fault = read_through(reader, &extract->files[f], &scratch);
    arena_free(&scratch);
    reader_free(reader);
    return fault;
}

static Status no_columns(const ExtractRel *extract) {
    return status_hint(
        compile_error(0, "EXTRACT * finds no columns, since %s",
                      extract->file_count ? "its files have no rows" : "no file matches its path"),
        "list the columns with their types");
}

/* The columns of the path, which the Rel has already, come last. */
static Status take_columns(Binder *binder, Rel *rel, const Survey *survey, TypeId default_type,
                           bool is_exact) {
    size_t count = survey->count + rel->column_count;
    Column *columns = ARENA_NEW(binder->arena, Column, count);
    int32_t *path_values = ARENA_NEW(binder->arena, int32_t, count);
    Guess *guesses = rel->extract.guesses = ARENA_NEW(binder->arena, Guess, count);
    Lookup by_name = {0};
    for (size_t c = 0; c < count; c++) {
        path_values[c] = c < survey->count ? -1 : (int32_t)(c - survey->count);
        if (c < survey->count) {
            const SeenColumn *seen = &survey->columns[c];
            columns[c] = (Column){arena_string(binder->arena, seen->name),
                                  default_type ? type_nullable(type_of(default_type)) : survey_type(seen)};
            guesses[c] = is_exact          ? GUESS_VERIFIED
                         : default_type    ? GUESS_NAME
                         : seen->has_value ? GUESS_TYPE
                                           : GUESS_EMPTY;
        } else {
            columns[c] = rel->columns[path_values[c]];
        }
        TRY(check_new_column(binder, &by_name, columns, c + 1, rel->pos));
    }
    rel->column_count = count;
    rel->columns = columns;
    rel->extract.path_values = path_values;
    return STATUS_OK;
}

static Status infer_with(Binder *binder, Rel *rel, TypeId default_type, Survey *survey) {
    bool is_exact;
    TRY(survey_here(&rel->extract, SAMPLE_OF_FILE, survey, &is_exact));
    /* Where no file has rows, the headers name the columns. */
    if (survey->count == 0) {
        TRY(survey_here(&rel->extract, 0, survey, &(bool){0}));
        TRY(find_fault(&rel->extract, survey));
    }
    if (!is_exact && binder->options->infers_exactly) {
        TRY(survey_exactly(binder, rel, survey));
        is_exact = true;
    }
    binder->plan->has_guesses |= !is_exact;
    if (survey->count == 0) return no_columns(&rel->extract);
    return take_columns(binder, rel, survey, default_type, is_exact);
}

Status infer_columns(Binder *binder, Rel *rel, TypeId default_type) {
    Survey survey = {0};
    Status status = infer_with(binder, rel, default_type, &survey);
    survey_free(&survey);
    return status;
}
