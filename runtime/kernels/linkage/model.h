/* What each level of each column says about a pair of rows: Fellegi and Sunter's weights.
 *
 * Their model knows duplicates and strangers, and takes the columns to be independent. Then rows
 * that share a postcode, and so a city, look like duplicates. This one also knows a few kinds of
 * relatives, such as neighbours or the models of one product, which agree in some columns and are
 * apart in others. A pair is weighed against the likeliest thing that it could otherwise be. */
#ifndef LIMPA_KERNELS_LINKAGE_MODEL_H
#define LIMPA_KERNELS_LINKAGE_MODEL_H

#include "kernels/linkage/compare.h"

enum { DUPLICATES, STRANGERS, FIRST_RELATIVES, MOST_KINSHIPS = FIRST_RELATIVES + 8 };

typedef double ByLevel[LEVELS];

/* A kind of pair. Its arrays have an item for each column. */
typedef struct Kinship {
  double prior;     /* in bits: how much more common such pairs are than strangers */
  ByLevel *weights; /* in bits: how much more common a level is among them than among strangers */
  /* For learning: */
  double pairs;     /* how many the sample has */
  ByLevel *tallies; /* and how many of those are at each level */
  bool *apart;
} Kinship;

typedef struct Model {
  const Roster *roster;
  Kinship kinships[MOST_KINSHIPS];
  unsigned count;
} Model;

/* The bits in favour of a kinship, its prior included. */
static inline double kinship_bits(const Kinship *kinship, uint32_t width, const uint8_t *levels) {
  double bits = kinship->prior;
  for (uint32_t i = 0; i < width; i++)
    bits += kinship->weights[i][levels[i]];
  return bits;
}

typedef struct Verdict {
  const Kinship *rival;
  double prior, weight; /* the odds of duplicates against it, in bits: before looking, and after */
} Verdict;

static inline Verdict model_weigh(const Model *model, const uint8_t *levels) {
  const Kinship *duplicates = &model->kinships[DUPLICATES], *rival = &model->kinships[STRANGERS];
  double most = 0;
  for (unsigned i = FIRST_RELATIVES; i < model->count; i++) {
    double bits = kinship_bits(&model->kinships[i], model->roster->width, levels);
    rival = bits > most ? &model->kinships[i] : rival;
    most = bits > most ? bits : most;
  }
  return (Verdict){rival, duplicates->prior - rival->prior,
                   kinship_bits(duplicates, model->roster->width, levels) - most};
}

/* One column's part of the weight. */
static inline double model_share(const Model *model, Verdict verdict, uint32_t column,
                                 uint8_t level) {
  return model->kinships[DUPLICATES].weights[column][level] - verdict.rival->weights[column][level];
}

#endif
