#include "kernels/store.h"

typedef struct Page {
  const char *bytes; /* NULL if it is in the file */
  uint64_t offset;
  size_t size;
  uint32_t count;
} Page;

Status spill_append(SpillFile *file, Slice bytes, uint64_t *offset, Error *error) {
  *offset = atomic_fetch_add(&file->size, bytes.size);
  return temp_file_write(&file->temp, *offset, bytes, error);
}

Store store_make(Host *host, uint32_t width) {
  return store_make_in(host, width, NULL);
}

Store store_make_in(Host *host, uint32_t width, SpillFile *file) {
  Buffer empty = buffer_make(&host->memory);
  return (Store){.host = host,
                 .bytes = arena_make(&host->memory),
                 .pages = empty,
                 .open = empty,
                 .width = width,
                 .file = file,
                 .shares_file = file != NULL};
}

void store_free(Store *store) {
  arena_free(&store->bytes);
  buffer_free(&store->pages);
  buffer_free(&store->open);
  store->rows = store->open_count = 0;
  if (store->file && !store->shares_file) {
    temp_file_close(&store->file->temp);
    memory_free(&store->host->memory, store->file);
    store->file = NULL;
  }
}

/* Stores take at most a quarter of the limit, which leaves the rest for work that needs memory. */
static bool has_room(const Store *store, size_t size) {
  const Memory *memory = &store->host->memory;
  return memory->used + size <= memory->limit / 4 || !temp_files_allowed(store->host);
}

static Status open_file(Store *store, Error *error) {
  SpillFile *file = memory_zeroed(&store->host->memory, sizeof *file);
  Status status = file ? temp_file_open(&file->temp, store->host, error) : ERR_MEMORY;
  if (status == OK)
    store->file = file;
  else
    memory_free(&store->host->memory, file);
  return status;
}

static Status add_page(Store *store, Slice packed, uint32_t count, Error *error) {
  Page page = {.size = packed.size, .count = count};
  if (!store->file && !has_room(store, packed.size))
    TRY(open_file(store, error));
  if (store->file)
    TRY(spill_append(store->file, packed, &page.offset, error));
  else if (!(page.bytes = arena_copy(&store->bytes, packed)))
    return ERR_MEMORY;
  return buffer_append(&store->pages, &page, sizeof page);
}

static Status close_page(Store *store, Error *error) {
  if (store->open_count > 0)
    TRY(add_page(store, buffer_slice(&store->open), store->open_count, error));
  store->open.size = store->open_count = 0;
  return OK;
}

Status store_append(Store *store, Slice packed, uint32_t count, Error *error) {
  size_t page_size = store->host->batch_bytes;
  if (count == 0)
    return OK;
  if (store->open.size + packed.size > page_size)
    TRY(close_page(store, error));
  store->rows += count;
  if (store->open_count == 0 && packed.size > page_size / 2)
    return add_page(store, packed, count, error);
  store->open_count += count;
  return buffer_append_slice(&store->open, packed);
}

Status store_seal(Store *store, Error *error) {
  TRY(close_page(store, error));
  buffer_free(&store->open);
  return OK;
}

size_t store_pages(const Store *store) {
  return BUFFER_COUNT(&store->pages, Page) + (store->open_count > 0);
}

Status store_load(const Store *store, size_t page, Arena *arena, PackedRows *rows, Error *error) {
  if (page == BUFFER_COUNT(&store->pages, Page)) {
    *rows = (PackedRows){buffer_slice(&store->open), store->open_count};
    return OK;
  }
  const Page *kept = &BUFFER_ITEMS(&store->pages, Page)[page];
  *rows = (PackedRows){{kept->bytes, kept->size}, kept->count};
  if (kept->bytes)
    return OK;
  char *copy = arena_alloc(arena, kept->size, 1);
  rows->bytes.bytes = copy;
  return copy ? temp_file_read(&store->file->temp, kept->offset, copy, kept->size, error)
              : ERR_MEMORY;
}

Status batch_of_packed(Batch *batch, PackedRows rows, uint32_t width) {
  const Row **each = rows_locate(rows.bytes, rows.count, width, batch->scratch);
  return each ? rows_unpack(each, rows.count, width, batch) : ERR_MEMORY;
}

Status store_read(const Store *store, size_t page, Batch *batch, Error *error) {
  PackedRows rows;
  TRY(store_load(store, page, batch->scratch, &rows, error));
  return batch_of_packed(batch, rows, store->width);
}
