#include "lsp/analysis.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "bind/assemblies.h"
#include "bind/context.h"
#include "lsp/samples.h"
#include "lsp/stand_in.h"

/* Salvaging binds a query's parts again, so in nested queries the work doubles at each level. */
enum { MOST_ERRORS = 100, MOST_SALVAGES = 5000 };
enum { STATEMENTS_PER_POLL = 32 };

static void note_error(void *context, const Error *error) {
    Analysis *self = context;
    if (self->repair || is_artefact(error) || self->error_count == MOST_ERRORS) return;
    SourcePos pos = script_own_place(&self->script, error->pos);
    for (size_t i = 0; i < self->error_count; i++)
        if (self->errors[i]->pos == pos) return;
    Error *copy = arena_copy(self->request->arena, error, sizeof *error);
    copy->pos = pos;
    ARENA_PUSH(self->request->arena, self->errors, self->error_count, copy);
}

static void on_column(Observer *observer, const Column *column, SourcePos pos) {
    Analysis *self = (Analysis *)observer;
    ARENA_PUSH(self->request->arena, self->namings, self->naming_count, (Naming){*column, pos});
}

static void on_node(void *context, Binder *binder, const Scope *scope, const Node *node) {
    Analysis *self = context;
    if (!self->repair || self->symbols.count || strcmp(node->text, PROBE) != 0) return;
    self->has_reached_probe = true;
    find_symbols(self, binder, scope, node);
}

static void on_expression(Observer *observer, Binder *binder, const Scope *scope, const Node *node) {
    on_node(observer, binder, scope, node);
}

static bool on_doubt(Observer *observer, Binder *binder, const Node *node, const Error *native) {
    return is_certain_mistake((Analysis *)observer, binder, node, native);
}

static Status on_sample(Observer *observer, Binder *binder, const char *key, Sampler *sample,
                        const void *context, SourcePos pos, Rel **rel) {
    Analysis *self = (Analysis *)observer;
    if (self->lacks_flow) return status_as(compile_error(0, "there is no input"), ERROR_CANCELLED);
    return samples_read(&self->request->document->samples, lookup_hash_text(key), sample, context, binder,
                        pos, rel);
}

typedef struct StarExtract {
    Binder *binder;
    const Query *query;
    QueryBinder *bind;
} StarExtract;

static Status bind_star_extract(const void *context, Rel **rel) {
    const StarExtract *extract = context;
    return extract->bind(extract->binder, extract->query, rel);
}

static void describe_value(TypeId type, const Value *value, Buffer *key) {
    bool is_text = type_storage(type) == STORAGE_STRING;
    buffer_printf(key, "%d %zx ", type,
                  is_text ? lookup_hash(str_bytes(&value->str), str_length(&value->str)) : value->u64);
}

static void describe_node(const Binder *binder, const Node *node, Buffer *key) {
    for (; node; node = node->child_count ? node->children[0] : NULL) {
        const Variable *variable = node->kind == NODE_VARIABLE ? find_variable(binder, node->text) : NULL;
        buffer_printf(key, "%s %u ", node->text, node->child_count);
        if (node->kind == NODE_LITERAL) describe_value(node->literal.type, &node->literal.value, key);
        if (variable) describe_value(variable->type.id, &variable->value, key);
        for (size_t i = 1; i < node->child_count; i++) describe_node(binder, node->children[i], key);
    }
}

/* A path goes by its value, since one that is made from the clock has another variable at each binding. */
static Status sample_extract(Analysis *self, const StarExtract *star, Rel **rel) {
    Binder *binder = star->binder;
    const Extract *extract = &star->query->extract;
    const char *paths = "";
    for (size_t i = 0; i < extract->paths.count; i++) {
        const char *path;
        TRY(bind_path(binder, extract->paths.items[i], &path));
        paths = arena_printf(binder->arena, "%zx",
                             lookup_hash_text(arena_printf(binder->arena, "%s %s", paths, path)));
    }
    Buffer key = {0};
    buffer_printf(&key, "%s ", paths);
    describe_node(binder, extract->extractor, &key);
    Status status =
        on_sample(&self->observer, binder, key.bytes, bind_star_extract, star, star->query->pos, rel);
    buffer_free(&key);
    return status;
}

static int compare_stubs(const void *a, const void *b) {
    SourcePos left = ((const Stub *)a)->pos, right = ((const Stub *)b)->pos;
    return (left > right) - (left < right);
}

static const Stub *find_stub(const Repair *repair, SourcePos pos) {
    if (!repair || repair->stub_count == 0) return NULL;
    return bsearch(&(Stub){pos}, repair->stubs, repair->stub_count, sizeof(Stub), compare_stubs);
}

/* For diagnostics a stand-in must not lack a column, or each use of that would be a false error. */
static Status on_query(Observer *observer, Binder *binder, const Query *query, QueryBinder *bind, Rel **rel) {
    Analysis *self = (Analysis *)observer;
    Salvage salvage = {binder, bind, query, .context = self};
    const Stub *stub = find_stub(self->repair, query->pos);
    if (stub) {
        *rel = stand_in_rowset(binder, query->pos, stub->rowset->columns, stub->rowset->column_count);
        return STATUS_OK;
    }
    if (self->repair && query->kind == QUERY_SELECT && query->pos == self->repair->select) {
        self->probe = &salvage;
        salvage.before_item = on_node;
        salvage_query(&salvage);
        self->probe = NULL;
        self->has_lost_source = salvage.has_lost_source;
        return compile_error(query->pos, "the probe has no rows");
    }
    bool samples = query->kind == QUERY_EXTRACT && query->extract.column_count == 0;
    Status status =
        samples ? sample_extract(self, &(StarExtract){binder, query, bind}, rel) : bind(binder, query, rel);
    if (!status.error || binder->node_budget == 0 || ++self->salvage_count > MOST_SALVAGES) return status;
    if (is_artefact(status.error)) salvage.after_failure = note_error;
    note_error(self, status.error);
    Rel *stand_in = salvage_query(&salvage);
    if (!stand_in || (!self->repair && (salvage.is_partial || (binder->is_sql && salvage.has_unknowns))))
        return status;
    status_free(status);
    *rel = stand_in;
    return STATUS_OK;
}

/* The last block of an IF or of a definition. */
static const Block *last_block(const Statement *statement) {
    if (statement->kind == STATEMENT_IF)
        return &statement->conditional.branches[statement->conditional.count - 1].body;
    return statement->kind == STATEMENT_CREATE ? &statement->definition->body : NULL;
}

static bool leads_to_probe(const Analysis *self, const Block *block) {
    if (!block || block->count == 0) return false;
    const Statement *last = &block->statements[block->count - 1];
    return last->pos == self->repair->statement || leads_to_probe(self, last_block(last));
}

static void note_definitions(Analysis *self, Binder *binder, const Statement *statement) {
    const ObjectName *created =
        statement->kind == STATEMENT_CREATE ? &statement->definition->name
        : statement->kind == STATEMENT_TABLE && statement->table->action == TABLE_CREATE
            ? &statement->table->table
            : NULL;
    if (created) ARENA_PUSH(binder->arena, self->objects, self->object_count, created);
    self->has_lost_statement |= statement->kind == STATEMENT_LOST;
    self->variable_count = binder->variable_count;
    self->variables = binder->variables;
    self->may_have_user_code |= binder->deployment->assembly_count > 0 || statement->kind == STATEMENT_USING;
}

static bool gives_way(Analysis *self) {
    const Transport *transport = self->request->gives_way_to;
    if (transport && ++self->statement_count % STATEMENTS_PER_POLL == 0)
        self->has_given_way |= transport_has_input(transport, 0);
    return self->has_given_way;
}

/* With a repair, nothing ends the walk, and the probe is bound even where the binder would pass it over. */
static Status on_statement(Observer *observer, Binder *binder, const Statement *statement, Status outcome) {
    Analysis *self = (Analysis *)observer;
    if (gives_way(self)) {
        binder->node_budget = 0; /* with an error, this ends the walk */
        return status_first(outcome, compile_error(statement->pos, "a message is waiting"));
    }
    if (in_main_script(binder)) note_definitions(self, binder, statement);
    const Block *inner = last_block(statement);
    if (self->repair && !self->has_reached_probe && leads_to_probe(self, inner))
        status_free(statement->kind == STATEMENT_IF ? bind_body(binder, inner)
                                                    : bind_with_stand_ins(binder, statement->definition));
    if (!outcome.error) return outcome;
    if (!self->repair && !is_artefact(outcome.error) &&
        !(self->lacks_flow && statement->kind == STATEMENT_DELIVER))
        return outcome;
    status_free(outcome);
    self->salvage_count++;
    return binder->is_sql ? STATUS_OK : fail_variables(binder, statement);
}

static const char *find_flow_file(const Request *request) {
    const Document *document = request->document;
    if (request->options->flow) return request->options->flow;
    const char *path = document->path;
    if (path) path = arena_printf(request->arena, "%.*s/flow.json", (int)(strrchr(path, '/') - path), path);
    return path && access(path, F_OK) == 0 ? path
                                           : arena_printf(request->arena, "%s/flow.json", document->folder);
}

static void load_flow(Analysis *self) {
    Flow *flow = ARENA_NEW(self->request->arena, Flow, 1);
    Status status = flow_load(find_flow_file(self->request), self->request->arena, flow);
    self->flow = flow;
    self->lacks_flow = status.error != NULL;
    if (!status.error) return;
    *flow = (Flow){"flow.json", "", "", .input = {"", ""}};
    status.error->pos = 0;
    if (!*status.error->hint)
        status = status_hint(status, "put a flow.json beside the script, or start the server with --flow");
    note_error(self, status.error);
    status_free(status);
}

/* The binder reports dead code only where there is no other error, and some were kept from it. */
static bool stands(const Analysis *self, const Error *error) {
    return !self->salvage_count || strncmp(error->message, "dead code", strlen("dead code")) != 0;
}

Analysis *analyse(const Request *request, const Repair *repair) {
    Arena *arena = request->arena;
    Document *document = request->document;
    Analysis *self = ARENA_NEW(arena, Analysis, 1);
    *self =
        (Analysis){{on_statement, on_query, on_expression, on_column, on_doubt, on_sample, repair != NULL},
                   request,
                   document_script(document),
                   .repair = repair,
                   .symbols = {arena}};
    BindOptions options = {request->options->data_root, UNIX_EPOCH_TICKS + time(NULL) * TICKS_PER_SECOND,
                           .dotnet.is_blind = true, .dialect = script_dialect(&self->script),
                           .observer = &self->observer};
    if (repair) self->script = (Script){self->script.name, repair->draft.text.bytes, repair->draft.text.size};
    if (options.dialect == DIALECT_DATAX) load_flow(self);
    self->may_have_user_code =
        request->options->reference_count > 0 ||
        (document->path && access(arena_printf(arena, "%s.cs", document->path), F_OK) == 0);
    options.flow = self->flow;
    options.data_root.folder = document->folder;
    options.catalog = catalog_open_to_look(document->folder, options.now, arena);
    Status status = bind_script(&self->script, &options, arena, &self->plan);
    catalog_close(options.catalog);
    for (const Error *error = status.error; error; error = error->next)
        if (stands(self, error)) note_error(self, error);
    status_free(status);
    return self;
}

SourcePos analysis_origin(const Analysis *analysis, SourcePos pos) {
    const Script *script = &analysis->script;
    for (size_t i = script->inlined_count; i-- > 0;) {
        const Inlined *use = script->inlined[i];
        if (pos > use->text.base) pos = use->origin ? use->origin + (pos - use->text.base - 1) : use->caller;
    }
    return analysis->repair ? draft_origin(&analysis->repair->draft, pos) : pos;
}

/* Moves to the input's column that this one is a copy of. */
static bool step_back(const Rel **rel, size_t *column) {
    const Rel *own = *rel;
    if (own->input_count == 0 || own->kind == REL_USER) return false;
    *rel = own->inputs[0];
    if (own->kind == REL_PROJECT) {
        const Expr *value = own->projections[*column];
        *column = value->kind == EXPR_COLUMN ? value->column : SIZE_MAX;
    } else if (own->kind == REL_AGGREGATE) {
        *column = *column < own->aggregate.key_count ? own->aggregate.keys[*column] : SIZE_MAX;
    } else if (own->kind == REL_JOIN && *column >= (*rel)->column_count) {
        *column -= (*rel)->column_count;
        *rel = own->inputs[1];
    }
    return *column < (*rel)->column_count;
}

SourcePos analysis_column_origin(const Analysis *analysis, const Rel *rel, size_t column) {
    const char *name = rel->columns[column].name, *earliest = name;
    while (step_back(&rel, &column)) {
        const char *earlier = rel->columns[column].name;
        if (strcmp(earlier, UNNAMED) == 0) continue;
        if (!same_name(analysis->flow, earlier, name)) break;
        earliest = earlier;
    }
    for (size_t i = 0; i < analysis->naming_count; i++)
        if (analysis->namings[i].column.name == earliest) return analysis->namings[i].pos;
    return 0;
}
