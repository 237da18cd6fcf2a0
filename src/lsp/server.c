#include "lsp/server.h"

#include "base/memory.h"
#include "lsp/answers.h"
#include "lsp/samples.h"

enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    SERVER_NOT_INITIALIZED = -32002,
};
enum { SYNC_FULL = 1, PAUSE_MILLISECONDS = 20 };

typedef struct Server {
    const LspOptions *options;
    Transport transport;
    bool is_initialized, is_shut_down, has_exited;
    bool counts_bytes, shows_markdown;
    Arena lasting, scratch; /* the second is for one message */
    size_t workspace_count;
    const char **workspaces;
    Document *documents;
} Server;

/* "a.b" is the field b of the field a. NULL if any is missing. */
static json_t *field_at(const json_t *value, const char *path) {
    for (;; path++) {
        size_t length = strcspn(path, ".");
        char key[32];
        snprintf(key, sizeof key, "%.*s", (int)length, path);
        json_t *field = json_object_get(value, key);
        path += length;
        if (!*path) return field;
        value = field;
    }
}

static bool lists(const json_t *array, const char *text) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *item = json_string_value(json_array_get(array, i));
        if (item && strcmp(item, text) == 0) return true;
    }
    return false;
}

static void add_workspace(Server *server, const json_t *uri) {
    const char *path = json_is_string(uri) ? path_of_uri(json_string_value(uri), &server->lasting) : NULL;
    if (path) ARENA_PUSH(&server->lasting, server->workspaces, server->workspace_count, path);
}

static json_t *initialize(Server *server, const json_t *params) {
    const json_t *folders = field_at(params, "workspaceFolders");
    for (size_t i = 0; i < json_array_size(folders); i++)
        add_workspace(server, field_at(json_array_get(folders, i), "uri"));
    add_workspace(server, field_at(params, "rootUri"));
    server->counts_bytes = lists(field_at(params, "capabilities.general.positionEncodings"), "utf-8");
    server->shows_markdown =
        lists(field_at(params, "capabilities.textDocument.hover.contentFormat"), "markdown");
    server->is_initialized = true;
    json_t *sync = json_pack("{sbsisb}", "openClose", true, "change", SYNC_FULL, "save", true);
    json_t *capabilities =
        json_pack("{sssos{s[ss]}sbsb}", "positionEncoding", server->counts_bytes ? "utf-8" : "utf-16",
                  "textDocumentSync", sync, "completionProvider", "triggerCharacters", ".", "@",
                  "hoverProvider", true, "definitionProvider", true);
    return json_pack("{sos{ssss}}", "capabilities", capabilities, "serverInfo", "name", "usql-mpi", "version",
                     server->options->version);
}

/* The innermost workspace that holds the document, or else the first, or else the document's folder. */
static const char *data_root_of(const Server *server, Document *document) {
    const char *path = document->path, *best = NULL;
    if (server->options->data_root.folder) return server->options->data_root.folder;
    for (size_t i = 0; path && i < server->workspace_count; i++) {
        const char *folder = server->workspaces[i];
        size_t length = strlen(folder);
        length -= folder[length - 1] == '/';
        if (strncmp(path, folder, length) == 0 && path[length] == '/' && (!best || length > strlen(best)))
            best = folder;
    }
    if (best || server->workspace_count) return best ? best : server->workspaces[0];
    return path ? arena_text(&document->arena, path, MAX(strrchr(path, '/') - path, 1)) : ".";
}

/* Where the list holds it, or its end. Two spellings of one file's URI are the same document. */
static Document **find_document(Server *server, const char *uri) {
    const char *path = path_of_uri(uri, &server->scratch);
    Document **link = &server->documents;
    while (*link && strcmp(path && (*link)->path ? (*link)->path : (*link)->uri, path ? path : uri) != 0)
        link = &(*link)->next;
    return link;
}

static Document *open_document(const Server *server, const char *uri) {
    Document *document = memory_zeroed(sizeof *document);
    document->uri = arena_text(&document->arena, uri, strlen(uri));
    document->path = path_of_uri(uri, &document->arena);
    document->folder = data_root_of(server, document);
    document->counts_bytes = server->counts_bytes;
    buffer_printf(&document->text, "%s", "");
    return document;
}

static void close_document(Document **link) {
    Document *document = *link;
    *link = document->next;
    samples_forget(&document->samples);
    json_decref(document->version);
    buffer_free(&document->text);
    arena_free(&document->checked_arena);
    arena_free(&document->arena);
    memory_free(document);
}

static void publish(Server *server, Document *document, json_t *diagnostics) {
    json_t *params = json_pack("{ssso}", "uri", document->uri, "diagnostics", diagnostics);
    if (json_is_integer(document->version)) json_object_set(params, "version", document->version);
    transport_write(&server->transport,
                    json_pack("{ssso}", "method", "textDocument/publishDiagnostics", "params", params));
    document->needs_diagnostics = false;
}

/* It gives way only once for one text, so that a stream of requests cannot keep the errors back. */
static void check(Server *server, Document *document, bool may_give_way) {
    Arena arena = {0};
    Request request = {server->options, document, .arena = &arena};
    if (may_give_way && !document->has_given_way) request.gives_way_to = &server->transport;
    json_t *diagnostics = find_diagnostics(&request);
    document->has_given_way = !diagnostics;
    arena_free(diagnostics ? &document->checked_arena : &arena);
    if (!diagnostics) return;
    document->checked_arena = arena;
    publish(server, document, diagnostics);
}

/* What comes at once goes first: it is a request for the same keystroke, or the next keystroke. */
static void check_changed(Server *server, bool may_give_way) {
    for (Document *document = server->documents; document; document = document->next)
        if (document->needs_diagnostics &&
            !(may_give_way && transport_has_input(&server->transport, PAUSE_MILLISECONDS)))
            check(server, document, may_give_way);
}

static void take_notification(Server *server, const char *method, const json_t *params) {
    const char *uri = json_string_value(field_at(params, "textDocument.uri"));
    if (!uri || !server->is_initialized || server->is_shut_down) return;
    Document **link = find_document(server, uri);
    bool opens = strcmp(method, "textDocument/didOpen") == 0;
    if (opens && !*link) *link = open_document(server, uri);
    Document *document = *link;
    if (!document) return;
    if (opens || strcmp(method, "textDocument/didChange") == 0) {
        const json_t *changes = field_at(params, "contentChanges");
        for (size_t i = 0; i < json_array_size(changes); i++)
            document_change(document, json_array_get(changes, i));
        json_decref(document->version);
        document->version = json_incref(field_at(params, "textDocument.version"));
        if (opens) document_change(document, field_at(params, "textDocument"));
        if (opens) check(server, document, false);
    } else if (strcmp(method, "textDocument/didSave") == 0) {
        samples_forget(&document->samples);
        document->checked = (Checked){0};
        document->needs_diagnostics = true;
    } else if (strcmp(method, "textDocument/didClose") == 0) {
        publish(server, document, json_array());
        close_document(link);
    }
}

static json_t *refusal(int code, const char *message) {
    return json_pack("{s{siss}}", "error", "code", code, "message", message);
}

static json_t *success(json_t *result) { return json_pack("{so}", "result", result ? result : json_null()); }

static json_t *answer_at_position(Server *server, json_t *(*find)(const Request *), const json_t *params) {
    const char *uri = json_string_value(field_at(params, "textDocument.uri"));
    if (!uri) return refusal(INVALID_PARAMS, "the request names no document");
    Request request = {server->options, *find_document(server, uri), .shows_markdown = server->shows_markdown,
                       .arena = &server->scratch};
    if (!request.document) return success(NULL);
    if (!document_offset(request.document, field_at(params, "position"), &request.offset))
        return refusal(INVALID_PARAMS, "the request has no position");
    return success(find(&request));
}

static json_t *answer(Server *server, const char *method, const json_t *params) {
    if (server->is_shut_down) return refusal(INVALID_REQUEST, "the server has been shut down");
    if (strcmp(method, "initialize") == 0)
        return server->is_initialized ? refusal(INVALID_REQUEST, "the server is initialized already")
                                      : success(initialize(server, params));
    if (!server->is_initialized) return refusal(SERVER_NOT_INITIALIZED, "send initialize first");
    if (strcmp(method, "textDocument/completion") == 0)
        return answer_at_position(server, find_completions, params);
    if (strcmp(method, "textDocument/hover") == 0) return answer_at_position(server, find_hover, params);
    if (strcmp(method, "textDocument/definition") == 0)
        return answer_at_position(server, find_definition_place, params);
    if (strcmp(method, "shutdown") != 0) return refusal(METHOD_NOT_FOUND, "there is no such method");
    check_changed(server, false);
    server->is_shut_down = true;
    return success(NULL);
}

static void take_message(Server *server, const json_t *message) {
    const char *method = json_string_value(field_at(message, "method"));
    json_t *id = field_at(message, "id"), *params = field_at(message, "params"), *response;
    bool has_id = json_is_number(id) || json_is_string(id);
    if (!method && (field_at(message, "result") || field_at(message, "error"))) return;
    if (method && !id) {
        server->has_exited = strcmp(method, "exit") == 0;
        take_notification(server, method, params);
        return;
    }
    if (!message)
        response = refusal(PARSE_ERROR, "the message is not JSON");
    else if (!method || !has_id)
        response = refusal(INVALID_REQUEST, "a request is an object with a method and an id");
    else
        response = answer(server, method, params);
    json_object_set(response, "id", has_id ? id : json_null());
    transport_write(&server->transport, response);
}

bool lsp_serve(const LspOptions *options, int input, FILE *output) {
    Server server = {options, {input, output}};
    memory_set_limit(SIZE_MAX); /* so that the heap is kept from one keystroke to the next */
    for (json_t *message; !server.has_exited && transport_read(&server.transport, &message);) {
        take_message(&server, message);
        json_decref(message);
        arena_free(&server.scratch);
        check_changed(&server, true);
    }
    while (server.documents) close_document(&server.documents);
    buffer_free(&server.transport.received);
    arena_free(&server.lasting);
    return server.is_shut_down;
}
