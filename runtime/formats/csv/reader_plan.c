/* Makes the reader's columns from its layout, declares what its options say of their values, and
 * tells the user what was decided. */
#include "formats/csv/reader.h"

#include "formats/headings.h"

/* --- Notices --- */

static Status tell_of_header(Node *node, const Layout *layout) {
  const Findings *found = &layout->findings;
  const char *name = input_name(layout->input);
  unsigned long long above = layout->skipped_lines, second = found->second_header_line;
  if (found->title_rows > 0)
    TRY(node_notice(node,
                    "%s: skipped %llu line%s above the header, as a title: \"%s\". Set skipCount "
                    "to choose the header's line",
                    name, above, above == 1 ? "" : "s", found->title.text));
  if (layout->header_is_data)
    TRY(node_notice(
        node,
        "%s: the first row looks like data, but is taken for the header. If it is data, "
        "set header = false",
        name));
  if (second > 0)
    TRY(node_notice(node,
                    "%s, line %llu: this row looks like more of the header, but is read as data. "
                    "If it is not, set headerRows, descriptionRow or skipAfterHeader",
                    name, second));
  return headings_tell_renames(node, name, layout->headings, &layout->columns);
}

static Status tell_of_syntax(Node *node, const Layout *layout) {
  const Findings *found = &layout->findings;
  const struct {
    bool applies;
    const char *text;
  } notices[] = {
      {found->spaces, "spaces are read as separators. Set fieldSeparator = \",\" if they are text"},
      {found->padding, "the header is padded with spaces, so cells are trimmed. Set trim = false "
                       "to keep the spaces"},
      {found->escapes, "backslashes are read as escapes. Set escape = \"\" if they are text"},
      {found->odd_quote && layout->syntax.quote == NO_MARK,
       "quotes are read as text, since they do not enclose cells. Set fieldDelimiter to choose"},
      {found->odd_quote && layout->syntax.quote != NO_MARK,
       "apostrophes are read as quotes. Set fieldDelimiter to choose"},
      {found->has_one_column, "the first row has one cell, so each line is read as one. If it is a "
                              "title, set skipCount"}};
  for (size_t i = 0; i < COUNT_OF(notices); i++)
    if (notices[i].applies)
      TRY(node_notice(node, "%s: %s", input_name(layout->input), notices[i].text));
  return OK;
}

/* --- What the options declare --- */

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

static Status common_spelling(Node *node, const Layout *layout, Spelling *spelling) {
  static const char *const marks[] = {"", ".", ",", NULL};
  const Option *options = &node->options, *markers = option_get(options, "nullValues");
  *spelling = (Spelling){.mark = (DecimalMark)option_choice(options, "decimal", marks),
                         .file_uses_commas = layout->has_decimal_commas,
                         .file_may_use_commas = layout->syntax.separator.bytes[0] != ',',
                         .format = date_format_of(option_get(options, "dateProgram"))};
  return option_has(markers, "all")
             ? set_markers(spelling, option_get(markers, "all"), &node->arena)
             : OK;
}

static Status resolve(Node *node, const char *option, const char *name, uint32_t *column,
                      Error *error) {
  const Layout *layout = &((DelimitedSource *)node->config)->layout;
  Error cause;
  Status status = schema_resolve(&layout->columns, name, &node->host->memory, column, &cause);
  if (status == OK || status == ERR_MEMORY)
    return status;
  return FAIL(error, status, "%s, for %s: %s", option, input_name(layout->input), cause.message);
}

static void declare_kind(Traits *traits, const Option *field) {
  static const char *const kinds[] = {"", "text", "number", "date", "timestamp", "boolean", NULL};
  traits->spelling.kind = (Kind)option_choice(field, "kind", kinds);
  traits->by_value = traits->spelling.kind != KIND_TEXT;
  if (option_has(field, "dateProgram"))
    traits->spelling.format = date_format_of(option_get(field, "dateProgram"));
}

/* `traits` has an entry for each of the layout's columns: NULL for one that is not selected. */
static Status declare_columns(Node *node, Traits *const *traits, Error *error) {
  const Option *schema = option_get(&node->options, "schema");
  const Option *markers = option_get(&node->options, "nullValues");
  uint32_t column = 0;
  for (const Option *field = schema->items; field < schema->items + schema->count; field++) {
    TRY(resolve(node, "schema", option_string(field, "name"), &column, error));
    if (traits[column])
      declare_kind(traits[column], field);
  }
  for (const Option *own = markers->items; own < markers->items + markers->count; own++) {
    TRY(resolve(node, "nullValues", option_string(own, "name"), &column, error));
    if (traits[column])
      TRY(set_markers(&traits[column]->spelling, own, &node->arena));
  }
  return OK;
}

/* --- Columns --- */

static Status select_columns(Node *node, DelimitedSource *source, Error *error) {
  const Option *names = option_get(&node->options, "selectedFields");
  Columns *selected = &source->selected;
  selected->count = names->count > 0 ? names->count : source->layout.columns.count;
  if (!(selected->items = ARENA_ARRAY(&node->arena, uint32_t, selected->count)))
    return ERR_MEMORY;
  for (uint32_t i = 0; i < selected->count; i++) {
    selected->items[i] = i;
    if (names->count > 0)
      TRY(resolve(node, "selectedFields", names->items[i].text.bytes, &selected->items[i], error));
  }
  return OK;
}

static Status add_fields(Node *node, DelimitedSource *source, Error *error) {
  const Schema *columns = &source->layout.columns;
  Spelling spelling;
  Traits **traits = ARENA_ZEROED(&node->arena, Traits *, columns->count);
  if (!traits)
    return ERR_MEMORY;
  TRY(common_spelling(node, &source->layout, &spelling));
  TRY(select_columns(node, source, error));
  for (uint32_t i = 0; i < source->selected.count; i++) {
    uint32_t column = source->selected.items[i];
    TRY(node_add_field(node, columns->fields[column], error));
    TRY(node_renew_field(node, i, KIND_UNKNOWN));
    traits[column] = node->schema.fields[i].traits;
    traits[column]->spelling = spelling;
  }
  return declare_columns(node, traits, error);
}

Status reader_plan(Node *node, Error *error) {
  DelimitedSource *source = node->config;
  Layout *layout = &source->layout;
  TRY(text_source_open(&source->file, node, error));
  TRY(layout_find(layout, source->file.input, &node->options, &node->arena, error));
  input_rest(layout->input);
  TRY(tell_of_syntax(node, layout));
  TRY(tell_of_header(node, layout));
  return layout->columns.count > 0 ? add_fields(node, source, error) : OK;
}
