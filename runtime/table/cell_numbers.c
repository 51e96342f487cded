#include "table/cell_numbers.h"

/* After an odd cell, so many are read one by one, in case it is not alone. */
enum { SINGLY = 4 };

uint32_t cells_read_numbers(const Spelling *spelling, const Cell *cells, uint32_t row,
                            uint32_t count, Numbers numbers) {
  while (row < count) {
#ifdef __x86_64__
    if (!spelling->markers && __builtin_cpu_supports("avx2"))
      row = cells_read_plain_numbers(spelling->mark, cells, row, count, numbers);
#endif
    for (uint32_t end = (uint32_t)min_size(row + SINGLY, count); row < end; row++) {
      numbers.missing[row] = cell_is_missing(spelling, cells[row]);
      if (numbers.missing[row])
        numbers.values[row] = number_from_integer(0);
      else if (!cell_read_number(spelling, cells[row], &numbers.values[row]))
        return row;
    }
  }
  return count;
}
