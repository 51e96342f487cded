/* number_parse_short on four cells at once. Only this file is compiled for AVX2. */
#include "table/cell_numbers.h"

#ifdef __x86_64__

#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif

/* A word for each cell. Lanes hold cells 0, 2, 1 and 3, the order in which unpacking gives them. */
typedef int64_t Words __attribute__((vector_size(32)));
typedef uint8_t Bytes32 __attribute__((vector_size(32)));

static const int64_t EACH_BYTE = 0x0101010101010101;

/* Unlike C's shift, this gives 0 for a count of 64 or more. */
static inline Words shift_up(Words words, Words bytes) {
  return (Words)_mm256_sllv_epi64((__m256i)words, (__m256i)(bytes << 3));
}

static inline Words value_of_digits(Words digits) {
  __m256i pairs = _mm256_maddubs_epi16((__m256i)digits, _mm256_set1_epi16(1 << 8 | 10));
  __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
  return (Words)_mm256_mul_epu32(fours, _mm256_set1_epi64x(10000)) +
         (Words)_mm256_srli_epi64(fours, 32);
}

static inline bool any(Words words) {
  return !_mm256_testz_si256((__m256i)words, (__m256i)words);
}

static inline int64_t first_word(Cell cell) {
  return (int64_t)load_word(cell.bytes);
}

static inline int64_t last_word(Cell cell) {
  return (int64_t)load_word(cell.bytes + (cell.size > 8 ? cell.size - 8 : 0));
}

typedef struct Parsed {
  Words digits, scale;
  Words wrong;    /* not zero in a lane that needs the whole parser */
  Words has_mark; /* all ones or zero */
} Parsed;

/* Each byte of `last` is a digit's value, or the mark less '0'. Digits before the mark close up. */
static inline Parsed parse_last_word(Words last, uint8_t mark) {
  Words is_mark = (Words)((Bytes32)last == mark), place = is_mark & EACH_BYTE;
  Words has_mark = place != 0, before = (place - 1) & has_mark, after = ~(before | is_mark);
  Words wrong = ((Words)((Bytes32)last > 9) & ~is_mark) | (place & (place - 1)) | (is_mark < 0);
  Words scale =
      (Words)_mm256_sad_epu8((__m256i)(after & has_mark & EACH_BYTE), _mm256_setzero_si256());
  return (Parsed){value_of_digits((last & after) | (last & before) << 8), scale, wrong, has_mark};
}

/* For cells of which some have more than eight bytes. */
static inline Parsed parse_two_words(const Cell *cells, Words first, Words sizes, uint8_t mark) {
  Words last = {last_word(cells[0]), last_word(cells[2]), last_word(cells[1]), last_word(cells[3])};
  Words is_long = sizes > 8, front = shift_up(first, 16 - sizes);
  Parsed parsed =
      parse_last_word(shift_up(first, 8 - sizes) | ((last ^ '0' * EACH_BYTE) & is_long), mark);
  Words weight = 100000000 - (parsed.has_mark & 90000000);
  parsed.digits += (Words)_mm256_mul_epu32((__m256i)value_of_digits(front), (__m256i)weight);
  parsed.wrong |= (Words)((Bytes32)front > 9) | (sizes > 16);
  return parsed;
}

uint32_t cells_read_plain_numbers(DecimalMark mark, const Cell *cells, uint32_t row, uint32_t count,
                                  Numbers numbers) {
  uint8_t point = (mark == MARK_COMMA ? ',' : '.') ^ '0';
  for (; count - row >= 4; row += 4) {
    const Cell *four = cells + row;
    Words tails = (Words)_mm256_unpackhi_epi64(_mm256_loadu_si256((const __m256i *)four),
                                               _mm256_loadu_si256((const __m256i *)(four + 2)));
    Words sizes = tails & UINT32_MAX, is_double = tails - sizes == (int64_t)CELL_DOUBLE << 32;
    Words first = {first_word(four[0]), first_word(four[2]), first_word(four[1]),
                   first_word(four[3])};
    /* A minus sign becomes a leading zero, unless it is all that there is. */
    Words negative = ((first & 0xFF) == '-') & (sizes > 1);
    first ^= '0' * EACH_BYTE ^ (negative & ('-' ^ '0'));
    Parsed parsed = any(sizes > 8) ? parse_two_words(four, first, sizes, point)
                                   : parse_last_word(shift_up(first, 8 - sizes), point);
    if (any(parsed.wrong | is_double))
      break;
    __m256i digits = (__m256i)((parsed.digits ^ negative) - negative),
            scale = (__m256i)parsed.scale;
    _mm256_storeu_si256((__m256i *)(numbers.values + row), _mm256_unpacklo_epi64(digits, scale));
    _mm256_storeu_si256((__m256i *)(numbers.values + row + 2),
                        _mm256_unpackhi_epi64(digits, scale));
    uint32_t empty =
        (uint32_t)_mm256_movemask_epi8(_mm256_permute4x64_epi64((__m256i)(sizes == 0), 0xD8)) &
        0x01010101;
    memcpy(numbers.missing + row, &empty, sizeof empty);
  }
  return row;
}

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
