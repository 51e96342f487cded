/* The rows that begin in one stretch of a text, as regular Records. Regular rows are scanned where
 * they lie. From the first that is not, all are copied, and the odd ones mended on the way. */
#ifndef LIMPA_FORMATS_CSV_BLOCK_H
#define LIMPA_FORMATS_CSV_BLOCK_H

#include "formats/csv/flaw.h"
#include "table/encode.h"

/* A row that was left out. `row` is the record that it would have been. */
typedef struct BadRow {
  Fault fault;
  uint32_t row, line;
  size_t at, size; /* of its text, in the window */
} BadRow;

/* Lines here count from 0 at the block's first row. A block is reused for many stretches. */
typedef struct Block {
  const Layout *layout;
  OnError on_error;
  Style style; /* of the records */
  Window window;
  Buffer mended, starts;
  Buffer inner_line_ends; /* for the scanner */
  Buffer jumps;           /* where the rows' lines are not consecutive */
  Arena spare;

  uint64_t start, limit; /* its rows begin at the one, and before the other */
  Records records;
  Buffer bad_rows;
  uint32_t lines;
  uint32_t short_rows, first_short_line;
  bool is_mended;
  bool is_stopped; /* by its one bad row */
} Block;

void block_init(Block *block, const Layout *layout, OnError on_error, Memory *memory);

/* A zeroed block may be freed. */
void block_free(Block *block);

/* Reads the rows from `start`, where one begins. It stops short of `limit` if padding short rows
 * takes much memory. */
Status block_read(Block *block, uint64_t start, uint64_t limit, Error *error);

/* The same from where the first row after `from` probably begins. It gives up, and is false, rather
 * than look far. With `multiline`, it expects line ends inside cells. */
bool block_guess(Block *block, uint64_t from, uint64_t limit, bool multiline);

/* Where the row after the block's last begins. */
static inline uint64_t block_end(const Block *block) {
  return window_place(&block->window);
}

/* Whether the block stopped short of its limit with more to read. */
static inline bool block_is_partial(const Block *block) {
  return block_end(block) < block->limit && !window_is_done(&block->window) && !block->is_stopped;
}

/* The rows' origins, given that of line 0; NULL when out of memory. */
Origin *block_origins(const Block *block, Origin first, Arena *arena);

uint32_t block_line_of(const Block *block, uint32_t row);

/* How many records there are up to the last that is not bare separators. */
uint32_t block_count_filled(const Block *block);

#endif
