/* The layout is that of ECMA-335, partition II, sections 22, 24 and 25: a PE file leads to a CLI header, that
 * to the metadata's streams, and one of those holds tables, of which one describes the assembly. */
#include "bind/assembly_identity.h"

enum { ASSEMBLY_TABLE = 0x20, TABLE_COUNT = 64, NAME_LIMIT = 250 };

typedef struct Image {
    const uint8_t *bytes;
    uint64_t size;
    bool is_broken; /* something was missing, and was read as 0 */
    uint64_t sections, section_count;
    uint8_t wide_heaps;
    uint32_t rows[TABLE_COUNT];
} Image;

static uint64_t number_at(Image *image, uint64_t offset, size_t width) {
    uint64_t number = 0;
    image->is_broken |= offset + width > image->size;
    if (!image->is_broken) memcpy(&number, image->bytes + offset, width);
    return number;
}

/* Of the address that is stored at `offset`. */
static uint64_t follow_address(Image *image, uint64_t offset) {
    uint64_t address = number_at(image, offset, 4);
    for (uint64_t i = 0; i < image->section_count; i++) {
        uint64_t section = image->sections + 40 * i, start = number_at(image, section + 12, 4);
        if (address >= start && address - start < number_at(image, section + 16, 4))
            return number_at(image, section + 20, 4) + address - start;
    }
    image->is_broken = true;
    return 0;
}

static uint64_t find_metadata(Image *image) {
    uint64_t header = number_at(image, 0x3C, 4), optional = header + 24;
    image->is_broken |=
        number_at(image, 0, 2) != 0x5A4D || number_at(image, header, 4) != 0x4550; /* MZ, PE */
    image->section_count = number_at(image, header + 6, 2);
    image->sections = optional + number_at(image, header + 20, 2);
    for (uint64_t i = 0; i < image->section_count;
         i++) { /* a file that is cut short has lost a section's end */
        uint64_t section = image->sections + 40 * i;
        number_at(image, number_at(image, section + 20, 4) + number_at(image, section + 16, 4), 0);
    }
    uint64_t directories = optional + (number_at(image, optional, 2) == 0x20B ? 112 : 96);
    uint64_t metadata = follow_address(image, follow_address(image, directories + 112) + 8);
    image->is_broken |= number_at(image, metadata, 4) != 0x424A5342; /* BSJB */
    return metadata;
}

/* "" if there is none of a sensible length. */
static const char *text_at(const Image *image, uint64_t offset) {
    if (offset >= image->size) return "";
    const char *text = (const char *)image->bytes + offset;
    return memchr(text, '\0', MIN(image->size - offset, NAME_LIMIT)) ? text : "";
}

static uint64_t find_stream(Image *image, uint64_t metadata, const char *name, const char *other_name) {
    uint64_t at = metadata + 20 + number_at(image, metadata + 12, 4);
    for (uint64_t left = number_at(image, at - 2, 2); left > 0; left--) {
        const char *found = text_at(image, at + 8);
        if (strcmp(found, name) == 0 || strcmp(found, other_name) == 0)
            return metadata + number_at(image, at, 4);
        at += 8 + round_up(strlen(found) + 1, 4);
    }
    image->is_broken = true;
    return 0;
}

/* The columns of each table before the assembly's. A digit is a width, S, G and B are places in the heaps of
 * strings, GUIDs and blobs, and other letters are references to rows. */
static const char *const layouts[ASSEMBLY_TABLE] = {
    "2SGGG", "rSS", "4SSdfm", "f",   "2SB", "m",  "422SBp", "p",  "22S", "td",  "nSB",
    "2cB",   "akB", "hB",     "2yB", "24t", "4f", "B",      "te", "e",   "2Sd", "tq",
    "q",     "2SB", "2ms",    "too", "S",   "B",  "2wSu",   "4f", "44",  "4"};

#define IN(table) ((uint64_t)1 << (table))

static const struct {
    char letter;
    int tag_bits; /* that tell which table is meant */
    uint64_t tables;
} references[] = {
    {'t', 0, IN(0x02)},
    {'f', 0, IN(0x04)},
    {'m', 0, IN(0x06)},
    {'p', 0, IN(0x08)},
    {'e', 0, IN(0x14)},
    {'q', 0, IN(0x17)},
    {'u', 0, IN(0x1A)},
    {'r', 2, IN(0x00) | IN(0x01) | IN(0x1A) | IN(0x23)},            /* ResolutionScope */
    {'d', 2, IN(0x01) | IN(0x02) | IN(0x1B)},                       /* TypeDefOrRef */
    {'n', 3, IN(0x01) | IN(0x02) | IN(0x06) | IN(0x1A) | IN(0x1B)}, /* MemberRefParent */
    {'c', 2, IN(0x04) | IN(0x08) | IN(0x17)},                       /* HasConstant */
    {'k', 3, IN(0x06) | IN(0x0A)},                                  /* CustomAttributeType */
    {'h', 1, IN(0x04) | IN(0x08)},                                  /* HasFieldMarshal */
    {'y', 2, IN(0x02) | IN(0x06) | IN(0x20)},                       /* HasDeclSecurity */
    {'s', 1, IN(0x14) | IN(0x17)},                                  /* HasSemantics */
    {'o', 1, IN(0x06) | IN(0x0A)},                                  /* MethodDefOrRef */
    {'w', 1, IN(0x04) | IN(0x06)},                                  /* MemberForwarded */
    {'a', 5,                                                        /* HasCustomAttribute */
     IN(0x00) | IN(0x01) | IN(0x02) | IN(0x04) | IN(0x06) | IN(0x08) | IN(0x09) | IN(0x0A) | IN(0x0E) |
         IN(0x11) | IN(0x14) | IN(0x17) | IN(0x1A) | IN(0x1B) | IN(0x20) | IN(0x23) | IN(0x26) | IN(0x27) |
         IN(0x28) | IN(0x2A) | IN(0x2B) | IN(0x2C)},
};

static size_t column_width(const Image *image, char letter) {
    static const char heaps[] = "SGB";
    if (letter == '2' || letter == '4') return letter - '0';
    const char *heap = strchr(heaps, letter);
    if (heap) return image->wide_heaps >> (heap - heaps) & 1 ? 4 : 2;
    for (size_t r = 0; r < COUNT_OF(references); r++)
        for (int table = 0; references[r].letter == letter && table < TABLE_COUNT; table++)
            if (references[r].tables & IN(table) && image->rows[table] >> (16 - references[r].tag_bits))
                return 4;
    return 2;
}

static uint64_t find_assembly_row(Image *image, uint64_t tables) {
    uint64_t present = number_at(image, tables + 8, 8), at = tables + 24;
    image->wide_heaps = number_at(image, tables + 6, 1);
    for (int table = 0; table < TABLE_COUNT; table++) {
        if (!(present & IN(table))) continue;
        image->rows[table] = number_at(image, at, 4);
        at += 4;
    }
    if (image->wide_heaps & 0x40) at += 4; /* some tools put a word here */
    for (int table = 0; table < ASSEMBLY_TABLE; table++)
        for (const char *column = layouts[table]; *column; column++)
            at += image->rows[table] * column_width(image, *column);
    image->is_broken |= image->rows[ASSEMBLY_TABLE] == 0; /* a module alone */
    return at;
}

const char *assembly_identity(const void *bytes, size_t size, Arena *arena) {
    Image image = {bytes, size};
    uint64_t metadata = find_metadata(&image);
    uint64_t row = find_assembly_row(&image, find_stream(&image, metadata, "#~", "#-"));
    uint64_t strings = find_stream(&image, metadata, "#Strings", "#Strings");
    const char *name = text_at(
        &image, strings + number_at(&image, row + 16 + column_width(&image, 'B'), column_width(&image, 'S')));
    unsigned version[4];
    for (size_t i = 0; i < 4; i++) version[i] = number_at(&image, row + 4 + 2 * i, 2);
    if (image.is_broken || !*name || strpbrk(name, "/\\")) return NULL;
    return arena_printf(arena, "%s, Version=%u.%u.%u.%u", name, version[0], version[1], version[2],
                        version[3]);
}
