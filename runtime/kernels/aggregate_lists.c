/* The aggregates that must keep all of a group's values: percentile and string_agg. */
#include "kernels/aggregate.h"
#include "table/cell_value.h"

/* Bytes that grow, like a Buffer, but small enough to have one for each of millions of groups. */
typedef struct Hoard {
  char *bytes;
  size_t size;
} Hoard;

/* The capacity is not stored: it is what this gives for the size. */
static size_t hoard_capacity(size_t size) {
  enum { LEAST = 64 };
  return (size_t)1 << (64 - __builtin_clzll((size - 1) | (LEAST - 1)));
}

static Status hoard_append(Hoard *hoard, const void *bytes, size_t size, Memory *memory) {
  if (size == 0)
    return OK;
  if (!hoard->bytes || hoard->size + size > hoard_capacity(hoard->size)) {
    char *grown = memory_resize(memory, hoard->bytes, hoard_capacity(hoard->size + size));
    if (!grown)
      return ERR_MEMORY;
    hoard->bytes = grown;
  }
  memcpy(hoard->bytes + hoard->size, bytes, size);
  hoard->size += size;
  return OK;
}

static Status hoard_merge(Tally *tally, void *state, const void *later) {
  const Hoard *other = later;
  return hoard_append(state, other->bytes, other->size, &tally->host->memory);
}

static void hoard_release(Tally *tally, void *state) {
  memory_free(&tally->host->memory, ((Hoard *)state)->bytes);
}

/* string_agg. Each text follows a separator, and the result leaves out the first. */

static Status joined_update(Tally *tally, Operands rows) {
  Slice separator = tally->statistic.separator;
  for (uint32_t row = 0; row < rows.count; row++) {
    Hoard *hoard = STATE_OF_ROW(Hoard, tally->states.bytes, rows, row);
    if (rows.missing[row] || hoard->size > MAX_CELL_SIZE + separator.size)
      continue;
    TRY(hoard_append(hoard, separator.bytes, separator.size, &tally->host->memory));
    TRY(hoard_append(hoard, rows.cells[row].bytes, rows.cells[row].size, &tally->host->memory));
  }
  return OK;
}

static Status joined_result(const Tally *tally, void *state, Arena *scratch, Cell *cell) {
  const Hoard *hoard = state;
  if (!hoard->bytes)
    return OK;
  Slice text = slice_after((Slice){hoard->bytes, hoard->size}, tally->statistic.separator.size);
  return text.size > MAX_CELL_SIZE ? ERR_DATA : cell_of_text(scratch, text, CELL_STRING, cell);
}

const Aggregate string_agg_aggregate = {.name = "string_agg",
                                        .state_size = sizeof(Hoard),
                                        .yields = YIELDS_TEXT,
                                        .update = joined_update,
                                        .merge = hoard_merge,
                                        .result = joined_result,
                                        .release = hoard_release};

/* Percentiles. A group's hoard holds readings, each a number and how often it came. The tally's
 * `extra` is a cache of hints at where in its hoard a number was last put. A hint that is wrong
 * only costs a second reading, so few distinct values take little memory, and many take 16 bytes
 * each.
 */

typedef struct Reading {
  int64_t digits; /* or the bits of a double */
  int32_t scale;
  uint32_t count;
} Reading;

enum { FEWEST_HINTS = 1 << 6, MOST_HINTS = 1 << 18, HINTS_PER_ROW = 16 };

static Number reading_number(Reading reading) {
  return (Number){.digits = reading.digits, .scale = reading.scale};
}

static inline bool count_at(const Hoard *hoard, uint32_t hint, Number number) {
  if (hint >= hoard->size / sizeof(Reading))
    return false;
  Reading *reading = (Reading *)(void *)hoard->bytes + hint;
  if (reading->digits != number.digits || reading->scale != number.scale ||
      reading->count == UINT32_MAX)
    return false;
  reading->count++;
  return true;
}

static Status add_reading(Tally *tally, Hoard *hoard, uint32_t hints[2], Number number) {
  if (count_at(hoard, hints[1], number))
    return OK;
  hints[1] = hints[0];
  hints[0] = (uint32_t)(hoard->size / sizeof(Reading));
  Reading reading = {number.digits, (int32_t)number.scale, 1};
  return hoard_append(hoard, &reading, sizeof reading, &tally->host->memory);
}

/* The cache grows with the batches, so that thousands of columns do not each have a large one. */
static Status extend_hints(Tally *tally, uint32_t rows) {
  size_t count = FEWEST_HINTS;
  while (count < MOST_HINTS && count < (size_t)rows * HINTS_PER_ROW)
    count *= 2;
  return buffer_extend(&tally->extra, count * 2 * sizeof(uint32_t));
}

/* Near numbers get near places, so that the hints in use lie in few cache lines. */
static inline uint64_t hint_place(Number number, uint32_t group) {
  uint64_t digits = (uint64_t)number.digits;
  uint64_t region = (digits >> 10) + ((uint64_t)group << 24) + ((uint64_t)number.scale << 16);
  return digits + (region * 0x9E3779B97F4A7C15 >> 40);
}

static Status percentile_update(Tally *tally, Operands rows) {
  TRY(extend_hints(tally, rows.count));
  uint32_t(*hints)[2] = (void *)tally->extra.bytes;
  size_t mask = tally->extra.size / sizeof *hints - 1;
  char *states = tally->states.bytes;
  for (uint32_t row = 0; row < rows.count; row++) {
    Hoard *hoard = STATE_OF_ROW(Hoard, states, rows, row);
    Number number = rows.numbers[row];
    uint32_t *pair = hints[hint_place(number, rows.groups[row]) & mask];
    if (!rows.missing[row] && !count_at(hoard, pair[0], number))
      TRY(add_reading(tally, hoard, pair, number));
  }
  return OK;
}

static void swap_readings(Reading *a, Reading *b) {
  Reading first = *a;
  *a = *b;
  *b = first;
}

/* The readings below a pivot come before `equal`, and those above it start at `above`. */
typedef struct Split {
  size_t equal, above;
  uint64_t below_count, equal_count;
} Split;

static Split split_readings(Reading *readings, size_t count, Number pivot) {
  Split split = {.above = count};
  for (size_t i = 0; i < split.above;) {
    int order = number_compare(reading_number(readings[i]), pivot);
    if (order < 0) {
      split.below_count += readings[i].count;
      swap_readings(&readings[i++], &readings[split.equal++]);
    } else if (order > 0) {
      swap_readings(&readings[i], &readings[--split.above]);
    } else {
      split.equal_count += readings[i++].count;
    }
  }
  return split;
}

/* Hoare's selection. Pivots are random, so that no order of the input makes it slow. */
static Number select_rank(Reading *readings, size_t count, uint64_t rank, uint64_t random) {
  while (count > 1) {
    random = random * 6364136223846793005 + 1442695040888963407;
    Number pivot = reading_number(readings[(random >> 16) % count]);
    Split split = split_readings(readings, count, pivot);
    if (rank < split.below_count) {
      count = split.equal;
    } else if (rank < split.below_count + split.equal_count) {
      return number_reduce(pivot); /* whichever of its equals it was */
    } else {
      rank -= split.below_count + split.equal_count;
      readings += split.above;
      count -= split.above;
    }
  }
  return number_reduce(reading_number(*readings));
}

Between percentile_place(uint64_t count, Number fraction) {
  Number place = number_multiply(number_from_integer((int64_t)count - 1), fraction);
  Number whole = number_round(place, 0, ROUND_FLOOR);
  return (Between){(uint64_t)number_to_double(whole), number_subtract(place, whole)};
}

Number percentile_blend(Number low, Number high, Number weight) {
  return number_add(low, number_multiply(number_subtract(high, low), weight));
}

static Status percentile_result(const Tally *tally, void *state, Arena *scratch, Cell *cell) {
  const Hoard *hoard = state;
  Reading *readings = (void *)hoard->bytes;
  size_t count = hoard->size / sizeof(Reading);
  if (count == 0)
    return OK;
  uint64_t values = 0, seed = tally->host->hash_seed;
  for (size_t i = 0; i < count; i++)
    values += readings[i].count;
  Between place = percentile_place(values, tally->statistic.fraction);
  Number value = select_rank(readings, count, place.below, seed);
  if (number_sign(place.weight) != 0)
    value =
        percentile_blend(value, select_rank(readings, count, place.below + 1, seed), place.weight);
  return number_result(value, scratch, cell);
}

const Aggregate percentile_aggregate = {.name = "percentile",
                                        .state_size = sizeof(Hoard),
                                        .needs = NEEDS_NUMBERS,
                                        .yields = YIELDS_CENTRE,
                                        .update = percentile_update,
                                        .merge = hoard_merge,
                                        .result = percentile_result,
                                        .release = hoard_release};
