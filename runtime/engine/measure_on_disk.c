/* Such a gauge's tally holds only results: a count, or the last of the cells that it was given. */
#include "engine/measure_on_disk.h"

#include "engine/quantities.h"
#include "engine/spill/spilling.h"
#include "kernels/kept_cell.h"
#include "kernels/sort.h"

/* What is sorted: the text of a Row whose origin is the group. */
typedef struct __attribute__((packed)) Value {
  union __attribute__((packed)) {
    Number number; /* for a percentile */
    struct __attribute__((packed)) {
      uint32_t key_size, size;
      uint8_t type;
    };
  };
  char texts[]; /* the key; for the mode the cell, and if it has a rank, its head and tail */
} Value;

typedef struct SortedValues {
  Spill spill;
  Tally sizes; /* for a percentile: how many values each group has */
  bool is_merging;
  /* Where the merge has got to. */
  uint32_t group;
  uint64_t place; /* in the group */
  Between between;
  Number low;
  KeptCell key;
  uint64_t streak, longest; /* of equal keys */
  OrderKey rank;            /* of the mode so far */
  KeptCell tail;
} SortedValues;

static const Aggregate *aggregate_of(const Gauge *gauge) {
  return gauge->measure->statistic.aggregate;
}

static bool holds_values(const Aggregate *aggregate) {
  return aggregate == &percentile_aggregate || aggregate->needs & NEEDS_KEYS;
}

static uint32_t count_holders(Measures measures) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < measures.count; i++)
    count += holds_values(measures.items[i].statistic.aggregate);
  return count;
}

const Operator *measures_last_resort(const Node *node, Measures measures) {
  return count_holders(measures) > 0 ? node->op : NULL;
}

Status measures_divide(Node *node, Measures measures, const KeyLayout *keys,
                       uint32_t other_column) {
  uint32_t width = node->inputs[0]->schema.count;
  uint32_t *is_needed = ARENA_ZEROED(&node->arena, uint32_t, width + 1), count = 0;
  if (!is_needed)
    return ERR_MEMORY;
  is_needed[min_size(other_column, width)] = true;
  for (uint32_t i = 0; i < keys->count; i++)
    is_needed[keys->columns[i].column] = true;
  for (const Measure *measure = measures.items; measure < measures.items + measures.count;
       measure++)
    if (measure->column != NO_COLUMN)
      is_needed[measure->column] = is_needed[measure->rank_column] = true;
  uint32_t *needed = is_needed;
  for (uint32_t column = 0; column < width; column++)
    if (is_needed[column])
      needed[count++] = column;
  node->division.needed = (Columns){needed, count < width ? count : 0};
  node->division.last_resort = measures_last_resort(node, measures);
  node_divide_by(node, keys, NULL);
  return OK;
}

static Status go_to_disk(Step *step, Gauge *gauge, uint32_t sharers, Error *error) {
  bool counts = aggregate_of(gauge) == &count_distinct_aggregate;
  gauge->tally.statistic.aggregate = counts ? &count_aggregate : &last_aggregate;
  if (!(gauge->sorted = ARENA_ZEROED(&step->arena, SortedValues, 1)))
    return ERR_MEMORY;
  gauge->sorted->sizes = tally_make(step->host, (Statistic){.aggregate = &count_aggregate}, false);
  gauge->sorted->group = NO_KEY;
  return spill_init(&gauge->sorted->spill, step, BY_KEY, 0, sharers, error);
}

Status gauges_read(Step *step, Gauge *gauges, Measures measures, uint32_t input,
                   BatchFunction consume, Error *error) {
  uint32_t holders = count_holders(measures);
  for (uint32_t i = 0; gauges && step->fell_back && i < measures.count; i++)
    if (holds_values(aggregate_of(&gauges[i])))
      TRY(go_to_disk(step, &gauges[i], holders, error));
  return gauges ? step_read(step, input, consume) : ERR_MEMORY;
}

void gauge_free_sorted(Gauge *gauge) {
  if (!gauge->sorted)
    return;
  spill_free(&gauge->sorted->spill);
  tally_free(&gauge->sorted->sizes);
  gauge->sorted = NULL;
}

/* --- Sorting --- */

static Status order_cells(Task *task, const Gauge *gauge, const Cell *cells, uint32_t count,
                          Kind kind, OrderKey **keys) {
  OrderColumn column = {.spelling = &(Spelling){.kind = kind}};
  Batch batch = {.scratch = task->scratch};
  TRY(cells ? batch_of_cells(&batch, count, 1, cells, count, NULL) : ERR_MEMORY);
  return task_order_keys(task, &batch,
                         &(Schema){.fields = (Field *)measure_field(gauge->measure), .count = 1},
                         &(OrderLayout){&column, 1}, keys);
}

Status gauge_order_numbers(Task *task, const Gauge *gauge, Operands rows, OrderKey **keys) {
  Cell *cells = ARENA_ARRAY(task->scratch, Cell, rows.count);
  for (uint32_t row = 0; cells && row < rows.count; row++)
    TRY(cell_of_number(task->scratch, rows.numbers[row], &cells[row]));
  return order_cells(task, gauge, cells, rows.count, KIND_NUMBER, keys);
}

static Status pack_rank(const OrderKey *rank, Buffer *packed) {
  TRY(buffer_append(packed, rank->head, sizeof rank->head));
  return rank->tail ? buffer_append(packed, rank->tail, sizeof(OrderTail) + rank->tail->size) : OK;
}

static OrderKey unpack_rank(Slice packed) {
  OrderKey rank = {0};
  memcpy(rank.head, packed.bytes, min_size(packed.size, sizeof rank.head));
  if (packed.size > sizeof rank.head)
    rank.tail = (const OrderTail *)(packed.bytes + sizeof rank.head);
  return rank;
}

static Status pack_value(const Gauge *gauge, const Operands *rows, uint32_t row, Cell key,
                         Buffer *packed) {
  Cell cell = aggregate_of(gauge) == &mode_aggregate ? rows->cells[row] : NULL_CELL;
  Value value = {.key_size = key.size, .size = cell.size, .type = cell.type};
  if (rows->numbers)
    value.number = rows->numbers[row];
  size_t start = packed->size;
  TRY(buffer_append(packed, &(Row){.origin = rows->groups[row]}, sizeof(Row)));
  TRY(buffer_append(packed, &value, sizeof value));
  TRY(buffer_append_slice(packed, cell_text(key)));
  TRY(buffer_append_slice(packed, cell_text(cell)));
  TRY(rows->ranks ? pack_rank(&rows->ranks[row], packed) : OK);
  ((Row *)(packed->bytes + start))->size_and_flag = packed->size - start - sizeof(Row);
  return OK;
}

Status gauge_add_sorted(Task *task, Gauge *gauge, Batch *batch, Operands rows, uint32_t groups) {
  SortedValues *sorted = gauge->sorted;
  const Cell *cells = rows.numbers ? NULL : keys_plain_cells(&gauge->measure->key, 0, batch);
  OrderKey *keys;
  TRY(rows.numbers ? gauge_order_numbers(task, gauge, rows, &keys)
                   : order_cells(task, gauge, cells, rows.count, KIND_TEXT, &keys));
  uint32_t count = 0;
  task->room->size = 0;
  for (uint32_t row = 0; row < rows.count; row++) {
    if (rows.numbers ? rows.missing[row] : rows.keys.words[row] == ABSENT_KEY)
      continue;
    keys[count] = keys[row];
    TRY(order_put_group(&keys[count++], rows.groups[row], task->scratch));
    TRY(pack_value(gauge, &rows, row, cells ? cells[row] : NULL_CELL, task->room));
  }
  TRY(turn_take(task, &gauge->turn));
  TRY(tally_extend(&gauge->tally, groups));
  TRY(tally_extend(&sorted->sizes, groups));
  TRY(count_aggregate.update(&sorted->sizes, rows));
  turn_give(task, &gauge->turn);
  return task_spill_packed(task, &sorted->spill, (PackedRows){buffer_slice(task->room), count},
                           keys);
}

/* --- Merging --- */

static Status give(Gauge *gauge, Cell cell) {
  Operands row = {1, &gauge->sorted->group, &(bool){false}, .cells = &cell};
  return gauge->tally.statistic.aggregate->update(&gauge->tally, row);
}

static Status meet_number(Task *task, Gauge *gauge, Number number) {
  SortedValues *sorted = gauge->sorted;
  if (sorted->place == 0)
    sorted->between = percentile_place(*(uint64_t *)tally_state(&sorted->sizes, sorted->group),
                                       gauge->measure->statistic.fraction);
  bool blends = number_sign(sorted->between.weight) != 0;
  if (sorted->place == sorted->between.below)
    sorted->low = number_reduce(number);
  if (sorted->place != sorted->between.below + blends)
    return OK;
  Number result = blends
                      ? percentile_blend(sorted->low, number_reduce(number), sorted->between.weight)
                      : sorted->low;
  Cell cell;
  Status status = number_result(result, task->scratch, &cell);
  return status == OK ? give(gauge, cell) : gauge_fail(task, gauge, status);
}

/* A streak is in the order of the input, so the mode ends up spelled as its last row is. */
static Status challenge(Task *task, Gauge *gauge, const Row *row) {
  SortedValues *sorted = gauge->sorted;
  const Value *value = (const Value *)row->text;
  Cell cell = {value->texts + value->key_size, value->size, value->type};
  const char *rest = cell.bytes + cell.size;
  OrderKey rank = unpack_rank((Slice){rest, (size_t)(row->text + row_text_size(row) - rest)});
  Cell leader = kept_cell_get(tally_state(&gauge->tally, sorted->group));
  if (sorted->streak == sorted->longest && !comes_before(&rank, cell, &sorted->rank, leader))
    return OK;
  sorted->longest = sorted->streak;
  sorted->rank = rank;
  TRY(kept_cell_take_tail(&sorted->tail, &sorted->rank, &task->step->arena));
  return give(gauge, cell);
}

static Status meet_key(Task *task, Gauge *gauge, const Row *row) {
  SortedValues *sorted = gauge->sorted;
  const Value *value = (const Value *)row->text;
  Cell key = {value->texts, value->key_size, CELL_UNTYPED};
  if (sorted->place == 0 || !slice_equal(cell_text(key), cell_text(kept_cell_get(&sorted->key)))) {
    sorted->streak = 0;
    TRY(kept_cell_set(&sorted->key, key, &task->step->arena));
  }
  sorted->streak++;
  if (aggregate_of(gauge) == &mode_aggregate)
    return sorted->streak >= sorted->longest ? challenge(task, gauge, row) : OK;
  return sorted->streak == 1 ? give(gauge, key) : OK;
}

static Status meet_page(Task *task, Gauge *gauge) {
  SortedValues *sorted = gauge->sorted;
  if (!sorted->is_merging)
    TRY(task_finish_spill(task, &sorted->spill));
  sorted->is_merging = true;
  PackedRows rows;
  bool ended;
  TRY(merge_next(&sorted->spill.merge, task->room, &rows, &ended, task->error));
  const Row *row = (const Row *)rows.bytes.bytes;
  for (uint32_t i = 0; i < rows.count; i++, sorted->place++, row = row_after(row, 0)) {
    const Value *value = (const Value *)row->text;
    if (row->origin != sorted->group)
      sorted->place = sorted->longest = 0;
    sorted->group = (uint32_t)row->origin;
    TRY(aggregate_of(gauge) == &percentile_aggregate ? meet_number(task, gauge, value->number)
                                                     : meet_key(task, gauge, row));
  }
  if (ended)
    gauge_free_sorted(gauge);
  return OK;
}

Status gauges_start_finishing(Step *step, BatchFunction finish) {
  return step_tasks(step, step->fell_back ? UNTIL_STOPPED : 0, finish);
}

Status gauges_finish(Task *task, Gauge *gauges, Measures measures) {
  TRY(turn_take(task, &gauges->turn));
  for (uint32_t i = 0; i < measures.count; i++)
    if (gauges[i].sorted)
      return meet_page(task, &gauges[i]);
  task_stop(task);
  return OK;
}
