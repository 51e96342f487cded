/* How JSON spells numbers and strings. All text here must be padded. */
#ifndef LIMPA_VALUES_JSON_TEXT_H
#define LIMPA_VALUES_JSON_TEXT_H

#include "base/buffer.h"
#include "base/simd.h"

static inline bool json_is_space(char byte) {
  return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* A bit for each of 16 bytes that cannot stand for itself in a string. Flipping one bit puts the
 * quote next to the controls, so that one comparison finds both. */
static inline unsigned json_special_bits(const char *text) {
  Bytes16 bytes = load16(text);
  return truth_bits(((Truths16)(bytes ^ 0x82) < (int8_t)0xA1) | (bytes == '\\'));
}

/* The end of a run of one or more digits, or NULL. */
static inline const char *json_digits_end(const char *text) {
  for (const char *end = text;; end += 8) {
    uint64_t values = load_word(end) ^ 0x3030303030303030;
    uint64_t others = (values | (values + 0x7676767676767676)) & 0x8080808080808080;
    if (others) {
      end += (unsigned)__builtin_ctzll(others) / 8;
      return end > text ? end : NULL;
    }
  }
}

/* The end of the number that starts here, or NULL. Something that is no part of it must follow. */
static inline const char *json_number_end(const char *text) {
  const char *first = __builtin_expect(*text == '-', 0) ? text + 1 : text;
  text = json_digits_end(first);
  if (!text || (*first == '0') & (text > first + 1))
    return NULL;
  if (*text == '.')
    text = json_digits_end(text + 1);
  if (text && (*text | ' ') == 'e')
    text = json_digits_end(text + 1 + (text[1] == '-' || text[1] == '+'));
  return text;
}

/* Appends `text` in quotes, escaping only what must be. */
Status json_append_string(Buffer *out, Slice text);

#endif
