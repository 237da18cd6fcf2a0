/* What --explain prints. */
#pragma once

#include "plan/stage.h"
#include "syntax/script.h"

void explain_stage(const Stage *stage, const Script *script, Buffer *out);
