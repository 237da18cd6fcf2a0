/* Writes rows to an output's hidden files. Each run of the stage's pieces with one owner is one part. */
#include "operators/output.h"

#include "base/memory.h"
#include "column/sql_spelling.h"
#include "formats/file_encoder.h"
#include "formats/parquet_write_decimals.h"
#include "operators/operator.h"
#include "partition/pattern.h"

typedef struct Output {
    const WriteSpec *spec;
    FileEncoder encoder;
    SharedFile *file;
    uint32_t *part_of_piece;
    uint32_t piece;
    uint64_t rows;    /* of the present segment; there is none if this is 0 */
    Buffer key, name; /* of its file, in a set */
    Buffer head, index, note;
    ParquetColumn *needed;
    bool has_widened; /* so the stage will run again, and nothing more is written */
} Output;

static size_t memory_of_each(const Stage *stage) {
    size_t count = 0;
    for (size_t i = 0; i < stage->steps.count; i++) count += stage_step(stage, i)->kind == STEP_OUTPUT;
    return memory_limit() / 8 / MAX(count, 1);
}

Type written_type(const FileFormat *format, Type type) {
    if (!format->is_sink || format->kind == FORMAT_JSON) return type;
    bool is_kept = format->kind == FORMAT_BLOCKS ? type.id < TYPE_DATETIME : spelling_fits_cell(type.id);
    return is_kept ? type : type_of(TYPE_STRING);
}

WriteSpec *output_write_spec(const Stage *stage, const Step *step, Arena *arena) {
    size_t count = step->output.column_names.count;
    FileColumn *columns = ARENA_NEW(arena, FileColumn, count);
    for (size_t c = 0; c < count; c++)
        columns[c] =
            (FileColumn){STAGE_ITEMS(stage, char, STAGE_ITEMS(stage, Span, step->output.column_names)[c]),
                         written_type(&step->output.format, step_columns(stage, step)[c]), true,
                         .parquet = STAGE_ITEMS(stage, ParquetColumn, step->output.parquet_columns)[c]};
    WriteSpec spec = {&step->output.format, count, columns, memory_of_each(stage),
                      STAGE_ITEMS(stage, char, step->user_code)};
    return arena_copy(arena, &spec, sizeof spec);
}

static void send_note(Operator *op, uint32_t piece, OutputNote note, const void *first, size_t size,
                      const Buffer *second) {
    Buffer *bytes = &((Output *)op->state)->note;
    bytes->size = 0;
    buffer_append(bytes, &note, sizeof note);
    buffer_append(bytes, first, size);
    buffer_append(bytes, second->bytes, second->size);
    operator_note(op, piece, bytes->bytes, bytes->size);
}

static void note_segment(void *op, WrittenSegment segment, const char *file_name, const Buffer *index) {
    send_note(op, NO_PIECE, (OutputNote){NOTE_SEGMENT, segment}, file_name, strlen(file_name) + 1, index);
}

static Status output_open(Operator *op) {
    Output *output = op->state;
    const Stage *stage = op->run->stage;
    Arena *arena = &op->run->arena;
    const Piece *pieces = STAGE_ITEMS(stage, Piece, stage->pieces);
    uint32_t *owners = ARENA_NEW(arena, uint32_t, stage->pieces.count), part_count = 0;
    output->part_of_piece = ARENA_NEW(arena, uint32_t, stage->pieces.count);
    for (size_t p = 0; p < stage->pieces.count; p++) {
        if (p == 0 || pieces[p].owner != pieces[p - 1].owner) owners[part_count++] = pieces[p].owner;
        output->part_of_piece[p] = part_count - 1;
    }
    output->spec = output_write_spec(stage, op->step, arena);
    output->needed = arena_copy(arena, STEP_ITEMS(op, ParquetColumn, output.parquet_columns),
                                output->spec->column_count * sizeof(ParquetColumn));
    output->encoder.writer = writer_new(output->spec);
    output->file = shared_file_new(&(SharedFileSpec){
        STEP_ITEMS(op, char, output.pending_path), STEP_ITEMS(op, char, output.name), op->step->output.is_set,
        op->run->exchange, operator_index(op), part_count, owners, output->spec->memory, note_segment, op});
    return STATUS_OK;
}

static Status end_segment(Output *output) {
    uint64_t rows = output->rows;
    if (rows == 0) return STATUS_OK;
    output->rows = output->index.size = 0;
    TRY(file_encoder_end_part(&output->encoder, shared_file_buffer(output->file), &output->index));
    return shared_file_end_segment(output->file, rows, &output->index);
}

static Status spell_for_sink(Operator *op, Batch *batch) {
    const WriteSpec *spec = ((Output *)op->state)->spec;
    batch->columns = arena_copy(&op->scratch, batch->columns, batch->column_count * sizeof(Vector));
    for (size_t c = 0; c < batch->column_count; c++)
        if (op->columns[c].id != spec->columns[c].type.id)
            TRY(spell_column(SPELL_BARE, op->columns[c], &batch->columns[c], batch->rows, &op->scratch,
                             &batch->columns[c]));
    return STATUS_OK;
}

static Status write_rows(Operator *op, const Batch *batch) {
    Output *output = op->state;
    Batch held = {batch->rows, output->spec->column_count, batch->columns};
    if (output->spec->format->is_sink) TRY(spell_for_sink(op, &held));
    if (output->rows == 0) {
        Writer *writer = output->encoder.writer;
        if (writer->type->preview) TRY(writer->type->preview(writer, &held));
        bool is_set = op->step->output.is_set;
        output->encoder.compression =
            compression_of(is_set ? output->name.bytes : STEP_ITEMS(op, char, output.name));
        output->head.size = 0;
        TRY(file_encoder_head(&output->encoder, true, &output->head));
        shared_file_begin_segment(output->file, is_set ? output->name.bytes : "", &output->head);
    }
    output->rows += batch->rows;
    TRY(file_encoder_rows(&output->encoder, &held, shared_file_buffer(output->file)));
    return shared_file_offer(output->file);
}

static Status check_path_values(const Operator *op, const Vector *values, size_t rows) {
    const char *name = STEP_ITEMS(op, char, output.name);
    if (values->nulls && memchr(values->nulls, 1, rows))
        return status_hint(run_error("cannot name a file of '%s' after a null", name),
                           "leave such rows out, or give them a value with ??");
    for (size_t row = 0; values->type == TYPE_STRING && row < rows; row++) {
        const Str *value = &values->str[row];
        if (row > 0 && str_equal(value, value - 1)) continue;
        const char *fault = path_value_fault(str_bytes(value), str_length(value));
        if (fault)
            return run_error("cannot name a file of '%s' after %s: %s", name,
                             quote_value(str_bytes(value), str_length(value)).text, fault);
    }
    return STATUS_OK;
}

static Status turn_to_file(Operator *op, const Str *key) {
    Output *output = op->state;
    Str present = str_view(output->key.bytes, output->key.size);
    if (output->rows > 0 && str_equal(key, &present)) return STATUS_OK;
    TRY(end_segment(output));
    output->key.size = output->name.size = 0;
    buffer_append(&output->key, str_bytes(key), str_length(key));
    buffer_printf(&output->name, "%s%.*s%s", STEP_ITEMS(op, char, output.prefix), (int)str_length(key),
                  str_bytes(key), STEP_ITEMS(op, char, output.suffix));
    const char *fault = output_path_fault(output->name.bytes, op->step->output.format.kind != FORMAT_PARQUET);
    if (!fault) return STATUS_OK;
    return run_error("cannot name a file of '%s' after %s: %s", STEP_ITEMS(op, char, output.name),
                     quote_value(str_bytes(key), str_length(key)).text, fault);
}

static Status write_rows_by_file(Operator *op, const Batch *batch) {
    const Output *output = op->state;
    for (size_t c = output->spec->column_count; c + 1 < batch->column_count; c++)
        TRY(check_path_values(op, &batch->columns[c], batch->rows));
    const Str *keys = batch->columns[batch->column_count - 1].str;
    for (size_t first = 0, end = 0; first < batch->rows; first = end) {
        while (end < batch->rows && str_equal(&keys[end], &keys[first])) end++;
        TRY(turn_to_file(op, &keys[first]));
        Batch rows = batch_slice(batch, first, end - first, &op->scratch);
        TRY(write_rows(op, &rows));
    }
    return STATUS_OK;
}

static bool widens_decimals(Output *output, const Batch *batch) {
    bool widens = false;
    for (size_t c = 0; c < output->spec->column_count; c++) {
        const FileColumn *column = &output->spec->columns[c];
        if (output_measures_column(output->spec->format, column->type, column->parquet))
            widens |= parquet_widen_decimal(column, &batch->columns[c], batch->rows, &output->needed[c]);
    }
    return widens;
}

static Status ask_for_rerun(void) {
    return (Status){error_new(ERROR_RERUN, 0, "a decimal needs a wider Parquet column")};
}

static Status output_push(Operator *op, const Batch *batch) {
    Output *output = op->state;
    if (widens_decimals(output, batch)) {
        output->has_widened = true;
        send_note(op, output->piece, (OutputNote){NOTE_WIDER_DECIMALS}, output->needed,
                  output->spec->column_count * sizeof *output->needed, &(Buffer){0});
    }
    if (output->has_widened) return op->step->output.runs_ended == 0 ? ask_for_rerun() : STATUS_OK;
    return op->step->output.is_set ? write_rows_by_file(op, batch) : write_rows(op, batch);
}

static Status output_begin_piece(Operator *op, const Piece *piece) {
    Output *output = op->state;
    output->piece = piece_index(op, piece);
    if (output->piece == 0 || piece[-1].owner != piece->owner)
        shared_file_begin_part(output->file, output->part_of_piece[output->piece]);
    return STATUS_OK;
}

static Status output_end_piece(Operator *op, const Piece *piece) {
    Output *output = op->state;
    if (output->piece + 1 < op->run->stage->pieces.count && piece[1].owner == piece->owner) return STATUS_OK;
    TRY(end_segment(output));
    return shared_file_end_part(output->file);
}

static Status output_finish(Operator *op) {
    Output *output = op->state;
    if (output->has_widened) return ask_for_rerun();
    uint64_t written = 0;
    TRY(shared_file_finish(output->file, &written));
    op->run->stats.bytes_written += written;
    return STATUS_OK;
}

static Status output_receive(Operator *op, const char *message, size_t size) {
    return shared_file_receive(((Output *)op->state)->file, message, size);
}

static void output_close(Operator *op) {
    Output *output = op->state;
    file_encoder_free(&output->encoder);
    shared_file_free(output->file);
    Buffer *buffers[] = {&output->key, &output->name, &output->head, &output->index, &output->note};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_free(buffers[i]);
}

const OperatorType output_operator = {sizeof(Output),   output_open,   output_begin_piece, output_push,
                                      output_end_piece, output_finish, output_receive,     output_close};
