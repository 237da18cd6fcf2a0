/* The report's timeline: a lane for each rank, with a bar for each stage. */
#include <math.h>

#include "cli/report.h"

enum { LEFT = 62, WIDTH = 1060, RIGHT = 30, TOP = 18, AXIS = 22, MOST_TICKS = 10 };
enum { TALLEST_LANE = 24, ALL_LANES = 640, LABELLED_HEIGHT = 13, NUMBERED_WIDTH = 22 };

typedef struct Timeline {
    Page *page;
    double scale, lane; /* pixels for a second, and for a rank */
} Timeline;

/* 1, 2 or 5 times a power of ten seconds, or of minutes in a long job. */
static double tick_step(double seconds) {
    double unit = seconds > 60 * MOST_TICKS / 2.0 ? 60 : 1, least = seconds / unit / MOST_TICKS;
    double power = pow(10, floor(log10(least)));
    return unit * power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void draw_axes(const Timeline *line, double bottom) {
    Page *page = line->page;
    double step = tick_step(page->seconds);
    for (int tick = 0; tick * step <= page->seconds; tick++) {
        double x = LEFT + tick * step * line->scale;
        PAGE_PRINT(
            page,
            "<path class='grid' d='M%.1f %dV%.0f'/><text class='dim middle' x='%.1f' y='%.0f'>%s</text>\n", x,
            TOP, bottom + 3, x, bottom + 16, tick ? duration(tick * step).text : "0");
    }
    for (int rank = 0; rank < page->history->rank_count; rank += (int)ceil(LABELLED_HEIGHT / line->lane))
        PAGE_PRINT(page, "<text class='end' x='%d' y='%.0f'>rank %d</text>\n", LEFT - 6,
                   TOP + (rank + 0.4) * line->lane + 4, rank);
}

static void draw_bar(const Timeline *line, const StageRecord *stage, int rank) {
    const RankStats *stats = &stage->ranks[rank];
    double busy = fmax(stats->seconds - stats->seconds_waiting, 0), height = line->lane * 0.8;
    const char *spill = stats->bytes_spilled ? arena_printf(&line->page->arena, ", spilled %s",
                                                            byte_size(stats->bytes_spilled).text)
                                             : "";
    PAGE_PRINT(line->page,
               "<g class='bar' transform='translate(%.1f %.1f)'><title>Stage %u, rank %d: worked %s, waited "
               "%s%s</title>",
               LEFT + stage->start * line->scale, TOP + rank * line->lane, stage->number, rank,
               duration(busy).text, duration(stats->seconds_waiting).text, spill);
    PAGE_PRINT(line->page,
               "<rect class='waiting' width='%.1f' height='%.1f'/><rect width='%.1f' height='%.1f'/>",
               stage->seconds * line->scale, height, fmax(busy * line->scale, 0.5), height);
    if (stats->bytes_spilled)
        PAGE_PRINT(line->page, "<rect class='spilled' y='%.1f' width='%.1f' height='%.1f'/>", height * 0.8,
                   stage->seconds * line->scale, height * 0.2);
    PAGE_PRINT(line->page, "</g>\n");
}

static void draw_stage(const Timeline *line, const StageRecord *stage) {
    Page *page = line->page;
    PAGE_PRINT(page, "<a href='#stage-%u' class='c%u'>", stage->number, stage_colour(stage));
    if (stage->seconds * line->scale >= NUMBERED_WIDTH)
        PAGE_PRINT(page, "<text class='middle' x='%.1f' y='%d'>%u</text>",
                   LEFT + (stage->start + stage->seconds / 2) * line->scale, TOP - 5, stage->number);
    for (int rank = 0; rank < page->history->rank_count; rank++) draw_bar(line, stage, rank);
    PAGE_PRINT(page, "</a>\n");
}

void report_timeline(Page *page) {
    int ranks = page->history->rank_count;
    Timeline line = {page, WIDTH / page->seconds, fmax(2, fmin(TALLEST_LANE, (double)ALL_LANES / ranks))};
    double bottom = TOP + line.lane * ranks;
    PAGE_PRINT(page, "<svg id='timeline' viewBox='0 0 %d %.0f'>\n", LEFT + WIDTH + RIGHT, bottom + AXIS);
    draw_axes(&line, bottom);
    FOR_EACH_STAGE(stage, page) draw_stage(&line, stage);
    PAGE_PRINT(page, "</svg>\n<p class='dim'>The dark part of a bar is the rank's work in that stage, and "
                     "the pale part its waiting for "
                     "others. A black line marks a spill. Before the first stage the script is compiled, and "
                     "after the last the job commits.</p>\n");
}
