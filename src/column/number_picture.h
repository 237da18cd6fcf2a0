/* .NET's custom number formats, such as `#,0.00;(#,0.00)`, which draw a picture of the result. */
#pragma once

#include "base/buffer.h"
#include "column/cursor.h"
#include "column/numeral.h"

/* Rounds the numeral to suit the picture, and appends it. Every picture is valid. Only a real has a negative
 * zero. */
void append_pictured(Buffer *out, Numeral *numeral, bool is_real, Cursor picture);
