#include "formats/text_value.h"

#include <stdio.h>
#include <utf8proc.h>

#include "base/buffer.h"
#include "column/cursor.h"
#include "column/parse.h"

static bool parse_letter(const char *text, size_t length, uint64_t *unit) {
    int32_t point;
    if (length == 0 || utf8proc_iterate((const uint8_t *)text, (ssize_t)length, &point) != (ssize_t)length)
        return false;
    *unit = (uint64_t)point;
    return point <= UINT16_MAX;
}

bool text_value_parse(TypeId type, const char *text, size_t length, const TextOptions *options, Arena *arena,
                      Value *value) {
    *value = (Value){0};
    if (type == TYPE_CHAR && options->char_as_string) return parse_letter(text, length, &value->u64);
    if (type == TYPE_DATETIME) {
        if (!parse_datetime(text, length, options->culture.order, options->today, &value->u64)) return false;
        value->i64 = datetime_ticks(value->u64);
        return true;
    }
    if (type_is_number(type) && !culture_is_invariant(options->culture)) {
        char *plain = arena_bytes(arena, length);
        length = culture_respell_number(options->culture, text, length, plain);
        text = plain;
    }
    return parse_value(type, text, length, options->today, arena, value);
}

static bool is_usual_null(BadValue value) {
    static const char *const spellings[] = {"",     "NULL", "\\N", "NA",  "N/A",
                                            "#N/A", "None", "nil", "NaN", "-"};
    Cursor cursor = cursor_trimmed(value.text, value.length);
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (cursor_is_word(cursor, spellings[i])) return true;
    return false;
}

static Status null_hint(Status status, BadValue value, const TextOptions *options) {
    const char *name = type_table[value.type].name;
    if (value.quoted && value.length > 0)
        return status_hint(status, "a field in quotes is never null, whatever nullEscape says; extract the "
                                   "column as a string, and convert it");
    Cursor cursor = cursor_trimmed(value.text, value.length);
    bool is_null_word = options->is_ms_csv && cursor_take_word(&cursor, "null");
    if (!value.may_be_null &&
        ((value.length == 0 && !value.quoted) || (is_null_word && options->null_word_is_null)))
        return status_hint(status, "to read it as null, declare the column as %s?", name);
    char declaration[64] = "";
    if (!value.may_be_null) snprintf(declaration, sizeof declaration, "declare the column as %s? and ", name);
    if (is_null_word)
        return status_hint(status, "to read it as null, %sset \"keepNullString\": false", declaration);
    return status_hint(status, "to read it as null, %sgive the extractor nullEscape: %s", declaration,
                       value.length == 2 && *value.text == '\\' ? "@\"\\N\""
                                                                : quote_value(value.text, value.length).text);
}

static bool is_read_as(TypeId type, Culture culture, BadValue value) {
    Arena arena = {0};
    bool is_read = text_value_parse(type, value.text, value.length, &(TextOptions){.culture = culture},
                                    &arena, &(Value){0});
    arena_free(&arena);
    return is_read;
}

/* Lists the cultures that read the value, of one for each spelling. */
static bool find_cultures(BadValue value, Buffer *list) {
    static const char *const numbers[][2] = {
        {"en-US", "1,234.5"}, {"de-DE", "1.234,5"}, {"fr-FR", "1 234,5"}, {"de-CH", "1'234.5"}};
    static const char *const dates[][2] = {{"en-US", "month first"}, {"en-GB", "day first"}};
    bool is_date = value.type == TYPE_DATETIME;
    if (!is_date && !type_is_number(value.type)) return false;
    for (size_t i = 0; i < (is_date ? COUNT_OF(dates) : COUNT_OF(numbers)); i++) {
        const char *const *row = is_date ? dates[i] : numbers[i];
        Culture culture;
        if (culture_named(row[0], &culture) && is_read_as(value.type, culture, value))
            buffer_printf(list, "%s\"%s\" (%s)", list->size ? " or " : "", row[0], row[1]);
    }
    return list->size > 0;
}

static bool looks_like_name(BadValue value) {
    Cursor cursor = cursor_trimmed(value.text, value.length);
    char first = ascii_lower(cursor_peek(&cursor));
    return (first >= 'a' && first <= 'z') || first == '_' || first == '#' || (int8_t)first < 0;
}

static const char *spelling_of(TypeId type, const TextOptions *options) {
    switch (type) {
    case TYPE_BOOL: return "a bool is true or false";
    case TYPE_CHAR:
        return options->char_as_string ? "a char is one UTF-16 unit" : "a char is read as its number";
    case TYPE_DATETIME:
        return "a DateTime is a day that exists, spelled like 2020-12-31 or 2020-12-31 23:59:59";
    case TYPE_GUID: return "a Guid is 32 hex digits, with all four dashes or none";
    case TYPE_BYTES: return "each byte is two hex digits";
    default: return "a number has ASCII digits, any sign in front, and no unit or other text";
    }
}

/* For a number that the extractor's culture reads. */
static Status range_hint(Status status, BadValue value, Culture culture) {
    if (!type_is_integer(value.type))
        return status_hint(status, "it is out of range; declare the column as double");
    if (is_read_as(TYPE_LONG, culture, value))
        return status_hint(status, "it is out of range; declare the column as long");
    return status_hint(
        status,
        "%s has no decimals or exponent, and a limited range; declare the column as decimal or "
        "double",
        type_table[value.type].name);
}

static Status spelling_hint(Status status, BadValue value, const TextOptions *options) {
    bool is_number = type_is_number(value.type);
    if (is_number && is_read_as(TYPE_DOUBLE, options->culture, value))
        return range_hint(status, value, options->culture);
    Buffer cultures = {0};
    if (find_cultures(value, &cultures))
        status =
            status_hint(status, "give the extractor the file's culture, such as culture: %s", cultures.bytes);
    else if (is_number && memchr(value.text, ',', value.length))
        status = status_hint(status,
                             "a comma in a number needs the file's culture, but in none is this a valid %s; "
                             "extract the column as another type",
                             type_table[value.type].name);
    else
        status = status_hint(status, "%s; extract the column as a string, or leave such rows out with %s",
                             spelling_of(value.type, options),
                             options->is_ms_csv ? "\"maxFailures\"" : "rejectsTo: \"/bad.csv\"");
    buffer_free(&cultures);
    return status;
}

Status text_value_hint(Status status, BadValue value, const TextOptions *options) {
    if (is_usual_null(value)) return null_hint(status, value, options);
    if (value.type == TYPE_CHAR && parse_letter(value.text, value.length, &(uint64_t){0}))
        return status_hint(status, "a char is read as its number; give the extractor charFormat: \"string\"");
    if (value.may_be_name && looks_like_name(value))
        return status_hint(status, "if this line is a header, give the extractor %s",
                           options->is_ms_csv ? "\"linesToSkip\": 1 or \"columnHeaderIndex\": 0"
                                              : "skipFirstNRows: 1 or columnHeaderIndex: 0");
    return spelling_hint(status, value, options);
}
