/* The scanner, written once over 64 bytes at a time. A file that includes this first includes
 * scan.h and defines `classify`, `prefix_xor` and `put_starts` for its instruction set, and gets
 * `scan`. */

/* What one word of 64 bytes leaves for the next. All but `inside` are 0 or 1. */
typedef struct Carry {
  uint64_t inside, field_end, closing, carriage_return, plain_run, plain_closing;
} Carry;

typedef struct Scanner {
  Carry carry;
  uint64_t quotes, needless_quotes, carriage_returns,
      inner_line_ends; /* not zero if any was seen */
  uint32_t *next_start;
  uint64_t *next_inner; /* a word for each of the stride's */
  uint32_t line_ends;
} Scanner;

/* Rows are checked after this many bytes, which bounds the work that an odd row wastes. */
enum { STRIDE = 1024 };

/* Moves each bit to the byte after its own. */
static inline uint64_t follow(uint64_t bits, uint64_t *carry) {
  uint64_t moved = bits << 1 | *carry;
  *carry = bits >> 63;
  return moved;
}

/* The bits of `valid` below the first of `wrong`. */
static inline uint64_t up_to_first(uint64_t wrong, uint64_t valid) {
  return valid & ((wrong & -wrong) - 1);
}

/* Adding a field's opening quote to the run of ordinary bytes after it carries to the first byte
 * that is not ordinary. If that is the closing quote, the field needed none. */
static inline uint64_t find_plain_closings(Carry *carry, uint64_t openings, uint64_t ordinary,
                                           uint64_t closings) {
  unsigned __int128 sum = (unsigned __int128)ordinary + openings + carry->plain_run;
  carry->plain_run = (uint64_t)(sum >> 64);
  return (uint64_t)sum & closings;
}

/* Takes the bytes of `valid`. False if they hold a misplaced quote or a lone CR. */
static inline __attribute__((always_inline)) bool scan_word(Scanner *scanner, Classes found,
                                                            uint32_t at, uint64_t valid) {
  Carry *carry = &scanner->carry;
  uint64_t inside = prefix_xor(found.quotes) ^ carry->inside;
  carry->inside = (uint64_t)((int64_t)inside >> 63);
  uint64_t openings = found.quotes & inside, closings = found.quotes & ~inside;
  uint64_t breaks = found.separators | found.line_feeds, ends = breaks & ~inside;
  uint64_t after_end = follow(ends, &carry->field_end);
  uint64_t after_closing = follow(closings, &carry->closing);
  uint64_t wrong = (openings & ~(after_end | after_closing)) | (after_closing & ~(ends | openings));
  uint64_t ordinary = inside & ~breaks;
  if (found.carriage_returns | carry->carriage_return) {
    uint64_t returns = found.carriage_returns & ~inside;
    wrong = (wrong & ~returns) | (follow(returns, &carry->carriage_return) & ~found.line_feeds);
    ordinary &= ~found.carriage_returns;
    scanner->carriage_returns |= returns & up_to_first(wrong, valid);
  }
  wrong &= valid;
  if (__builtin_expect(wrong != 0, 0))
    valid = up_to_first(wrong, valid);

  uint64_t plain = find_plain_closings(carry, openings & after_end, ordinary, closings);
  scanner->needless_quotes |= follow(plain, &carry->plain_closing) & ~openings & valid;
  scanner->quotes |= found.quotes & valid;
  scanner->line_ends += (uint32_t)__builtin_popcountll(found.line_feeds & ends & valid);
  scanner->inner_line_ends |= *scanner->next_inner++ = found.line_feeds & inside & valid;
  scanner->next_start = put_starts(scanner->next_start, at + 1, ends & valid);
  return !wrong;
}

/* Takes whole words until one has a quote or a lone CR, and gives where that is. Many files have
 * none, and this is half the work. */
static inline uint32_t scan_plain_words(Scanner *scanner, const Records *records, uint32_t at,
                                        uint32_t end) {
  const char *bytes = records->bytes;
  Marks marks = records->marks;
  for (; end - at >= 64; at += 64) {
    Classes found = classify(bytes + at, marks);
    uint64_t last_return = scanner->carry.carriage_return;
    if (found.quotes | (follow(found.carriage_returns, &last_return) & ~found.line_feeds))
      break;
    scanner->carry.carriage_return = last_return;
    scanner->carriage_returns |= found.carriage_returns;
    uint64_t ends = found.separators | found.line_feeds;
    scanner->carry.field_end = ends >> 63;
    scanner->line_ends += (uint32_t)__builtin_popcountll(found.line_feeds);
    *scanner->next_inner++ = 0;
    scanner->next_start = put_starts(scanner->next_start, at + 1, ends);
  }
  return at;
}

static inline bool scan_stride(Scanner *scanner, const Records *records, uint32_t at,
                               uint32_t end) {
  const char *bytes = records->bytes;
  Marks marks = records->marks;
  if (!scanner->quotes)
    at = scan_plain_words(scanner, records, at, end);
  for (; end - at >= 64; at += 64)
    if (!scan_word(scanner, classify(bytes + at, marks), at, ~0ULL))
      return false;
  return at == end || scan_word(scanner, classify(bytes + at, marks), at, (1ULL << (end - at)) - 1);
}

static ScanStop scan(Records *records, uint32_t size, size_t capacity) {
  uint32_t *first = records->starts + (size_t)records->count * records->width;
  Scanner scanner = {.carry.field_end = 1, .next_start = first + 1, .line_ends = records->count};
  uint64_t unwanted[STRIDE / 64];
  ScanStop stop = SCAN_END;
  for (size_t at = *first; at < size && stop == SCAN_END; at += STRIDE) {
    if ((size_t)(scanner.next_start - records->starts) + STRIDE + 16 > capacity) {
      stop = SCAN_FULL;
      break;
    }
    scanner.next_inner =
        records->inner_line_ends ? records->inner_line_ends + (at - *first) / 64 : unwanted;
    bool regular =
        scan_stride(&scanner, records, (uint32_t)at, (uint32_t)min_size(at + STRIDE, size));
    if (!scan_accept_rows(records, scanner.line_ends, scanner.next_start) || !regular)
      stop = SCAN_IRREGULAR;
  }
  records->has_quotes |= scanner.quotes != 0;
  records->has_needless_quotes |= scanner.needless_quotes != 0;
  records->has_crlf |= scanner.carriage_returns != 0;
  records->has_inner_line_ends |= scanner.inner_line_ends != 0;
  return stop;
}
