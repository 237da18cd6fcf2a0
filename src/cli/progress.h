/* Tells the user, on standard error, how a job is going and what it wrote. */
#pragma once

#include "cluster/history.h"
#include "syntax/script.h"

typedef struct ProgressLine {
    Watcher watcher; /* first, so that its address is the line's */
    const Script *script;
    double start, next; /* when the job began, and when to print a plain line */
    bool has_terminal, is_drawn;
} ProgressLine;

void progress_start(ProgressLine *line, const Script *script, double start);
/* Wipes the line from the terminal, so that something else can be printed. It may be zeroed. */
void progress_clear(ProgressLine *line);
void progress_print_outputs(const JobHistory *history);
