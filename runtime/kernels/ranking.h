/* Ranks of rows that come in order. */
#ifndef LIMPA_KERNELS_RANKING_H
#define LIMPA_KERNELS_RANKING_H

#include <stdbool.h>
#include <stdint.h>

/* Rows that tie have ranks such as 1 2 3, 1 1 3 and 1 1 2. */
typedef enum RankMode { RANK_ORDINAL, RANK_STANDARD, RANK_DENSE } RankMode;

/* Zeroed before a group's first row. */
typedef struct Ranking {
  uint64_t ordinal, rank;
} Ranking;

/* Moves to the next row, which may tie with the one before, and gives its rank. */
static inline uint64_t ranking_advance(Ranking *ranking, RankMode mode, bool ties) {
  if (++ranking->ordinal == 1 || mode == RANK_ORDINAL || !ties)
    ranking->rank = mode == RANK_DENSE ? ranking->rank + 1 : ranking->ordinal;
  return ranking->rank;
}

#endif
