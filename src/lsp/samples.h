/* The columns that were inferred from files, kept from one keystroke to the next. */
#pragma once

#include "bind/observer.h"

/* A list, which starts as NULL. */
typedef struct Sampled Sampled;

/* A stand-in with the columns that `sample` gives, or its error at `pos`. `key` is a hash of all that it goes
 * by, but for the files. */
MUST_USE Status samples_read(Sampled **list, uint64_t key, Sampler *sample, const void *context,
                             Binder *binder, SourcePos pos, Rel **rel);
/* For each check of the whole script. It drops what is no longer used, and what is due to be read again. */
void samples_age(Sampled **list);
void samples_forget(Sampled **list);
