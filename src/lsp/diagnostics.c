/* The errors and warnings of a whole document. */
#include "lsp/analysis.h"
#include "lsp/samples.h"

enum { SEVERITY_ERROR = 1, SEVERITY_WARNING = 2 };

static json_t *diagnostic(const Request *request, SourcePos pos, int severity, const char *message) {
    return json_pack("{sosissso}", "range", document_token_range(request->document, pos, request->arena),
                     "severity", severity, "source", "usql-mpi", "message", json_of_text(message));
}

/* A name that a sample of the files lacks may be in the rest of them. */
static json_t *diagnostic_of_error(const Analysis *analysis, const Error *error) {
    bool is_doubtful = analysis->plan.has_guesses &&
                       (strstr(error->message, "no column") || strstr(error->message, "no field"));
    const char *hint = is_doubtful && !*error->hint ? "only the start of the input was read" : error->hint;
    const char *message = arena_printf(analysis->request->arena, "%s%s%s%s%s", error->place,
                                       *error->place ? ": " : "", error->message, *hint ? "\n" : "", hint);
    return diagnostic(analysis->request, error->pos, is_doubtful ? SEVERITY_WARNING : SEVERITY_ERROR,
                      message);
}

json_t *find_diagnostics(const Request *request) {
    samples_age(&request->document->samples);
    const Analysis *analysis = analyse(request, NULL);
    if (analysis->has_given_way) return NULL;
    Script script = document_script(request->document);
    script.text = arena_text(request->arena, script.text, script.length);
    request->document->checked = (Checked){script, analysis->variable_count, analysis->variables};
    json_t *list = json_array();
    for (size_t i = 0; i < analysis->error_count; i++) {
        size_t place = i;
        for (size_t j = 0; j < i; j++) place -= analysis->errors[j]->pos > analysis->errors[i]->pos;
        json_array_insert_new(list, place, diagnostic_of_error(analysis, analysis->errors[i]));
    }
    for (size_t i = 0; i < analysis->plan.warning_count; i++) {
        const Warning *warning = &analysis->plan.warnings[i];
        json_array_append_new(list, diagnostic(request, script_own_place(&analysis->script, warning->pos),
                                               SEVERITY_WARNING, warning->message));
    }
    return list;
}
