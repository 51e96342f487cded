/* Validating UTF-8 on AVX2. Only this file is compiled for it. */
#include "values/utf8_vectors.h"

#ifdef __x86_64__

#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif

typedef uint8_t Bytes __attribute__((vector_size(32)));

/* By the low nibble of each byte. */
static inline Bytes look_up(const uint8_t table[16], Bytes bytes) {
  return (Bytes)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256((__m128i)load16(table)),
                                    (__m256i)(bytes & 0x0F));
}

static inline Bytes excess_over(Bytes bytes, uint8_t floor) {
  return (Bytes)_mm256_subs_epu8((__m256i)bytes, _mm256_set1_epi8((char)floor));
}

static inline bool any_bits(Bytes bytes) {
  return !_mm256_testz_si256((__m256i)bytes, (__m256i)bytes);
}

#include "values/utf8_loop.h"

size_t utf8_skip_blocks_avx2(Slice text, size_t at) {
  return skip_blocks(text, at);
}

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
