#include "cluster/stats.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/memory.h"

static void add_step(Buffer *out, const Stage *stage, size_t index, const Script *script,
                     const uint64_t *step_rows, int rank_count) {
    const Step *step = stage_step(stage, index);
    uint64_t total = 0;
    buffer_printf(out, "%s\n    {\"step\": \"%s\", \"line\": %u, \"rows_by_rank\": [", index ? "," : "",
                  step_kind_name(step->kind), script_locate(script, step->pos).line);
    for (int rank = 0; rank < rank_count; rank++) {
        uint64_t rows = step_rows[rank * stage->steps.count + index];
        buffer_printf(out, "%s%" PRIu64, rank ? ", " : "", rows);
        total += rows;
    }
    buffer_printf(out, "], \"rows\": %" PRIu64 "}", total);
}

static void add_rank(Buffer *out, int rank, const RankStats *stats) {
    buffer_printf(out,
                  "%s\n    {\"rank\": %d, \"seconds\": %.6f, \"pieces\": %" PRIu64
                  ", \"bytes_read\": %" PRIu64 ", \"bytes_written\": %" PRIu64 ", \"shuffle_bytes\": %" PRIu64
                  ", \"shuffle_compressed_bytes\": %" PRIu64 ", \"spill_bytes\": %" PRIu64
                  ", \"spill_compressed_bytes\": %" PRIu64 ", \"peak_memory\": %" PRIu64 "}",
                  rank ? "," : "", rank, stats->seconds, stats->pieces, stats->bytes_read,
                  stats->bytes_written, stats->bytes_sent, stats->compressed_bytes_sent, stats->bytes_spilled,
                  stats->compressed_bytes_spilled, stats->peak_memory);
}

void stats_add_stage(JobStats *stats, const Stage *stage, const Script *script, const StageResult *result,
                     int rank_count, unsigned runs, double seconds) {
    Buffer *out = &stats->stages;
    buffer_printf(out, "%s\n  {\"stage\": %u, \"runs\": %u, \"seconds\": %.6f,\n   \"steps\": [",
                  out->size ? "," : "", stage->number, runs, seconds);
    for (size_t i = 0; i < stage->steps.count; i++)
        add_step(out, stage, i, script, result->step_rows, rank_count);
    buffer_printf(out, "],\n   \"ranks\": [");
    for (int rank = 0; rank < rank_count; rank++) add_rank(out, rank, &result->ranks[rank]);
    buffer_printf(out, "]}");
}

static Status check_differs(const struct stat *stats, const char *path) {
    struct stat other;
    if (stat(path, &other) != 0 || other.st_dev != stats->st_dev || other.st_ino != stats->st_ino)
        return STATUS_OK;
    return compile_error(0, "--stats would overwrite '%s', which is one of the job's own files", path);
}

Status stats_check_path(const char *path, const Script *script, const LogicalPlan *plan) {
    struct stat stats;
    if (stat(path, &stats) != 0 || !S_ISREG(stats.st_mode)) return STATUS_OK;
    TRY(check_differs(&stats, script->name));
    for (size_t i = 0; i < plan->rel_count; i++) {
        const Rel *rel = plan->rels[i];
        if (rel->kind == REL_OUTPUT) TRY(check_differs(&stats, rel->output.path.host));
        for (size_t f = 0; rel->kind == REL_EXTRACT && f < rel->extract.file_count; f++)
            TRY(check_differs(&stats, rel->extract.files[f].path.host));
    }
    return STATUS_OK;
}

Status stats_write(const JobStats *stats, const char *path, int rank_count, double seconds) {
    FILE *file = fopen(path, "we");
    if (!file) return system_error("write", path);
    bool written =
        fprintf(file, "{\"rank_count\": %d, \"memory_limit\": %zu, \"seconds\": %.6f, \"stages\": [%s]}\n",
                rank_count, memory_limit(), seconds, stats->stages.size ? stats->stages.bytes : "") > 0;
    return fclose(file) == 0 && written ? STATUS_OK : system_error("write", path);
}
