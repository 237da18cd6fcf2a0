/* With no .NET to ask, C# that is not built in is taken to be right, unless it cannot be. */
#include <ctype.h>

#include "bind/suggestion.h"
#include "lsp/analysis.h"

#define SUGGESTS "did you mean '"

bool is_artefact(const Error *error) {
    return error->kind == ERROR_CANCELLED || strstr(error->message, UNKNOWN_TYPE);
}

/* How far the name is from the one that the error suggests; SIZE_MAX if it suggests none. */
static size_t distance_to_suggestion(Binder *binder, const char *name, const Error *error) {
    const char *start = strstr(error->message, SUGGESTS);
    if (!start) return SIZE_MAX;
    start += strlen(SUGGESTS);
    Suggestion suggestion = {.wanted = name};
    suggestion_consider(&suggestion, arena_text(binder->arena, start, strcspn(start, "'")));
    return suggestion.best ? suggestion.distance : SIZE_MAX;
}

/* In .NET's own library, every namespace, class and member starts with a capital. */
bool is_certain_mistake(const Analysis *analysis, Binder *binder, const Node *node, const Error *native) {
    if (is_artefact(native)) return false;
    if (node->kind == NODE_TYPE)
        return !analysis->may_have_user_code && islower((uint8_t)*node->text) && !strpbrk(node->text, ".<[");
    if (node->kind != NODE_MEMBER && node->kind != NODE_METHOD) return false;
    if (strstr(native->message, "no column or alias")) {
        while (node->child_count) node = node->children[0];
        return !analysis->may_have_user_code &&
               (islower((uint8_t)*node->text) ||
                (strlen(node->text) > 4 && distance_to_suggestion(binder, node->text, native) == 1));
    }
    if (strstr(native->message, "is not a method"))
        return !analysis->may_have_user_code && !strstr(native->message, "Count");
    if (node->pos != native->pos) return false;
    if (strncmp(native->message, "Math.", strlen("Math.")) == 0 && strstr(native->hint, "unwrap"))
        return true;
    if (node->kind == NODE_METHOD) return !analysis->may_have_user_code && islower((uint8_t)*node->text);
    return strstr(native->message, "has no member") ||
           distance_to_suggestion(binder, node->text, native) <= 1;
}
