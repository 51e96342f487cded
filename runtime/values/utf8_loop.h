/* The validation of UTF-8, written once. A file that includes this first defines a vector type
 * `Bytes`, and `look_up`, `excess_over` and `any_bits` on it, and gets `skip_blocks`. */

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

static inline Bytes load(const char *bytes) {
  Bytes vector;
  memcpy(&vector, bytes, sizeof vector);
  return vector;
}

/* Each byte's high nibble, moved down, under bits that look_up ignores. */
static inline Bytes high_nibbles(Bytes bytes) {
  typedef uint16_t Pairs __attribute__((vector_size(sizeof(Bytes))));
  return (Bytes)((Pairs)bytes >> 4);
}

/* Not zero where a byte is wrong after the three before it. */
static inline Bytes find_faults(const char *bytes) {
  Bytes first = load(bytes - 1);
  Bytes ways = look_up(BY_FIRST_HIGH, high_nibbles(first)) & look_up(BY_FIRST_LOW, first) &
               look_up(BY_SECOND_HIGH, high_nibbles(load(bytes)));
  Bytes is_late =
      excess_over(load(bytes - 2), 0xE0 - 0x80) | excess_over(load(bytes - 3), 0xF0 - 0x80);
  return ways ^ (is_late & TWO_TAILS);
}

static inline bool are_four_ascii(const char *bytes) {
  enum { SIZE = sizeof(Bytes) };
  return !any_bits(
      (load(bytes) | load(bytes + SIZE) | load(bytes + 2 * SIZE) | load(bytes + 3 * SIZE)) & 0x80);
}

static size_t skip_blocks(Slice text, size_t at) {
  /* Text that has left ASCII once is likely to again, and is not worth asking a second time. */
  while (at + 4 * sizeof(Bytes) <= text.size && are_four_ascii(text.bytes + at))
    at += 4 * sizeof(Bytes);
  while (at + 2 * sizeof(Bytes) <= text.size &&
         !any_bits(find_faults(text.bytes + at) | find_faults(text.bytes + at + sizeof(Bytes))))
    at += 2 * sizeof(Bytes);
  return at;
}
