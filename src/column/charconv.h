/* The hard cases of reading and printing reals, from C++'s <charconv>. No locale plays a part.
 * With `single`, a value is a float held as a double. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether all of the text is `[-]digits[.digits][e[sign]digits]`, with a value in the type's range. Digits
 * may be missing before the point. Whether a subnormal is in range depends on the library's version. */
bool charconv_read(const char *text, size_t length, bool single, double *value);

/* These print a finite value, and return the length. `room` must be enough. */

/* The fewest digits that read back, as `d.ddde+dd`. */
size_t charconv_shortest(double value, bool single, char *out, size_t room);
/* The exact value, rounded to `decimals` with ties to even, as printf's %e or %f. */
size_t charconv_rounded(double value, bool scientific, int decimals, char *out, size_t room);

#ifdef __cplusplus
}
#endif
