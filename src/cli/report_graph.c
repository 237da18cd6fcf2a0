/* The report's graph: files and stages as boxes, and the rows that pass between them as edges. */
#include <math.h>

#include "cli/layout.h"
#include "cli/report.h"

enum { BOX_WIDTH = 190, STAGE_HEIGHT = 62, FILE_HEIGHT = 28, LABEL_HEIGHT = 28, BOX_CHARACTERS = 29 };
enum { MOST_STAGES_DRAWN = 500 };
#define CHARACTER_WIDTH 6.4 /* at most, for the digits of a label */

/* A stage; or the files of one of its steps. */
typedef struct Box {
    const StageRecord *stage;
    const StepRecord *step;
} Box;

typedef struct Source {
    size_t box;
    const StepRecord *step; /* that filled the store, or NULL if it came from a checkpoint */
} Source;

typedef struct Graph {
    Page *page;
    Layout layout;
    size_t box_count, flow_count, store_count;
    Box *boxes;
    const StepRecord **flows; /* for each edge, the step that has its figures */
    Source *stores;           /* by id */
} Graph;

static size_t add_box(Graph *graph, Box box) {
    Arena *arena = &graph->page->arena;
    ARENA_PUSH(arena, graph->layout.places, graph->layout.place_count,
               (Place){BOX_WIDTH, box.step ? FILE_HEIGHT : STAGE_HEIGHT});
    ARENA_PUSH(arena, graph->boxes, graph->box_count, box);
    return graph->box_count - 1;
}

static Amount flow_bytes(const StepRecord *flow) {
    Amount bytes = byte_size(flow->bytes);
    const char *way = flow->kind == STEP_BROADCAST ? " to all" : "";
    memcpy(strchr(bytes.text, '\0'), way, strlen(way) + 1);
    return bytes;
}

static void add_edge(Graph *graph, size_t from, size_t to, const StepRecord *flow) {
    Layout *layout = &graph->layout;
    for (size_t e = layout->edge_count; e-- > 0 && layout->edges[e].to == to;)
        if (graph->flows[e] == flow) return; /* two steps read one store */
    size_t characters = MAX(strlen(rough_count(flow->rows, "row").text), strlen(flow_bytes(flow).text));
    LayoutEdge edge = {from, to, (double)characters * CHARACTER_WIDTH + 6, LABEL_HEIGHT};
    ARENA_PUSH(&graph->page->arena, layout->edges, layout->edge_count, edge);
    ARENA_PUSH(&graph->page->arena, graph->flows, graph->flow_count, flow);
}

static Source *source_of(Graph *graph, uint32_t store) {
    while (graph->store_count <= store)
        ARENA_PUSH(&graph->page->arena, graph->stores, graph->store_count, (Source){0});
    return &graph->stores[store];
}

static void add_stage(Graph *graph, const StageRecord *stage) {
    size_t input = graph->box_count;
    FOR_EACH_STEP(step, stage) if (step->kind == STEP_EXTRACT) add_box(graph, (Box){stage, step});
    size_t own = add_box(graph, (Box){stage});
    for (; input < own; input++) add_edge(graph, input, own, graph->boxes[input].step);
    FOR_EACH_STEP(step, stage) {
        for (size_t i = step_fills_store(step->kind); i < COUNT_OF(step->stores); i++) {
            Source source = *source_of(graph, step->stores[i]);
            if (source.step) add_edge(graph, source.box, own, source.step);
        }
    }
    FOR_EACH_STEP(step, stage) {
        if (step_fills_store(step->kind)) *source_of(graph, step->stores[0]) = (Source){own, step};
        if (step->kind == STEP_OUTPUT) add_edge(graph, own, add_box(graph, (Box){stage, step}), step);
    }
}

/* Edges meet a box on the side that they come from, so that they do not all join in one point. */
static double port(const Place *box, const Place *next) {
    return box->x + fmax(-0.4, fmin(0.4, (next->x - box->x) / (2.5 * box->width))) * box->width;
}

static void curve(Page *page, double x, double y, double to_x, double to_y) {
    double middle = (y + to_y) / 2;
    PAGE_PRINT(page, "C%.0f %.0f %.0f %.0f %.0f %.0f", x, middle, to_x, middle, to_x, to_y);
}

static void draw_edge(Page *page, const Layout *layout, const LayoutEdge *edge) {
    const Place *from = &layout->places[edge->from], *to = &layout->places[edge->to],
                *way = &layout->places[edge->first];
    double x = port(from, way), y = from->y + from->height / 2;
    PAGE_PRINT(page, "<path class='edge' d='M%.0f %.0f", x, y);
    for (const Place *place = way; place < way + edge->count; place++) {
        curve(page, x, y, place->x, place->y - place->height / 2);
        x = place->x;
        y = place->y + place->height / 2;
        PAGE_PRINT(page, "V%.0f", y);
    }
    double end = port(to, way + edge->count - 1), top = to->y - to->height / 2;
    curve(page, x, y, end, top - 5);
    PAGE_PRINT(page, "'/><path class='head' d='M%.0f %.0fl-4 -6h8z'/>\n", end, top);
}

static void open_box(Page *page, const Place *place, const char *kind) {
    PAGE_PRINT(page,
               "<g class='%s' transform='translate(%.0f %.0f)'><rect width='%.0f' height='%.0f' rx='5'/>",
               kind, place->x - place->width / 2, place->y - place->height / 2, place->width, place->height);
}

static void draw_label(Page *page, const Place *place, const StepRecord *flow) {
    open_box(page, place, "label");
    PAGE_PRINT(page,
               "<title>%s: %s</title><text x='%.0f' y='12'>%s</text><text x='%.0f' y='24'>%s</text></g>\n",
               step_kind_name(flow->kind), exact_count(flow->rows, "row").text, place->width / 2,
               rough_count(flow->rows, "row").text, place->width / 2, flow_bytes(flow).text);
}

static void draw_file(Page *page, const Place *place, const StepRecord *step) {
    PAGE_PRINT(page, "<a href='#line-%u'>", page_line(page, step->pos));
    open_box(page, place, step->kind == STEP_OUTPUT ? "file output" : "file");
    PAGE_PRINT(page, "<title>%s</title><text x='%d' y='18'>%s</text></g></a>\n",
               page_escape(page, step->file), BOX_WIDTH / 2,
               page_escape(page, page_shorten(page, step->file, BOX_CHARACTERS - 2, true)));
}

/* The kinds of step that say most, each once; failing those, what the stage ends with. */
static const char *summary_of(Page *page, const StageRecord *stage) {
    const char *text = "";
    bool is_named[STEP_KIND_COUNT] = {[STEP_READ] = true, [STEP_PROJECT] = true, [STEP_EXTRACT] = true};
    FOR_EACH_STEP(step, stage) {
        bool is_last = step == stage->steps + stage->step_count - 1;
        if (is_named[step->kind] || (step->kind >= STEP_KEEP && (*text || !is_last))) continue;
        is_named[step->kind] = true;
        text = arena_printf(&page->arena, "%s%s%s", text, *text ? ", " : "", step_kind_name(step->kind));
    }
    return text;
}

static const char *lines_of(Page *page, const StageRecord *stage) {
    uint32_t *lines;
    size_t count = stage_lines(page, stage, &lines);
    const char *text = count == 1 ? "line" : "lines";
    for (size_t i = 0; i < MIN(count, BOX_CHARACTERS); i++)
        text = arena_printf(&page->arena, "%s%s %u", text, i ? "," : "", lines[i]);
    return text;
}

static void draw_stage(Page *page, const Place *place, const StageRecord *stage) {
    Findings found = stage_findings(page, stage);
    const char *flag = stage->has_failed           ? "failed"
                       : found.skew && found.spill ? "skew, spill"
                       : found.skew                ? "skew"
                       : found.spill               ? "spill"
                                                   : "";
    const char *summary = summary_of(page, stage);
    PAGE_PRINT(page, "<a href='#stage-%u'>", stage->number);
    open_box(page, place, stage->has_failed ? "stage failed" : *flag ? "stage flagged" : "stage");
    PAGE_PRINT(page,
               "<title>%s</title><circle class='c%u' cx='14' cy='14' r='5'/><text class='name' x='25' "
               "y='18'>Stage %u</text>",
               summary, stage_colour(stage), stage->number);
    PAGE_PRINT(page, "<text class='end' x='%d' y='18'>%s</text><text x='9' y='36'>%s</text>", BOX_WIDTH - 9,
               duration(stage->seconds).text, page_shorten(page, summary, BOX_CHARACTERS, false));
    PAGE_PRINT(
        page,
        "<text class='dim' x='9' y='53'>%s</text><text class='end flag' x='%d' y='53'>%s</text></g></a>\n",
        page_shorten(page, lines_of(page, stage), BOX_CHARACTERS - 1 - strlen(flag), false), BOX_WIDTH - 9,
        flag);
}

void report_graph(Page *page) {
    if (page->history->stage_count > MOST_STAGES_DRAWN) {
        PAGE_PRINT(page, "<p>A job of more than %d stages is not drawn.</p>\n", MOST_STAGES_DRAWN);
        return;
    }
    Graph graph = {page};
    FOR_EACH_STAGE(stage, page) add_stage(&graph, stage);
    const Layout *layout = &graph.layout;
    layout_arrange(&graph.layout, &page->arena);
    /* A wide graph shrinks a little to fit, and then scrolls. */
    PAGE_PRINT(page,
               "<div class='wide'><svg id='graph' viewBox='0 0 %.0f %.0f' "
               "style='max-width:%.0fpx;min-width:%.0fpx'>\n",
               layout->width, layout->height, layout->width, layout->width * 0.75);
    for (size_t e = 0; e < layout->edge_count; e++) draw_edge(page, layout, &layout->edges[e]);
    for (size_t e = 0; e < layout->edge_count; e++)
        draw_label(page, &layout->places[layout->edges[e].first], graph.flows[e]);
    for (size_t b = 0; b < graph.box_count; b++) {
        if (graph.boxes[b].step)
            draw_file(page, &layout->places[b], graph.boxes[b].step);
        else
            draw_stage(page, &layout->places[b], graph.boxes[b].stage);
    }
    PAGE_PRINT(page, "</svg></div>\n");
}
