/* Random values that follow from a seed and a row's number alone, so that they are the same for any
 * thread count and batch size. They are not for secrets. */
#ifndef LIMPA_KERNELS_RANDOM_H
#define LIMPA_KERNELS_RANDOM_H

#include <stdint.h>

enum { UUID_SIZE = 36 };

/* The finalizer of SplitMix64. */
static inline uint64_t scramble_word(uint64_t word) {
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
  word = (word ^ word >> 27) * 0x94D049BB133111EB;
  return word ^ word >> 31;
}

static inline uint64_t random_word(uint64_t seed, uint64_t row) {
  return scramble_word(scramble_word(seed) + (row + 1) * 0x9E3779B97F4A7C15);
}

/* At least 0 and less than 1. */
static inline double random_fraction(uint64_t seed, uint64_t row) {
  return (double)(int64_t)(random_word(seed, row) >> 11) * 0x1p-53;
}

/* Less than `bound`. */
static inline uint64_t random_below(uint64_t seed, uint64_t row, uint64_t bound) {
  return (uint64_t)((__uint128_t)random_word(seed, row) * bound >> 64);
}

/* Writes the UUID_SIZE characters of a version 4 UUID. */
void random_uuid(const uint64_t seeds[2], uint64_t row, char *to);

#endif
