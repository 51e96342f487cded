/* Rows that outlive their batch, for sorting, joining, caching and spilling. A packed row is its
 * origin and its line of standard delimited text, so it is small, and is written by memcpy. */
#ifndef LIMPA_KERNELS_ROWS_H
#define LIMPA_KERNELS_ROWS_H

#include "table/batch.h"

typedef struct __attribute__((packed)) Row {
  Origin origin;
  uint32_t size_and_flag; /* not bit fields, which GCC would read a byte at a time */
  char text[];
} Row;

/* A CellType for each column follows the text. */
#define ROW_IS_TYPED 0x80000000U

static inline uint32_t row_text_size(const Row *row) {
  return row->size_and_flag & ~ROW_IS_TYPED;
}

static inline bool row_is_typed(const Row *row) {
  return row->size_and_flag & ROW_IS_TYPED;
}

static inline size_t row_size(const Row *row, uint32_t width) {
  return sizeof *row + row_text_size(row) + (row_is_typed(row) ? width : 0);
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
