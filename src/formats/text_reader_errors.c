/* What is wrong with a record, and the argument that would mend it. */
#include "column/cursor.h"
#include "formats/text_reader.h"

static const struct {
    char byte;
    const char *extractor, *in_json;
} delimiters[] = {{'\t', "Tsv(), whose delimiter is a tab", "u0009"},
                  {';', "Text(delimiter: ';')", ";"},
                  {'|', "Text(delimiter: '|')", "|"},
                  {',', "Csv(), whose delimiter is a comma", ","}};

Status text_misaligned(void) {
    return (Status){error_new(ERROR_MISALIGNED, 0, "an extent starts inside a record")};
}

Status text_unexpected_column(const TextReader *self) {
    return error_in_row(
        (Status){error_new(ERROR_MISTYPED, 0, "the file has a column that EXTRACT * did not expect")},
        self->window.offset);
}

Status text_hint_resaving(const TextReader *self, Status status) {
    return self->options->is_reference ? status_hint(status, "save the file as UTF-8") : status;
}

Status text_check_encoding(const TextReader *self, const char *text, size_t length) {
    bool only_ascii = *self->file.encoding && encoding_is_ascii(self->file.encoding);
    size_t valid = valid_text_length(text, length, only_ascii), shown = valid - MIN(valid, 20);
    if (valid == length) return STATUS_OK;
    while (shown < valid && utf8_is_trail(text[shown])) shown++;
    Status status = status_hint(
        run_error("the text is not valid %s: %s", *self->file.encoding ? self->file.encoding : "UTF-8",
                  quote_value(text + shown, length - shown).text),
        "give the extractor the file's real encoding, such as encoding: Encoding.GetEncoding(1252)");
    return text_hint_resaving(self, status);
}

char text_other_delimiter(const TextReader *self, const char *text, size_t length) {
    for (size_t i = 0; i < COUNT_OF(delimiters); i++)
        if ((uint32_t)delimiters[i].byte != self->options->delimiter &&
            memchr(text, delimiters[i].byte, length))
            return delimiters[i].byte;
    return 0;
}

Status text_hint_delimiter(const TextReader *self, Status status, char delimiter) {
    size_t i = 0;
    while (i + 1 < COUNT_OF(delimiters) && delimiters[i].byte != delimiter) i++;
    if (self->options->is_reference)
        return status_hint(status,
                           "the file may have another delimiter: try \"delimiter\": \"%s\" in the flow file",
                           delimiter == '\t' ? "\\t" : delimiters[i].in_json);
    if (self->options->is_ms_csv)
        return status_hint(status, "the file may have another delimiter: try \"fieldSeparator\": \"%s\"",
                           delimiters[i].in_json);
    return status_hint(status, "the file may have another delimiter: try Extractors.%s",
                       delimiters[i].extractor);
}

Status text_hint_utf16(const TextReader *self, Status status) {
    status = status_hint(status, "zero bytes are a sign of UTF-16: try encoding: Encoding.Unicode, or "
                                 "Encoding.BigEndianUnicode");
    return text_hint_resaving(self, status);
}

/* As in "a";"b". */
static char delimiter_between_quotes(const TextReader *self, const char *text, size_t length) {
    char quote = self->scanner.syntax.quote.bytes[0], found = 0;
    for (size_t at = 1; at + 2 < length && !found; at++)
        if (text[at] == quote && text[at + 2] == quote) found = text_other_delimiter(self, text + at + 1, 1);
    return found;
}

static Status hint_quoting(const TextReader *self, Status status, const char *text, size_t length) {
    char delimiter = delimiter_between_quotes(self, text, length);
    if (delimiter) {
        status = text_hint_delimiter(self, status, delimiter);
        Error before = *status.error;
        return status_hint(status, "%.200s; else its quoting is wrong", before.hint);
    }
    if (self->options->is_reference) return status_hint(status, "a quote inside quotes is written twice");
    if (self->options->is_ms_csv)
        return status_hint(status,
                           "a quote inside quotes is escaped or written twice; if this file has other "
                           "quoting, set \"quoteCharacter\" or \"escapeCharacter\"");
    return status_hint(status,
                       "a quote inside quotes is written twice; if quotes are plain text in this file, give "
                       "the extractor quoting: false");
}

static bool is_all_spaces(const char *text, size_t length) {
    return length > 0 && *text == ' ' && memcmp(text, text + 1, length - 1) == 0;
}

static Status hint_field_count(const TextReader *self, Status status, const char *text, size_t length) {
    const HardRecords *hard = &self->hard;
    size_t seen = hard->fields_seen, expected = self->scanner.shape.fields;
    char delimiter = text_other_delimiter(self, text, length);
    if (seen < expected && delimiter) return text_hint_delimiter(self, status, delimiter);
    if (self->options->is_reference)
        return status_hint(status,
                           "each row needs a field for each name, and quotes around one with a delimiter");
    if (is_all_spaces(text, length))
        return status_hint(status, "a line of spaces is not an empty line: remove it, or drop it with %s",
                           self->options->is_ms_csv ? "\"maxFailures\"" : "rejectsTo or silent: true");
    if (seen == expected + 1 && hard->last_field_empty)
        return status_hint(
            status,
            "a delimiter at the end of a row makes one more field: declare a column for it, or leave "
            "it out with %s: \"0%s%.0zu\"",
            self->options->is_ms_csv ? "\"columnProjection\"" : "columnProjection", expected > 1 ? "-" : "",
            expected - 1);
    if (self->options->is_ms_csv)
        return status_hint(status,
                           "\"columnProjection\" picks fields, \"linesToSkip\" passes over lines at the top, "
                           "and \"maxFailures\" drops such rows");
    return status_hint(status,
                       "declare a column for each field, or pick some with columnProjection; skipFirstNRows "
                       "passes over lines at the top, and rejectsTo or silent: true drops such rows");
}

static Status field_count_error(const TextReader *self, const char *text, size_t length) {
    RowShape shape = self->scanner.shape;
    size_t seen = self->hard.fields_seen;
    const char *rule = shape.allows_more           ? "columnProjection needs"
                       : self->options->has_header ? "the header has"
                                                   : "the EXTRACT expects";
    return run_error("the row has %zu field%s, but %s %zu: %s", seen, seen == 1 ? "" : "s", rule,
                     shape.fields, quote_value(text, length).text);
}

Status text_record_error(const TextReader *self, RecordFault fault, const char *text, size_t length) {
    const char *what =
        fault == RECORD_OPEN_QUOTE ? "a quote that is never closed" : "text after its closing quote";
    Status status = fault == RECORD_RAGGED ? field_count_error(self, text, length)
                                           : run_error("field %zu has %s: %s", self->hard.fields_seen + 1,
                                                       what, quote_value(text, length).text);
    if (self->options->delimiter && !*self->file.encoding && memchr(text, 0, length))
        return text_hint_utf16(self, status);
    return (fault == RECORD_RAGGED ? hint_field_count : hint_quoting)(self, status, text, length);
}
