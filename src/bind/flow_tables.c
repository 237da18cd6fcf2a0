#include "bind/flow_tables.h"

#include <strings.h>

#include "bind/flow_input.h"
#include "bind/flow_sinks.h"
#include "bind/observer.h"
#include "bind/sql_query.h"
#include "bind/suggestion.h"
#include "column/name_index.h"

enum { INPUT_INDEX, FIRST_REFERENCE }; /* in Binder.variables */
enum { LISTED_NAMES = 8 };

typedef struct FlowState {
    NameIndex tables, sinks; /* in step with Binder.variables, and with the flow's sinks */
    Expr *time;              /* of the input's rows */
    size_t use_count;
    SinkUse *uses;
} FlowState;

static Variable *add_table(Binder *binder, Variable table) {
    name_index_add(&binder->flow->tables, table.name.text, binder->arena);
    ARENA_PUSH(binder->arena, binder->variables, binder->variable_count,
               (Variable *)arena_copy(binder->arena, &table, sizeof table));
    return binder->variables[binder->variable_count - 1];
}

/* A table of files: a reference table, or with none the input. */
typedef struct FileTable {
    Binder *binder;
    const FlowReference *reference;
    SourcePos pos;
} FileTable;

static Status bind_file_table(const void *context, Rel **rel) {
    const FileTable *table = context;
    Binder *binder = table->binder;
    if (table->reference) return bind_flow_reference(binder, table->reference, table->pos, rel);
    const FlowInput *input = &binder->options->flow->input;
    FlowRows rows = {0};
    TRY(bind_flow_input(binder, input->path, input->timestamp_column, 0, &rows));
    binder->flow->time = rows.time;
    *rel = rows.rel;
    return STATUS_OK;
}

static Status read_file_table(FileTable table, Rel **rel) {
    Binder *binder = table.binder;
    Observer *observer = binder->options->observer;
    if (!observer) return bind_file_table(&table, rel);
    const char *key = arena_printf(binder->arena, "%s %s", table.reference ? table.reference->name : "",
                                   binder->options->flow->text);
    return observer->sample(observer, binder, key, bind_file_table, &table, table.pos, rel);
}

Status start_flow(Binder *binder) {
    const Flow *flow = binder->options->flow;
    binder->flow = ARENA_NEW(binder->arena, FlowState, 1);
    binder->plan->surroundings ^= lookup_hash_text(flow->text);
    binder->typing.now = flow->has_batch_time
                             ? flow->batch_time
                             : binder->typing.now - binder->typing.now % TICKS_PER_MICROSECOND;
    Rel *input = NULL;
    Status status = read_file_table((FileTable){binder}, &input);
    add_table(binder, (Variable){{FLOW_INPUT}, status.error ? NULL : input, .has_failed = status.error});
    for (size_t i = 0; i < flow->reference_count; i++)
        add_table(binder, (Variable){{flow->references[i].name}});
    for (size_t i = 0; i < flow->sink_count; i++)
        name_index_add(&binder->flow->sinks, flow->sinks[i].name, binder->arena);
    return status;
}

/* Offers the nearest of the names, or else lists some. */
static Status offer_names(Binder *binder, const NameIndex *known, const char *wanted, Status failure) {
    Suggestion suggestion = {.wanted = wanted};
    for (size_t i = 0; i < known->count; i++) suggestion_consider(&suggestion, known->names[i]);
    if (suggestion.best || known->count == 0) return suggestion_offer(&suggestion, failure);
    const char *list = known->names[0];
    for (size_t i = 1; i < MIN(known->count, LISTED_NAMES); i++)
        list = arena_printf(binder->arena, "%s, %s", list, known->names[i]);
    return status_hint(failure, "known here: %s%s", list, known->count > LISTED_NAMES ? ", and others" : "");
}

static Status check_not_of_stream(Name name) {
    static const char *const tables[] = {"DataXRawInput", FLOW_INPUT "_Batch", FLOW_INPUT "_Window"};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (strcasecmp(name.text, tables[i]) == 0)
            return compile_error(name.pos,
                                 "%s belongs to a running stream; aggregate over the whole input, " FLOW_INPUT
                                 ", instead",
                                 tables[i]);
    return STATUS_OK;
}

static Status read_table(Binder *binder, Name name, Rel **rel) {
    const NameIndex *names = &binder->flow->tables;
    size_t index = name_index_find(names, name.text, SIZE_MAX);
    if (index == LOOKUP_END) {
        TRY(check_not_of_stream(name));
        return offer_names(binder, names, name.text,
                           compile_error(name.pos, "no table '%s' is defined before this", name.text));
    }
    Variable *table = binder->variables[index];
    if (table->has_failed)
        return status_as(compile_error(name.pos, "'%s' has an error", name.text), ERROR_CANCELLED);
    if (!table->rowset) {
        const FlowReference *reference = &binder->options->flow->references[index - FIRST_REFERENCE];
        Status status = read_file_table((FileTable){binder, reference, name.pos}, rel);
        table->has_failed = status.error;
        TRY(status);
        table->rowset = *rel;
    }
    *rel = table->rowset;
    return STATUS_OK;
}

Status sql_bind_table(Binder *binder, const Source *source, Rel **rel) {
    const TableSource *table = &source->table;
    if (!table->window_pos) return read_table(binder, table->name, rel);
    TRY(check_not_of_stream(table->name));
    if (strcasecmp(table->name.text, FLOW_INPUT) != 0)
        return compile_error(table->window_pos, "only " FLOW_INPUT " can have a TIMEWINDOW, and '%s' cannot",
                             table->name.text);
    if (!binder->options->flow->input.timestamp_column)
        return compile_error(table->window_pos, "TIMEWINDOW needs a timestampColumn in the input of '%s'",
                             binder->options->flow->file);
    TRY(read_table(binder, table->name, rel));
    if (binder->options->observer) return STATUS_OK; /* it changes no column */
    return bind_time_window(binder, table, *rel, binder->flow->time, rel);
}

static Node *text_node(Binder *binder, SourcePos pos, const char *text) {
    Node node = {NODE_LITERAL, pos, .text = "", .literal = {TYPE_STRING, text_value(binder, text)}};
    return arena_copy(binder->arena, &node, sizeof node);
}

static Node *call_node(Binder *binder, SourcePos pos, const char *function, Node **arguments,
                       uint32_t count) {
    Node node = {NODE_FUNCTION, pos, .child_count = count, .text = function};
    node.children = arena_copy(binder->arena, arguments, count * sizeof(Node *));
    return arena_copy(binder->arena, &node, sizeof node);
}

/* The SELECT DISTINCT that a CreateMetric stands for. */
static const Query *metric_query(Binder *binder, const Statement *statement) {
    Query *query = arena_copy(binder->arena, statement->query, sizeof(Query));
    SourcePos pos = query->pos;
    Node *now[] = {text_node(binder, pos, "second"), call_node(binder, pos, "current_timestamp", NULL, 0)};
    SelectItem items[] = {
        {pos, call_node(binder, pos, "date_trunc", now, COUNT_OF(now)), {"EventTime", pos}},
        {pos, text_node(binder, pos, statement->variable.text), {"MetricName", pos}},
        {pos, query->select.items[0].value, {"Metric", pos}},
        {pos, text_node(binder, pos, binder->options->flow->name), {"Product", pos}},
        {pos, text_node(binder, pos, ""), {"Pivot1", pos}},
    };
    query->select.distinct = true;
    query->select.item_count = COUNT_OF(items);
    query->select.items = arena_copy(binder->arena, items, sizeof items);
    return query;
}

static Status name_is_taken(const Binder *binder, Name name, size_t index) {
    SourcePos earlier = binder->variables[index]->name.pos;
    if (!earlier)
        return compile_error(name.pos, "'%s' is already the name of %s", name.text,
                             index == INPUT_INDEX ? "the input" : "a reference table");
    return compile_error(name.pos, "the table '%s' is already defined, at line %u", name.text,
                         script_locate(binder->script, earlier).line);
}

/* A table whose statement has an error still gets its name, so that its readers report nothing more. */
static Status define_table(Binder *binder, const Statement *statement) {
    Variable table = {statement->variable, .has_failed = true};
    if (!table.name.text) return STATUS_OK;
    size_t earlier = name_index_find(&binder->flow->tables, table.name.text, SIZE_MAX);
    Status status = STATUS_OK;
    if (statement->kind != STATEMENT_LOST) {
        if (earlier != LOOKUP_END && !binder->variables[earlier]->has_failed)
            return name_is_taken(binder, table.name, earlier);
        status = bind_query(
            binder, statement->kind == STATEMENT_METRIC ? metric_query(binder, statement) : statement->query,
            &table.rowset);
        table.has_failed = status.error;
    }
    if (table.has_failed) table.rowset = NULL;
    add_table(binder, table);
    return status;
}

static Status find_sink(Binder *binder, const Node *name, const FlowSink **sink) {
    const Flow *flow = binder->options->flow;
    size_t index = name_index_find(&binder->flow->sinks, name->text, SIZE_MAX);
    if (index == LOOKUP_END)
        return offer_names(binder, &binder->flow->sinks, name->text,
                           compile_error(name->pos, "'%s' declares no sink '%s'", flow->file, name->text));
    *sink = &flow->sinks[index];
    return STATUS_OK;
}

static Status bind_delivery(Binder *binder, const Delivery *delivery) {
    for (size_t t = 0; t < delivery->tables.count; t++) {
        SinkUse use = {.table = name_of(delivery->tables.items[t])};
        TRY(read_table(binder, use.table, &use.rows));
        for (size_t s = 0; s < delivery->sinks.count; s++) {
            TRY(find_sink(binder, delivery->sinks.items[s], &use.sink));
            ARENA_PUSH(binder->arena, binder->flow->uses, binder->flow->use_count, use);
        }
    }
    return STATUS_OK;
}

Status bind_flow_statement(Binder *binder, const Statement *statement) {
    return statement->kind == STATEMENT_DELIVER ? bind_delivery(binder, &statement->delivery)
                                                : define_table(binder, statement);
}

Status finish_flow(Binder *binder) { return bind_sinks(binder, binder->flow->uses, binder->flow->use_count); }
