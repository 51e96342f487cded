/* What the tests of runtime/values share: a check that names its case, and seeded
 * random numbers. */
#ifndef LIMPA_TESTS_VALUES_CHECK_H
#define LIMPA_TESTS_VALUES_CHECK_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/slice.h"

static int failures;

static inline void expect(bool holds, const char *condition, const char *subject, int line) {
  if (!holds && failures++ < 30)
    printf("line %d: not %s, for \"%s\"\n", line, condition, subject);
}

#define EXPECT(condition, subject) expect(condition, #condition, subject, __LINE__)

static inline bool text_is(const char *bytes, size_t size, const char *expected) {
  return slice_equal((Slice){bytes, size}, slice_of(expected));
}

static inline uint64_t random_bits(void) {
  static uint64_t state = 0x9E3779B97F4A7C15;
  state ^= state << 13;
  state ^= state >> 7;
  state ^= state << 17;
  return state;
}

static inline size_t random_below(size_t limit) {
  return (size_t)(random_bits() >> 8) % limit;
}

#endif
