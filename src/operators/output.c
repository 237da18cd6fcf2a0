/* Writes rows to an output's pending file. Each piece of the stage is one part of the file. */
#include "base/memory.h"
#include "formats/shared_file.h"
#include "formats/text_writer.h"
#include "operators/operator.h"

typedef struct Output {
    TextWriter writer;
    SharedFile *file;
} Output;

static Status write_header(Operator *op) {
    Output *output = op->state;
    const char **names = ARENA_NEW(&op->scratch, const char *, op->column_count);
    for (size_t c = 0; c < op->column_count; c++)
        names[c] = STAGE_ITEMS(op->run->stage, char, STEP_ITEMS(op, Span, output.column_names)[c]);
    return text_writer_header(&output->writer, names, op->column_count, shared_file_buffer(output->file));
}

static size_t count_outputs(const Stage *stage) {
    size_t count = 0;
    for (size_t i = 0; i < stage->steps.count; i++) count += stage_step(stage, i)->kind == STEP_OUTPUT;
    return MAX(count, 1);
}

/* Part 0 is rank 0's, for the header. */
static Status output_open(Operator *op) {
    Output *output = op->state;
    const Stage *stage = op->run->stage;
    uint32_t *owners = ARENA_NEW(&op->run->arena, uint32_t, 1 + stage->pieces.count);
    for (size_t p = 0; p < stage->pieces.count; p++)
        owners[1 + p] = STAGE_ITEMS(stage, Piece, stage->pieces)[p].owner;
    output->file = shared_file_new(&(SharedFileSpec){
        STEP_ITEMS(op, char, output.pending_path), STEP_ITEMS(op, char, output.name), op->run->exchange,
        operator_index(op), 1 + stage->pieces.count, owners, memory_limit() / 8 / count_outputs(stage)});
    TRY(text_writer_init(&output->writer, &op->step->output.format.text));
    if (op->run->exchange->rank != 0) return STATUS_OK;
    shared_file_begin_part(output->file, 0);
    if (op->step->output.format.text.header) TRY(write_header(op));
    return shared_file_end_part(output->file);
}

static Status output_begin_piece(Operator *op, const Piece *piece) {
    shared_file_begin_part(((Output *)op->state)->file, 1 + piece_index(op, piece));
    return STATUS_OK;
}

static Status output_push(Operator *op, const Batch *batch) {
    Output *output = op->state;
    TRY(text_writer_rows(&output->writer, batch, shared_file_buffer(output->file)));
    return shared_file_offer(output->file);
}

static Status output_end_piece(Operator *op, const Piece *piece) {
    (void)piece;
    return shared_file_end_part(((Output *)op->state)->file);
}

static Status output_finish(Operator *op) {
    uint64_t written = 0;
    TRY(shared_file_finish(((Output *)op->state)->file, &written));
    op->run->stats.bytes_written += written;
    return STATUS_OK;
}

static Status output_receive(Operator *op, const char *message, size_t size) {
    (void)size;
    return shared_file_receive(((Output *)op->state)->file, message);
}

static void output_close(Operator *op) {
    Output *output = op->state;
    text_writer_free(&output->writer);
    shared_file_free(output->file);
}

const OperatorType output_operator = {sizeof(Output),   output_open,   output_begin_piece, output_push,
                                      output_end_piece, output_finish, output_receive,     output_close};
