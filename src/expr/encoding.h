/* The text encodings, for files and for System.Text.Encoding. */
#pragma once

#include "column/str.h"

typedef struct Encoding {
    int code_page;
    const char *iconv_name; /* empty for UTF-8 */
    const char *web_name;   /* for Encoding.GetEncoding */
} Encoding;

/* What a value of the type Encoding stands for. */
const Encoding *encoding_of_value(const Str *value);
