#include "cluster/tally.h"

#include "base/clock.h"
#include "plan/extract_spec.h"

#define TICK_SECONDS 0.2
enum { RANKS_FOR_EACH_TICK = 64 }; /* more ranks speak less often, so that rank 0 has little to hear */

static const Piece *piece_at(const Stage *stage, size_t index) {
    return &STAGE_ITEMS(stage, Piece, stage->pieces)[index];
}

static bool is_extent(const Stage *stage, const Piece *piece) {
    const Step *source = stage_step(stage, piece->source);
    return source->kind == STEP_EXTRACT && source->extract.partition_count == 0;
}

/* A stage does not know the sizes of partitions. They are made to be alike, and about as large as extents. */
static uint64_t weight_of(const Stage *stage, const Piece *piece) {
    return is_extent(stage, piece) ? MAX(piece->extent.weight, 1) : MIB;
}

/* Only a piece that lasts for several ticks counts, such as a whole compressed file. */
static uint64_t work_within(const Tally *tally, const Piece *piece) {
    const Stage *stage = tally->run->stage;
    if (piece->owner != (uint32_t)tally->cluster->rank || !is_extent(stage, piece)) return 0;
    uint64_t file_size = stage_input_file(stage, stage_step(stage, piece->source), piece->extent.file).size;
    uint64_t size = MIN(piece->extent.end, file_size) - piece->extent.begin;
    uint64_t read = MIN(tally->run->stats.bytes_read - tally->bytes_before_piece, size);
    return (uint64_t)((double)weight_of(stage, piece) * (double)read / (double)MAX(size, 1));
}

static RankTally count_own(Tally *tally) {
    const StageRun *run = tally->run;
    const Stage *stage = run->stage;
    RankTally own = {tally->cluster->rank, .bytes_read = run->stats.bytes_read};
    for (; tally->piece < stage->pieces.count && tally->piece + 1 < *tally->progress; tally->piece++) {
        const Piece *piece = piece_at(stage, tally->piece);
        if (piece->owner == own.rank) tally->work_before_piece += weight_of(stage, piece);
        tally->bytes_before_piece = own.bytes_read;
    }
    own.work_done = tally->work_before_piece;
    if (tally->piece < stage->pieces.count)
        own.work_done += work_within(tally, piece_at(stage, tally->piece));
    for (size_t i = 0; i < stage->steps.count; i++)
        if (step_is_source(stage_step(stage, i)->kind)) own.rows_read += run->operators[i].rows;
    return own;
}

static void tell_rank_zero(void *context) {
    Tally *tally = context;
    RankTally own = count_own(tally);
    link_tell(tally->cluster->link, 0, &own, sizeof own);
}

static void hear(void *context, const char *message) {
    RankTally other;
    memcpy(&other, message, sizeof other);
    RankTally *known = &((Tally *)context)->ranks[other.rank];
    if (other.work_done >= known->work_done) *known = other; /* messages come in no set order */
}

static void tell_watcher(void *context) {
    Tally *tally = context;
    tally->ranks[0] = count_own(tally);
    StageProgress all = {tally->run->stage, clock_seconds() - tally->start};
    for (const RankTally *rank = tally->ranks; rank < tally->ranks + tally->cluster->rank_count; rank++) {
        all.share += (double)rank->work_done / (double)MAX(tally->work, 1);
        all.bytes_read += rank->bytes_read;
        all.rows_read += rank->rows_read;
    }
    tally->cluster->watcher->show(tally->cluster->watcher, &all);
}

void tally_start(Tally *tally, Cluster *cluster, StageRun *run, const Progress *progress) {
    *tally = (Tally){cluster, run, progress, clock_seconds()};
    if (cluster->rank > 0) {
        double seconds = TICK_SECONDS * (double)divide_up(cluster->rank_count, RANKS_FOR_EACH_TICK);
        link_set_ticker(cluster->link, (Ticker){seconds, tell_rank_zero, .context = tally});
        return;
    }
    tally->ranks = ARENA_NEW(&run->arena, RankTally, cluster->rank_count);
    for (size_t p = 0; p < run->stage->pieces.count; p++)
        tally->work += weight_of(run->stage, piece_at(run->stage, p));
    link_set_ticker(cluster->link, (Ticker){TICK_SECONDS, tell_watcher, hear, tally});
}

void tally_finish(Tally *tally) {
    if (tally->cluster->rank == 0) return;
    tell_rank_zero(tally);
    link_set_ticker(tally->cluster->link, (Ticker){0});
}
