/* What --explain prints. */
#pragma once

#include "plan/stage.h"
#include "syntax/script.h"

void explain_stage(const Stage *stage, const Script *script, Buffer *out);
/* What follows the step's name there. */
void explain_step(const Stage *stage, size_t index, Buffer *out);
/* Names the files of an EXTRACT, and gives their size. */
uint64_t explain_input(const Stage *stage, const Step *step, Buffer *out);
