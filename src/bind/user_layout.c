/* The two factories of an operator: one describes its columns, and one makes its instance. */
#include "bind/user_layout.h"

#include <inttypes.h>

#include "bind/dotnet_job.h"

#define OURS "global::Usql.Operators."

static const char *spell_bool(bool value) { return value ? "true" : "false"; }

static uint32_t add_text(Binder *binder, Texts *texts, const char *text) {
    ARENA_PUSH(binder->arena, texts->items, texts->count, text);
    return texts->count - 1;
}

static const char *spell_field(Binder *binder, const Column *column, size_t place, bool is_read_only) {
    return arena_printf(binder->arena, "new " OURS "Field<%s>(%s, %zu, %s)",
                        csharp_of_type(binder, column->type), csharp_of_string(binder, column->name), place,
                        spell_bool(is_read_only));
}

uint32_t layout_add_field(Binder *binder, Texts *fields, const Column *column, size_t place,
                          bool is_read_only) {
    return add_text(binder, fields, spell_field(binder, column, place, is_read_only));
}

uint32_t show_column(Binder *binder, UserRel *user, Texts *fields, const Column *column, uint32_t place) {
    ARENA_PUSH(binder->arena, user->reads, user->read_count, place);
    return layout_add_field(binder, fields, column, place, false);
}

void layout_add_copy(Binder *binder, UserLayout *layout, const Column *column, size_t place, Copy copy) {
    add_text(binder, &layout->copies,
             arena_printf(binder->arena, "new(%s, %d, %d, %u, %u)", spell_field(binder, column, place, true),
                          copy.shown, copy.side, copy.source, copy.other_source));
}

void layout_add_order(Binder *binder, UserLayout *layout, size_t field, bool descending) {
    add_text(binder, &layout->sorted_by,
             arena_printf(binder->arena, "new(%zu, %s)", field, spell_bool(descending)));
}

static void put_list(Buffer *text, const char *before, const Texts *texts) {
    buffer_printf(text, "%s[", before);
    for (size_t i = 0; i < texts->count; i++) buffer_printf(text, "%s, ", texts->items[i]);
    buffer_printf(text, "], ");
}

UserCode layout_finish(Binder *binder, const UserLayout *layout, const CSharpCode *instance) {
    Buffer text = {0};
    buffer_printf(&text, "new " OURS "Layout { Inputs = [");
    for (size_t side = 0; side < layout->side_count; side++) put_list(&text, "", &layout->inputs[side]);
    put_list(&text, "], Output = ", &layout->output);
    put_list(&text, "Copies = ", &layout->copies);
    put_list(&text, "SortedBy = ", &layout->sorted_by);
    buffer_printf(&text, "KeepsEmpty = %s, First = %" PRId64 ", Last = %" PRId64 " }",
                  spell_bool(layout->keeps_empty), layout->first, layout->last);
    DotnetSnippet description = {instance->snippet.scope, instance->snippet.pos,
                                 .expression = arena_text(binder->arena, text.bytes, text.size)};
    buffer_free(&text);
    uint32_t layout_id = dotnet_add_factory(binder_dotnet(binder), &description);
    return user_code_pack(layout_id, dotnet_add_factory(binder_dotnet(binder), &instance->snippet),
                          instance->args, instance->snippet.param_count, binder->arena);
}

Status bind_instance(Binder *binder, const Node *node, OperatorKind kind, CSharpCode *instance,
                     bool *is_atomic) {
    static const struct {
        const char *class_name, *noun;
    } kinds[] = {
        [OPERATOR_EXTRACTOR] = {"IExtractor", "an extractor"},
        [OPERATOR_OUTPUTTER] = {"IOutputter", "an outputter"},
        [OPERATOR_PROCESSOR] = {"IProcessor", "a processor"},
        [OPERATOR_APPLIER] = {"IApplier", "an applier"},
        [OPERATOR_REDUCER] = {"IReducer", "a reducer"},
        [OPERATOR_COMBINER] = {"ICombiner", "a combiner"},
    };
    const char *wanted = kinds[kind].class_name;
    DotnetType type;
    TRY(csharp_of_operand(binder, node, instance));
    if (binder->options->dotnet.is_blind) return STATUS_OK;
    TRY(dotnet_type_of(binder_dotnet(binder), &instance->snippet, &type));
    if (strcmp(type.operator_class, wanted) != 0)
        return compile_error(node->pos, "expected %s, which derives from %s, but this is a %s%s%s",
                             kinds[kind].noun, wanted, type.shown, *type.operator_class ? ", an " : "",
                             type.operator_class);
    /* A factory that is declared to give the base class may give an atomic one, and any can be run so. */
    const char *base = arena_printf(binder->arena, "global::Microsoft.Analytics.Interfaces.%s", wanted);
    if (is_atomic)
        *is_atomic =
            strstr(type.settings, "AtomicFileProcessing=1") || (type.name && strcmp(type.name, base) == 0);
    return STATUS_OK;
}

Status find_output(Binder *binder, Lookup *by_name, const Column *columns, size_t count, Name name,
                   size_t *index) {
    *index = find_name(binder, by_name, columns, count, name.text);
    if (*index < count) return STATUS_OK;
    return suggest_column(columns, count, name.text,
                          compile_error(name.pos, "the operator gives no column '%s'", name.text));
}
