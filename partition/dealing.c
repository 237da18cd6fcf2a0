#include "partition/dealing.h"

#include <stdlib.h>

#define OPENING_COST (8 * KIB) /* starting an extent takes as long as reading this much */
#define FEEDING_COST 0.5       /* decompressing, next to all else that a stage does with the text */
#define WORTH_SPREADING 1.25   /* times a rank's share */
enum { RUNS_PER_RANK = 16 };

typedef struct Load {
    uint64_t bytes;
    uint32_t rank;
} Load;

/* A heap, with the lightest first. */
typedef struct Loads {
    Load *ranks;
    size_t count;
} Loads;

/* What one item of work becomes. */
typedef struct Hand {
    const Work *work;
    DealtExtent *extents;
    size_t count;
} Hand;

static bool is_lighter(Load a, Load b) { return a.bytes != b.bytes ? a.bytes < b.bytes : a.rank < b.rank; }

static void settle_first(Loads loads) {
    Load load = loads.ranks[0];
    size_t at = 0;
    for (size_t child = 1; child < loads.count; at = child, child = 2 * at + 1) {
        if (child + 1 < loads.count && is_lighter(loads.ranks[child + 1], loads.ranks[child])) child++;
        if (!is_lighter(loads.ranks[child], load)) break;
        loads.ranks[at] = loads.ranks[child];
    }
    loads.ranks[at] = load;
}

static uint32_t give_to_lightest(Loads loads, uint64_t bytes) {
    uint32_t rank = loads.ranks[0].rank;
    loads.ranks[0].bytes += bytes;
    settle_first(loads);
    return rank;
}

static int compare_loads(const void *a, const void *b) {
    return is_lighter(*(const Load *)b, *(const Load *)a) - is_lighter(*(const Load *)a, *(const Load *)b);
}

static void sort_loads(Loads loads) { qsort(loads.ranks, loads.count, sizeof(Load), compare_loads); }

static uint64_t cost_of(const Work *work) { return work->extent.weight + OPENING_COST; }

static void deal_whole(Hand *hand, uint32_t owner, Arena *arena) {
    ARENA_PUSH(arena, hand->extents, hand->count,
               (DealtExtent){hand->work->extent, hand->work->source, owner});
}

/* Each spread file has a team of its own, so that several are decompressed at once. */
static void spread(Hand *hand, Loads loads, size_t team_size, uint64_t extent_size, Arena *arena) {
    const Work *work = hand->work;
    Loads team = {loads.ranks, MIN(team_size, loads.count)};
    sort_loads(loads);
    uint32_t feeder = give_to_lightest(team, (uint64_t)(FEEDING_COST * (double)work->extent.weight));
    size_t count = MIN(divide_up(work->extent.weight, extent_size), work->stored_size);
    uint64_t step = work->stored_size / count, weight = work->extent.weight / count;
    for (size_t i = 0; i < count; i++) {
        bool is_last = i + 1 == count;
        Extent extent = {i * step, is_last ? UINT64_MAX : (i + 1) * step, weight, work->extent.file};
        uint32_t owner = i == 0 || is_last ? feeder : give_to_lightest(team, weight);
        ARENA_PUSH(arena, hand->extents, hand->count,
                   (DealtExtent){extent, work->source, owner, feeder, true});
    }
    sort_loads(loads);
}

static int compare_heavier_first(const void *left, const void *right) {
    const Hand *a = *(Hand *const *)left, *b = *(Hand *const *)right;
    return cost_of(a->work) != cost_of(b->work) ? (cost_of(a->work) < cost_of(b->work) ? 1 : -1)
                                                : (a > b) - (a < b);
}

static void deal_heavy(Hand *hands, size_t count, Loads loads, uint64_t extent_size, uint64_t share,
                       Arena *arena) {
    Hand **heavy = ARENA_ARRAY(arena, Hand *, count);
    size_t heavy_count = 0;
    for (size_t i = 0; i < count; i++)
        if (hands[i].work->stored_size > 0 && hands[i].work->extent.weight > 2 * extent_size)
            heavy[heavy_count++] = &hands[i];
    qsort(heavy, heavy_count, sizeof *heavy, compare_heavier_first);
    for (size_t i = 0; i < heavy_count; i++) {
        uint64_t cost = cost_of(heavy[i]->work);
        if ((double)cost > WORTH_SPREADING * (double)share)
            spread(heavy[i], loads, divide_up(cost, share), extent_size, arena);
        else
            deal_whole(heavy[i], give_to_lightest(loads, cost), arena);
    }
}

/* Small files go in runs, since an output writes a rank's run of pieces as one part. */
static void deal_rest(Hand *hands, size_t count, Loads loads, uint64_t run_size, Arena *arena) {
    for (size_t first = 0, end; first < count; first = end) {
        uint64_t cost = 0;
        for (end = first; end < count && (cost == 0 || cost + cost_of(hands[end].work) <= run_size); end++)
            if (hands[end].count == 0) cost += cost_of(hands[end].work);
        uint32_t owner = give_to_lightest(loads, cost);
        for (size_t i = first; i < end; i++)
            if (hands[i].count == 0) deal_whole(&hands[i], owner, arena);
    }
}

DealtExtent *deal_extents(const Work *work, size_t count, uint64_t extent_size, int rank_count, Arena *arena,
                          size_t *dealt_count) {
    Loads loads = {ARENA_ARRAY(arena, Load, rank_count), rank_count};
    for (int rank = 0; rank < rank_count; rank++) loads.ranks[rank] = (Load){0, rank};
    Hand *hands = ARENA_NEW(arena, Hand, count);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) total += cost_of(hands[i].work = &work[i]);
    uint64_t share = divide_up(total, rank_count);
    deal_heavy(hands, count, loads, extent_size, share, arena);
    deal_rest(hands, count, loads, MIN(extent_size, share / RUNS_PER_RANK), arena);
    DealtExtent *dealt = NULL;
    *dealt_count = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t e = 0; e < hands[i].count; e++)
            ARENA_PUSH(arena, dealt, *dealt_count, hands[i].extents[e]);
    return dealt;
}
