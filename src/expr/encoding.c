/* A value of the type Encoding is its code page, in the first word of a short Str. What an encoding cannot
 * read or write becomes U+FFFD, or `?` where it lacks that too. */
#include "expr/encoding.h"

#include <iconv.h>
#include <strings.h>

#include "expr/text.h"

enum {
    UTF8 = 65001,
    ASCII = 20127,
    UTF16 = 1200,
    UTF16_BIG = 1201,
    UTF32 = 12000,
    UTF32_BIG = 12001,
    LATIN1 = 28591
};

static const Encoding encodings[] = {
    {UTF8, "", "utf-8"},
    {ASCII, "ASCII", "us-ascii"},
    {UTF16, "UTF-16LE", "utf-16"},
    {UTF16_BIG, "UTF-16BE", "unicodeFFFE"},
    {UTF32, "UTF-32LE", "utf-32"},
    {UTF32_BIG, "UTF-32BE", "utf-32BE"},
    {1250, "CP1250", "windows-1250"},
    {1251, "CP1251", "windows-1251"},
    {1252, "CP1252", "windows-1252"},
    {1253, "CP1253", "windows-1253"},
    {1254, "CP1254", "windows-1254"},
    {1255, "CP1255", "windows-1255"},
    {1256, "CP1256", "windows-1256"},
    {1257, "CP1257", "windows-1257"},
    {1258, "CP1258", "windows-1258"},
    {LATIN1, "ISO-8859-1", "latin1"},
    {28592, "ISO-8859-2", "latin2"},
    {28605, "ISO-8859-15", "latin9"},
};

static const Encoding *encoding_of_code_page(int64_t code_page) {
    for (const Encoding *e = encodings; e < encodings + COUNT_OF(encodings); e++)
        if (e->code_page == code_page) return e;
    return NULL;
}

/* By either of its names, in any case. */
static const Encoding *encoding_named(const char *name) {
    for (const Encoding *e = encodings; *name && e < encodings + COUNT_OF(encodings); e++)
        if (strcasecmp(name, e->web_name) == 0 || strcasecmp(name, e->iconv_name) == 0) return e;
    return NULL;
}

const Encoding *encoding_of_value(const Str *value) {
    return encoding_of_code_page((int64_t)value->words[0]);
}

/* By the argument, or else by the code page in `datum`. */
ROW_KERNEL(get_encoding) {
    const Encoding *encoding;
    if (arg_has_type(call, 0, TYPE_STRING)) {
        const Str *name = arg_str(call, 0, i);
        encoding = encoding_named(arena_text(call->text, str_bytes(name), str_length(name)));
    } else {
        encoding = encoding_of_code_page(arg_or(call, 0, i, call->builtin->datum));
    }
    if (!encoding)
        return status_hint(
            call_error(call, i, "is not a known encoding"),
            "there are UTF-8, UTF-16, UTF-32, ASCII, ISO-8859-1, -2 and -15, and code pages 1250 to 1258");
    out->str[i] = str_view((const char *)&encoding->code_page, sizeof encoding->code_page);
    return STATUS_OK;
}

/* The bytes of a code unit. */
static size_t unit_size(int code_page) {
    return code_page == UTF16 || code_page == UTF16_BIG   ? 2
           : code_page == UTF32 || code_page == UTF32_BIG ? 4
                                                          : 1;
}

/* What is left to convert, and the room for the result. */
typedef struct Conversion {
    iconv_t converter;
    char *in, *out;
    size_t left, room;
} Conversion;

/* Stops at what it cannot convert, and returns whether that is the end. */
static bool convert(Conversion *c) {
    iconv(c->converter, &c->in, &c->left, &c->out, &c->room);
    iconv(c->converter, NULL, NULL, &c->out, &c->room); /* some hold a letter back, for an accent */
    return c->left == 0;
}

static void replace_character(Conversion *c, int code_page) {
    const char *next = c->in;
    bool is_pair = point_read(&next, c->in + c->left) > UINT16_MAX;
    char *stand_in = unit_size(code_page) > 1 ? REPLACEMENT_CHARACTER : is_pair ? "??" : "?";
    iconv(c->converter, &stand_in, &(size_t){strlen(stand_in)}, &c->out, &c->room);
    c->left -= next - c->in;
    c->in += next - c->in;
}

/* Windows reads the unused bytes below 0xA0 of its code pages as control characters. */
static void replace_unit(Conversion *c, int code_page) {
    size_t size = MIN(unit_size(code_page), c->left);
    const char control[] = {'\xC2', *c->in, '\0'};
    bool is_control = unit_size(code_page) == 1 && (uint8_t)*c->in < 0xA0;
    const char *stand_in = code_page == ASCII ? "?" : is_control ? control : REPLACEMENT_CHARACTER;
    c->out = stpcpy(c->out, stand_in);
    c->room -= strlen(stand_in);
    c->left -= size;
    c->in += size;
}

/* Into call->buffer. */
static Status recode(const Call *call, size_t i, bool decodes) {
    static iconv_t converters[COUNT_OF(encodings)][2]; /* opened at first use */
    const Str *s = arg_str(call, 1, i);
    const Encoding *encoding = encoding_of_value(arg_str(call, 0, i));
    if (encoding->code_page == UTF8) {
        TRY(text_begin(call, str_length(s)));
        return text_append_valid(call, str_bytes(s), str_length(s), !decodes);
    }
    iconv_t *converter = &converters[encoding - encodings][decodes];
    if (!*converter) {
        const char *names[] = {"UTF-8", encoding->iconv_name};
        iconv_t opened = iconv_open(names[!decodes], names[decodes]);
        if ((intptr_t)opened == -1) return system_error("convert", encoding->iconv_name);
        *converter = opened;
    }
    Conversion c = {*converter, (char *)str_bytes(s), .left = str_length(s), .room = 4 * str_length(s)};
    TRY(text_begin(call, c.room));
    c.out = call->buffer->bytes;
    while (!convert(&c)) (decodes ? replace_unit : replace_character)(&c, encoding->code_page);
    call->buffer->size = c.out - call->buffer->bytes;
    return STATUS_OK;
}

ROW_KERNEL(get_converted) {
    TRY(recode(call, i, out->type == TYPE_STRING));
    out->str[i] = text_end_at(call, call->buffer->bytes + call->buffer->size);
    return STATUS_OK;
}

ROW_KERNEL(get_byte_count) {
    TRY(recode(call, i, false));
    out->u64[i] = call->buffer->size;
    return STATUS_OK;
}

#define NAMED(name, code_page) \
    { "Encoding." name, STATIC_PROPERTY, TYPE_ENCODING, {0}, get_encoding, .datum = (code_page) }

const Builtin encoding_builtins[] = {
    NAMED("UTF8", UTF8),
    NAMED("ASCII", ASCII),
    NAMED("Unicode", UTF16),
    NAMED("BigEndianUnicode", UTF16_BIG),
    NAMED("UTF32", UTF32),
    NAMED("Latin1", LATIN1),
    {"Encoding.GetEncoding", STATIC_METHOD, TYPE_ENCODING, {TYPE_INT}, .kernel = get_encoding},
    {"Encoding.GetEncoding", STATIC_METHOD, TYPE_ENCODING, {TYPE_STRING}, .kernel = get_encoding},
    {"Encoding.GetBytes", METHOD, TYPE_BYTES, {TYPE_ENCODING, TYPE_STRING}, .kernel = get_converted},
    {"Encoding.GetString", METHOD, TYPE_STRING, {TYPE_ENCODING, TYPE_BYTES}, .kernel = get_converted},
    {"Encoding.GetByteCount", METHOD, TYPE_INT, {TYPE_ENCODING, TYPE_STRING}, .kernel = get_byte_count},
    {0},
};
