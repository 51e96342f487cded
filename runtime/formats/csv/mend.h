/* The half of a Block that turns odd rows into regular text. Others use block.h. */
#ifndef LIMPA_FORMATS_CSV_MEND_H
#define LIMPA_FORMATS_CSV_MEND_H

#include "formats/csv/block.h"

static inline size_t block_count_fields(const Block *block) {
  return (size_t)block->records.count * block->records.width;
}

/* Makes room for the starts of so many more fields, and gives the entry where the next row starts;
 * NULL when out of memory. */
static inline uint32_t *block_reserve_fields(Block *block, size_t fields) {
  block->starts.size = (block_count_fields(block) + 1) * sizeof(uint32_t);
  if (buffer_reserve(&block->starts, fields * sizeof(uint32_t)) != OK)
    return NULL;
  return BUFFER_ITEMS(&block->starts, uint32_t) + block_count_fields(block);
}

/* How many entries there is room for, from that one. */
static inline size_t block_room_for_fields(const Block *block) {
  return block->starts.capacity / sizeof(uint32_t) - block_count_fields(block);
}

/* Copies the rows so far out of the window, unless that has been done. */
Status block_start_mending(Block *block);

/* Adds the rows at the window's place that end by `end`, for as long as they are simple: whole, and
 * free of quotes. It takes long separators, padding, lone CRs and empty surplus cells. */
Status block_transcribe(Block *block, size_t end);

/* Adds the row that the window has split, as a record or as a bad row. */
Status block_mend_row(Block *block, bool known_valid);

#endif
