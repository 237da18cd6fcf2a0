/* What --stats writes: JSON with the figures of each stage and rank. It holds no text of the user's. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cli/invocation.h"

static void add_step(Buffer *out, const Invocation *call, const StepRecord *step) {
    buffer_printf(out, "\n    {\"step\": \"%s\", \"line\": %u, \"rows_by_rank\": [",
                  step_kind_name(step->kind), script_locate(&call->script, step->pos).line);
    for (int rank = 0; rank < call->history.rank_count; rank++)
        buffer_printf(out, "%s%" PRIu64, rank ? ", " : "", step->rows_by_rank[rank]);
    buffer_printf(out, "], \"rows\": %" PRIu64 "}", step->rows);
}

static void add_rank(Buffer *out, int rank, const RankStats *stats) {
    buffer_printf(out,
                  "\n    {\"rank\": %d, \"seconds\": %.6f, \"seconds_waiting\": %.6f, \"pieces\": %" PRIu64
                  ", \"bytes_read\": %" PRIu64 ", \"bytes_written\": %" PRIu64 ", \"shuffle_bytes\": %" PRIu64
                  ", \"shuffle_compressed_bytes\": %" PRIu64 ", \"spill_bytes\": %" PRIu64
                  ", \"spill_compressed_bytes\": %" PRIu64 ", \"peak_memory\": %" PRIu64 "}",
                  rank, stats->seconds, stats->seconds_waiting, stats->pieces, stats->bytes_read,
                  stats->bytes_written, stats->bytes_sent, stats->compressed_bytes_sent, stats->bytes_spilled,
                  stats->compressed_bytes_spilled, stats->peak_memory);
}

static void add_stage(Buffer *out, const Invocation *call, const StageRecord *stage) {
    buffer_printf(out, "\n  {\"stage\": %u, \"runs\": %u, \"seconds\": %.6f,\n   \"steps\": [", stage->number,
                  stage->runs, stage->seconds);
    for (size_t i = 0; i < stage->step_count; i++) {
        if (i) buffer_printf(out, ",");
        add_step(out, call, &stage->steps[i]);
    }
    buffer_printf(out, "],\n   \"ranks\": [");
    for (int rank = 0; rank < call->history.rank_count; rank++) {
        if (rank) buffer_printf(out, ",");
        add_rank(out, rank, &stage->ranks[rank]);
    }
    buffer_printf(out, "]}");
}

void stats_compose(const Invocation *call, const Ending *ending, Buffer *out) {
    (void)ending;
    const JobHistory *history = &call->history;
    buffer_printf(out, STATS_OPENING "%d, \"memory_limit\": %zu, \"seconds\": %.6f, \"stages\": [",
                  history->rank_count, memory_limit(), clock_seconds() - history->start);
    for (size_t i = 0; i < history->stage_count && !history->stages[i].has_failed; i++) {
        if (i) buffer_printf(out, ",");
        add_stage(out, call, &history->stages[i]);
    }
    buffer_printf(out, "]}\n");
}
