/* System.Guid, and bytes as hex digits or Base64. */
#include "column/bytes.h"

#include "expr/object.h"
#include "expr/parsing.h"
#include "expr/text.h"

static inline int guid_order(const Str *a, const Str *b) {
    int order = memcmp(str_bytes(a), str_bytes(b), GUID_BYTES);
    return (order > 0) - (order < 0);
}

MAP2(compare, str, i64, guid_order(&x, &y))
MAP2(test_order, str, i64, call->builtin->datum >> (guid_order(&x, &y) + 1) & 1) /* `datum` is an Orders */
MAP1(key_of_guid, str, str, guid_key(&x))

ROW_KERNEL(empty_guid) {
    (void)call;
    out->str[i] = guid_key(&(Str){0});
    return STATUS_OK;
}

/* Either way between a Guid and its array, in which the first three fields are little-endian. */
ROW_KERNEL(swap_fields) {
    static const uint8_t places[GUID_BYTES] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    const Str *from = arg_str(call, 0, i);
    if (out->type == TYPE_GUID && str_length(from) != GUID_BYTES)
        return call_error(call, i, "needs 16 bytes");
    char *bytes = arena_bytes(call->text, GUID_BYTES);
    for (size_t b = 0; b < GUID_BYTES; b++) bytes[b] = str_bytes(from)[places[b]];
    out->str[i] = str_view(bytes, GUID_BYTES);
    return STATUS_OK;
}

/* `datum` is whether dashes part the bytes. */
ROW_KERNEL(to_hex) {
    const Str *bytes = arg_str(call, 0, i);
    int64_t size = str_length(bytes), start = arg_or(call, 1, i, 0), count = arg_or(call, 2, i, size - start);
    if (start < 0 || count < 0 || start + count > size || (start > 0 && start == size))
        return call_error(call, i, "is outside an array of %d bytes", (int)size);
    TRY(text_begin(call, 3 * count));
    char *end = call->buffer->bytes;
    for (int64_t b = 0; b < count; b++) {
        if (b > 0 && call->builtin->datum) *end++ = '-';
        end = hex_write(str_bytes(bytes) + start + b, 1, true, end);
    }
    out->str[i] = text_end_at(call, end);
    return STATUS_OK;
}

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

ROW_KERNEL(to_base64) {
    const uint8_t *bytes = (const uint8_t *)str_bytes(arg_str(call, 0, i));
    size_t size = str_length(arg_str(call, 0, i));
    TRY(text_begin(call, 4 * divide_up(size, 3)));
    char *end = call->buffer->bytes;
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t b = at; b < at + 3; b++) bits = bits << 8 | (b < size ? bytes[b] : 0);
        for (size_t d = 0; d < 4; d++)
            *end++ = at + d <= size ? base64_digits[bits >> (18 - 6 * d) & 63] : '=';
    }
    out->str[i] = text_end_at(call, end);
    return STATUS_OK;
}

/* Returns the end of the bytes, or NULL. White space is ignored. */
static char *read_base64(const char *text, size_t size, char *out) {
    size_t digits = 0, padding = 0;
    uint32_t bits = 0;
    for (const char *at = text; at < text + size; at++) {
        if (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n') continue;
        if (*at == '=') {
            padding++;
            continue;
        }
        const char *digit = memchr(base64_digits, *at, sizeof base64_digits - 1);
        if (!digit || padding) return NULL;
        bits = bits << 6 | (digit - base64_digits);
        if (digits++ % 4) *out++ = (char)(bits >> (-2 * digits & 7));
    }
    return padding <= 2 && (digits + padding) % 4 == 0 ? out : NULL;
}

ROW_KERNEL(from_base64) {
    const Str *s = arg_str(call, 0, i);
    TRY(text_begin(call, str_length(s)));
    char *end = read_base64(str_bytes(s), str_length(s), call->buffer->bytes);
    if (!end) return call_error(call, i, "is not valid Base64");
    out->str[i] = text_end_at(call, end);
    return STATUS_OK;
}

/* clang-format off */
#define GUID TYPE_GUID

const Builtin bytes_builtins[] = {
    ORDER_ROWS("Guid", GUID, compare, test_order),
    {"key", OPERATOR, GUID, {GUID}, key_of_guid, NULL_GIVES_NULL, .never_fails = true},
    {"Guid.Empty", STATIC_PROPERTY, GUID, {0}, empty_guid, .never_fails = true},
    {"Guid.new", STATIC_METHOD, GUID, {0}, empty_guid, .never_fails = true},
    {"Guid.new", STATIC_METHOD, GUID, {TYPE_STRING}, .kernel = kernel_parse},
    {"Guid.new", STATIC_METHOD, GUID, {TYPE_BYTES}, .kernel = swap_fields},
    {"Guid.ToByteArray", METHOD, TYPE_BYTES, {GUID}, swap_fields, .never_fails = true},
    {"Guid.ToString", METHOD, TYPE_STRING, {GUID, TYPE_STRING, TYPE_CULTURE}, kernel_to_string,
     NULL_RECEIVER_IS_ERROR, .optional = 2},
    PARSE_ROWS("Guid", GUID),
    {"BitConverter.ToString", STATIC_METHOD, TYPE_STRING, {TYPE_BYTES, TYPE_INT, TYPE_INT}, to_hex,
     .optional = 2, .datum = true},
    {"Convert.ToHexString", STATIC_METHOD, TYPE_STRING, {TYPE_BYTES}, .kernel = to_hex},
    {"Convert.ToBase64String", STATIC_METHOD, TYPE_STRING, {TYPE_BYTES}, .kernel = to_base64},
    {"Convert.FromBase64String", STATIC_METHOD, TYPE_BYTES, {TYPE_STRING}, .kernel = from_base64},
    {0},
};
/* clang-format on */
