/* How a culture spells numbers and dates, and how such text is spelled in the invariant culture. */
#pragma once

#include "column/datetime_parse.h"

/* A zeroed Culture is the invariant one, which has no groups. */
typedef struct Culture {
    char decimal_mark;
    char group_mark; /* a space stands for U+00A0 and U+202F too, and an apostrophe for U+2019 */
    uint16_t order;  /* a DateOrder */
} Culture;

static inline bool culture_is_invariant(Culture culture) { return !culture.decimal_mark; }

/* By .NET's name, in any case. The empty name is the invariant culture's. */
bool culture_named(const char *name, Culture *culture);

/* These write at most `length` bytes, and return their count. */

/* Gives nothing if a mark is misplaced. It does not check the rest, which may be no number at all. */
size_t culture_respell_number(Culture culture, const char *text, size_t length, char *out);
/* For a culture that has the day first. Gives nothing unless the date is ISO's, or starts like `d.M.`. */
size_t culture_respell_date(const char *text, size_t length, char *out);
