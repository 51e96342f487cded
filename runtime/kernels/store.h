/* Rows kept in order, a page for each batch: a cached dataset, or a step's journal.
 * One thread may append, or any number may read. */
#ifndef LIMPA_KERNELS_STORE_H
#define LIMPA_KERNELS_STORE_H

#include "base/host.h"
#include "kernels/rows.h"

typedef struct Store {
  Arena bytes;
  Buffer pages;
  uint32_t width;
  uint64_t rows;
} Store;

Store store_make(Host *host, uint32_t width);

/* Frees the rows; the store can be used again. A zeroed store may be freed. */
void store_free(Store *store);

/* Copies `count` rows that rows_pack packed. */
Status store_append(Store *store, Slice packed, uint32_t count, Error *error);

size_t store_pages(const Store *store);
Status store_read(const Store *store, size_t page, Batch *batch, Error *error);

#endif
