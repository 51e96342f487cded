/* Picks the name that a user probably meant, among candidates offered one by one. */
#ifndef LIMPA_VALUES_NEAREST_H
#define LIMPA_VALUES_NEAREST_H

#include "base/slice.h"

typedef struct Nearest {
  Slice wanted;
  size_t distance; /* that a candidate must beat */
  bool found;
  size_t index;
} Nearest;

Nearest nearest_to(Slice wanted);

/* Fold the case of both first, if it should not count. */
void nearest_consider(Nearest *nearest, Slice candidate, size_t index);

#endif
