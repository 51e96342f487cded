/* Decoding, encoding and validating UTF-8. */
#include <utf8proc.h>

#include "base/simd.h"
#include "values/text.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

int32_t utf8_next_slowly(Slice *text) {
  const uint8_t *bytes = (const uint8_t *)text->bytes;
  if (bytes[0] >= 0xC2 && bytes[0] < 0xE0 && text->size > 1 && is_continuation(text->bytes[1])) {
    *text = slice_after(*text, 2);
    return (bytes[0] & 0x1F) << 6 | (bytes[1] & 0x3F);
  }
  /* After the other leads of three bytes, any continuation is valid. */
  if (bytes[0] > 0xE0 && bytes[0] < 0xED && text->size > 2 && is_continuation(text->bytes[1]) &&
      is_continuation(text->bytes[2])) {
    *text = slice_after(*text, 3);
    return (bytes[0] & 0x0F) << 12 | (bytes[1] & 0x3F) << 6 | (bytes[2] & 0x3F);
  }
  int32_t code;
  utf8proc_ssize_t size = utf8proc_iterate(bytes, (utf8proc_ssize_t)text->size, &code);
  *text = slice_after(*text, size > 0 ? (size_t)size : 1);
  return size > 0 ? code : BAD_BYTE + bytes[0];
}

size_t utf8_put(int32_t code, char *to) {
  if (code >= 0x80 && code < BAD_BYTE)
    return (size_t)utf8proc_encode_char(code, (uint8_t *)to);
  *to = (char)(code & 0xFF);
  return 1;
}

static inline bool are_64_ascii(const char *bytes) {
  return !truth_bits(
      (Truths16)(load16(bytes) | load16(bytes + 16) | load16(bytes + 32) | load16(bytes + 48)) < 0);
}

size_t text_ascii_prefix(Slice text) {
  const uint64_t top_bits = 0x8080808080808080;
  size_t at = 0;
  if (text.size < 8) {
    while (at < text.size && (int8_t)text.bytes[at] >= 0)
      at++;
    return at;
  }
  while (at + 64 < text.size && are_64_ascii(text.bytes + at))
    at += 64;
  while (at + 8 < text.size && !(load_word(text.bytes + at) & top_bits))
    at += 8;
  at = min_size(at, text.size - 8); /* the last word overlaps the one before */
  uint64_t found = load_word(text.bytes + at) & top_bits;
  return found ? at + (size_t)__builtin_ctzll(found) / 8 : text.size;
}

static size_t validate_portably(Slice text) {
  Slice rest = text;
  while ((rest = slice_after(rest, text_ascii_prefix(rest))).size > 0) {
    size_t at = text.size - rest.size;
    if (utf8_next_slowly(&rest) >= BAD_BYTE)
      return at;
  }
  return text.size;
}

#if defined(__x86_64__)
/* Keiser and Lemire's method. Each bit is one way for a pair of bytes to be wrong. Three of the
 * pair's nibbles each look up the ways that they allow, and a way that all allow is a fault. */
enum {
  TOO_SHORT = 1,  /* a lead byte without its continuation */
  TOO_LONG = 2,   /* a continuation after ASCII */
  OVERLONG_3 = 4, /* E0 80..9F */
  TOO_LARGE = 8,  /* F4..FF 90..BF */
  SURROGATE = 16, /* ED A0..BF */
  OVERLONG_2 = 32,
  BAD_FOUR = 64,   /* F0 or F5..FF, then 80..8F */
  TWO_TAILS = 128, /* right only in the third or fourth place of a character */
  ANY_LOW = TOO_SHORT | TOO_LONG | TWO_TAILS,
  PAST_F4 = ANY_LOW | TOO_LARGE | BAD_FOUR,
  ANY_TAIL = TOO_LONG | OVERLONG_2 | TWO_TAILS
};

static const uint8_t BY_FIRST_HIGH[16] = {TOO_LONG,
                                          TOO_LONG,
                                          TOO_LONG,
                                          TOO_LONG,
                                          TOO_LONG,
                                          TOO_LONG,
                                          TOO_LONG,
                                          TOO_LONG,
                                          TWO_TAILS,
                                          TWO_TAILS,
                                          TWO_TAILS,
                                          TWO_TAILS,
                                          TOO_SHORT | OVERLONG_2,
                                          TOO_SHORT,
                                          TOO_SHORT | OVERLONG_3 | SURROGATE,
                                          TOO_SHORT | TOO_LARGE | BAD_FOUR};
static const uint8_t BY_FIRST_LOW[16] = {ANY_LOW | OVERLONG_2 | OVERLONG_3 | BAD_FOUR,
                                         ANY_LOW | OVERLONG_2,
                                         ANY_LOW,
                                         ANY_LOW,
                                         ANY_LOW | TOO_LARGE,
                                         PAST_F4,
                                         PAST_F4,
                                         PAST_F4,
                                         PAST_F4,
                                         PAST_F4,
                                         PAST_F4,
                                         PAST_F4,
                                         PAST_F4,
                                         PAST_F4 | SURROGATE,
                                         PAST_F4,
                                         PAST_F4};
static const uint8_t BY_SECOND_HIGH[16] = {TOO_SHORT,
                                           TOO_SHORT,
                                           TOO_SHORT,
                                           TOO_SHORT,
                                           TOO_SHORT,
                                           TOO_SHORT,
                                           TOO_SHORT,
                                           TOO_SHORT,
                                           ANY_TAIL | OVERLONG_3 | BAD_FOUR,
                                           ANY_TAIL | OVERLONG_3 | TOO_LARGE,
                                           ANY_TAIL | SURROGATE | TOO_LARGE,
                                           ANY_TAIL | SURROGATE | TOO_LARGE,
                                           TOO_SHORT,
                                           TOO_SHORT,
                                           TOO_SHORT,
                                           TOO_SHORT};

#define AVX2 __attribute__((target("avx2")))

static inline AVX2 __m256i load32(const char *bytes) {
  return _mm256_loadu_si256((const __m256i *)(const void *)bytes);
}

static inline AVX2 __m256i look_up(const uint8_t *table, __m256i nibbles) {
  return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256((__m128i)load16(table)),
                             nibbles & _mm256_set1_epi8(0x0F));
}

/* Not zero where one of 32 bytes is wrong after the three before it. */
static inline AVX2 __m256i find_faults(const char *bytes) {
  __m256i first = load32(bytes - 1);
  __m256i ways = look_up(BY_FIRST_HIGH, _mm256_srli_epi16(first, 4)) &
                 look_up(BY_FIRST_LOW, first) &
                 look_up(BY_SECOND_HIGH, _mm256_srli_epi16(load32(bytes), 4));
  __m256i is_late = _mm256_subs_epu8(load32(bytes - 2), _mm256_set1_epi8(0xE0 - 0x80)) |
                    _mm256_subs_epu8(load32(bytes - 3), _mm256_set1_epi8(0xF0 - 0x80));
  return ways ^ (is_late & _mm256_set1_epi8((char)TWO_TAILS));
}

static inline AVX2 bool is_ascii_block(const char *bytes) {
  return !_mm256_movemask_epi8(load32(bytes) | load32(bytes + 32) | load32(bytes + 64) |
                               load32(bytes + 96));
}

static AVX2 size_t skip_blocks_with_avx2(Slice text, size_t at) {
  /* Text that has left ASCII once is likely to again, and is not worth asking a second time. */
  while (at + 128 <= text.size && is_ascii_block(text.bytes + at))
    at += 128;
  for (; at + 64 <= text.size; at += 64) {
    __m256i faults = find_faults(text.bytes + at) | find_faults(text.bytes + at + 32);
    if (!_mm256_testz_si256(faults, faults))
      break;
  }
  return at;
}
#endif

/* Whether one of 16 bytes is wrong after the three before it. */
static inline bool has_fault(const char *bytes) {
  Bytes16 own = load16(bytes), lead = load16(bytes - 1);
  Truths16 is_due = (lead >= 0xC0) | (load16(bytes - 2) >= 0xE0) | (load16(bytes - 3) >= 0xF0);
  Truths16 under_a0 = own < 0xA0, under_90 = own < 0x90;
  Truths16 out_of_range = ((lead & 0xFE) == 0xC0) | (lead > 0xF4) | ((lead == 0xE0) & under_a0) |
                          ((lead == 0xED) & ~under_a0) | ((lead == 0xF0) & under_90) |
                          ((lead == 0xF4) & ~under_90);
  return truth_bits((is_due ^ ((own & 0xC0) == 0x80)) | out_of_range);
}

/* From `at`, which has three valid bytes before it, to near the first fault or the end. */
static size_t skip_blocks(Slice text, size_t at) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2"))
    return skip_blocks_with_avx2(text, at);
#endif
  for (; at + 64 <= text.size; at += 16) {
    if (are_64_ascii(text.bytes + at - 1))
      at += 63 - 16;
    else if (has_fault(text.bytes + at))
      break;
  }
  return at;
}

/* Gives the start of a character, at or before the first fault and near it or the end. */
static size_t skip_valid_blocks(Slice text) {
  enum { HEAD = 8 };
  size_t at = validate_portably((Slice){text.bytes, HEAD});
  if (at < 3)
    return 0;
  at = skip_blocks(text, at);
  do
    at--;
  while (is_continuation(text.bytes[at]));
  return at;
}

size_t utf8_valid_prefix(Slice text) {
  size_t skipped = text.size >= 128 ? skip_valid_blocks(text) : 0;
  return skipped + validate_portably(slice_after(text, skipped));
}
