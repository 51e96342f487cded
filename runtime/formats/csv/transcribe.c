/* Some files are irregular in every row, in a way that takes no parsing: `::` between cells, say.
 * Their rows are copied cell by cell into regular text, several times faster than by splitting. */
#include "base/simd.h"
#include "formats/csv/mend.h"

/* Gives in order the places of bytes that may end a cell, or that no simple row has. */
typedef struct Finder {
  const char *bytes;
  size_t base, end;
  uint64_t bits; /* for the 64 bytes before `base` */
  Bytes16 separator, quote, new_separator, new_quote;
} Finder;

static inline uint64_t find_in_word(const Finder *finder) {
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (size_t at = 0; at < 64; at += 16) {
    Bytes16 bytes = load16(finder->bytes + finder->base + at);
    Truths16 marks = (bytes == finder->separator) | (bytes == finder->quote) |
                     (bytes == finder->new_separator) | (bytes == finder->new_quote);
    bits |= (uint64_t)truth_bits(marks | (bytes == '\n') | (bytes == '\r')) << at;
  }
  return bits;
}

/* At least `end` once there is none. */
static inline size_t find_next(Finder *finder) {
  for (; !finder->bits; finder->base += 64) {
    if (finder->base >= finder->end)
      return finder->end;
    finder->bits = find_in_word(finder);
  }
  size_t place = finder->base - 64 + (size_t)__builtin_ctzll(finder->bits);
  finder->bits &= finder->bits - 1;
  return place;
}

/* Where the cell that begins at `from` ends; the finder's end if it is not simple. */
static inline size_t find_cell_end(Finder *finder, size_t from, Slice separator) {
  for (size_t at; (at = find_next(finder)) < finder->end;) {
    const char *bytes = finder->bytes + at;
    if (at < from)
      continue;
    if (is_line_end(*bytes) || slice_starts_with((Slice){bytes, finder->end - at}, separator))
      return at;
    if (*bytes != separator.bytes[0] || (uint8_t)*bytes == finder->new_separator[0] ||
        (uint8_t)*bytes == finder->new_quote[0])
      break;
  }
  return finder->end;
}

/* Adds the row at the window's place if it is simple, and says whether it was. */
static inline bool transcribe_row(Block *block, const Syntax *syntax, Finder *finder,
                                  uint32_t *starts) {
  const char *bytes = finder->bytes;
  char *mended = block->mended.bytes, separator = block->records.marks.separator;
  size_t from = block->window.at, to = block->mended.size, end = 0;
  uint32_t width = block->records.width, cells = 0;
  do {
    if ((end = find_cell_end(finder, from, syntax->separator)) == finder->end)
      return false;
    Slice cell = {bytes + from, end - from};
    cell = syntax->padded ? without_padding(cell) : cell;
    if (cells++ < width) {
      copy_padded(mended + to, cell.bytes, cell.size);
      mended[to + cell.size] = separator;
      starts[cells] = (uint32_t)(to += cell.size + 1);
    } else if (cell.size > 0) {
      return false;
    }
    from = end + syntax->separator.size;
  } while (!is_line_end(bytes[end]));
  if (cells < width)
    return false;
  mended[to - 1] = '\n';
  block->mended.size = to;
  block->window.at =
      end + 1 + (bytes[end] == '\r' && end + 1 < finder->end && bytes[end + 1] == '\n');
  block->records.count++;
  return true;
}

Status block_transcribe(Block *block, size_t end) {
  Window *window = &block->window;
  Syntax syntax = block->layout->syntax;
  Marks marks = block->records.marks;
  if (syntax.padded && syntax.separator.bytes[0] == ' ')
    return OK;
  TRY(block_start_mending(block));
  TRY(buffer_reserve(&block->mended, end - window->at));
  Finder finder = {window->text.bytes,
                   window->at,
                   end,
                   0,
                   repeat16((uint8_t)syntax.separator.bytes[0]),
                   repeat16((uint8_t)syntax.quote),
                   repeat16((uint8_t)marks.separator),
                   repeat16((uint8_t)marks.quote)};
  bool may_skip = skipped_lines_may_fit(&syntax, block->records.width);
  while (window->at < end && !(may_skip && is_skipped_line(&syntax, window_rest(window)))) {
    uint32_t *starts = block_reserve_fields(block, block->records.width);
    if (!starts)
      return ERR_MEMORY;
    if (!transcribe_row(block, &syntax, &finder, starts))
      break;
  }
  return OK;
}
