/* The statements on tables: their DDL, and INSERT. */
#include "syntax/parse_catalog.h"

#define SCHEME_WORDS " HASH RANGE DIRECT ROUND "
#define PARTITION_WORDS " PARTITIONED PARTITION "
#define DISTRIBUTION_WORDS " DISTRIBUTED DISTRIBUTE CLUSTERED CLUSTER "

/* keys := '(' name [ASC | DESC] {',' name [ASC | DESC]} ')' */
static Status parse_keys(Parser *parser, bool is_ordered, KeyNames *keys) {
    TRY(expect(parser, "("));
    do {
        KeyName key;
        TRY(parse_name(parser, "a column's name", &key.name));
        key.descending = at(parser, "DESC");
        if (is_ordered) take_any(parser, " ASC DESC ");
        ARENA_PUSH(parser->arena, keys->items, keys->count, key);
    } while (take(parser, ","));
    return expect(parser, ")");
}

/* scheme := (HASH keys | RANGE keys | DIRECT HASH keys | ROUND ROBIN) [INTO count] */
static Status parse_scheme(Parser *parser, IndexClause *index) {
    index->scheme_pos = here(parser);
    if (take(parser, "ROUND")) {
        index->scheme = WRITTEN_ROUND_ROBIN;
        TRY(expect(parser, "ROBIN"));
    } else {
        index->scheme = take(parser, "DIRECT") ? WRITTEN_DIRECT_HASH : WRITTEN_HASH;
        if (index->scheme == WRITTEN_HASH && take(parser, "RANGE"))
            index->scheme = WRITTEN_RANGE;
        else if (!take(parser, "HASH"))
            return expected(parser, "HASH, RANGE, DIRECT HASH or ROUND ROBIN");
        TRY(parse_keys(parser, index->scheme == WRITTEN_RANGE, &index->scheme_keys));
    }
    if (index->scheme == WRITTEN_DIRECT_HASH && index->scheme_keys.count > 1)
        return compile_error(index->scheme_pos, "DIRECT HASH takes one column");
    return take(parser, "INTO") ? parse_unary(parser, &index->bucket_count) : STATUS_OK;
}

/* layout := [PARTITIONED [BY] [BUCKETS] keys] DISTRIBUTED [BY] scheme
 * Older scripts have other words for DISTRIBUTED, PARTITIONED among them, or none after the keys. */
static Status parse_layout(Parser *parser, IndexClause *index) {
    if (!token_is_among(&parser->token, PARTITION_WORDS DISTRIBUTION_WORDS)) return STATUS_OK;
    if (index->scheme_pos) return compile_error(here(parser), "this table has a layout already");
    if (take_any(parser, PARTITION_WORDS)) {
        take(parser, "BY");
        if (take(parser, "BUCKETS") || at(parser, "("))
            TRY(parse_keys(parser, false, &index->partition_keys));
    }
    if (take_any(parser, PARTITION_WORDS DISTRIBUTION_WORDS))
        take(parser, "BY");
    else if (!token_is_among(&parser->token, SCHEME_WORDS))
        return expected(parser, "DISTRIBUTED BY");
    return parse_scheme(parser, index);
}

static Status check_layout(const IndexClause *index) {
    if (index->name.text && !index->scheme_pos)
        return status_hint(
            compile_error(index->name.pos, "the index %s needs a distribution", index->name.text),
            "add DISTRIBUTED BY HASH (column), or DISTRIBUTED BY ROUND ROBIN");
    if (index->name.text || !index->scheme_pos) return STATUS_OK;
    return status_hint(compile_error(index->scheme_pos, "a table with a distribution needs an index"),
                       "add INDEX name CLUSTERED (column) after its columns");
}

/* index := INDEX name CLUSTERED keys [layout] */
static Status parse_index(Parser *parser, IndexClause *index) {
    if (index->name.text) return compile_error(here(parser), "a table can have only one index");
    advance(parser);
    TRY(parse_name(parser, "the index's name", &index->name));
    TRY(expect(parser, "CLUSTERED"));
    TRY(parse_keys(parser, true, &index->keys));
    return parse_layout(parser, index);
}

static Status parse_table_query(Parser *parser, TableStatement *table) {
    if (table->columns.count)
        return compile_error(table->columns.items->name.pos,
                             "CREATE TABLE ... AS takes its columns from the query, and lists none");
    if (table->index.partition_keys.count)
        return status_hint(compile_error(table->index.partition_keys.items->name.pos,
                                         "CREATE TABLE ... AS cannot have PARTITIONED BY"),
                           "create the table, add its partitions, and INSERT the rows");
    table->first_read = parser->tree->read_count;
    TRY(parse_query(parser, &table->query));
    table->end_read = parser->tree->read_count;
    return STATUS_OK;
}

/* create-table := '(' (columns | index) {',' (columns | index)} ')' [layout] [AS query] */
static Status parse_create_table(Parser *parser, TableStatement *table) {
    if (at(parser, "AS"))
        return status_hint(compile_error(here(parser), "CREATE TABLE ... AS needs an index"),
                           "before AS, write (INDEX name CLUSTERED (column) DISTRIBUTED BY HASH (column))");
    TRY(expect(parser, "("));
    do
        TRY(at(parser, "INDEX") ? parse_index(parser, &table->index)
                                : parse_column_list(parser, true, &table->columns));
    while (take(parser, ","));
    TRY(expect(parser, ")"));
    TRY(parse_layout(parser, &table->index));
    TRY(check_layout(&table->index));
    if (take(parser, "AS")) return parse_table_query(parser, table);
    return table->columns.count ? STATUS_OK
                                : expected(parser, "AS and a query, as the table lists no columns");
}

/* label := PARTITION '(' expressions ')' */
static Status parse_label(Parser *parser, Label *label) {
    *label = (Label){here(parser)};
    TRY(expect(parser, "PARTITION"));
    TRY(expect(parser, "("));
    TRY(parse_expressions(parser, &label->values));
    return expect(parser, ")");
}

static Status parse_labels(Parser *parser, TableStatement *table) {
    do {
        Label label;
        TRY(parse_label(parser, &label));
        ARENA_PUSH(parser->arena, table->labels, table->label_count, label);
    } while (take(parser, ","));
    return STATUS_OK;
}

/* alteration := REBUILD | (ADD | DROP) (COLUMN columns | guard label {',' label}) */
static Status parse_alteration(Parser *parser, TableStatement *table) {
    table->action = TABLE_REBUILD;
    if (take(parser, "REBUILD")) return STATUS_OK;
    bool adds = at(parser, "ADD");
    if (!take_any(parser, " ADD DROP ")) return expected(parser, "ADD, DROP or REBUILD");
    if (take(parser, "COLUMN")) {
        table->action = adds ? TABLE_ADD_COLUMNS : TABLE_DROP_COLUMNS;
        return parse_column_list(parser, adds, &table->columns);
    }
    table->action = adds ? TABLE_ADD_PARTITIONS : TABLE_DROP_PARTITIONS;
    TRY(parse_guard(parser, adds, &table->is_guarded));
    return at(parser, "PARTITION") ? parse_labels(parser, table) : expected(parser, "COLUMN or PARTITION");
}

/* (CREATE | DROP) TABLE guard name ... | ALTER TABLE name alteration | TRUNCATE TABLE name [labels] */
static Status parse_on_table(Parser *parser, const Token *verb, TableStatement *table) {
    bool creates = token_is(verb, "CREATE");
    TRY(expect(parser, "TABLE"));
    if (creates || token_is(verb, "DROP")) TRY(parse_guard(parser, creates, &table->is_guarded));
    TRY(parse_object_name(parser, "a table's name", &table->table));
    if (token_is(verb, "ALTER")) return parse_alteration(parser, table);
    table->action = creates ? TABLE_CREATE : token_is(verb, "DROP") ? TABLE_DROP : TABLE_TRUNCATE;
    if (creates) return parse_create_table(parser, table);
    return table->action == TABLE_TRUNCATE && at(parser, "PARTITION") ? parse_labels(parser, table)
                                                                      : STATUS_OK;
}

/* part := name ON object-name */
static Status parse_part_name(Parser *parser, Name *name, TableStatement *table) {
    TRY(parse_name(parser, "a name", name));
    TRY(expect(parser, "ON"));
    return parse_object_name(parser, "a table's name", &table->table);
}

/* CREATE CLUSTERED INDEX part keys layout | DROP INDEX guard part */
static Status parse_on_index(Parser *parser, bool creates, TableStatement *table) {
    table->action = creates ? TABLE_CREATE_INDEX : TABLE_DROP_INDEX;
    if (creates && !take(parser, "CLUSTERED"))
        return compile_error(here(parser), "every index is clustered; write CREATE CLUSTERED INDEX");
    TRY(expect(parser, "INDEX"));
    if (!creates) TRY(parse_guard(parser, false, &table->is_guarded));
    TRY(parse_part_name(parser, &table->index.name, table));
    if (!creates) return STATUS_OK;
    TRY(parse_keys(parser, true, &table->index.keys));
    TRY(parse_layout(parser, &table->index));
    return check_layout(&table->index);
}

/* CREATE STATISTICS guard part '(' name ')' WITH FULLSCAN
 * UPDATE STATISTICS guard part WITH INCREMENTAL '=' (ON | OFF)
 * DROP STATISTICS guard part */
static Status parse_on_statistics(Parser *parser, const Token *verb, TableStatement *table) {
    bool creates = token_is(verb, "CREATE");
    TRY(parse_guard(parser, creates, &table->is_guarded));
    TRY(parse_part_name(parser, &table->statistics, table));
    table->action = TABLE_DROP_STATISTICS;
    if (token_is(verb, "DROP")) return STATUS_OK;
    table->action = creates ? TABLE_CREATE_STATISTICS : TABLE_UPDATE_STATISTICS;
    if (creates) {
        TRY(expect(parser, "("));
        TRY(parse_column_list(parser, false, &table->columns));
        if (table->columns.count > 1)
            return compile_error(table->columns.items[1].name.pos, "statistics are on one column");
        TRY(expect(parser, ")"));
    }
    if (!take(parser, "WITH")) return expected(parser, creates ? "WITH FULLSCAN" : "WITH INCREMENTAL");
    if (creates) return expect(parser, "FULLSCAN");
    TRY(expect(parser, "INCREMENTAL"));
    TRY(expect(parser, "="));
    table->is_incremental = at(parser, "ON");
    return take_any(parser, " ON OFF ") ? STATUS_OK : expected(parser, "ON or OFF");
}

bool at_table_statement(const Parser *parser) {
    Token noun = token_after(parser, &parser->token);
    if (token_is_among(&parser->token, " CREATE DROP "))
        return token_is_among(&noun, " TABLE INDEX CLUSTERED NONCLUSTERED UNIQUE STATISTICS ");
    if (at(parser, "UPDATE")) return token_is(&noun, "STATISTICS");
    return at(parser, "TRUNCATE") || (at(parser, "ALTER") && token_is(&noun, "TABLE"));
}

Status parse_table_statement(Parser *parser, Statement *statement) {
    TableStatement *table = statement->table = ARENA_NEW(parser->arena, TableStatement, 1);
    Token verb = parser->token;
    statement->kind = STATEMENT_TABLE;
    table->pos = statement->pos;
    advance(parser);
    if (at(parser, "TABLE") || token_is(&verb, "TRUNCATE")) return parse_on_table(parser, &verb, table);
    if (take(parser, "STATISTICS")) return parse_on_statistics(parser, &verb, table);
    return parse_on_index(parser, token_is(&verb, "CREATE"), table);
}

/* target := [label | ON INTEGRITY VIOLATION (IGNORE | MOVE TO label)] */
static Status parse_insert_target(Parser *parser, Insert *insert) {
    if (at(parser, "PARTITION")) {
        insert->target = INSERT_AT_LABEL;
        return parse_label(parser, &insert->label);
    }
    if (!at(parser, "ON")) return STATUS_OK;
    insert->label.pos = take_text(parser).pos;
    TRY(expect(parser, "INTEGRITY"));
    TRY(expect(parser, "VIOLATION"));
    insert->target = INSERT_OR_IGNORE;
    if (take(parser, "IGNORE")) return STATUS_OK;
    insert->target = INSERT_OR_MOVE;
    if (!take(parser, "MOVE")) return expected(parser, "IGNORE or MOVE TO");
    TRY(expect(parser, "TO"));
    return parse_label(parser, &insert->label);
}

/* insert := INSERT [INTO] object-name ['(' columns ')'] target (VALUES values | query) */
Status parse_insert(Parser *parser, Statement *statement) {
    Insert *insert = statement->insert = ARENA_NEW(parser->arena, Insert, 1);
    statement->kind = STATEMENT_INSERT;
    insert->pos = take_text(parser).pos;
    take(parser, "INTO");
    TRY(parse_object_name(parser, "a table's name", &insert->table));
    Token next = token_after(parser, &parser->token);
    if (!token_is_among(&next, " ( SELECT EXTRACT ") && take(parser, "(")) {
        TRY(parse_column_list(parser, false, &insert->columns));
        TRY(expect(parser, ")"));
    }
    TRY(parse_insert_target(parser, insert));
    if (!take(parser, "VALUES")) return parse_query(parser, &insert->query);
    insert->values = ARENA_NEW(parser->arena, ValuesSource, 1);
    return parse_values(parser, insert->values);
}
