#include "cli/layout.h"

#include <math.h>
#include <stdlib.h>

enum { GAP_BESIDE = 14, GAP_BELOW = 15, MARGIN = 8, SWEEPS = 60 };
enum { STRAIGHTNESS = 8 }; /* how much harder than others two places of a long edge pull on each other */

typedef struct Tie {
    size_t own, other;
} Tie;

/* A place, while its row is being moved. */
typedef struct Member {
    Place *place;
    double wanted;
} Member;

typedef struct Row {
    size_t count, tie_counts[2];
    Member *members;
    Tie *ties[2]; /* to the row above, and to the row below */
} Row;

typedef struct Rows {
    Layout *layout;
    size_t count;
    Row *rows;
    double *sums, *weights; /* scratch, for each place */
} Rows;

/* A box is below all that feed it, and then as low as those that it feeds allow, which keeps edges short. */
static size_t choose_rows(Layout *layout, Arena *arena) {
    Place *boxes = layout->places;
    size_t last = 0, *lowest = ARENA_NEW(arena, size_t, layout->place_count);
    for (const LayoutEdge *edge = layout->edges; edge < layout->edges + layout->edge_count; edge++)
        last = MAX(last, boxes[edge->to].row = MAX(boxes[edge->to].row, boxes[edge->from].row + 2));
    for (size_t e = layout->edge_count; e-- > 0;) {
        size_t from = layout->edges[e].from, below = boxes[layout->edges[e].to].row;
        lowest[from] = lowest[from] ? MIN(lowest[from], below) : below;
        boxes[from].row = lowest[from] - 2;
    }
    return last + 1;
}

static void tie(Rows *all, size_t upper, size_t lower, Arena *arena) {
    Row *above = &all->rows[all->layout->places[upper].row], *below = above + 1;
    ARENA_PUSH(arena, above->ties[1], above->tie_counts[1], (Tie){upper, lower});
    ARENA_PUSH(arena, below->ties[0], below->tie_counts[0], (Tie){lower, upper});
}

static void route(Rows *all, LayoutEdge *edge, Arena *arena) {
    Layout *layout = all->layout;
    size_t top = layout->places[edge->from].row, previous = edge->from;
    edge->first = layout->place_count;
    edge->count = layout->places[edge->to].row - top - 1;
    for (size_t i = 0; i < edge->count; i++) {
        Place place = {i == 0 ? edge->label_width : 0, i == 0 ? edge->label_height : 0, (double)edge->to,
                       .row = top + 1 + i};
        ARENA_PUSH(arena, layout->places, layout->place_count, place);
        tie(all, previous, edge->first + i, arena);
        previous = edge->first + i;
    }
    tie(all, previous, edge->to, arena);
}

static int compare_members(const void *left, const void *right) {
    const Member *a = left, *b = right;
    double order = a->wanted != b->wanted ? a->wanted - b->wanted : a->place->x - b->place->x;
    return order != 0 ? (order > 0) - (order < 0) : (a->place > b->place) - (a->place < b->place);
}

/* Neighbours that would overlap form a block, which stands at the mean of what they want. */
static void pack(Row *row, double *shifts, double *sizes) {
    double packed = 0;
    size_t blocks = 0;
    for (Member *member = row->members; member < row->members + row->count; member++, blocks++) {
        member->place->x = packed + member->place->width / 2;
        packed += member->place->width + GAP_BESIDE;
        shifts[blocks] = member->wanted - member->place->x;
        for (sizes[blocks] = 1; blocks > 0 && shifts[blocks - 1] > shifts[blocks]; blocks--) {
            double size = sizes[blocks - 1] + sizes[blocks];
            shifts[blocks - 1] =
                (shifts[blocks - 1] * sizes[blocks - 1] + shifts[blocks] * sizes[blocks]) / size;
            sizes[blocks - 1] = size;
        }
    }
    Member *member = row->members;
    for (size_t b = 0; b < blocks; b++)
        for (size_t i = 0; i < (size_t)sizes[b]; i++) member++->place->x += shifts[b];
}

/* Towards the neighbours on the sides from `first` to `last`. */
static void move_row(Rows *all, Row *row, int first, int last) {
    Place *places = all->layout->places;
    for (size_t i = 0; i < row->count; i++)
        all->sums[row->members[i].place - places] = all->weights[row->members[i].place - places] = 0;
    for (int side = first; side <= last; side++)
        for (const Tie *t = row->ties[side]; t < row->ties[side] + row->tie_counts[side]; t++) {
            double weight = places[t->own].width + places[t->other].width > 0 ? 1 : STRAIGHTNESS;
            all->sums[t->own] += weight * places[t->other].x;
            all->weights[t->own] += weight;
        }
    for (Member *member = row->members; member < row->members + row->count; member++) {
        size_t p = member->place - places;
        member->wanted = all->weights[p] > 0 ? all->sums[p] / all->weights[p] : member->place->x;
    }
    if (row->count) qsort(row->members, row->count, sizeof *row->members, compare_members);
    pack(row, all->sums, all->weights);
}

/* The first sweeps look one way, which undoes crossings. The last look both ways, which straightens edges. */
static void sweep(Rows *all, int round) {
    int side = round % 2 == 0;
    bool looks_both_ways = round >= SWEEPS / 2;
    for (size_t i = 0; i < all->count; i++)
        move_row(all, &all->rows[side ? all->count - 1 - i : i], looks_both_ways ? 0 : side,
                 looks_both_ways ? 1 : side);
}

static void set_bounds(Rows *all) {
    Layout *layout = all->layout;
    double left = INFINITY, top = MARGIN;
    for (const Row *row = all->rows; row < all->rows + all->count; row++) {
        double height = 0;
        for (size_t i = 0; i < row->count; i++) height = fmax(height, row->members[i].place->height);
        for (size_t i = 0; i < row->count; i++) {
            Place *place = row->members[i].place;
            place->y = top + height / 2;
            if (place->width == 0) place->height = height; /* an edge runs straight past the row's boxes */
            left = fmin(left, place->x - place->width / 2);
        }
        top += height + GAP_BELOW;
    }
    for (Place *place = layout->places; place < layout->places + layout->place_count; place++) {
        place->x += MARGIN - left;
        layout->width = fmax(layout->width, place->x + place->width / 2 + MARGIN);
    }
    layout->height = top - GAP_BELOW + MARGIN;
}

void layout_arrange(Layout *layout, Arena *arena) {
    Rows all = {layout, choose_rows(layout, arena)};
    all.rows = ARENA_NEW(arena, Row, all.count);
    for (size_t p = 0; p < layout->place_count; p++) layout->places[p].x = (double)p;
    for (size_t e = 0; e < layout->edge_count; e++) route(&all, &layout->edges[e], arena);
    all.sums = ARENA_NEW(arena, double, layout->place_count);
    all.weights = ARENA_NEW(arena, double, layout->place_count);
    for (Place *place = layout->places; place < layout->places + layout->place_count; place++)
        ARENA_PUSH(arena, all.rows[place->row].members, all.rows[place->row].count, (Member){place});
    for (int round = 0; round < SWEEPS; round++) sweep(&all, round);
    set_bounds(&all);
}
