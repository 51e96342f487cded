#include "kernels/store.h"

typedef struct Page {
  Slice packed;
  uint32_t count;
} Page;

Store store_make(Host *host, uint32_t width) {
  return (Store){arena_make(&host->memory), buffer_make(&host->memory), width, 0};
}

void store_free(Store *store) {
  arena_free(&store->bytes);
  buffer_free(&store->pages);
  store->rows = 0;
}

Status store_append(Store *store, Slice packed, uint32_t count, Error *error) {
  (void)error;
  if (count == 0)
    return OK;
  Page page = {{arena_copy(&store->bytes, packed), packed.size}, count};
  if (!page.packed.bytes)
    return ERR_MEMORY;
  TRY(buffer_append(&store->pages, &page, sizeof page));
  store->rows += count;
  return OK;
}

size_t store_pages(const Store *store) {
  return BUFFER_COUNT(&store->pages, Page);
}

Status store_read(const Store *store, size_t page, Batch *batch, Error *error) {
  (void)error;
  const Page *held = &BUFFER_ITEMS(&store->pages, Page)[page];
  const Row **rows = rows_locate(held->packed, held->count, store->width, batch->scratch);
  return rows ? rows_unpack(rows, held->count, store->width, batch) : ERR_MEMORY;
}
