/* How JSON spells numbers and strings. All text here must be padded. */
#ifndef LIMPA_VALUES_JSON_TEXT_H
#define LIMPA_VALUES_JSON_TEXT_H

#include "base/buffer.h"
#include "base/simd.h"

static inline bool json_is_space(char byte) {
  return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* A bit for each of 32 bytes that cannot stand for itself in a string. */
static inline uint32_t json_special_bits(const char *text) {
  Bytes16 low = load16(text), high = load16(text + 16);
  return truth_bits((low == '"') | (low == '\\') | (low < ' ')) |
         truth_bits((high == '"') | (high == '\\') | (high < ' ')) << 16;
}

/* The end of a run of one or more digits, or NULL. */
static inline const char *json_digits_end(const char *text) {
  const char *end = text;
  unsigned others = 0;
  while (!(others = truth_bits(load16(end) - '0' > 9)))
    end += 16;
  end += __builtin_ctz(others);
  return end > text ? end : NULL;
}

/* The end of the number that starts here, or NULL. Something that is no part of it must follow. */
static inline const char *json_number_end(const char *text) {
  text += *text == '-';
  text = *text == '0' ? text + 1 : json_digits_end(text);
  if (text && *text == '.')
    text = json_digits_end(text + 1);
  if (text && (*text | ' ') == 'e')
    text = json_digits_end(text + 1 + (text[1] == '-' || text[1] == '+'));
  return text;
}

/* Appends `text` in quotes, escaping only what must be. */
Status json_append_string(Buffer *out, Slice text);

#endif
