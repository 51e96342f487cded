#include "formats/csv/flaw.h"

#include <stdio.h>

static Fault fault_at(const Split *split, Flaw flaw, uint32_t cell) {
  Slice value = cell < split_width(split) ? split_cells(split)[cell].text : SLICE("");
  return (Fault){flaw, cell, split_used_width(split), text_excerpt(value)};
}

Fault fault_of(const Split *split, uint32_t width, bool known_valid) {
  const Piece *cells = split_cells(split);
  for (uint32_t i = 0; !known_valid && i < split_width(split); i++)
    if (!utf8_is_valid(cells[i].text))
      return fault_at(split, FLAW_ENCODING, i);
  if (split->flaw != FLAW_NONE)
    return fault_at(split, split->flaw, split->flawed_cell);
  for (uint32_t i = width; i < split_width(split); i++)
    if (without_padding(cells[i].text).size > 0)
      return fault_at(split, FLAW_SURPLUS, i);
  return (Fault){.flaw = FLAW_NONE};
}

static void name_column(const Fault *fault, const Layout *layout, Error *error) {
  if (fault->cell < layout->columns.count)
    error_append(error, "column \"%s\"",
                 text_excerpt(slice_of(layout->columns.fields[fault->cell].name)).text);
  else
    error_append(error, "cell %u", fault->cell + 1);
}

void fault_explain(const Fault *fault, const Layout *layout, Error *error) {
  const char *value = fault->value.text;
  uint32_t width = layout->columns.count;
  name_column(fault, layout, error);
  if (fault->flaw == FLAW_UNCLOSED_QUOTE)
    error_append(error, ": the quote that opens %s is never closed", value);
  else if (fault->flaw == FLAW_STRAY_QUOTE)
    error_append(error, ": text follows the closing quote in %s", value);
  else if (fault->flaw == FLAW_ENCODING)
    error_append(error, ": \"%s\" has bytes that are not text in this charset", value);
  else
    error_append(error, ": \"%s\" has no column; the row has %u cells and the table %u column%s",
                 value, fault->width, width, width == 1 ? "" : "s");
}

Status fault_fail(const Fault *fault, const Layout *layout, uint64_t line, Error *error) {
  static const char *const remedies[] = {
      [FLAW_UNCLOSED_QUOTE] = "Close it, set fieldDelimiter = \"\" if quotes are only text here",
      [FLAW_STRAY_QUOTE] =
          "Double the inner quotes, check fieldSeparator, set escape or fieldDelimiter = \"\"",
      [FLAW_SURPLUS] =
          "Quote any cell that holds the separator, check fieldSeparator and skipCount",
      [FLAW_ENCODING] =
          "If the file is not UTF-8, name its encoding, as in charset = \"windows-1252\""};
  error_set(error, "%s, line %llu, ", input_name(layout->input), (unsigned long long)line);
  fault_explain(fault, layout, error);
  error_append(error, ". %s", remedies[fault->flaw]);
  if (fault->flaw != FLAW_ENCODING && layout->columns.count > 0)
    error_append(error, ", or set onError = \"reject\" to put such rows aside");
  return ERR_DATA;
}

Status spell_bad_bytes(Slice *text, Arena *arena) {
  if (utf8_is_valid(*text))
    return OK;
  char *start = arena_reserve(arena, 4 * text->size + 1), *to = start;
  if (!start)
    return ERR_MEMORY;
  for (Slice rest = *text; rest.size > 0;) {
    int32_t code = utf8_next(&rest);
    to += code < BAD_BYTE ? utf8_put(code, to) : (size_t)snprintf(to, 5, "\\x%02X", (uint8_t)code);
  }
  *text = arena_commit(arena, (size_t)(to - start));
  return OK;
}
