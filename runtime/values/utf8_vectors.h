/* Validating UTF-8 on wide vectors, for utf8.c. From `at`, which has three valid bytes before it,
 * these skip to near the first fault or the end. */
#ifndef LIMPA_VALUES_UTF8_VECTORS_H
#define LIMPA_VALUES_UTF8_VECTORS_H

#include "base/simd.h"
#include "base/slice.h"

size_t utf8_skip_blocks_avx2(Slice text, size_t at);
size_t utf8_skip_blocks_avx512(Slice text, size_t at);

#endif
