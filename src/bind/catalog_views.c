/* The views of the schema usql: rows of VALUES, from the catalog as it was before the script. */
#include "bind/suggestion.h"
#include "bind/tables.h"
#include "catalog/catalog.h"
#include "column/shape.h"

typedef struct Listing {
    Binder *binder;
    size_t cell_count;
    Value *cells;
    size_t type_count; /* the generic types that usql.types has listed */
    Type *types;
} Listing;

static void add_cells(Listing *listing, const Value *cells, size_t count) {
    for (size_t i = 0; i < count; i++)
        ARENA_PUSH(listing->binder->arena, listing->cells, listing->cell_count, cells[i]);
}
#define ADD(listing, ...) \
    add_cells(listing, (Value[]){__VA_ARGS__}, sizeof((Value[]){__VA_ARGS__}) / sizeof(Value))

static const Value null = {.is_null = true};
enum { INDEX_ID = 1, CLUSTERED = 1 };

static Value number(int64_t value) { return (Value){.i64 = value}; }
static Value date(int64_t ticks) { return ticks ? (Value){.u64 = datetime_make(ticks, KIND_UTC)} : null; }
static Value text(const Listing *listing, const char *value) {
    return value ? text_value(listing->binder, value) : null;
}

static Value guid_of(const Listing *listing, uint64_t id) {
    uint64_t words[2] = {id ? lookup_hash(&id, sizeof id) : 0, __builtin_bswap64(id)};
    return (Value){.str = str_keep(str_view((const char *)words, sizeof words), listing->binder->arena)};
}

static Value guid(const Listing *listing, const CatalogEntry *entry) { return guid_of(listing, entry->id); }

static const char *qualified_name(Arena *arena, Type type) {
    const char *name = type_table[type.id].system_name;
    if (type.id == TYPE_ARRAY)
        return arena_printf(arena, "Microsoft.Analytics.Types.Sql.%s<%s>", name,
                            qualified_name(arena, type_part(type, 0)));
    if (type.id == TYPE_MAP)
        return arena_printf(arena, "Microsoft.Analytics.Types.Sql.%s<%s,%s>", name,
                            qualified_name(arena, type_part(type, 0)),
                            qualified_name(arena, type_part(type, 1)));
    return arena_printf(arena, "System.%s%s", name, type.nullable && !type_is_reference(type.id) ? "?" : "");
}

static Value type_guid(const Listing *listing, Type type) {
    return guid_of(listing, lookup_hash_text(qualified_name(listing->binder->arena, type)));
}

static Value column_number(const CatalogEntry *table, uint32_t id) {
    return number((int64_t)catalog_column_by_id(table->table, id) + 1);
}

static void list_database(Listing *listing, const CatalogEntry *entry) {
    ADD(listing, guid(listing, entry), text(listing, entry->name), date(entry->created));
}

static void list_schema(Listing *listing, const CatalogEntry *entry) {
    ADD(listing, guid(listing, entry), text(listing, entry->name), guid(listing, entry->parent));
}

static void list_object(Listing *listing, const CatalogEntry *entry) {
    static const char *const names[CATALOG_KIND_COUNT][2] = {
        [CATALOG_TABLE] = {"U", "USER_TABLE"},
        [CATALOG_VIEW] = {"V", "VIEW"},
        [CATALOG_FUNCTION] = {"TF", "TABLE_VALUED_FUNCTION"},
        [CATALOG_TYPE] = {"TT", "TABLE_TYPE"}};
    ADD(listing, guid(listing, entry), text(listing, entry->name), guid(listing, entry->parent),
        text(listing, names[entry->kind][0]), text(listing, names[entry->kind][1]), date(entry->created),
        date(entry->modified));
}

static void list_table(Listing *listing, const CatalogEntry *entry) {
    list_object(listing, entry);
    ADD(listing, number(false), null);
}

static void list_code(Listing *listing, const CatalogEntry *entry) {
    list_object(listing, entry);
    ADD(listing, number(true), text(listing, entry->text));
}

static int byte_length(TypeId id) {
    if (id == TYPE_DECIMAL || id == TYPE_GUID) return 16;
    if (type_is_reference(id)) return -1;
    return id == TYPE_BOOL ? 1 : id == TYPE_DATETIME ? 8 : type_table[id].bits / 8;
}

static void list_columns(Listing *listing, const CatalogEntry *entry) {
    for (size_t i = 0; i < entry->table->column_count; i++) {
        const CatalogColumn *column = &entry->table->columns[i];
        ADD(listing, text(listing, column->name), guid(listing, entry), number((int64_t)i + 1),
            type_guid(listing, column->type), number(byte_length(column->type.id)));
    }
}

static void list_type(Listing *listing, Type type) {
    static const uint8_t digits[TYPE_COUNT] = {
        [TYPE_SBYTE] = 3, [TYPE_BYTE] = 3,    [TYPE_SHORT] = 5,   [TYPE_USHORT] = 5,
        [TYPE_INT] = 10,  [TYPE_UINT] = 10,   [TYPE_LONG] = 19,   [TYPE_ULONG] = 20,
        [TYPE_FLOAT] = 7, [TYPE_DOUBLE] = 15, [TYPE_DECIMAL] = 29};
    bool is_complex = !type_is_comparable(type.id), is_real = type_is_real(type.id);
    ADD(listing, type_guid(listing, type), text(listing, type_name(type).text),
        text(listing, is_complex ? "SQL" : "C#"), text(listing, qualified_name(listing->binder->arena, type)),
        guid_of(listing, 0), number(type.nullable && !type_is_reference(type.id)), number(false),
        number(false), number(false), number(is_complex), number(digits[type.id]),
        number(type.id == TYPE_DECIMAL ? 28 : 0), number(type.nullable), number(!is_real),
        number(!is_complex), number(!is_complex), number(is_real || type.id == TYPE_DECIMAL));
}

static void list_scalar_types(Listing *listing) {
    for (TypeId id = TYPE_BOOL; type_is_comparable(id); id++) {
        list_type(listing, type_of(id));
        if (!type_is_reference(id)) list_type(listing, type_nullable(type_of(id)));
    }
}

/* Arrays and maps are without number, so only those that columns have are listed. */
static void list_own_types(Listing *listing, const CatalogEntry *entry) {
    for (size_t i = 0; i < entry->table->column_count; i++) {
        Type type = entry->table->columns[i].type;
        bool is_listed = type_is_comparable(type.id);
        for (size_t j = 0; j < listing->type_count && !is_listed; j++)
            is_listed = type_equal(type, listing->types[j]);
        if (is_listed) continue;
        ARENA_PUSH(listing->binder->arena, listing->types, listing->type_count, type);
        list_type(listing, type);
    }
    if (entry->kind != CATALOG_TYPE) return;
    Value no = number(false), yes = number(true);
    ADD(listing, guid(listing, entry), text(listing, entry->name), text(listing, "U-SQL"),
        text(listing, catalog_full_name(listing->binder->catalog, entry)), guid(listing, entry->parent), no,
        yes, no, yes, no, number(0), number(0), no, no, no, no, no);
}

static void list_index(Listing *listing, const CatalogEntry *entry) {
    if (entry->table->index_name)
        ADD(listing, text(listing, entry->table->index_name), guid(listing, entry), number(INDEX_ID),
            number(CLUSTERED), text(listing, "CLUSTERED"));
}

/* The cells with which the rows of all three lists of keys begin. */
static void list_key(Listing *listing, const CatalogEntry *entry, CatalogKeys keys, size_t key) {
    ADD(listing, guid(listing, entry), number(INDEX_ID), number((int64_t)key + 1),
        column_number(entry, keys.keys[key].column_id));
}

static void list_index_columns(Listing *listing, const CatalogEntry *entry) {
    CatalogKeys keys = entry->table->index;
    for (size_t i = 0; i < keys.count; i++) {
        list_key(listing, entry, keys, i);
        ADD(listing, number((int64_t)i + 1), number(keys.keys[i].descending), number(false));
    }
}

static void list_distribution(Listing *listing, const CatalogEntry *entry) {
    static const int codes[] = {
        [CATALOG_HASH] = 2, [CATALOG_RANGE] = 5, [CATALOG_ROUND_ROBIN] = 6, [CATALOG_DIRECT_HASH] = 17};
    const CatalogTable *table = entry->table;
    if (table->index_name)
        ADD(listing, guid(listing, entry), number(INDEX_ID), number(codes[table->scheme]),
            text(listing, catalog_scheme_name(table->scheme)), number(table->bucket_count));
}

static void list_distribution_columns(Listing *listing, const CatalogEntry *entry) {
    CatalogKeys keys = entry->table->distribution;
    for (size_t i = 0; i < keys.count; i++) {
        list_key(listing, entry, keys, i);
        ADD(listing, number(keys.keys[i].descending));
    }
}

static void list_partition(Listing *listing, const CatalogEntry *entry) {
    ADD(listing, guid(listing, entry), guid(listing, entry->parent), number(INDEX_ID));
}

static void list_partition_parameters(Listing *listing, const CatalogEntry *entry) {
    for (size_t i = 0; i < entry->table->partitioning.count; i++)
        list_key(listing, entry, entry->table->partitioning, i);
}

static void list_partition_values(Listing *listing, const CatalogEntry *entry) {
    const CatalogTable *table = entry->parent->table;
    for (size_t i = 0; i < table->partitioning.count; i++) {
        TypeId type =
            table->columns[catalog_column_by_id(table, table->partitioning.keys[i].column_id)].type.id;
        Value value = entry->values[i];
        ADD(listing, guid(listing, entry), number((int64_t)i + 1),
            type == TYPE_STRING ? value
                                : text(listing, catalog_value_text(type, value, listing->binder->arena)));
    }
}

static void list_statistics(Listing *listing, const CatalogEntry *entry) {
    ADD(listing, guid(listing, entry->parent), text(listing, entry->name), guid(listing, entry),
        date(entry->created), date(entry->modified), number(0));
}

static void list_statistics_column(Listing *listing, const CatalogEntry *entry) {
    ADD(listing, guid(listing, entry->parent), guid(listing, entry), number(1),
        column_number(entry->parent, entry->column_id));
}

typedef struct CatalogView {
    const char *name;
    unsigned kinds; /* of the entries that it lists */
    void (*list)(Listing *listing, const CatalogEntry *entry);
    const char *columns; /* "TYPE NAME NAME, TYPE NAME" */
} CatalogView;

#define OF(kind) (1U << CATALOG_##kind)
#define OBJECT_COLUMNS                                                                                     \
    "Guid object_id_guid, string name, Guid schema_id_guid, string type type_desc, DateTime? create_date " \
    "modify_date"

static const CatalogView views[] = {
    {"databases", OF(DATABASE), list_database, "Guid database_id_guid, string name, DateTime? create_date"},
    {"schemas", OF(SCHEMA), list_schema, "Guid schema_id_guid, string name, Guid database_id_guid"},
    {"objects", OF(TABLE) | OF(VIEW) | OF(FUNCTION) | OF(TYPE), list_object, OBJECT_COLUMNS},
    {"tables", OF(TABLE), list_table, OBJECT_COLUMNS ", bool is_external, Guid? data_source_id_guid"},
    {"views", OF(VIEW), list_code, OBJECT_COLUMNS ", bool is_schema_inferred, string definition"},
    {"functions", OF(FUNCTION), list_code, OBJECT_COLUMNS ", bool is_user_defined, string definition"},
    {"columns", OF(TABLE) | OF(TYPE), list_columns,
     "string name, Guid object_id_guid, int column_id, Guid type_id_guid, int? max_length"},
    {"types", OF(TABLE) | OF(TYPE), list_own_types,
     "Guid type_id_guid, string name type_family qualified_name, Guid schema_id_guid, "
     "bool is_explicit_nullable is_user_defined is_assembly_type is_table_type is_complex, int precision "
     "scale, "
     "bool is_nullable is_precise is_foldable is_comparable is_real_number"},
    {"indexes", OF(TABLE), list_index,
     "string name, Guid object_id_guid, int index_id type, string type_desc"},
    {"index_columns", OF(TABLE), list_index_columns,
     "Guid object_id_guid, int index_id index_column_id column_id key_ordinal, "
     "bool is_descending_key is_included_column"},
    {"distributions", OF(TABLE), list_distribution,
     "Guid object_id_guid, int? index_id, int distribution_type, string distribution_type_desc, "
     "int distribution_count"},
    {"distribution_columns", OF(TABLE), list_distribution_columns,
     "Guid object_id_guid, int? index_id, int distribution_column_id column_id, bool is_descending_key"},
    {"partitions", OF(PARTITION), list_partition, "Guid partition_id_guid object_id_guid, int index_id"},
    {"partition_parameters", OF(TABLE), list_partition_parameters,
     "Guid object_id_guid, int index_id parameter_id column_id"},
    {"partition_range_values", OF(PARTITION), list_partition_values,
     "Guid partition_id_guid, int parameter_id, string value"},
    {"stats", OF(STATISTICS), list_statistics,
     "Guid object_id_guid, string name, Guid stats_id_guid, DateTime? create_date update_date, long "
     "stat_data_byte"},
    {"stats_columns", OF(STATISTICS), list_statistics_column,
     "Guid object_id_guid stats_id_guid, int stats_column_id column_id"},
};

static void declare_columns(Arena *arena, const char *columns, Rel *rel) {
    char *rest = arena_string(arena, columns);
    for (char *group, *state; (group = strsep(&rest, ","));) {
        bool is_nullable = strchr(group, '?');
        TypeId id = TYPE_NONE;
        typing_find_type(strtok_r(group, " ?", &state), &id);
        for (const char *name; (name = strtok_r(NULL, " ?", &state));)
            ARENA_PUSH(arena, rel->columns, rel->column_count,
                       (Column){name, is_nullable ? type_nullable(type_of(id)) : type_of(id)});
    }
}

static unsigned kinds_inside(CatalogKind kind) {
    if (kind == CATALOG_TABLE) return OF(PARTITION) | OF(STATISTICS);
    return kind == CATALOG_SCHEMA ? kinds_inside(CATALOG_TABLE) | ~(OF(TABLE) - 1) : 0;
}

/* Of the kinds that the parent holds itself, goes into those that the view lists or that lead to such. */
static Status walk(Listing *listing, const CatalogView *view, CatalogEntry *parent, unsigned kinds) {
    for (CatalogKind kind = 0; kind < CATALOG_KIND_COUNT; kind++) {
        if (!(kinds >> kind & 1) || !(view->kinds & (1U << kind | kinds_inside(kind)))) continue;
        CatalogList list;
        TRY(catalog_list_stored(listing->binder->catalog, parent, kind, &list));
        for (size_t i = 0; i < list.count; i++) {
            if (view->kinds >> kind & 1) view->list(listing, list.entries[i]);
            TRY(walk(listing, view, list.entries[i],
                     kind == CATALOG_SCHEMA ? ~(OF(TABLE) - 1) : kinds_inside(kind)));
        }
    }
    return STATUS_OK;
}

static Status fill_view(Listing *listing, const CatalogView *view, const char *database) {
    Catalog *catalog = listing->binder->catalog;
    CatalogEntry *present;
    TRY(catalog_get(catalog, NULL, CATALOG_DATABASE, database, &present));
    if (view->list == list_database) return walk(listing, view, NULL, OF(DATABASE));
    if (view->list == list_own_types) list_scalar_types(listing);
    CatalogList stored;
    TRY(catalog_list_stored(catalog, NULL, CATALOG_DATABASE, &stored));
    for (size_t i = 0; i < stored.count; i++)
        if (strcmp(stored.entries[i]->name, database) == 0)
            TRY(walk(listing, view, stored.entries[i], OF(SCHEMA)));
    return STATUS_OK;
}

const char *catalog_view_name(size_t index) { return index < COUNT_OF(views) ? views[index].name : NULL; }

Status bind_catalog_view(Binder *binder, const FullName *name, Rel **rel) {
    Suggestion suggestion = {.wanted = name->name};
    for (const CatalogView *view = views; view < views + COUNT_OF(views); view++) {
        suggestion_consider(&suggestion, view->name);
        if (strcmp(view->name, name->name) != 0) continue;
        Listing listing = {binder};
        TRY(status_at(fill_view(&listing, view, name->database), name->pos));
        *rel = add_rel(binder, REL_VALUES, name->pos, NULL, 0);
        declare_columns(binder->arena, view->columns, *rel);
        (*rel)->values = (ValuesRel){listing.cell_count / (*rel)->column_count,
                                     listing.cells ? listing.cells : ARENA_NEW(binder->arena, Value, 1)};
        return STATUS_OK;
    }
    return suggestion_offer(&suggestion,
                            compile_error(name->pos, "there is no catalog view usql.%s", name->name));
}
