/* Reads Parquet files. The `begin` and `end` of an extent count row groups.
 *
 * Each wanted leaf holds one page and its dictionary. A batch ends where any of those pages does, so its
 * strings can point into them. */
#include "base/memory.h"
#include "formats/parquet_file.h"
#include "formats/survey.h"

enum { WEIGHT_OF_VALUE = 2, TINY_GROUPS_IN_CUT = 4 };

typedef struct ParquetReader {
    Reader reader;
    ParquetFile file;
    Codecs codecs;
    uint64_t next_group, end_group;
    uint64_t row, end_row; /* in the file, of what is left of this row group */
    Status fault;          /* of the row `end_row` */
} ParquetReader;

static Reader *create(const ReadSpec *spec) {
    ParquetReader *self = memory_zeroed(sizeof *self);
    self->reader = (Reader){&parquet_reader_type, spec};
    return &self->reader;
}

static void destroy(Reader *reader) {
    ParquetReader *self = (ParquetReader *)reader;
    parquet_file_close(&self->file);
    parquet_codecs_free(&self->codecs);
    status_free(self->fault);
    memory_free(self);
}

static Status in_file(Status status, const char *name) {
    if (status.error) error_set_place(status.error, name, 0);
    return status;
}

static const ColumnChunk *chunk_of(const ParquetFile *file, const LeafReader *leaf) {
    return &file->chunks[leaf->conversion.leaf->index];
}

static uint64_t group_weight(const ParquetFile *file, uint64_t rows) {
    uint64_t weight = MIN(rows, UINT32_MAX);
    for (const ColumnReader *column = file->columns; column < file->columns + file->spec->column_count;
         column++)
        for (size_t i = 0; i < column->leaf_count; i++) {
            const ColumnChunk *chunk = chunk_of(file, &column->leaves[i]);
            weight += MIN(chunk->size, UINT32_MAX) + WEIGHT_OF_VALUE * MIN(chunk->value_count, UINT32_MAX);
        }
    return weight;
}

static Status cut_groups(ParquetFile *file, Cutting cutting, ExtentList *list) {
    Extent extent = {.file = cutting.file, .exact = true};
    for (size_t g = 0; g < file->footer.group_count; g++) {
        bool is_needed, is_last = g + 1 == file->footer.group_count;
        TRY(parquet_file_look_at(file, g, &is_needed));
        if (extent.weight == 0) extent.begin = g;
        if (is_needed) {
            extent.end = is_last ? UINT64_MAX : g + 1;
            extent.weight += group_weight(file, file->footer.groups[g].rows);
        }
        if (extent.weight == 0 || (!is_last && extent.weight < cutting.size / TINY_GROUPS_IN_CUT)) continue;
        extents_add(list, extent);
        extent.weight = 0;
    }
    return STATUS_OK;
}

static Status cut(Reader *reader, const InputFile *input, Cutting cutting, ExtentList *list) {
    ParquetFile *file = &((ParquetReader *)reader)->file;
    if (input->size > cutting.size) {
        size_t count = list->count;
        Status status = parquet_file_open(file, reader, input);
        if (!status.error) status = cut_groups(file, cutting, list);
        if (!status.error) return STATUS_OK;
        status_free(status);
        list->count = count;
    }
    extents_add(list, (Extent){0, UINT64_MAX, input->size, cutting.file, true});
    return STATUS_OK;
}

static Status start(Reader *reader, const InputFile *input, Extent extent) {
    ParquetReader *self = (ParquetReader *)reader;
    status_free(self->fault);
    self->fault = STATUS_OK;
    self->row = self->end_row = self->next_group = self->end_group = 0;
    TRY(in_file(parquet_file_open(&self->file, reader, input), input->path.shown));
    self->next_group = extent.begin;
    self->end_group = MIN(extent.end, self->file.footer.group_count);
    return STATUS_OK;
}

static Status in_column(const ParquetReader *self, Status status, size_t c) {
    if (!status.error) return status;
    return parquet_in_column(status, self->reader.spec->columns[c].name, 0);
}

/* Starts on the row group that the file has last looked at. */
static Status start_leaves(ParquetReader *self) {
    ParquetFile *file = &self->file;
    for (size_t c = 0; c < file->spec->column_count; c++)
        for (size_t i = 0; i < file->columns[c].leaf_count; i++) {
            LeafReader *leaf = &file->columns[c].leaves[i];
            Status status = parquet_leaf_start(leaf, &file->source, &self->codecs, chunk_of(file, leaf),
                                               file->footer.offset);
            TRY(in_column(self, status, c));
        }
    self->row = file->footer.groups[self->next_group - 1].first_row;
    return STATUS_OK;
}

static Status find_rows(ParquetReader *self) {
    while (self->row == self->end_row && self->next_group < self->end_group) {
        bool is_needed;
        const RowGroup *group = &self->file.footer.groups[self->next_group];
        TRY(parquet_file_look_at(&self->file, self->next_group++, &is_needed));
        if (!is_needed) continue;
        TRY(start_leaves(self));
        self->end_row = group->first_row + group->rows;
    }
    return STATUS_OK;
}

static Status limit_rows(ColumnReader *column, Arena *scratch, size_t *rows) {
    if (!column->column) return STATUS_OK;
    if (column->column->nest) return parquet_nested_limit(column, scratch, rows);
    TRY(parquet_leaf_fill(column->leaves, scratch));
    *rows = MIN(*rows, column->leaves->page_left);
    return STATUS_OK;
}

static Status read_column(ParquetReader *self, size_t c, size_t rows, Arena *scratch, Vector *out) {
    const FileColumn *declared = &self->reader.spec->columns[c];
    ColumnReader *column = &self->file.columns[c];
    if (!column->column) {
        if (declared->wanted)
            *out = vector_repeat(declared->type.id, (Value){declared->type.nullable}, rows, scratch);
        return STATUS_OK;
    }
    if (!column->column->nest) return parquet_leaf_flat_rows(column->leaves, rows, scratch, out);
    TRY(parquet_nested_rows(column, rows, scratch, out));
    return self->row + rows == self->end_row && !self->fault.error ? parquet_nested_end(column) : STATUS_OK;
}

/* Reads some rows before `end`. If one is faulty it sets `bad_row`. */
static Status read_batch(ParquetReader *self, uint64_t end, Arena *scratch, Batch *batch, uint64_t *bad_row) {
    const ReadSpec *spec = self->reader.spec;
    size_t rows = MIN(BATCH_ROWS, end - self->row);
    for (size_t c = 0; c < spec->column_count; c++)
        TRY(in_column(self, limit_rows(&self->file.columns[c], scratch, &rows), c));
    *batch = batch_new(rows, spec->column_count, scratch);
    for (size_t c = 0; c < spec->column_count; c++) {
        Status status = read_column(self, c, rows, scratch, &batch->columns[c]);
        if (!fault_has_index(status)) {
            TRY(in_column(self, status, c));
            continue;
        }
        *bad_row = self->row + status.error->input_offset;
        return parquet_in_column(status, spec->columns[c].name, *bad_row + 1);
    }
    self->row += rows;
    return STATUS_OK;
}

/* Pages can only be read forwards, so the way back to a row is from the start of its group. */
static Status go_back(ParquetReader *self, uint64_t row) {
    Arena scratch = {0};
    Status status = start_leaves(self);
    for (uint64_t unused; !status.error && self->row < row; arena_reset(&scratch))
        status = read_batch(self, row, &scratch, &(Batch){0}, &unused);
    arena_free(&scratch);
    return status;
}

/* A faulty row becomes the end of the extent, and the rows before it are read again. */
static Status read_good_rows(ParquetReader *self, Arena *scratch, Batch *batch) {
    TRY(find_rows(self));
    while (self->row < self->end_row) {
        uint64_t bad_row = self->row;
        Status status = read_batch(self, self->end_row, scratch, batch, &bad_row);
        if (!status.error || bad_row == self->row) return status;
        self->fault = status_first(status, self->fault);
        self->end_row = bad_row, self->end_group = self->next_group;
        TRY(go_back(self, self->row));
    }
    *batch = batch_new(0, self->reader.spec->column_count, scratch);
    Status fault = self->fault;
    self->fault = STATUS_OK;
    return fault;
}

static Status next(Reader *reader, Arena *scratch, Batch *batch) {
    ParquetReader *self = (ParquetReader *)reader;
    return in_file(read_good_rows(self, scratch, batch), self->file.source.name);
}

static Status survey(Reader *reader, uint64_t most_bytes, Survey *seen, bool *is_whole) {
    (void)most_bytes;
    const ParquetSchema *schema = &((ParquetReader *)reader)->file.schema;
    for (const SchemaColumn *column = schema->columns; column < schema->columns + schema->column_count;
         column++) {
        if (!column->leaf) continue;
        size_t index = survey_column(seen, column->name, strlen(column->name));
        SeenColumn *known = &seen->columns[index];
        known->stated = parquet_wider_type(known->stated, parquet_stated_type(column));
        known->has_value = known->stated.id != TYPE_NONE;
    }
    *is_whole = true;
    return STATUS_OK;
}

const ReaderType parquet_reader_type = {create, destroy, cut, start, next, survey};
