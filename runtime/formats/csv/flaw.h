/* Rows that cannot be read: what is wrong with them, in words. */
#ifndef LIMPA_FORMATS_CSV_FLAW_H
#define LIMPA_FORMATS_CSV_FLAW_H

#include "base/arena.h"
#include "formats/csv/layout.h"

typedef struct Fault {
  Flaw flaw;
  uint32_t cell, width; /* which cell is at fault, and how many the row has */
  Excerpt value;        /* of that cell */
} Fault;

/* Finds whether the row is valid UTF-8 and has at most `width` values. Its own flaw counts too. */
Fault fault_of(const Split *split, uint32_t width, bool known_valid);

/* Appends the column and the cause to a message. */
void fault_explain(const Fault *fault, const Layout *layout, Error *error);

/* Fails with the place, the cause and the remedy. */
Status fault_fail(const Fault *fault, const Layout *layout, uint64_t line, Error *error);

/* Makes text valid UTF-8 and loses nothing: other bytes become `\xE9` and the like. */
Status spell_bad_bytes(Slice *text, Arena *arena);

#endif
