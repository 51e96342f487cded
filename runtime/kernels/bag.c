#include "kernels/bag.h"

#include "kernels/kept_cell.h"
#include "table/cell_value.h"

enum { LOW, HIGH };

typedef struct Choice {
  Cell cell;
  OrderKey rank;
} Choice;

typedef struct Value {
  union {
    Number number;        /* for a percentile */
    const Choice *choice; /* for the mode: that of its latest row */
  };
  uint32_t count; /* of its rows in the bag; while there are any, it is in a heap */
  uint32_t place; /* there */
} Value;

Bag bag_make(Host *host, Statistic statistic) {
  Buffer empty = buffer_make(&host->memory);
  return (Bag){statistic,     empty, empty, empty, key_table_make(host), arena_make(&host->memory),
               {empty, empty}};
}

void bag_free(Bag *bag) {
  buffer_free(&bag->row_values);
  buffer_free(&bag->values);
  buffer_free(&bag->row_choices);
  key_table_free(&bag->distinct);
  arena_free(&bag->texts);
  buffer_free(&bag->heaps[LOW]);
  buffer_free(&bag->heaps[HIGH]);
}

static bool finds_percentile(const Bag *bag) {
  return bag->statistic.aggregate == &percentile_aggregate;
}

static Value *value_of(const Bag *bag, uint32_t id) {
  return BUFFER_ITEMS(&bag->values, Value) + id;
}

/* --- Values --- */

static Status choose(Bag *bag, const Operands *rows, uint32_t row, Value *value) {
  Cell cell = rows->cells[row];
  if (value->choice && cells_are_alike(value->choice->cell, cell))
    return OK;
  Choice *choice = ARENA_ARRAY(&bag->texts, Choice, 1);
  if (!(value->choice = choice))
    return ERR_MEMORY;
  choice->rank = rows->ranks ? rows->ranks[row] : (OrderKey){0};
  TRY(order_keep(&choice->rank, &bag->texts));
  return cell_of_text(&bag->texts, cell_text(cell), cell.type, &choice->cell);
}

/* The value may be in a heap, so its own choice stays as it is. */
static Status add_choice(Bag *bag, const Operands *rows, uint32_t row, uint32_t id) {
  Value chosen = id == NO_KEY ? (Value){0} : *value_of(bag, id);
  TRY(id == NO_KEY ? OK : choose(bag, rows, row, &chosen));
  if (id != NO_KEY && chosen.count == 0)
    value_of(bag, id)->choice = chosen.choice;
  return buffer_append(&bag->row_choices, (const void *)&chosen.choice, sizeof(Choice *));
}

Status bag_add_rows(Bag *bag, Operands rows) {
  uint32_t *ids = ARENA_ARRAY(rows.scratch, uint32_t, rows.count);
  if (!ids)
    return ERR_MEMORY;
  if (!finds_percentile(bag))
    TRY(key_table_add(&bag->distinct, &rows.keys, ids));
  for (uint32_t row = 0; row < rows.count; row++) {
    uint32_t next = BUFFER_COUNT(&bag->values, Value);
    if (finds_percentile(bag))
      ids[row] = rows.missing[row] ? NO_KEY : next;
    Value value = {.number = rows.numbers ? rows.numbers[row] : number_from_integer(0)};
    if (ids[row] == next)
      TRY(buffer_append(&bag->values, &value, sizeof value));
    if (bag->statistic.aggregate == &mode_aggregate)
      TRY(add_choice(bag, &rows, row, ids[row]));
  }
  return buffer_append(&bag->row_values, ids, rows.count * sizeof *ids);
}

/* --- Heaps --- */

static uint32_t heap_size(const Bag *bag, int heap) {
  return BUFFER_COUNT(&bag->heaps[heap], uint32_t);
}

static uint32_t *heap_ids(const Bag *bag, int heap) {
  return BUFFER_ITEMS(&bag->heaps[heap], uint32_t);
}

static bool goes_above(const Bag *bag, int heap, uint32_t a, uint32_t b) {
  const Value *first = value_of(bag, a), *second = value_of(bag, b);
  if (finds_percentile(bag))
    return number_compare(first->number, second->number) == (heap == LOW ? 1 : -1);
  if (first->count != second->count || !first->choice)
    return first->count > second->count;
  return comes_before(&first->choice->rank, first->choice->cell, &second->choice->rank,
                      second->choice->cell);
}

static void put(Bag *bag, int heap, uint32_t place, uint32_t id) {
  heap_ids(bag, heap)[place] = id;
  value_of(bag, id)->place = place;
}

/* Puts a value where it belongs, starting from a place that is free. */
static void sift(Bag *bag, int heap, uint32_t place, uint32_t id) {
  const uint32_t *ids = heap_ids(bag, heap);
  for (; place > 0 && goes_above(bag, heap, id, ids[(place - 1) / 2]); place = (place - 1) / 2)
    put(bag, heap, place, ids[(place - 1) / 2]);
  for (size_t child; (child = 2 * (size_t)place + 1) < heap_size(bag, heap); place = child) {
    child += child + 1 < heap_size(bag, heap) && goes_above(bag, heap, ids[child + 1], ids[child]);
    if (!goes_above(bag, heap, ids[child], id))
      break;
    put(bag, heap, place, ids[child]);
  }
  put(bag, heap, place, id);
}

static Status heap_push(Bag *bag, int heap, uint32_t id) {
  TRY(buffer_append(&bag->heaps[heap], &id, sizeof id));
  sift(bag, heap, heap_size(bag, heap) - 1, id);
  return OK;
}

static void heap_remove(Bag *bag, int heap, uint32_t place) {
  bag->heaps[heap].size -= sizeof(uint32_t);
  if (place < heap_size(bag, heap))
    sift(bag, heap, place, heap_ids(bag, heap)[heap_size(bag, heap)]);
}

static const Value *top_of(const Bag *bag, int heap) {
  return value_of(bag, heap_ids(bag, heap)[0]);
}

/* --- Coming and going --- */

Status bag_insert(Bag *bag, uint32_t row) {
  uint32_t id = BUFFER_ITEMS(&bag->row_values, uint32_t)[row];
  if (id == NO_KEY)
    return OK;
  Value *value = value_of(bag, id);
  if (bag->statistic.aggregate == &mode_aggregate)
    value->choice = BUFFER_ITEMS(&bag->row_choices, const Choice *)[row];
  if (value->count++ > 0) {
    sift(bag, LOW, value->place, id);
    return OK;
  }
  bool is_high =
      finds_percentile(bag) &&
      (heap_size(bag, LOW) == 0 || number_compare(value->number, top_of(bag, LOW)->number) > 0);
  return heap_push(bag, is_high ? HIGH : LOW, id);
}

void bag_remove(Bag *bag, uint32_t row) {
  uint32_t id = BUFFER_ITEMS(&bag->row_values, uint32_t)[row];
  if (id == NO_KEY)
    return;
  Value *value = value_of(bag, id);
  bool is_low = value->place < heap_size(bag, LOW) && heap_ids(bag, LOW)[value->place] == id;
  if (--value->count > 0)
    sift(bag, LOW, value->place, id);
  else
    heap_remove(bag, is_low ? LOW : HIGH, value->place);
}

static Status percentile_result(Bag *bag, Arena *scratch, Cell *cell) {
  Between between =
      percentile_place(heap_size(bag, LOW) + heap_size(bag, HIGH), bag->statistic.fraction);
  while (heap_size(bag, LOW) != between.below + 1) {
    int from = heap_size(bag, LOW) > between.below ? LOW : HIGH;
    uint32_t id = heap_ids(bag, from)[0];
    heap_remove(bag, from, 0);
    TRY(heap_push(bag, from == LOW ? HIGH : LOW, id));
  }
  Number value = number_reduce(top_of(bag, LOW)->number);
  if (number_sign(between.weight) != 0)
    value = percentile_blend(value, number_reduce(top_of(bag, HIGH)->number), between.weight);
  return cell_of_number(scratch, value, cell);
}

Status bag_result(Bag *bag, Arena *scratch, Cell *cell) {
  if (bag->statistic.aggregate == &count_distinct_aggregate)
    return cell_of_integer(scratch, heap_size(bag, LOW), cell);
  if (heap_size(bag, LOW) + heap_size(bag, HIGH) == 0)
    return OK;
  if (finds_percentile(bag))
    return percentile_result(bag, scratch, cell);
  *cell = top_of(bag, LOW)->choice->cell;
  return OK;
}
