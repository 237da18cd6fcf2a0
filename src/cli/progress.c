#include "cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/amounts.h"

#define WIPE_TO_END "\033[K"
/* In seconds. A log gets a line each time the job's age doubles, and then at even steps. */
enum { FIRST_DRAWN = 1, FIRST_LOGGED = 5, LONGEST_SILENCE = 60 };
enum { BAR_WIDTH = 20, USUAL_WIDTH = 80, MOST_FILES_LISTED = 10 };

/* The line of its last step, which is what the stage is run for. */
static void add_stage(Buffer *out, const ProgressLine *line, const Stage *stage) {
    uint32_t number = script_locate(line->script, stage_step(stage, stage->steps.count - 1)->pos).line;
    buffer_printf(out, "stage %u (line %u)", stage->number, number);
}

static void add_bar(Buffer *out, double share) {
    int filled = (int)(share * BAR_WIDTH);
    buffer_printf(out, " [%.*s%*s]", filled, "####################", BAR_WIDTH - filled, "");
}

static void add_figures(Buffer *out, const StageProgress *now, double share) {
    buffer_printf(out, " %d%%", (int)(share * 100));
    if (now->seconds < 0.1) return; /* too early to tell */
    Amount rate = now->bytes_read ? byte_size((uint64_t)((double)now->bytes_read / now->seconds))
                                  : rough_count((uint64_t)((double)now->rows_read / now->seconds), "row");
    buffer_printf(out, ", %s/s", rate.text);
    if (share == 1)
        buffer_printf(out, ", finishing");
    else if (share >= 0.005)
        buffer_printf(out, ", %s left", duration(ceil(now->seconds * (1 - share) / share)).text);
}

/* A line that wraps could not be drawn over. */
static void draw(ProgressLine *line, const StageProgress *now, double share) {
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    int width = window.ws_col ? window.ws_col : USUAL_WIDTH;
    Buffer text = {0};
    add_stage(&text, line, now->stage);
    if (width >= USUAL_WIDTH) add_bar(&text, share);
    add_figures(&text, now, share);
    fprintf(stderr, "\r%.*s" WIPE_TO_END, width - 1, text.bytes);
    buffer_free(&text);
    line->is_drawn = true;
}

static void log_line(ProgressLine *line, const StageProgress *now, double share, double age) {
    Buffer text = {0};
    add_stage(&text, line, now->stage);
    add_figures(&text, now, share);
    fprintf(stderr, "after %s: %s\n", duration(floor(age)).text, text.bytes);
    buffer_free(&text);
    line->next = age + MIN(age, LONGEST_SILENCE);
}

/* A job in the background must not draw over the shell's prompt. */
static bool is_in_background(void) {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static void show(Watcher *watcher, const StageProgress *now) {
    ProgressLine *line = (ProgressLine *)watcher;
    double age = clock_seconds() - line->start, share = now->share > 1 - 1e-9 ? 1 : now->share;
    if (!line->has_terminal && age >= line->next) log_line(line, now, share, age);
    if (line->has_terminal && age >= FIRST_DRAWN && !is_in_background()) draw(line, now, share);
}

static void hide(Watcher *watcher) { progress_clear((ProgressLine *)watcher); }

void progress_start(ProgressLine *line, const Script *script, double start) {
    const char *terminal = getenv("TERM");
    bool can_draw =
        isatty(STDERR_FILENO) && !cluster_has_launcher() && terminal && strcmp(terminal, "dumb") != 0;
    *line = (ProgressLine){{show, hide}, script, start, FIRST_LOGGED, can_draw};
}

void progress_clear(ProgressLine *line) {
    if (line->is_drawn) fputs("\r" WIPE_TO_END, stderr);
    line->is_drawn = false;
}

static void add_output(Buffer *out, const OutputRecord *output) {
    buffer_printf(out, "wrote ");
    append_visible(output->name, strchr(output->name, '\0'), out); /* it may come from the data */
    buffer_printf(out, ": %s", exact_count(output->rows, "row").text);
    if (output->is_file) buffer_printf(out, ", %s", byte_size(output->bytes).text);
    if (output->is_set) buffer_printf(out, ", in %s", exact_count(output->file_count, "file").text);
    buffer_printf(out, "\n");
}

void progress_print_outputs(const JobHistory *history) {
    Buffer text = {0};
    for (const OutputRecord *output = history->outputs; output < history->outputs + history->output_count;
         output++) {
        size_t listed = output->file_count <= MOST_FILES_LISTED ? output->file_count : 0;
        for (const WrittenFile *file = output->files; file < output->files + listed; file++)
            add_output(&text, &(OutputRecord){file->name, file->rows, file->bytes, .is_file = true});
        if (!listed) add_output(&text, output);
    }
    if (text.size) fputs(text.bytes, stderr);
    buffer_free(&text);
}
