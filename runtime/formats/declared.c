#include "formats/declared.h"

static DateFormat date_format_of(const Option *option) {
  return (DateFormat){option->text.size > 0 ? option->text.bytes : NULL, option->text.size};
}

static Status set_markers(Spelling *spelling, const Option *list, Arena *arena) {
  Slice *markers = ARENA_ARRAY(arena, Slice, list->count);
  if (!markers)
    return ERR_MEMORY;
  for (uint32_t i = 0; i < list->count; i++)
    markers[i] = list->items[i].text;
  spelling->markers = markers;
  spelling->marker_count = list->count;
  return OK;
}

static Status declare_for_all(Node *node) {
  static const char *const marks[] = {"", ".", ",", NULL};
  const Option *options = &node->options, *markers = option_get(options, "nullValues");
  Spelling all = {.mark = (DecimalMark)option_choice(options, "decimal", marks),
                  .format = date_format_of(option_get(options, "dateProgram"))};
  if (option_has(markers, "all"))
    TRY(set_markers(&all, option_get(markers, "all"), &node->arena));
  for (uint32_t column = 0; column < node->schema.count; column++) {
    Spelling *spelling = &node->schema.fields[column].traits->spelling;
    spelling->mark = all.mark;
    spelling->format = all.format;
    spelling->markers = all.markers;
    spelling->marker_count = all.marker_count;
  }
  return OK;
}

static Status declare_kind(Node *node, Traits *traits, const Option *field) {
  (void)node;
  traits->spelling.kind = kind_named(option_get(field, "kind")->text.bytes);
  traits->by_value = true;
  if (option_has(field, "dateProgram"))
    traits->spelling.format = date_format_of(option_get(field, "dateProgram"));
  return OK;
}

static Status declare_markers(Node *node, Traits *traits, const Option *list) {
  return set_markers(&traits->spelling, list, &node->arena);
}

typedef Status Declare(Node *node, Traits *traits, const Option *item);

/* Applies each item of an option to the column that it names. */
static Status declare_each(Node *node, const Schema *columns, const char *file, const char *option,
                           Declare *declare, Error *error) {
  const Option *list = option_get(&node->options, option);
  for (uint32_t i = 0; i < list->count; i++) {
    uint32_t column = 0;
    Error cause;
    Status status = schema_resolve(columns, option_string(&list->items[i], "name"),
                                   &node->host->memory, &column, &cause);
    if (status != OK)
      return status == ERR_MEMORY
                 ? status
                 : FAIL(error, status, "%s, for %s: %s", option, file, cause.message);
    column = schema_find(&node->schema, columns->fields[column].name);
    if (column != NO_COLUMN)
      TRY(declare(node, node->schema.fields[column].traits, &list->items[i]));
  }
  return OK;
}

Status declare_values(Node *node, const Schema *columns, const char *file, Error *error) {
  if (columns->count == 0)
    return OK;
  TRY(declare_for_all(node));
  TRY(declare_each(node, columns, file, "schema", declare_kind, error));
  return declare_each(node, columns, file, "nullValues", declare_markers, error);
}
