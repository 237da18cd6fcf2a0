#include "cli/amounts.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static PRINTF_LIKE(1) Amount amount(const char *format, ...) {
    Amount result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static Amount with_commas(uint64_t count) {
    return count < 1000 ? amount("%" PRIu64, count)
                        : amount("%s,%03" PRIu64, with_commas(count / 1000).text, count % 1000);
}

/* To three digits, and then the letter of its power of 1000. */
static Amount scaled(double number, const char *gap) {
    const char *letter = "kMGTPE";
    while ((number /= 1000) >= 999.5) letter++;
    return amount("%.3g%s%c", number, gap, *letter);
}

static Amount with_noun(Amount number, uint64_t count, const char *noun) {
    return *noun ? amount("%s %s%s", number.text, noun, count == 1 ? "" : "s") : number;
}

Amount exact_count(uint64_t count, const char *noun) { return with_noun(with_commas(count), count, noun); }

Amount rough_count(uint64_t count, const char *noun) {
    return with_noun(count < 1000000 ? with_commas(count) : scaled((double)count, ""), count, noun);
}

Amount byte_size(uint64_t bytes) {
    return bytes < 1000 ? amount("%" PRIu64 " B", bytes) : amount("%sB", scaled((double)bytes, " ").text);
}

Amount duration(double seconds) {
    if (seconds < 0.9995) return amount("%.*f ms", seconds > 0 && seconds < 0.00995, seconds * 1000);
    if (seconds < 59.95) return amount("%.3g s", seconds);
    long whole = lround(seconds);
    return whole < 3600 ? amount("%ld min %ld s", whole / 60, whole % 60)
                        : amount("%ld h %ld min", whole / 3600, whole / 60 % 60);
}
