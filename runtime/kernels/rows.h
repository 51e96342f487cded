/* Rows that outlive their batch, for sorting, joining, caching and spilling. A packed row is its
 * origin and its line of standard delimited text, so it is small, and is written by memcpy. */
#ifndef LIMPA_KERNELS_ROWS_H
#define LIMPA_KERNELS_ROWS_H

#include "table/batch.h"

typedef struct __attribute__((packed)) Row {
  Origin origin;
  uint32_t size : 31;
  uint32_t typed : 1; /* a CellType for each column follows the text */
  char text[];
} Row;

static inline size_t row_size(const Row *row, uint32_t width) {
  return sizeof *row + row->size + (row->typed ? width : 0);
}

static inline const Row *row_after(const Row *row, uint32_t width) {
  return (const Row *)((const char *)row + row_size(row, width));
}

/* Packs the batch's rows end to end into `arena`. `room` is for working in. */
Status rows_pack(Batch *batch, Buffer *room, Arena *arena, Slice *packed);

/* Where each of `count` rows packed end to end begins, or NULL when out of memory. */
const Row **rows_locate(Slice packed, uint32_t count, uint32_t width, Arena *scratch);

/* Makes `batch` a copy of these rows, which may lie anywhere in padded memory: they are fetched
 * ahead. NULL stands for a row of nulls. Their text must come to less than 4 GiB. */
Status rows_unpack(const Row *const *rows, uint32_t count, uint32_t width, Batch *batch);

#endif
