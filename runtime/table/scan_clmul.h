/* `prefix_xor` for an instruction set that has PCLMUL. */

/* Multiplying by all ones without carries XORs each bit with all those below it. */
static inline uint64_t prefix_xor(uint64_t bits) {
  __m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0);
  return (uint64_t)_mm_cvtsi128_si64(product);
}
