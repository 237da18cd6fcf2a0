#include "formats/parquet_schema.h"

#include "base/memory.h"
#include "column/bytes.h"
#include "column/name_index.h"
#include "column/shape.h"

#define SCHEMA_PURPOSE "the schema of a Parquet file"
enum { DEEPEST = 100 };

static ByteInput trimmed(const char *name) {
    name += strspn(name, " \t");
    ByteInput text = input_of(name, strlen(name));
    while (text.end > text.at && (text.end[-1] == ' ' || text.end[-1] == '\t')) text.end--;
    return text;
}

static uint64_t trimmed_hash(const char *name) {
    ByteInput text = trimmed(name);
    return name_hash(text.at, input_left(&text));
}

static bool match_trimmed(const char *first, const char *second) {
    ByteInput a = trimmed(first), b = trimmed(second);
    return names_compare(a.at, input_left(&a), b.at, input_left(&b)) == 0;
}

static size_t count_matches(const ParquetSchema *schema, const char *name, bool exactly,
                            const SchemaColumn **found) {
    size_t count = 0;
    FOR_EACH_CANDIDATE(c, &schema->by_name, trimmed_hash(name)) {
        const SchemaColumn *column = &schema->columns[c];
        if (exactly ? strcmp(column->name, name) != 0 : !match_trimmed(column->name, name)) continue;
        *found = column;
        count++;
    }
    return count;
}

Status parquet_find_column(const ParquetSchema *schema, const FileColumn *declared, bool exactly,
                           const SchemaColumn **found) {
    *found = NULL;
    size_t count = count_matches(schema, declared->name, exactly, found);
    /* EXTRACT * has the files' own names, which may differ only in case. */
    if (count > 1 && declared->guess != GUESS_NONE)
        count = count_matches(schema, declared->name, true, found);
    return count > 1 ? run_error("the file has %zu columns of this name", count) : STATUS_OK;
}

static Meaning physical_meaning(PhysicalType physical) {
    switch (physical) {
    case PHYSICAL_BOOLEAN: return MEANS_BOOL;
    case PHYSICAL_INT32:
    case PHYSICAL_INT64: return MEANS_INTEGER;
    case PHYSICAL_INT96: return MEANS_TIMESTAMP;
    case PHYSICAL_FLOAT:
    case PHYSICAL_DOUBLE: return MEANS_REAL;
    default: return MEANS_BYTES;
    }
}

static Meaning meaning_if(bool suits, Meaning meaning) { return suits ? meaning : MEANS_UNKNOWN; }

static Meaning meaning_of(const SchemaElement *element, ByteInput exact_type) {
    Meaning plain = physical_meaning(element->physical);
    size_t length = element->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY ? element->length : 0;
    bool is_long = element->physical == PHYSICAL_INT64;
    if (input_is(exact_type, "DateTime")) return meaning_if(is_long, MEANS_EXACT_DATETIME);
    if (input_is(exact_type, "decimal")) return meaning_if(plain == MEANS_BYTES, MEANS_EXACT_DECIMAL);
    if (input_is(exact_type, "string")) return meaning_if(plain == MEANS_BYTES, MEANS_TEXT);
    switch (element->logical) {
    case LOGICAL_STRING:
    case LOGICAL_ENUM:
    case LOGICAL_JSON: return meaning_if(plain == MEANS_BYTES, MEANS_TEXT);
    case LOGICAL_DECIMAL:
        return meaning_if((plain == MEANS_INTEGER || plain == MEANS_BYTES) &&
                              (uint32_t)element->scale <= UINT8_MAX,
                          MEANS_DECIMAL);
    case LOGICAL_DATE: return meaning_if(element->physical == PHYSICAL_INT32, MEANS_DATE);
    case LOGICAL_TIMESTAMP:
        return meaning_if(is_long && element->unit >= UNIT_MILLIS && element->unit <= UNIT_NANOS,
                          MEANS_TIMESTAMP);
    case LOGICAL_TIME:
    case LOGICAL_INTEGER: return meaning_if(plain == MEANS_INTEGER, MEANS_INTEGER);
    case LOGICAL_UUID: return meaning_if(length == GUID_BYTES, MEANS_UUID);
    case LOGICAL_FLOAT16: return meaning_if(length == sizeof(uint16_t), MEANS_REAL);
    case LOGICAL_UNKNOWN: return MEANS_NULL;
    default: return plain;
    }
}

typedef struct Walk {
    const SchemaElement *next, *end;
    ByteInput exact_types; /* of the leaves to come */
    Arena *arena;
    ParquetSchema *schema;
} Walk;

/* What an element has from those above it. */
typedef struct Place {
    const char *name, *lacking;
    const Nest *nest;
    uint8_t depth, definition, repetition;
    bool is_key;
} Place;

static void add_column(Walk *walk, const Place *place, const SchemaLeaf *leaf) {
    ParquetSchema *schema = walk->schema;
    if (place->is_key || !place->name) return;
    schema->columns[schema->column_count++] = (SchemaColumn){place->name, leaf, place->nest, place->lacking};
    lookup_add(walk->arena, &schema->by_name, trimmed_hash(place->name));
}

static Status add_leaf(Walk *walk, const SchemaElement *element, const Place *place) {
    if (element->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY &&
        (element->length == 0 || element->length > INT32_MAX))
        return parquet_damaged("a column of fixed length has no length");
    ByteInput *types = &walk->exact_types;
    const char *comma = memchr(types->at, ',', input_left(types));
    ByteInput exact_type = input_take(types, comma ? (size_t)(comma - types->at) : input_left(types));
    input_take(types, 1);
    size_t index = walk->schema->leaf_count++;
    SchemaLeaf *leaf = &walk->schema->leaves[index];
    *leaf =
        (SchemaLeaf){element, index, meaning_of(element, exact_type), place->definition, place->repetition};
    add_column(walk, place, leaf);
    return STATUS_OK;
}

/* Takes the next element. One that repeats starts a list, which its caller may make a map. */
static Status enter(Walk *walk, Place *place, Nest **nest) {
    if (walk->next == walk->end) return parquet_damaged("its schema is cut short");
    if (++place->depth > DEEPEST) return run_error("a schema more than %d deep is not supported", DEEPEST);
    Repetition repetition = walk->next++->repetition;
    place->definition += repetition != REPETITION_REQUIRED;
    if (repetition != REPETITION_REPEATED) return STATUS_OK;
    place->repetition++;
    place->nest = *nest = arena_copy(walk->arena, &(Nest){place->nest, place->definition}, sizeof(Nest));
    return STATUS_OK;
}

static Status walk_contents(Walk *walk, const SchemaElement *element, Place place);

static Status walk_element(Walk *walk, Place place) {
    const SchemaElement *element = walk->next;
    Nest *nest;
    TRY(enter(walk, &place, &nest));
    return walk_contents(walk, element, place);
}

static Status walk_struct(Walk *walk, const SchemaElement *element, Place place) {
    const char *outer = place.name;
    add_column(walk, &place, NULL);
    for (size_t i = 0; i < element->child_count; i++) {
        ByteInput name = walk->next < walk->end ? walk->next->name : input_of("", 0);
        TRY(memory_ask((outer ? strlen(outer) : 0) + input_left(&name), SCHEMA_PURPOSE));
        place.name = arena_text(walk->arena, name.at, input_left(&name));
        if (outer) place.name = arena_printf(walk->arena, "%s.%s", outer, place.name);
        TRY(walk_element(walk, place));
    }
    return STATUS_OK;
}

/* In the layouts of old writers, the element that repeats is itself the item. */
static bool is_item(const Walk *walk, const SchemaElement *list, const SchemaElement *repeated) {
    if (repeated->child_count != 1 || walk->next == walk->end) return true;
    if (walk->next->repetition == REPETITION_REPEATED || input_is(repeated->name, "array")) return true;
    ByteInput rest = repeated->name, stem = input_take(&rest, input_left(&list->name));
    return input_is(rest, "_tuple") && memcmp(stem.at, list->name.at, input_left(&stem)) == 0;
}

static Status walk_pairs(Walk *walk, Nest *nest, Place place) {
    const SchemaElement *key = walk->next;
    Place key_place = place;
    key_place.is_key = true;
    TRY(walk_element(walk, key_place));
    if (key->is_leaf && key->repetition != REPETITION_REPEATED)
        nest->key = &walk->schema->leaves[walk->schema->leaf_count - 1];
    else
        place.lacking = "a map whose keys are structs, lists or maps";
    return walk_element(walk, place);
}

static Status walk_contents(Walk *walk, const SchemaElement *element, Place place) {
    if (element->is_leaf) return add_leaf(walk, element, &place);
    if (element->logical == LOGICAL_VARIANT) place.lacking = "the type VARIANT";
    bool is_collection = (element->logical == LOGICAL_LIST || element->logical == LOGICAL_MAP) &&
                         element->child_count == 1 && walk->next < walk->end &&
                         walk->next->repetition == REPETITION_REPEATED;
    if (!is_collection) return walk_struct(walk, element, place);
    const SchemaElement *repeated = walk->next;
    Nest *nest = NULL;
    TRY(enter(walk, &place, &nest));
    if (nest && element->logical == LOGICAL_MAP && repeated->child_count == 2)
        return walk_pairs(walk, nest, place);
    return is_item(walk, element, repeated) ? walk_contents(walk, repeated, place)
                                            : walk_element(walk, place);
}

Status parquet_read_schema(const Footer *footer, Arena *arena, ParquetSchema *schema) {
    size_t count = footer->element_count;
    bool is_exact = footer->exact_version.at && footer->exact_types.at;
    if (is_exact && !input_is(footer->exact_version, PARQUET_EXACT_VERSION))
        return run_error("the file has a later version of the exact encoding than this program reads");
    TRY(memory_ask(count * (sizeof(SchemaLeaf) + sizeof(SchemaColumn) + sizeof(ColumnChunk)),
                   SCHEMA_PURPOSE));
    *schema = (ParquetSchema){.leaves = ARENA_ARRAY(arena, SchemaLeaf, count),
                              .columns = ARENA_ARRAY(arena, SchemaColumn, count)};
    Walk walk = {footer->elements + 1, footer->elements + count,
                 is_exact ? footer->exact_types : input_of("", 0), arena, schema};
    TRY(walk_struct(&walk, footer->elements, (Place){0}));
    return walk.next == walk.end ? STATUS_OK : parquet_damaged("its schema has elements outside the root");
}

static TypeId integer_type(int bits, bool is_signed) {
    for (TypeId id = TYPE_SBYTE; id <= TYPE_ULONG; id++)
        if (type_table[id].bits >= bits && type_table[id].is_signed == is_signed) return id;
    return TYPE_DECIMAL;
}

static TypeId leaf_type_id(const SchemaLeaf *leaf) {
    const SchemaElement *element = leaf->element;
    int stored_bits = element->physical == PHYSICAL_INT32 ? 32 : 64;
    switch (leaf->meaning) {
    case MEANS_TEXT: return TYPE_STRING;
    case MEANS_UUID: return TYPE_GUID;
    case MEANS_BOOL: return TYPE_BOOL;
    case MEANS_INTEGER:
        return integer_type(element->bits ? element->bits : stored_bits, !element->is_unsigned);
    case MEANS_REAL: return element->physical == PHYSICAL_DOUBLE ? TYPE_DOUBLE : TYPE_FLOAT;
    case MEANS_DECIMAL:
    case MEANS_EXACT_DECIMAL: return TYPE_DECIMAL;
    case MEANS_DATE:
    case MEANS_TIMESTAMP:
    case MEANS_EXACT_DATETIME: return TYPE_DATETIME;
    case MEANS_NULL: return TYPE_NONE;
    default: return TYPE_BYTES;
    }
}

static Type item_type(const SchemaLeaf *leaf) {
    return type_of(leaf->meaning == MEANS_NULL ? TYPE_STRING : leaf_type_id(leaf));
}

Type parquet_stated_type(const SchemaColumn *column) {
    const Nest *nest = column->nest;
    if (!nest) return type_nullable(type_of(leaf_type_id(column->leaf)));
    Type type = item_type(column->leaf);
    type.nullable |= nest->key || column->leaf->definition > nest->definition;
    for (; nest; nest = nest->outer)
        type = nest->key ? type_generic(TYPE_MAP, (Type[]){item_type(nest->key), type}, 2)
                         : type_holding(TYPE_ARRAY, type);
    return type;
}

static TypeId wider_number(TypeId a, TypeId b) {
    const TypeInfo *x = &type_table[a], *y = &type_table[b];
    if (type_is_integer(a) && type_is_integer(b))
        return integer_type(
            MAX(x->bits + (y->is_signed > x->is_signed), y->bits + (x->is_signed > y->is_signed)),
            x->is_signed || y->is_signed);
    if (type_is_integer(a) && b == TYPE_DECIMAL) return b;
    return x->bits && y->bits ? TYPE_DOUBLE : a;
}

Type parquet_wider_type(Type a, Type b) {
    if (a.id == TYPE_NONE) return b;
    a.nullable |= b.nullable;
    if (a.id != b.id) return (Type){wider_number(a.id, b.id), a.nullable, a.shape};
    Type parts[2];
    size_t count = type_part_count(a);
    for (size_t i = 0; i < count; i++) parts[i] = parquet_wider_type(type_part(a, i), type_part(b, i));
    return count ? type_generic(a.id, parts, count) : a;
}
