/* What the report points out: skew, spills, and stages that ran again. */
#include "cli/report.h"

/* One rank has SKEW times the mean of the others, and is ahead by enough to matter. */
enum { SKEW = 2, LEAST_EXTRA_ROWS = 50000, LEAST_EXTRA_SECONDS = 1 };

typedef struct Spread {
    int rank; /* that has the most */
    double most, sum;
} Spread;

static void spread_add(Spread *spread, int rank, double amount) {
    spread->sum += amount;
    if (amount > spread->most) *spread = (Spread){rank, amount, spread->sum};
}

static double mean_of_others(const Page *page, Spread spread) {
    return (spread.sum - spread.most) / (page->history->rank_count - 1);
}

/* By how much the first rank is ahead, or 0 if it is not skew. */
static double skew_of(const Page *page, Spread spread, double least_extra) {
    double others = mean_of_others(page, spread), extra = spread.most - others;
    return spread.most >= SKEW * others && extra >= least_extra ? extra : 0;
}

static const char *find_row_skew(Page *page, const StageRecord *stage) {
    const StepRecord *worst = NULL;
    Spread worst_spread = {0};
    FOR_EACH_STEP(step, stage) {
        Spread spread = {0};
        for (int rank = 0; rank < page->history->rank_count; rank++)
            spread_add(&spread, rank, (double)step->rows_by_rank[rank]);
        if (skew_of(page, spread, LEAST_EXTRA_ROWS) <= skew_of(page, worst_spread, 0)) continue;
        worst = step;
        worst_spread = spread;
    }
    if (!worst) return NULL;
    uint32_t line = page_line(page, worst->pos);
    return arena_printf(&page->arena,
                        "Rank %d had %s of the step <i>%s</i> at <a href='#line-%u'>line %u</a>, and the "
                        "others %s each on average.",
                        worst_spread.rank, rough_count((uint64_t)worst_spread.most, "row").text,
                        step_kind_name(worst->kind), line, line,
                        rough_count((uint64_t)mean_of_others(page, worst_spread), "").text);
}

static const char *find_skew(Page *page, const StageRecord *stage) {
    if (page->history->rank_count == 1 || stage->has_failed) return NULL;
    const char *in_rows = find_row_skew(page, stage);
    Spread busy = {0};
    for (int rank = 0; rank < page->history->rank_count; rank++)
        spread_add(&busy, rank, stage->ranks[rank].seconds - stage->ranks[rank].seconds_waiting);
    if (in_rows || skew_of(page, busy, LEAST_EXTRA_SECONDS) == 0) return in_rows;
    return arena_printf(&page->arena, "Rank %d worked for %s, and the others for %s each on average.",
                        busy.rank, duration(busy.most).text, duration(mean_of_others(page, busy)).text);
}

Findings stage_findings(Page *page, const StageRecord *stage) {
    Findings found = {find_skew(page, stage)};
    RankStats totals = stages_totals(page, stage, 1);
    if (totals.bytes_spilled)
        found.spill = arena_printf(
            &page->arena,
            "%s went to the temporary file (%s compressed). More <code>--memory</code> would save that.",
            byte_size(totals.bytes_spilled).text, byte_size(totals.compressed_bytes_spilled).text);
    if (stage->runs > 1)
        found.rerun = arena_printf(&page->arena,
                                   "It ran %u times, for a line break in quotes or a wide Parquet decimal.",
                                   stage->runs);
    return found;
}

RankStats stages_totals(const Page *page, const StageRecord *stages, size_t count) {
    RankStats all = {0};
    for (const StageRecord *stage = stages; stage < stages + count; stage++)
        for (const RankStats *rank = stage->ranks; rank < stage->ranks + page->history->rank_count; rank++) {
            all.bytes_read += rank->bytes_read;
            all.bytes_written += rank->bytes_written;
            all.compressed_bytes_sent += rank->compressed_bytes_sent;
            all.bytes_spilled += rank->bytes_spilled;
            all.compressed_bytes_spilled += rank->compressed_bytes_spilled;
            all.peak_memory = MAX(all.peak_memory, rank->peak_memory);
        }
    return all;
}
