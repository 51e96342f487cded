/* In a large table most candidates are plainly no duplicates, and comparing them would take most of
 * the time. The sieve learns from the model's verdicts on the sample to tell them by their
 * sketches. A zeroed sieve lets every pair through. */
#ifndef LIMPA_KERNELS_LINKAGE_SIEVE_H
#define LIMPA_KERNELS_LINKAGE_SIEVE_H

#include "kernels/linkage/sketch.h"

/* How many of a column's lanes agree, or that they are missing. */
enum { NO_LANES = LANES + 1, LANE_COUNTS };

typedef struct Sieve {
  unsigned least_resemblance;
  int least_points;
  int8_t points[LANES][LANE_COUNTS]; /* by a column's last lane */
} Sieve;

/* `beliefs` has, for each pair, the probability that they are duplicates. */
Status sieve_learn(Sieve *sieve, const Sketches *sketches, const Pair *pairs, const double *beliefs,
                   size_t count, Arena *scratch);

int sieve_points(const Sieve *sieve, const Sketches *sketches, Pair pair);

#endif
