#include "operators/extract.h"

#include <stdio.h>

#include "column/hash.h"
#include "column/slices.h"
#include "formats/survey.h"
#include "operators/feed.h"
#include "operators/rejects.h"

/* What a step keeps through the whole stage. */
typedef struct Extraction {
    Feed feed;
    Rejects rejects;
    Survey survey;
    Buffer note;
} Extraction;

static Status take_bad_row(void *context, const BadRow *row) {
    ExtractReader *self = context;
    return rejects_add(&((Extraction *)self->op->state)->rejects, self->op, self->file.path.shown,
                       self->line_shift + row->lines_before, row);
}

static void set_up_step(ExtractReader *self, Operator *op) {
    reader_free(self->reader);
    arena_reset(&self->step_arena);
    const Stage *stage = op->run->stage;
    extract_spec_init(&self->spec, stage, stage_step(stage, 0), operator_index(op), &self->step_arena);
    if (op->step->extract.rejects_step) self->spec.read.take_bad_row = take_bad_row;
    self->reader = reader_new(&self->spec.read);
    self->op = op;
    self->file = (InputFile){0};
}

static Batch path_columns(const Operator *op, const StageFile *file, Arena *arena) {
    const StageField *fields = STEP_ITEMS(op, StageField, extract.fields);
    uint32_t *columns = ARENA_NEW(arena, uint32_t, op->column_count);
    Type *types = ARENA_NEW(arena, Type, op->column_count);
    size_t count = 0;
    for (size_t c = 0; c < op->column_count; c++) {
        size_t field = c - count;
        if (field < op->step->extract.fields.count && fields[field].column == c) continue;
        types[count] = op->columns[c];
        columns[count++] = c;
    }
    Batch values = block_decode(STAGE_ITEMS(op->run->stage, char, file->values), types, count, arena);
    Batch batch = batch_new(0, op->column_count, arena);
    for (size_t i = 0; i < count; i++)
        if (types[i].id != TYPE_NONE)
            batch.columns[columns[i]] =
                vector_repeat(types[i].id, vector_get(&values.columns[i], 0), BATCH_ROWS, arena);
    return batch;
}

static void set_up_file(ExtractReader *self, uint32_t index) {
    const Operator *op = self->op;
    InputFile file = stage_input_file(op->run->stage, op->step, index);
    if (file.path.host == self->file.path.host) return;
    self->file = file;
    arena_reset(&self->file_arena);
    self->batch = path_columns(op, &STEP_ITEMS(op, StageFile, extract.files)[index], &self->file_arena);
}

static Status in_table(const Operator *op, Status status) {
    if (!status.error || op->step->extract.table.count == 0) return status;
    char cause[sizeof status.error->message];
    memcpy(cause, status.error->message, sizeof cause);
    snprintf(status.error->message, sizeof cause, "cannot read the table %.400s: %.560s",
             STEP_ITEMS(op, char, extract.table), cause);
    status.error->in_input = false;
    return status_hint(status, "if its files were changed by hand, drop the table and create it again");
}

static Status emit_partition(ExtractReader *self, uint32_t partition) {
    Operator *op = self->op;
    Batch keys =
        batch_pick(&self->batch, STEP_ITEMS(op, uint32_t, keys), op->step->keys.count, &self->scratch);
    const uint64_t *hashes = slice_hashes(&keys, &self->scratch);
    uint32_t *rows = ARENA_ARRAY(&self->scratch, uint32_t, keys.rows), count = 0;
    for (uint32_t i = 0; i < keys.rows; i++) {
        rows[count] = i;
        count += hash_partition(hashes[i], op->step->extract.partition_count) == partition;
    }
    Batch kept = batch_gather(&self->batch, (Selection){rows, count}, &self->scratch);
    return count > 0 ? operator_emit(op, &kept) : STATUS_OK;
}

static void count_bytes_read(ExtractReader *self) {
    self->op->run->stats.bytes_read += self->reader->bytes_read - self->bytes_counted;
    self->bytes_counted = self->reader->bytes_read;
}

/* Emits batches until the reader has no more, or has passed this offset of a spread file. */
static Status emit_rows(ExtractReader *self, uint64_t end) {
    Reader *reader = self->reader;
    do {
        arena_reset(&self->scratch);
        Batch fields;
        TRY(in_table(self->op, reader->type->next(reader, &self->scratch, &fields)));
        if (fields.rows == 0) break;
        count_bytes_read(self);
        self->batch.rows = fields.rows;
        for (size_t f = 0; f < fields.column_count; f++)
            self->batch.columns[self->spec.fields[f].column] = fields.columns[f];
        TRY(self->sifted ? emit_partition(self, self->sifted->partition)
                         : operator_emit(self->op, &self->batch));
    } while (end == UINT64_MAX || reader->bytes_read - self->file_start < end);
    return STATUS_OK;
}

static Status read_as_feeder(ExtractReader *self, const Piece *piece) {
    Reader *reader = self->reader;
    if (piece->extent.begin == 0) {
        self->file_start = reader->bytes_read;
        TRY(reader->type->start(reader, &self->file,
                                (Extent){.end = UINT64_MAX, .file = piece->extent.file}));
    } else {
        self->line_shift = -(int64_t)reader->lines;
    }
    return emit_rows(self, reader->is_indivisible ? UINT64_MAX : piece->extent.end);
}

static Status read_fed(ExtractReader *self, const Piece *piece) {
    Reader *reader = self->reader;
    for (reader->lines = 0;;) {
        RecordText text;
        TRY(feed_take(&((Extraction *)self->op->state)->feed, self->op, piece, &text));
        if (text.size == 0) return STATUS_OK;
        self->line_shift += (int64_t)reader->lines;
        TRY(reader->type->start_text(reader, &self->file, text));
        TRY(emit_rows(self, UINT64_MAX));
    }
}

static void note_survey(Operator *op, uint32_t piece) {
    Extraction *state = op->state;
    state->note.size = 0;
    survey_save(&state->survey, &state->note);
    operator_note(op, piece, state->note.bytes, state->note.size);
}

/* A piece that shows new names is noted at once, so that they have one order at any rank count. */
static Status survey_piece(ExtractReader *self, const Piece *piece) {
    Survey *survey = &((Extraction *)self->op->state)->survey;
    size_t known = survey->count;
    bool is_whole;
    Status started = self->reader->type->start(self->reader, &self->file, piece->extent);
    status_free(started); /* a faulty file has no say, and fails only if the job reads it */
    if (!started.error) TRY(self->reader->type->survey(self->reader, UINT64_MAX, survey, &is_whole));
    if (survey->count > known) note_survey(self->op, piece_index(self->op, piece));
    return STATUS_OK;
}

static Status read_extent(ExtractReader *self, Extent extent) {
    TRY(in_table(self->op, self->reader->type->start(self->reader, &self->file, extent)));
    return emit_rows(self, UINT64_MAX);
}

/* A file whose slice is wider than the partition has rows of other partitions too. */
static Status read_partition(ExtractReader *self, const Piece *piece) {
    Operator *op = self->op;
    for (uint32_t f = 0; f < op->step->extract.files.count; f++) {
        PartitionRange range = slice_partitions(STEP_ITEMS(op, StageFile, extract.files)[f].slice,
                                                op->step->extract.partition_count);
        if (piece->partition < range.first || piece->partition >= range.end) continue;
        set_up_file(self, f);
        self->sifted = range.end - range.first > 1 ? piece : NULL;
        TRY(read_extent(self, (Extent){.end = UINT64_MAX, .file = f}));
    }
    return STATUS_OK;
}

static Status read_piece(ExtractReader *self, const Piece *piece) {
    self->line_shift = 0;
    self->sifted = NULL;
    if (self->op->step->extract.partition_count > 0) return read_partition(self, piece);
    set_up_file(self, piece->extent.file);
    if (self->op->step->extract.surveys) return survey_piece(self, piece);
    if (piece->is_spread)
        return piece->feeder == piece->owner ? read_as_feeder(self, piece) : read_fed(self, piece);
    return read_extent(self, piece->extent);
}

static Status in_piece(Status status, const Operator *op, const Piece *piece) {
    if (status.error) status.error->input_piece = piece_index(op, piece);
    return status;
}

static Status take_late_failure(ExtractReader *self) {
    Status failure = self->late_failure;
    self->late_failure = STATUS_OK;
    return failure;
}

Status extract_read_piece(ExtractReader *self, Operator *op, const Piece *piece) {
    TRY(take_late_failure(self));
    if (self->op != op) set_up_step(self, op);
    self->bytes_counted = self->reader->bytes_read;
    TRY(in_piece(read_piece(self, piece), op, piece));
    count_bytes_read(self);
    if (!op->step->extract.rejects_step) return STATUS_OK;
    operator_note(op, piece_index(op, piece), &(uint64_t){self->line_shift + self->reader->lines},
                  sizeof(uint64_t));
    return rejects_flush(&((Extraction *)op->state)->rejects, op);
}

Status extract_feed_piece(ExtractReader *self, Operator *op, const Piece *piece) {
    TRY(take_late_failure(self));
    Reader *reader = self->reader;
    Feed *feed = &((Extraction *)op->state)->feed;
    while (!reader->is_indivisible && reader->bytes_read - self->file_start < piece->extent.end) {
        RecordText text = {0};
        self->late_failure = in_piece(reader->type->next_text(reader, &text), op, piece);
        if (self->late_failure.error || text.size == 0) break;
        TRY(feed_send(feed, op, piece, text));
    }
    count_bytes_read(self);
    return feed_send(feed, op, piece, (RecordText){0});
}

void extract_reader_free(ExtractReader *self) {
    reader_free(self->reader);
    status_free(self->late_failure);
    arena_free(&self->step_arena);
    arena_free(&self->file_arena);
    arena_free(&self->scratch);
}

static Status extract_finish(Operator *op) {
    if (op->step->extract.surveys) note_survey(op, NO_PIECE);
    return STATUS_OK;
}

static Status extract_receive(Operator *op, const char *message, size_t size) {
    feed_receive(&((Extraction *)op->state)->feed, message, size);
    return STATUS_OK;
}

static void extract_close(Operator *op) {
    Extraction *state = op->state;
    feed_free(&state->feed);
    rejects_free(&state->rejects);
    survey_free(&state->survey);
    buffer_free(&state->note);
}

const OperatorType extract_operator = {sizeof(Extraction), .finish = extract_finish,
                                       .receive = extract_receive, .close = extract_close};
