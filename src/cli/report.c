/* What --report writes: one page of HTML. */
#include "cli/report.h"

#include "base/clock.h"

static void add_head(Page *page, const char *name, const Ending *ending) {
    const char *state = !ending ? "unfinished" : ending->error ? "failed" : "done";
    PAGE_PRINT(page,
               REPORT_OPENING "<meta charset='utf-8'>\n<meta http-equiv='Content-Security-Policy' "
                              "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                              "<meta name='viewport' content='width=device-width'>"
                              "<title>%s: %s</title>\n<style>\n%s</style></head>\n"
                              "<body><h1>%s <span id='state' class='%s'>%s</span></h1>\n",
               name, state, report_style, name, state, state);
    if (!ending)
        PAGE_PRINT(
            page,
            "<p>The job is still running, or was killed. This page is written again when it ends.</p>\n");
}

static void add_total(Page *page, const char *name, Amount amount) {
    PAGE_PRINT(page, "<div><dt class='dim'>%s</dt><dd>%s</dd></div>", name, amount.text);
}

static void add_totals(Page *page) {
    RankStats all = stages_totals(page, page->history->stages, page->history->stage_count);
    PAGE_PRINT(page, "<dl id='totals'>");
    add_total(page, "time", duration(page->seconds));
    add_total(page, "ranks", exact_count(page->history->rank_count, ""));
    add_total(page, "stages", exact_count(page->history->stage_count, ""));
    add_total(page, "read", byte_size(all.bytes_read));
    add_total(page, "sent between ranks", byte_size(all.compressed_bytes_sent));
    add_total(page, "spilled", byte_size(all.bytes_spilled));
    add_total(page, "written", byte_size(all.bytes_written));
    add_total(page, "most memory of a rank", byte_size(all.peak_memory));
    PAGE_PRINT(page, "</dl>\n");
}

static void add_errors(Page *page, const Invocation *call, const Error *error) {
    for (; error; error = error->next) {
        Buffer text = {0};
        compose_message(call, "error", error->place, error->pos, error->message, error->hint, &text);
        PAGE_PRINT(page, "<pre class='error'>%s</pre>\n", page_escape(page, text.bytes));
        buffer_free(&text);
    }
}

static void add_finding(Page *page, const StageRecord *stage, const char *tag, const char *sentence) {
    if (sentence)
        PAGE_PRINT(page, "<li><span class='tag'>%s</span> <a href='#stage-%u'>Stage %u</a>: %s</li>\n", tag,
                   stage->number, stage->number, sentence);
}

static void add_findings(Page *page) {
    PAGE_PRINT(page, "<ul id='findings'>\n");
    size_t before = page->out->size;
    FOR_EACH_STAGE(stage, page) {
        Findings found = stage_findings(page, stage);
        add_finding(page, stage, "skew", found.skew);
        add_finding(page, stage, "spill", found.spill);
        add_finding(page, stage, "rerun", found.rerun);
    }
    PAGE_PRINT(page, "%s</ul>\n",
               page->out->size == before
                   ? "<li class='dim'>No stage was skewed, and nothing was spilled.</li>"
                   : "");
}

static void add_step(Page *page, const StepRecord *step) {
    uint32_t line = page_line(page, step->pos);
    uint64_t most = 0;
    for (int rank = 0; rank < page->history->rank_count; rank++) most = MAX(most, step->rows_by_rank[rank]);
    PAGE_PRINT(page,
               "<tr><td><a href='#line-%u'>%u</a><td>%s<span class='dim'>%s</span><td class='number'>%s<td "
               "class='number'>%s\n",
               line, line, step_kind_name(step->kind), page_escape(page, step->details),
               exact_count(step->rows, "").text, exact_count(most, "").text);
}

static void add_stage(Page *page, const StageRecord *stage) {
    PAGE_PRINT(page,
               "<section id='stage-%u'><h3>Stage %u <span class='dim'>%s%s</span></h3>\n<table class='steps'>"
               "<tr><th class='line'>line<th>step<th class='number'>rows<th class='number'>most on a rank\n",
               stage->number, stage->number, stage->has_failed ? "failed after " : "",
               duration(stage->seconds).text);
    FOR_EACH_STEP(step, stage) add_step(page, step);
    PAGE_PRINT(page, "</table></section>\n");
}

/* What stands beside one line of the script. */
typedef struct Margin {
    Buffer links;
    bool has_error;
} Margin;

static Margin *find_margins(Page *page, const Error *error) {
    Margin *margins = ARENA_NEW(&page->arena, Margin, page_line(page, page->script->length + 1) + 1);
    FOR_EACH_STAGE(stage, page) {
        uint32_t *lines;
        for (size_t i = 0, count = stage_lines(page, stage, &lines); i < count; i++) {
            Buffer *links = &margins[lines[i]].links;
            buffer_printf(links, "%s<a href='#stage-%u'>%u</a>", links->size ? ", " : "stage ", stage->number,
                          stage->number);
        }
    }
    for (; error; error = error->next) margins[page_line(page, error->pos)].has_error |= error->pos != 0;
    return margins;
}

static void add_script(Page *page, const Error *error) {
    Margin *margins = find_margins(page, error);
    PAGE_PRINT(page, "<h2>Script</h2><table id='script'>\n");
    const char *text = page->script->text, *end = text + page->script->length;
    for (uint32_t line = 1; text < end; line++) {
        size_t length = 0;
        while (text + length < end && text[length] != '\r' && text[length] != '\n') length++;
        Margin *margin = &margins[line];
        PAGE_PRINT(page,
                   "<tr id='line-%u'%s><td class='used dim'>%s<td class='number dim'>%u<td><pre>%s</pre>\n",
                   line, margin->has_error ? " class='wrong'" : "",
                   margin->links.size ? margin->links.bytes : "", line, page_escape_part(page, text, length));
        text += length + (text + length < end) + (text[length] == '\r' && text[length + 1] == '\n');
        buffer_free(&margin->links);
    }
    PAGE_PRINT(page, "</table>\n");
}

static void add_run(Page *page) {
    add_findings(page);
    PAGE_PRINT(page, "<h2>Timeline</h2>\n");
    report_timeline(page);
    PAGE_PRINT(page, "<h2>Graph</h2>\n");
    report_graph(page);
    PAGE_PRINT(page, "<h2>Stages</h2>\n");
    FOR_EACH_STAGE(stage, page) add_stage(page, stage);
}

void report_compose(const Invocation *call, const Ending *ending, Buffer *out) {
    Page page = {out, .script = &call->script, &call->history, clock_seconds() - call->history.start};
    const Error *error = ending ? ending->error : NULL;
    bool has_run = ending && call->history.stage_count > 0;
    add_head(&page, page_escape(&page, call->options.script), ending);
    if (has_run) add_totals(&page);
    add_errors(&page, call, error);
    if (has_run) add_run(&page);
    if (ending && call->script.text) add_script(&page, error);
    PAGE_PRINT(&page, "</body></html>\n");
    arena_free(&page.arena);
}
