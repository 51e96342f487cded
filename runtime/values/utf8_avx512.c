/* Validating UTF-8 on AVX-512. Only this file is compiled for it. */
#include "values/utf8_vectors.h"

#ifdef __x86_64__

#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512bw,avx512vbmi"))), apply_to = function)
#else
#pragma GCC target("avx512bw,avx512vbmi")
#endif

typedef uint8_t Bytes __attribute__((vector_size(64)));

/* The table is repeated four times, so the two bits above the low nibble make no difference. */
static inline Bytes look_up(const uint8_t table[16], Bytes bytes) {
  return (Bytes)_mm512_permutexvar_epi8((__m512i)bytes,
                                        _mm512_broadcast_i32x4((__m128i)load16(table)));
}

static inline Bytes excess_over(Bytes bytes, uint8_t floor) {
  return (Bytes)_mm512_subs_epu8((__m512i)bytes, _mm512_set1_epi8((char)floor));
}

static inline bool any_bits(Bytes bytes) {
  return _mm512_test_epi64_mask((__m512i)bytes, (__m512i)bytes) != 0;
}

#include "values/utf8_loop.h"

size_t utf8_skip_blocks_avx512(Slice text, size_t at) {
  return skip_blocks(text, at);
}

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
