/* The half of a Block that turns odd rows into regular text. Others use block.h. */
#ifndef LIMPA_FORMATS_CSV_MEND_H
#define LIMPA_FORMATS_CSV_MEND_H

#include "formats/csv/block.h"

/* Makes room for the starts of so many more fields, and gives the entry where the next row starts;
 * NULL when out of memory. */
uint32_t *block_reserve_fields(Block *block, size_t fields);

/* How many entries there is room for, from that one. */
size_t block_room_for_fields(const Block *block);

/* Copies the rows so far out of the window, unless that has been done. */
Status block_start_mending(Block *block);

/* Adds the row that the window has split, as a record or as a bad row. */
Status block_mend_row(Block *block, bool known_valid);

#endif
