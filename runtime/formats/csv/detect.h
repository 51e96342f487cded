/* Finds the syntax that makes the best table of a sample. */
#ifndef LIMPA_FORMATS_CSV_DETECT_H
#define LIMPA_FORMATS_CSV_DETECT_H

#include "formats/csv/sample.h"

/* What is left to find out. */
typedef struct Unknowns {
  bool separator, quote, escape, padding, titles;
} Unknowns;

bool holds_usual_separator(Slice text);

/* Fills in what is unknown of `syntax`, which comes with the defaults, and gives the sample's
 * header row. The sample is left split by that syntax. */
Status detect_syntax(Sample *sample, Unknowns unknown, Syntax *syntax, uint32_t *header);

#endif
