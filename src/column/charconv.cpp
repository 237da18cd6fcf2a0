#include "column/charconv.h"

#include <charconv>

template <typename Real> static bool read_whole(const char *text, const char *end, double *value) {
    Real real = 0;
    std::from_chars_result result = std::from_chars(text, end, real);
    *value = real;
    return result.ec == std::errc() && result.ptr == end;
}

bool charconv_read(const char *text, size_t length, bool single, double *value) {
    const char *end = text + length;
    if (length == 0 || end[-1] < '0' || end[-1] > '9') return false; /* `inf`, `nan` and their kin */
    return single ? read_whole<float>(text, end, value) : read_whole<double>(text, end, value);
}

size_t charconv_shortest(double value, bool single, char *out, size_t room) {
    const std::chars_format format = std::chars_format::scientific;
    if (single) return std::to_chars(out, out + room, static_cast<float>(value), format).ptr - out;
    return std::to_chars(out, out + room, value, format).ptr - out;
}

size_t charconv_rounded(double value, bool scientific, int decimals, char *out, size_t room) {
    const std::chars_format format = scientific ? std::chars_format::scientific : std::chars_format::fixed;
    return std::to_chars(out, out + room, value, format, decimals).ptr - out;
}
