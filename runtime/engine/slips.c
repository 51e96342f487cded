#include "engine/slips.h"

#include "engine/pieces.h"
#include "table/cell_value.h"

/* Working on a slip takes many times its size, so a task is given no more than a batch has room for
 * at this size. */
enum { BYTES_PER_SLIP = 128 };

/* The text of a Row whose origin is the number. The key is left out where it is the cell's text. */
typedef struct __attribute__((packed)) Packed {
  uint64_t weight;
  uint32_t group, cell_size;
  uint8_t type;
  bool is_own_key;
  char texts[];
} Packed;

Status slips_init(Slips *slips, Step *step, uint32_t sharers, Error *error) {
  slips->page = slips->last_texts = buffer_make(&step->host->memory);
  return spill_init(&slips->spill, step, BY_KEY, 0, sharers, error);
}

void slips_free(Slips *slips) {
  spill_free(&slips->spill);
  buffer_free(&slips->page);
  buffer_free(&slips->last_texts);
}

static Status pack(const Slip *slip, Buffer *to) {
  Cell cell = slip->cell.bytes ? slip->cell : NULL_CELL;
  Slice key = slip->key.bytes ? slip->key : SLICE("");
  Packed packed = {slip->weight, slip->group, cell.size, cell.type,
                   slice_equal(key, cell_text(cell))};
  key.size = packed.is_own_key ? 0 : key.size;
  Row head = {.origin = slip->number, .size_and_flag = sizeof packed + cell.size + key.size};
  TRY(buffer_append(to, &head, sizeof head));
  TRY(buffer_append(to, &packed, sizeof packed));
  TRY(buffer_append_slice(to, cell_text(cell)));
  return buffer_append_slice(to, key);
}

static Slip unpack(const Row *row) {
  const Packed *packed = (const Packed *)row->text;
  Cell cell = {packed->texts, packed->cell_size, packed->type};
  Slice rest = {cell.bytes + cell.size, row_text_size(row) - sizeof *packed - cell.size};
  return (Slip){packed->group, packed->is_own_key ? cell_text(cell) : rest, cell, row->origin,
                packed->weight};
}

/* --- Adding --- */

Status task_sort_slips(Task *task, Slips *slips, const Slip *items, const OrderKey *order,
                       uint32_t count) {
  task->room->size = 0;
  for (uint32_t i = 0; i < count; i++)
    TRY(pack(&items[i], task->room));
  return task_spill_packed(task, &slips->spill, (PackedRows){buffer_slice(task->room), count},
                           order);
}

/* Words tell nearly all keys apart, so their texts are seldom compared. */
static Status order_by_word(const Slip *slip, uint64_t word, Arena *scratch, OrderKey *order) {
  *order =
      (OrderKey){{(uint64_t)slip->group << 32 | word >> 32, word << 32 | slip->key.size}, NULL};
  if (word < LONG_KEY)
    return OK;
  OrderTail *tail = arena_alloc(scratch, 1, sizeof *tail + slip->key.size);
  if (!(order->tail = tail))
    return ERR_MEMORY;
  tail->size = (uint32_t)slip->key.size;
  memcpy(tail->bytes, slip->key.bytes, slip->key.size);
  return OK;
}

Status task_gather_slips(Task *task, Slips *slips, const Slip *items, uint32_t count) {
  Slice *texts = ARENA_ARRAY(task->scratch, Slice, count);
  OrderKey *order = ARENA_ARRAY(task->scratch, OrderKey, count);
  if (!texts || !order)
    return ERR_MEMORY;
  for (uint32_t i = 0; i < count; i++)
    texts[i] = items[i].key;
  Keys keys;
  TRY(keys_of_texts(texts, count, task->step->host->hash_seed, task->scratch, &keys));
  for (uint32_t i = 0; i < count; i++)
    TRY(order_by_word(&items[i], keys.words[i], task->scratch, &order[i]));
  return task_sort_slips(task, slips, items, order, count);
}

/* Turns are kept until the last portion. */
Status task_in_portions(Task *task, Batch *batch, uint32_t width, BatchFunction consume) {
  bool is_tasks_last = task->last, is_last = false;
  for (uint32_t done = 0; !is_last;) {
    ArenaMark mark = arena_mark(task->scratch);
    Batch portion = *batch;
    TRY(piece_take_rows(task, &portion, 2 * width, &done, &is_last));
    task->last = is_tasks_last && is_last;
    TRY(consume(task, &portion));
    if (!is_last)
      arena_rewind(task->scratch, mark);
  }
  return OK;
}

/* --- Reading --- */

void slips_rewind(Slips *slips) {
  merge_rewind(&slips->spill.merge);
  slips->unread.count = 0;
  slips->has_ended = slips->has_last = false;
}

/* The page may be empty, though there are more. */
static Status turn_page(Task *task, Slips *slips) {
  if (!slips->is_sealed)
    TRY(task_finish_spill(task, &slips->spill));
  slips->is_sealed = true;
  return merge_next(&slips->spill.merge, &slips->page, &slips->unread, &slips->has_ended,
                    task->error);
}

static Slip read_slip(PackedRows *rows) {
  const Row *row = (const Row *)rows->bytes.bytes;
  *rows = (PackedRows){slice_after(rows->bytes, row_size(row, 0)), rows->count - 1};
  return unpack(row);
}

Status task_take_slip(Task *task, Slips *slips, Slip *slip) {
  while (slips->unread.count == 0) {
    TRY(slips->has_ended ? ERR_DATA : task_check(task));
    TRY(turn_page(task, slips));
  }
  *slip = read_slip(&slips->unread);
  return OK;
}

static Status copy_texts(Slip *slip, Arena *arena) {
  bool is_own_key = slip->key.bytes == slip->cell.bytes && slip->key.size == slip->cell.size;
  TRY(cell_of_text(arena, cell_text(slip->cell), slip->cell.type, &slip->cell));
  slip->key.bytes = is_own_key ? slip->cell.bytes : arena_copy(arena, slip->key);
  return slip->key.bytes ? OK : ERR_MEMORY;
}

static bool is_spent(const Slips *slips) {
  return slips->has_ended && slips->unread.count == 0;
}

/* The slip before them, if there is one, is at items[-1]. */
static Status read_page(Task *task, Slips *slips, Slip **items, uint32_t *count) {
  TRY(turn_take(task, &slips->turn));
  TRY(slips->unread.count == 0 ? turn_page(task, slips) : OK);
  *count = min_size(slips->unread.count, task->step->host->batch_bytes / BYTES_PER_SLIP + 1);
  Slip *all = ARENA_ARRAY(task->scratch, Slip, *count + 1);
  if (!all)
    return ERR_MEMORY;
  all[0] = slips->last;
  for (uint32_t i = 1; i <= *count; i++)
    all[i] = read_slip(&slips->unread);
  for (uint32_t i = !slips->has_last; i <= *count; i++)
    TRY(copy_texts(&all[i], task->scratch));
  if (is_spent(slips))
    task_stop(task);
  *items = all + 1;
  return OK;
}

static Status keep_last(Slips *slips, const Slip *slip) {
  slips->last_texts.size = 0;
  TRY(pack(slip, &slips->last_texts));
  slips->last = unpack((const Row *)slips->last_texts.bytes);
  slips->has_last = true;
  return OK;
}

static bool are_alike(const Slip *a, const Slip *b) {
  return a->group == b->group && slice_equal(a->key, b->key);
}

Status task_next_slips(Task *task, Slips *slips, Slip **items, bool **repeats, uint32_t *count) {
  TRY(read_page(task, slips, items, count));
  if (!repeats || *count == 0)
    return OK;
  if (!(*repeats = ARENA_ARRAY(task->scratch, bool, *count)))
    return ERR_MEMORY;
  for (uint32_t i = 0; i < *count; i++)
    (*repeats)[i] = (i > 0 || slips->has_last) && are_alike(*items + i - 1, *items + i);
  return keep_last(slips, *items + *count - 1);
}

/* The last total waits for the next page, which may add to it. */
Status task_total_slips(Task *task, Slips *slips, Slip **items, uint32_t *count) {
  Slip *page;
  uint32_t size;
  TRY(read_page(task, slips, &page, &size));
  Slip *totals = *items = page - 1;
  *count = slips->has_last;
  for (uint32_t i = 0; i < size; i++) {
    if (*count > 0 && are_alike(&totals[*count - 1], &page[i]))
      totals[*count - 1].weight += page[i].weight;
    else
      totals[(*count)++] = page[i];
  }
  return *count == 0 || is_spent(slips) ? OK : keep_last(slips, &totals[--*count]);
}
