/* The text encodings, for files and for System.Text.Encoding. */
#pragma once

#include "base/common.h"

typedef struct Encoding {
    int code_page;
    const char *iconv_name; /* empty for UTF-8 */
    const char *web_name;   /* for Encoding.GetEncoding */
    const char *property;   /* of the class Encoding, or "" */
} Encoding;

#define KNOWN_ENCODINGS \
    "there are UTF-8, UTF-16, UTF-32, ASCII, ISO-8859-1, -2 and -15, and code pages 1250 to 1258"

/* These return NULL if there is none. A name is either of the two, in any case. */
const Encoding *encoding_of_code_page(int64_t code_page);
const Encoding *encoding_named(const char *name);
const Encoding *encoding_of_property(const char *property);
