/* Turns tallies of levels into weights. Every estimate leans on what is usual, as if a few more
 * pairs had been seen, so that a small table cannot teach anything wild. */
#include "kernels/linkage/bits.h"
#include "kernels/linkage/learning.h"

/* The share of duplicates that are usually at each level. */
static const double USUAL[LEVEL_SAME + 1] = {
    [LEVEL_DIFFERENT] = 0.04,   [LEVEL_FAINT] = 0.01, [LEVEL_PARTLY] = 0.02,
    [LEVEL_RENUMBERED] = 0.005, [LEVEL_ALIKE] = 0.05, [LEVEL_SWAPPED] = 0.005,
    [LEVEL_CLOSE] = 0.07,       [LEVEL_TYPO] = 0.1,   [LEVEL_SAME] = 0.7};

enum { USUAL_PAIRS = 20 };

/* Of duplicates, at most this share differ in a name. */
#define MOST_RENAMED 0.25

/* However many of the pairs at a level seem to be duplicates, this share may be strangers. */
#define LEAST_STRANGERS 0.05

static double sum_levels(const double *counts, unsigned first, unsigned end) {
  double sum = 0;
  for (unsigned level = first; level < end; level++)
    sum += counts[level];
  return sum;
}

/* About how many of all pairs are at a level. Equal values are counted. For a level too rare to
 * show among the random pairs, the guess is that near misses are a few times as common as those. */
static double pairs_at(const Learning *learning, uint32_t column, unsigned level) {
  const Attribute *attribute = &learning->model.roster->attributes[column];
  if (level >= LEVEL_SAME)
    return (double)attribute->pairs_by_rarity[level - LEVEL_SAME];
  const double *seen = learning->at_random[column];
  double all = pairs_among((double)attribute->rows), drawn = sum_levels(seen, 1, LEVELS);
  double guess = attribute->collision * (level >= LEVEL_SWAPPED ? 4 : 32);
  double unseen = drawn < all ? least_of(guess, 0.5 / (drawn + 1)) : 0;
  return most_of(all * most_of(seen[level] / most_of(drawn, 1), unseen),
                 learning->in_sample[column][level] * learning->stride);
}

/* A pair is no evidence of how often strangers look like it, so at least one is taken out. */
void estimate_chances(Learning *learning) {
  const Roster *roster = learning->model.roster;
  for (uint32_t column = 0; column < roster->width; column++) {
    const double *duplicates = learning->model.kinships[DUPLICATES].tallies[column];
    double *chances = learning->by_chance[column];
    for (unsigned level = LEVEL_DIFFERENT; level < LEVELS; level++) {
      double pairs = pairs_at(learning, column, level);
      double strangers = pairs - most_of(duplicates[level] * learning->stride, 1);
      chances[level] = most_of(strangers, LEAST_STRANGERS * most_of(pairs, 2));
    }
    double all = most_of(pairs_among((double)roster->attributes[column].rows), 1);
    chances[LEVEL_DIFFERENT] += 1;
    for (unsigned level = LEVEL_DIFFERENT; level < LEVELS; level++)
      chances[level] = least_of(chances[level] / all, 1);
  }
}

/* Spreads the share of equal values over the rarities: by the rows that have each, and the tally.
 */
static void spread_equal(const Attribute *attribute, const double *tally, double *shares) {
  double share = shares[LEVEL_SAME], seen = sum_levels(tally, LEVEL_SAME, LEVELS), rows = 1;
  for (unsigned rarity = 0; rarity < RARITIES; rarity++)
    rows += (double)attribute->rows_by_rarity[rarity];
  for (unsigned rarity = 0; rarity < RARITIES; rarity++) {
    double usual = ((double)attribute->rows_by_rarity[rarity] + (rarity == 0)) / rows;
    shares[LEVEL_SAME + rarity] =
        share * (tally[LEVEL_SAME + rarity] + USUAL_PAIRS * usual) / (seen + USUAL_PAIRS);
  }
}

/* The share of a kinship's pairs at each level: Fellegi and Sunter's m. Where they are apart, or
 * the column may only label rows, they are expected to be as strangers are. */
static void estimate_shares(const Attribute *attribute, const double *tally, const double *chances,
                            bool apart, double *shares) {
  double seen = sum_levels(tally, LEVEL_DIFFERENT, LEVELS);
  double as_strangers = apart ? 1 : attribute->is_serial ? 0.8 : 0;
  for (unsigned level = LEVEL_DIFFERENT; level <= LEVEL_SAME; level++) {
    double usual = as_strangers * chances[level] + (1 - as_strangers) * USUAL[level];
    double count = sum_levels(tally, level, level == LEVEL_SAME ? LEVELS : level + 1);
    shares[level] = (count + USUAL_PAIRS * usual) / (seen + USUAL_PAIRS);
  }
  spread_equal(attribute, tally, shares);
  for (unsigned level = LEVEL_DIFFERENT; apart && level < LEVELS; level++)
    if (level_agrees(attribute, level))
      shares[level] = chances[level];
}

/* Long names, such as titles, may have little in common and yet be one. */
static void limit_renaming(const Attribute *attribute, double *shares) {
  unsigned end = LEVEL_PARTLY;
  while (!attribute->is_long && !level_agrees(attribute, end))
    end++;
  double renamed = sum_levels(shares, LEVEL_DIFFERENT, end);
  for (unsigned level = LEVEL_DIFFERENT; renamed > MOST_RENAMED && level < end; level++)
    shares[level] *= MOST_RENAMED / renamed;
}

void estimate_kinship(const Learning *learning, Kinship *kinship, bool learn) {
  static const ByLevel NOTHING;
  const Roster *roster = learning->model.roster;
  bool are_duplicates = kinship == &learning->model.kinships[DUPLICATES];
  double pairs = kinship->pairs * learning->stride + (are_duplicates ? 0.25 : 0);
  kinship->prior = bits_of_odds(pairs / most_of((double)roster->pairs - pairs, pairs));
  for (uint32_t column = 0; column < roster->width; column++) {
    const Attribute *attribute = &roster->attributes[column];
    const double *chances = learning->by_chance[column];
    ByLevel shares;
    estimate_shares(attribute, learn ? kinship->tallies[column] : NOTHING, chances,
                    kinship->apart[column], shares);
    if (are_duplicates && attribute->is_name)
      limit_renaming(attribute, shares);
    for (unsigned level = LEVEL_DIFFERENT; level < LEVELS; level++)
      kinship->weights[column][level] = bits_of_odds(shares[level] / chances[level]);
  }
}
