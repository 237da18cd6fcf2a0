#include "column/culture.h"

#include <strings.h>

#include "column/cursor.h"

/* As .NET 10 has them, with ICU 78. */
static const struct {
    Culture culture;
    const char *names;
} cultures[] = {
    {{'.', ',', MONTH_FIRST}, "en en-US en-PH"},
    {{'.', ',', DAY_FIRST}, "en-GB en-AU en-IE en-NZ en-SG es-MX es-PE es-US he he-IL ms ms-MY zh-HK"},
    {{'.', ',', YEAR_FIRST}, "en-CA ja ja-JP ko ko-KR zh zh-CN zh-TW"},
    {{'.', '\'', DAY_FIRST}, "de-CH it-CH"},
    {{',', '\'', DAY_FIRST}, "fr-CH"},
    {{',', '.', DAY_FIRST},
     "ca ca-ES da da-DK de de-DE de-LU el el-GR es es-AR es-CL es-CO es-ES fr-LU hr hr-HR id id-ID is is-IS "
     "it it-IT nl nl-BE nl-NL pt pt-BR ro ro-RO sl sl-SI sr sr-Latn-RS tr tr-TR vi vi-VN"},
    {{',', ' ', DAY_FIRST},
     "bg bg-BG cs cs-CZ de-AT et et-EE fi fi-FI fr fr-BE fr-FR lv lv-LV nb nb-NO pl pl-PL pt-PT ru ru-RU sk "
     "sk-SK uk uk-UA"},
    {{',', ' ', YEAR_FIRST}, "en-ZA fr-CA hu hu-HU lt lt-LT sv sv-SE"},
};

bool culture_named(const char *name, Culture *culture) {
    size_t length = strlen(name);
    *culture = (Culture){0};
    for (size_t i = 0; i < COUNT_OF(cultures); i++)
        for (const char *at = cultures[i].names; *at; at += *at == ' ') {
            size_t size = strcspn(at, " ");
            if (size == length && strncasecmp(at, name, size) == 0) *culture = cultures[i].culture;
            at += size;
        }
    return length == 0 || !culture_is_invariant(*culture);
}

static inline size_t copy_digits(Cursor *cursor, char **out) {
    const char *start = cursor->at;
    while (ascii_is_digit(cursor_peek(cursor))) *(*out)++ = *cursor->at++;
    return cursor->at - start;
}

static inline bool take_group_mark(Cursor *cursor, char mark) {
    if ((int8_t)cursor_peek(cursor) >= 0) return cursor_take(cursor, mark);
    if (mark == ' ') return cursor_take_word(cursor, "\u00A0") || cursor_take_word(cursor, "\u202F");
    return mark == '\'' && cursor_take_word(cursor, "\u2019");
}

size_t culture_respell_number(Culture culture, const char *text, size_t length, char *out) {
    Cursor cursor = cursor_trimmed(text, length);
    char *end = out;
    if (!ascii_is_digit(cursor_peek(&cursor))) {
        if (cursor_take(&cursor, '-') || cursor_take_word(&cursor, "\u2212"))
            *end++ = '-';
        else if (cursor_take(&cursor, '+'))
            *end++ = '+';
    }
    bool starts_with_zero = cursor_peek(&cursor) == '0';
    size_t first_group = copy_digits(&cursor, &end);
    while (take_group_mark(&cursor, culture.group_mark))
        if (starts_with_zero || first_group < 1 || first_group > 3 || copy_digits(&cursor, &end) != 3)
            return 0;
    if (cursor_take(&cursor, culture.decimal_mark)) *end++ = '.';
    for (; !cursor_done(&cursor); cursor.at++) {
        if (*cursor.at == '.') return 0;
        *end++ = *cursor.at;
    }
    return end - out;
}

size_t culture_respell_date(const char *text, size_t length, char *out) {
    if (length < strlen("d.M.yyyy")) return 0;
    size_t day = ascii_is_digit(text[1]) ? 2 : 1, month = ascii_is_digit(text[day + 2]) ? 2 : 1;
    char mark = text[day];
    memcpy(out, text, length);
    if (day == 2 && ascii_is_digit(mark)) return length;
    if ((mark != '.' && mark != '/' && mark != '-') || text[day + 1 + month] != mark) return 0;
    out[0] = text[day + 1];
    out[1] = text[day + 2];
    out[month + 1] = text[0];
    out[month + 2] = text[1];
    out[month] = out[month + 1 + day] = '/';
    return length;
}
