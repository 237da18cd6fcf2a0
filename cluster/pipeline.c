#include "cluster/pipeline.h"

#include "base/memory.h"
#include "operators/source.h"
#include "shuffle/shuffle.h"

static const OperatorType source_operator = {0};

static const OperatorType *const operator_types[STEP_KIND_COUNT] = {
    [STEP_EXTRACT] = &extract_operator,
    [STEP_VALUES] = &source_operator,
    [STEP_READ] = &source_operator,
    [STEP_FILTER] = &filter_operator,
    [STEP_PROJECT] = &project_operator,
    [STEP_UNION] = &union_operator,
    [STEP_REJECTS] = &rejects_operator,
    [STEP_PARTIAL_AGGREGATE] = &partial_aggregate_operator,
    [STEP_FINAL_AGGREGATE] = &final_aggregate_operator,
    [STEP_WHOLE_AGGREGATE] = &whole_aggregate_operator,
    [STEP_EXPLODE] = &explode_operator,
    [STEP_USER] = &user_operator,
    [STEP_WINDOW] = &window_operator,
    [STEP_WINDOW_SUMMARY] = &window_summary_operator,
    [STEP_JOIN] = &join_operator,
    [STEP_SIEVE] = &sieve_operator,
    [STEP_TOP] = &top_operator,
    [STEP_SAMPLE] = &sample_operator,
    [STEP_SORT] = &sort_operator,
    [STEP_KEEP] = &keep_operator,
    [STEP_HASH_SHUFFLE] = &hash_shuffle_operator,
    [STEP_RANGE_SHUFFLE] = &range_shuffle_operator,
    [STEP_BROADCAST] = &broadcast_operator,
    [STEP_OUTPUT] = &output_operator,
};

/* Calls one of the OperatorType's functions on each operator that has it, in order. */
#define TRY_ON_EACH(run, function, ...)                                                            \
    for (Operator *op = (run)->operators; op < (run)->operators + (run)->stage->steps.count; op++) \
        if (op->type->function) TRY(status_at(op->type->function(__VA_ARGS__), op->step->pos))

/* Steps that hold rows are of these kinds, each of which has a part of the budget. */
typedef enum Holder { HOLDS_NOTHING, HOLDS_PIECE, HOLDS_SUMMARY, HOLDS_MESSAGES, HOLDER_COUNT } Holder;
#define LEAST_SHARE (256 * KIB)
#define MOST_SHARE (16384 * MIB) /* keeps the rows that an operator holds below MOST_HELD_ROWS */

static Holder holder_of(const Step *step) {
    switch (step->kind) {
    case STEP_USER: return step->user.input == USER_ROWS ? HOLDS_NOTHING : HOLDS_PIECE;
    case STEP_SIEVE:
    case STEP_PARTIAL_AGGREGATE: return HOLDS_SUMMARY;
    case STEP_HASH_SHUFFLE:
    case STEP_RANGE_SHUFFLE: return HOLDS_MESSAGES;
    case STEP_FINAL_AGGREGATE:
    case STEP_WHOLE_AGGREGATE:
    case STEP_WINDOW:
    case STEP_WINDOW_SUMMARY:
    case STEP_JOIN:
    case STEP_TOP:
    case STEP_SORT: return HOLDS_PIECE;
    default: return HOLDS_NOTHING;
    }
}

static void share_budget(StageRun *run) {
    static const size_t parts[HOLDER_COUNT] = {SIZE_MAX, 3, 16, SHUFFLE_PART_OF_BUDGET};
    size_t counts[HOLDER_COUNT] = {0};
    for (size_t i = 0; i < run->stage->steps.count; i++) counts[holder_of(stage_step(run->stage, i))]++;
    for (size_t i = 0; i < run->stage->steps.count; i++) {
        Holder holder = holder_of(stage_step(run->stage, i));
        run->operators[i].share =
            MIN(MAX(memory_limit() / parts[holder] / MAX(counts[holder], 1), LEAST_SHARE), MOST_SHARE);
    }
    run->broadcast_room = MIN(memory_limit() / 4, MOST_SHARE);
}

static void make_operators(StageRun *run) {
    const Stage *stage = run->stage;
    run->operators = ARENA_NEW(&run->arena, Operator, stage->steps.count);
    uint64_t *counts = run->counts =
        ARENA_NEW(&run->arena, uint64_t, stage_counts_offset(stage, stage->steps.count));
    for (size_t i = 0; i < stage->steps.count; i++) {
        const Step *step = stage_step(stage, i);
        const OperatorType *type = operator_types[step->kind];
        run->operators[i] = (Operator){type,
                                       run,
                                       step,
                                       step_columns(stage, step),
                                       step->columns.count,
                                       arena_zeroed(&run->arena, type->state_size),
                                       .counts = counts};
        if (step_fills_store(step->kind)) counts += 1 + step->partition_count;
    }
}

static Status open_operators(StageRun *run) {
    TRY_ON_EACH(run, open, op);
    return STATUS_OK;
}

static Status receive(void *context, uint32_t channel, const char *message, size_t size) {
    Operator *op = &((StageRun *)context)->operators[channel];
    return status_at(op->type->receive(op, message, size), op->step->pos);
}

static Status run_piece(StageRun *run, SourceReader *reader, const Piece *piece) {
    run->stats.pieces++;
    TRY_ON_EACH(run, begin_piece, op, piece);
    TRY(status_at(source_read_piece(reader, run, piece), run->operators[piece->source].step->pos));
    TRY_ON_EACH(run, end_piece, op, piece);
    return run->exchange->poll(run->exchange);
}

static Status run_pieces(StageRun *run, SourceReader *reader, Link *link, Progress *progress) {
    const Piece *pieces = STAGE_ITEMS(run->stage, Piece, run->stage->pieces);
    for (size_t p = 0; p < run->stage->pieces.count; p++) {
        uint32_t rank = run->exchange->rank;
        bool is_own = pieces[p].owner == rank;
        if (!is_own && !(pieces[p].is_spread && pieces[p].feeder == rank)) continue;
        link_set_progress(link, *progress = p + 1);
        TRY(is_own ? run_piece(run, reader, &pieces[p])
                   : extract_feed_piece(&reader->extract, &run->operators[pieces[p].source], &pieces[p]));
    }
    link_set_progress(link, *progress = AFTER_PIECES);
    TRY_ON_EACH(run, finish, op);
    return STATUS_OK;
}

Status pipeline_run(StageRun *run, Link *link, Progress *progress) {
    *progress = BEFORE_PIECES;
    make_operators(run);
    share_budget(run);
    Status status = open_operators(run);
    link_listen(link, (Receiver){status.error ? NULL : receive, run});
    TRY(status);
    SourceReader reader = {0};
    status = run_pieces(run, &reader, link, progress);
    source_reader_free(&reader);
    return status;
}

void pipeline_close(StageRun *run) {
    for (Operator *op = run->operators; op < run->operators + run->stage->steps.count; op++) {
        if (op->type->close) op->type->close(op);
        arena_free(&op->scratch);
    }
}
