/* Decoding, encoding and validating UTF-8. */
#include <utf8proc.h>

#include "base/simd.h"
#include "values/text.h"
#include "values/utf8_vectors.h"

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
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi"))
    return utf8_skip_blocks_avx512(text, at);
  if (__builtin_cpu_supports("avx2"))
    return utf8_skip_blocks_avx2(text, at);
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
