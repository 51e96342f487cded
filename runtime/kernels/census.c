#include "kernels/census.h"

#include "base/simd.h"
#include "kernels/aggregate.h"

Census census_make(Host *host) {
  Memory *memory = &host->memory;
  return (Census){key_table_make(host), buffer_make(memory), buffer_make(memory),
                  arena_make(memory)};
}

void census_free(Census *census) {
  key_table_free(&census->table);
  buffer_free(&census->cells);
  buffer_free(&census->counts);
  arena_free(&census->texts);
}

static Status keep_new_cells(Census *census, const Cell *cells, const uint32_t *ids) {
  uint32_t next = census_size(census), end = census->table.count;
  TRY(buffer_extend(&census->counts, (size_t)end * sizeof(uint64_t)));
  TRY(buffer_reserve(&census->cells, (size_t)(end - next) * sizeof(Cell)));
  Cell *kept = BUFFER_ITEMS(&census->cells, Cell);
  for (uint32_t row = 0; next < end; row++) {
    if (ids[row] != next)
      continue;
    char *room = arena_reserve(&census->texts, cells[row].size);
    if (!room)
      return ERR_MEMORY;
    copy_padded(room, cells[row].bytes, cells[row].size);
    kept[next++] = cell_make(arena_commit(&census->texts, cells[row].size), cells[row].type);
  }
  census->cells.size = (size_t)end * sizeof(Cell);
  return OK;
}

Status census_add(Census *census, const Keys *keys, const Cell *cells, const uint64_t *weights,
                  Arena *scratch) {
  uint32_t count = keys->count, *ids = ARENA_ARRAY(scratch, uint32_t, count);
  TRY(ids ? key_table_add(&census->table, keys, ids) : ERR_MEMORY);
  if (census->table.count > census_size(census))
    TRY(keep_new_cells(census, cells, ids));
  char *counts = census->counts.bytes;
  for (uint32_t row = 0; row < count; row++)
    *(uint64_t *)state_of_row(counts, sizeof(uint64_t), ids, count, row) +=
        weights ? weights[row] : 1;
  return OK;
}

static bool leads(const Leader *one, const Leader *other) {
  if (one->count != other->count)
    return one->count > other->count;
  return comes_before(&one->rank, one->cell, &other->rank, other->cell);
}

void leaders_offer(Leaders *leaders, const Leader *leader) {
  uint32_t place = leaders->count;
  leaders->count += leaders->count < MAX_LEADERS;
  for (; place > 0 && leads(leader, &leaders->items[place - 1]); place--)
    if (place < MAX_LEADERS)
      leaders->items[place] = leaders->items[place - 1];
  if (place < MAX_LEADERS)
    leaders->items[place] = *leader;
}

Leaders census_leaders(const Census *census) {
  Leaders leaders = {0};
  for (uint32_t id = 0; id < census_size(census); id++)
    leaders_offer(&leaders,
                  &(Leader){.cell = census_cells(census)[id], .count = census_counts(census)[id]});
  return leaders;
}
