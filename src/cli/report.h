/* What the parts of --report share. The page has no script, and loads nothing. */
#pragma once

#include "cli/amounts.h"
#include "cli/invocation.h"

typedef struct Page {
    Buffer *out;
    Arena arena;
    const Script *script;
    const JobHistory *history;
    double seconds; /* of the whole job */
} Page;

/* Whatever comes from the user goes through page_escape. */
#define PAGE_PRINT(page, ...) buffer_printf((page)->out, __VA_ARGS__)
#define FOR_EACH_STAGE(stage, page)                            \
    for (const StageRecord *(stage) = (page)->history->stages; \
         (stage) < (page)->history->stages + (page)->history->stage_count; (stage)++)
#define FOR_EACH_STEP(step, stage) \
    for (const StepRecord *(step) = (stage)->steps; (step) < (stage)->steps + (stage)->step_count; (step)++)

/* report_text.c. The results last as long as the page. */
const char *page_escape_part(Page *page, const char *text, size_t length);
static inline const char *page_escape(Page *page, const char *text) {
    return page_escape_part(page, text, strlen(text));
}
/* At most so many characters, with an ellipsis in place of the start or the end. Not escaped. */
const char *page_shorten(Page *page, const char *text, size_t most, bool keeps_end);
static inline uint32_t page_line(const Page *page, SourcePos pos) {
    return script_locate(page->script, pos).line;
}
/* Those of its steps, in order, each once. */
size_t stage_lines(Page *page, const StageRecord *stage, uint32_t **lines);
/* The style sheet has this many colours, as the classes c0, c1 and so on. */
static inline unsigned stage_colour(const StageRecord *stage) { return (stage->number - 1) % 6; }

/* report_findings.c: sentences in HTML, each NULL if there is nothing to say. */
typedef struct Findings {
    const char *skew, *spill, *rerun;
} Findings;
Findings stage_findings(Page *page, const StageRecord *stage);
/* The sums of the bytes over all ranks, and the greatest peak of memory. */
RankStats stages_totals(const Page *page, const StageRecord *stages, size_t count);

void report_graph(Page *page);
void report_timeline(Page *page);
extern const char report_style[];
