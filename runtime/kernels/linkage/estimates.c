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

/* In a name, duplicates differ at most so many times as often as is usual. */
#define MOST_RENAMED 4

/* And at least this share of them agree on it closely. */
#define LEAST_NAMED 0.5

#define COMMON_LEVEL 0.02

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

/* With one column, no other can show which pairs are strangers. But among phrases, strangers grow
 * rarer with each step of likeness. */
static void taper_strangers(double *strangers) {
  static const Level STEPS[] = {LEVEL_PARTLY, LEVEL_ALIKE, LEVEL_CLOSE, LEVEL_TYPO};
  for (size_t i = 1; i < COUNT_OF(STEPS); i++)
    strangers[STEPS[i]] = least_of(strangers[STEPS[i]], strangers[STEPS[i - 1]] / 8);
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
    if (roster->compared == 1 && roster->attributes[column].is_phrase)
      taper_strangers(chances);
    double all = most_of(pairs_among((double)roster->attributes[column].rows), 1);
    chances[LEVEL_DIFFERENT] += 1;
    for (unsigned level = LEVEL_DIFFERENT; level < LEVELS; level++)
      chances[level] = least_of(chances[level] / all, 1);
  }
}

bool level_agrees(const Learning *learning, uint32_t column, unsigned level) {
  bool is_text = learning->model.roster->attributes[column].kind == KIND_TEXT;
  return level >= LEVEL_SAME || (level >= (is_text ? LEVEL_ALIKE : LEVEL_SWAPPED) &&
                                 learning->by_chance[column][level] < COMMON_LEVEL);
}

double share_differing(const Learning *learning, const Kinship *kinship, uint32_t column) {
  double differing = 0;
  for (unsigned level = LEVEL_DIFFERENT; level < LEVEL_SAME; level++)
    differing += level_agrees(learning, column, level) ? 0 : kinship->tallies[column][level];
  return differing / (sum_levels(kinship->tallies[column], LEVEL_DIFFERENT, LEVELS) + 1);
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

/* The share of a kinship's pairs at each level: Fellegi and Sunter's m. Where they are apart, they
 * are expected to be as strangers are, and agree no more often. */
static void estimate_shares(const Learning *learning, uint32_t column, const double *tally,
                            bool apart, double *shares) {
  const double *chances = learning->by_chance[column], *usual = apart ? chances : USUAL;
  double seen = sum_levels(tally, LEVEL_DIFFERENT, LEVELS);
  for (unsigned level = LEVEL_DIFFERENT; level <= LEVEL_SAME; level++) {
    double count = sum_levels(tally, level, level == LEVEL_SAME ? LEVELS : level + 1);
    shares[level] = (count + USUAL_PAIRS * usual[level]) / (seen + USUAL_PAIRS);
  }
  spread_equal(&learning->model.roster->attributes[column], tally, shares);
  for (unsigned level = LEVEL_DIFFERENT; apart && level < LEVELS; level++)
    if (level_agrees(learning, column, level))
      shares[level] = chances[level];
}

/* Long names, such as titles, may have less in common and yet be one. */
static bool keeps_name(const Learning *learning, uint32_t column, unsigned level) {
  if (learning->model.roster->attributes[column].is_long)
    return level >= LEVEL_PARTLY && level != LEVEL_RENUMBERED;
  return level > LEVEL_ALIKE && level_agrees(learning, column, level);
}

static void limit_renaming(const Learning *learning, uint32_t column, double *shares) {
  for (unsigned level = LEVEL_DIFFERENT; level < LEVEL_SAME; level++)
    if (!keeps_name(learning, column, level))
      shares[level] = least_of(shares[level], MOST_RENAMED * USUAL[level]);
}

/* How many duplicates the pairs that agree on each name can vouch for. */
static double credible_pairs(const Learning *learning, const Kinship *duplicates) {
  const Roster *roster = learning->model.roster;
  double share = 1;
  for (uint32_t column = 0; column < roster->width; column++) {
    const double *tally = duplicates->tallies[column];
    double named = 1;
    for (unsigned level = LEVEL_DIFFERENT; level < LEVELS; level++)
      named += keeps_name(learning, column, level) ? tally[level] : 0;
    if (roster->attributes[column].is_name)
      share =
          least_of(share, named / (sum_levels(tally, LEVEL_DIFFERENT, LEVELS) + 1) / LEAST_NAMED);
  }
  return duplicates->pairs * share;
}

void estimate_kinship(const Learning *learning, Kinship *kinship, bool learn) {
  static const ByLevel NOTHING;
  const Roster *roster = learning->model.roster;
  bool are_duplicates = kinship == &learning->model.kinships[DUPLICATES];
  double pairs = are_duplicates ? credible_pairs(learning, kinship) + 0.25 : kinship->pairs;
  pairs *= learning->stride;
  kinship->prior = bits_of_odds(pairs / most_of((double)roster->pairs - pairs, pairs));
  for (uint32_t column = 0; column < roster->width; column++) {
    ByLevel shares;
    estimate_shares(learning, column, learn ? kinship->tallies[column] : NOTHING,
                    kinship->apart[column], shares);
    if (are_duplicates && roster->attributes[column].is_name)
      limit_renaming(learning, column, shares);
    for (unsigned level = LEVEL_DIFFERENT; level < LEVELS; level++)
      kinship->weights[column][level] =
          bits_of_odds(shares[level] / learning->by_chance[column][level]);
  }
}
