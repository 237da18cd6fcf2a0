/* A picture has up to three sections, for positive numbers, negative ones and zero. The section is read
 * twice: to count its places for digits, and then to fill them. */
#include "column/number_picture.h"

#define PER_MILLE "\xE2\x80\xB0"

typedef enum ItemKind { ITEM_END, ITEM_PLACE, ITEM_POINT, ITEM_COMMA, ITEM_EXPONENT, ITEM_TEXT } ItemKind;

typedef struct Item {
    ItemKind kind;
    Cursor text; /* without quotes or backslash */
    int scale;   /* the power of ten that a percent or per mille sign multiplies by */
} Item;

/* What follows the `E` of an exponent: an optional sign, and zeros. */
static bool take_exponent_places(Cursor *picture) {
    Cursor ahead = *picture;
    cursor_take_sign(&ahead);
    if (!cursor_take_run(&ahead, '0')) return false;
    *picture = ahead;
    return true;
}

static Item take_quoted(Cursor *picture, char quote) {
    Item item = {ITEM_TEXT, .text.at = picture->at};
    while (!cursor_done(picture) && *picture->at != quote) picture->at++;
    item.text.end = picture->at;
    cursor_take(picture, quote);
    return item;
}

/* ITEM_END is a semicolon, which is taken, or the end of the picture. */
static Item take_item(Cursor *picture) {
    if (cursor_done(picture) || cursor_take(picture, ';')) return (Item){.kind = ITEM_END};
    Item item = {ITEM_TEXT, .text.at = picture->at};
    char c = *picture->at++;
    switch (c) {
    case '\'':
    case '"': return take_quoted(picture, c);
    case '\\':
        item.text.at++;
        if (!cursor_done(picture)) picture->at++;
        break;
    case '0':
    case '#': item.kind = ITEM_PLACE; break;
    case '.': item.kind = ITEM_POINT; break;
    case ',': item.kind = ITEM_COMMA; break;
    case '%': item.scale = 2; break;
    case 'e':
    case 'E':
        if (take_exponent_places(picture)) item.kind = ITEM_EXPONENT;
        break;
    default:
        if (c == PER_MILLE[0] && cursor_take_word(picture, &PER_MILLE[1])) item.scale = 3;
    }
    item.text.end = picture->at;
    return item;
}

enum { POSITIVE_SECTION, NEGATIVE_SECTION, ZERO_SECTION };

/* A section that is missing or empty gives way to the first. */
static Cursor find_section(Cursor picture, int index) {
    Cursor section = picture;
    while (index > 0) index -= take_item(&section).kind == ITEM_END;
    return cursor_done(&section) || *section.at == ';' ? picture : section;
}

typedef struct Layout {
    int whole_places, decimal_places;
    int least_whole, least_decimals; /* as far as the outermost `0` on each side of the point */
    int scale;                       /* the power of ten to multiply by */
    bool grouped, scientific;
} Layout;

static Layout measure(Cursor section) {
    Layout layout = {0};
    bool in_fraction = false;
    int commas = 0; /* since the last place: before another they group, and before the point they divide */
    for (Item item; (item = take_item(&section)).kind != ITEM_END;) {
        bool zero = item.kind == ITEM_PLACE && *item.text.at == '0';
        if (item.kind == ITEM_PLACE && in_fraction) {
            layout.decimal_places++;
            if (zero) layout.least_decimals = layout.decimal_places;
        } else if (item.kind == ITEM_PLACE) {
            layout.whole_places++;
            layout.least_whole += zero || layout.least_whole;
            layout.grouped |= commas > 0;
            commas = 0;
        }
        commas += item.kind == ITEM_COMMA && layout.whole_places && !in_fraction;
        in_fraction |= item.kind == ITEM_POINT;
        layout.scientific |= item.kind == ITEM_EXPONENT;
        layout.scale += item.scale;
    }
    layout.scale -= 3 * commas;
    return layout;
}

static Layout fit_to_section(Numeral *numeral, Cursor section) {
    Layout layout = measure(section);
    numeral_scale(numeral, layout.scale);
    numeral_round(numeral, (layout.scientific ? layout.whole_places : numeral->point) +
                               (int64_t)layout.decimal_places);
    return layout;
}

typedef struct Filler {
    Buffer *out;
    const Numeral *numeral;
    Layout layout;
    int point; /* how many of the numeral's digits stand before the point */
    int place; /* the next to fill: 1 for units, 0 for tenths, -1 for hundredths */
    bool has_point, has_exponent;
} Filler;

static void fill_place(Filler *filler) {
    int place = filler->place--, index = filler->point - place;
    bool significant = index >= 0 && index < filler->numeral->count;
    bool shown = index < 0 ? place <= filler->layout.least_whole
                           : significant || place > -filler->layout.least_decimals;
    if (!shown) return;
    char digit = numeral_digit(filler->numeral, index);
    buffer_append(filler->out, &digit, 1);
    if (filler->layout.grouped && place > 1 && place % 3 == 1) buffer_append(filler->out, ",", 1);
}

static void fill_point(Filler *filler) {
    bool has_decimals = filler->layout.least_decimals ||
                        (filler->layout.decimal_places && filler->numeral->count > MAX(filler->point, 0));
    if (filler->place == 0 && !filler->has_point && has_decimals) buffer_append(filler->out, ".", 1);
    filler->has_point = true;
}

static void fill_exponent(Filler *filler, Cursor text) {
    char mark = *text.at++;
    bool with_plus = cursor_peek(&text) == '+';
    cursor_take_sign(&text);
    int exponent = filler->numeral->count ? filler->numeral->point - filler->point : 0;
    char *start = buffer_reserve(filler->out, EXPONENT_ROOM);
    filler->out->size += put_exponent(start, exponent, mark, with_plus, MIN(cursor_left(&text), 10)) - start;
    filler->has_exponent = true;
}

static void fill_item(Filler *filler, Item item) {
    if (item.kind == ITEM_PLACE || item.kind == ITEM_POINT) {
        /* Digits that the picture has no place for come before its first. */
        while (filler->place > filler->layout.whole_places) fill_place(filler);
        (item.kind == ITEM_PLACE ? fill_place : fill_point)(filler);
    } else if (item.kind == ITEM_EXPONENT && !filler->has_exponent) {
        fill_exponent(filler, item.text);
    } else if (item.kind != ITEM_COMMA) {
        buffer_append(filler->out, item.text.at, cursor_left(&item.text));
    }
}

void append_pictured(Buffer *out, Numeral *numeral, bool is_real, Cursor picture) {
    Cursor section = find_section(picture, numeral->negative ? NEGATIVE_SECTION : POSITIVE_SECTION);
    Layout layout = fit_to_section(numeral, section);
    if (numeral->count == 0) {
        section = find_section(picture, ZERO_SECTION);
        layout = measure(section);
        numeral->negative &= is_real;
    }
    size_t start = out->size;
    bool has_sign = numeral->negative && section.at == picture.at;
    if (has_sign) buffer_append(out, "-", 1);
    int point = layout.scientific ? layout.whole_places : numeral->point;
    Filler filler = {out, numeral, layout, point, .place = MAX(point, layout.whole_places)};
    for (Item item; (item = take_item(&section)).kind != ITEM_END;) fill_item(&filler, item);
    if (has_sign && out->size == start + 1 && numeral->point == 0) out->size = start;
}
