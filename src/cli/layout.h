/* Places a graph that has no cycles in rows, from the top down.
 *
 * Boxes stand in the even rows. An edge has a place of its own in each row that it crosses, the first of
 * which is as large as its label, so nothing overlaps. Sweeps then move each place towards its neighbours. */
#pragma once

#include "base/arena.h"

typedef struct Place {
    double width, height;
    double x, y; /* of its centre */
    size_t row;
} Place;

typedef struct LayoutEdge {
    size_t from, to; /* boxes, of which `from` is the earlier. Edges are in the order of `to` */
    double label_width, label_height;
    size_t first, count; /* the layout's to set: its places, from the top */
} LayoutEdge;

typedef struct Layout {
    size_t place_count, edge_count;
    Place *places; /* grows by ARENA_PUSH. The caller adds the boxes */
    LayoutEdge *edges;
    double width, height;
} Layout;

void layout_arrange(Layout *layout, Arena *arena);
