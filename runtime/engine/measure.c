#include "engine/measure.h"

#include "engine/measure_on_disk.h"
#include "engine/quantities.h"

/* --- Planning --- */

static Status find_column(const Node *input, const Option *call, const char *key, uint32_t *column,
                          Error *error) {
  return option_has(call, key) ? node_column(input, option_string(call, key), column, error) : OK;
}

static Status read_call(const Node *input, const Option *call, Measure *measure, Error *error) {
  *measure = (Measure){
      .schema = &input->schema, .column = NO_COLUMN, .verbatim = option_flag(call, "verbatim")};
  Statistic *statistic = &measure->statistic;
  statistic->aggregate = aggregate_find(option_get(call, "aggregate")->text.bytes);
  statistic->separator = option_get(call, "separator")->text;
  if (!statistic->aggregate ||
      (option_has(call, "fraction") &&
       !number_parse(option_get(call, "fraction")->text, MARK_POINT, &statistic->fraction)))
    return FAIL(error, ERR_USAGE, "this is no call of an aggregate");
  TRY(find_column(input, call, "column", &measure->column, error));
  measure->rank_column = measure->column;
  return find_column(input, call, "by", &measure->rank_column, error);
}

/* Whether the measure's results are dates although its aggregate works on numbers. */
static bool measures_moments(const Measure *measure) {
  return measure->statistic.aggregate->yields == YIELDS_CENTRE &&
         kind_is_moment(field_kind(measure_field(measure)));
}

static Status lay_out(Node *node, Node *input, Measure *measure, Error *error) {
  Needs needs = measure->statistic.aggregate->needs;
  if (needs & NEEDS_KEYS) {
    TRY(node_key_layout(node, input, (Columns){&measure->column, 1}, &measure->key, error));
    measure->key.missing = ABSENT_IF_ALL_MISSING;
  }
  if (!(needs & (NEEDS_NUMBERS | NEEDS_RANKS)))
    return OK;
  const Field *field = &input->schema.fields[measure->rank_column];
  bool is_quantity = field_kind(field) == KIND_NUMBER || kind_is_moment(field_kind(field));
  return is_quantity || needs & NEEDS_NUMBERS ? field_check_quantities(field, error) : OK;
}

Status measures_plan(Node *node, Node *input, const Option *calls, Measures *measures,
                     Error *error) {
  *measures = (Measures){ARENA_ARRAY(&node->arena, Measure, calls->count), calls->count};
  Columns used = {ARENA_ARRAY(&node->arena, uint32_t, 2 * (size_t)calls->count), 0};
  if (!measures->items || !used.items)
    return ERR_MEMORY;
  for (uint32_t i = 0; i < calls->count; i++) {
    Measure *measure = &measures->items[i];
    TRY(read_call(input, &calls->items[i], measure, error));
    if (measure->column != NO_COLUMN)
      used.items[used.count++] = measure->column;
    if (measure->rank_column != measure->column)
      used.items[used.count++] = measure->rank_column;
  }
  TRY(node_settle(input, used, error));
  for (uint32_t i = 0; i < calls->count; i++)
    TRY(lay_out(node, input, &measures->items[i], error));
  return OK;
}

Status measure_add_field(Node *node, const Measure *measure, const char *name, Error *error) {
  Yield yields = measure->statistic.aggregate->yields;
  if (yields == YIELDS_PICK)
    return node_add_field(node, (Field){.name = name, .traits = measure_field(measure)->traits},
                          error);
  if (measures_moments(measure))
    return node_new_field(node, name, field_kind(measure_field(measure)), error);
  return node_new_field(node, name, yields == YIELDS_TEXT ? KIND_TEXT : KIND_NUMBER, error);
}

/* --- Reading --- */

static Status read_numbers(Task *task, Gauge *gauge, Batch *batch, Operands *rows) {
  const Measure *measure = gauge->measure;
  const Field *field = measure_field(measure);
  Numbers numbers;
  TRY(measures_moments(measure)
          ? task_read_quantities(task, batch, measure->column, field, &numbers, &gauge->in_utc)
          : task_read_numbers(task, batch, measure->column, field, &numbers));
  rows->numbers = numbers.values;
  rows->missing = numbers.missing;
  return OK;
}

static Status read_ranks(Task *task, const Measure *measure, Batch *batch, Operands *rows) {
  OrderColumn column = {.column = measure->rank_column,
                        .spelling = &measure->schema->fields[measure->rank_column].traits->spelling,
                        .descending = measure->statistic.aggregate->needs & NEEDS_DESCENDING};
  OrderKey *ranks;
  TRY(task_order_keys(task, batch, measure->schema, &(OrderLayout){&column, 1}, &ranks));
  rows->ranks = ranks;
  return OK;
}

/* A stray might be the least or the greatest of all, so it cannot be passed over. */
static Status skip_unranked(Task *task, const Measure *measure, Batch *batch, const OrderKey *ranks,
                            bool *missing) {
  const Field *field = &measure->schema->fields[measure->rank_column];
  const Cell *cells = batch_cells(batch, measure->rank_column);
  for (uint32_t row = 0, count = batch->count; row < count; row++) {
    if (order_is_stray(&ranks[row]))
      return task_fail_stray(task, batch->origins[row], field, cells[row], field_kind(field));
    missing[row] |= order_is_missing(&ranks[row]);
  }
  return OK;
}

static void mark_missing(const Measure *measure, const Cell *cells, uint32_t count, bool *missing) {
  const Spelling *spelling = &measure_field(measure)->traits->spelling;
  for (uint32_t row = 0; row < count; row++)
    missing[row] = measure->verbatim ? cells[row].size == 0 : cell_is_missing(spelling, cells[row]);
}

Status gauge_read(Task *task, Gauge *gauge, Batch *batch, Operands *rows) {
  const Measure *measure = gauge->measure;
  Needs needs = measure->statistic.aggregate->needs;
  *rows = (Operands){.count = batch->count, .scratch = task->scratch};
  if (needs & NEEDS_NUMBERS)
    return read_numbers(task, gauge, batch, rows);
  bool *missing = ARENA_ZEROED(task->scratch, bool, batch->count);
  if (!(rows->missing = missing) || measure->column == NO_COLUMN)
    return missing ? OK : ERR_MEMORY;
  if (!(rows->cells = batch_cells(batch, measure->column)))
    return ERR_MEMORY;
  bool is_mode_of_text = needs & NEEDS_KEYS && field_kind(measure_field(measure)) == KIND_TEXT;
  if (needs & NEEDS_RANKS && !is_mode_of_text)
    TRY(read_ranks(task, measure, batch, rows));
  if (needs & NEEDS_KEYS)
    return keys_encode(&measure->key, batch, task->room, &rows->keys);
  if (!rows->ranks || measure->rank_column != measure->column)
    mark_missing(measure, rows->cells, batch->count, missing);
  return rows->ranks ? skip_unranked(task, measure, batch, rows->ranks, missing) : OK;
}

/* --- Running --- */

Gauge *gauges_make(Step *step, Measures measures, bool ungrouped) {
  Gauge *gauges = ARENA_ZEROED(&step->arena, Gauge, measures.count);
  for (uint32_t i = 0; gauges && i < measures.count; i++) {
    gauges[i].measure = &measures.items[i];
    gauges[i].tally = tally_make(step->host, measures.items[i].statistic, ungrouped);
  }
  return gauges;
}

void gauges_free(Gauge *gauges, Measures measures) {
  for (uint32_t i = 0; gauges && i < measures.count; i++) {
    tally_free(&gauges[i].tally);
    gauge_free_sorted(&gauges[i]);
  }
}

/* For the least or greatest number of a single group, only a batch's own extremes are worth
 * ranking. Rounding to doubles keeps order, so it can add candidates but lose none. */
static Status keep_extremes(Task *task, const Measure *measure, Batch *batch) {
  Numbers numbers;
  TRY(task_read_numbers(task, batch, measure->column, measure_field(measure), &numbers));
  uint32_t *rows = ARENA_ARRAY(task->scratch, uint32_t, batch->count), count = 0;
  double sign = measure->statistic.aggregate->needs & NEEDS_DESCENDING ? -1 : 1, best = INFINITY;
  for (uint32_t row = 0, end = rows ? batch->count : 0; row < end; row++) {
    double value = sign * number_to_double(numbers.values[row]);
    if (!((value <= best) & !numbers.missing[row]))
      continue;
    count = value < best ? 0 : count;
    rows[count++] = row;
    best = value;
  }
  return rows ? batch_select(batch, rows, count) : ERR_MEMORY;
}

static bool seeks_one_extreme(const Gauge *gauge) {
  const Measure *measure = gauge->measure;
  const Aggregate *aggregate = measure->statistic.aggregate;
  return gauge->tally.ungrouped && (aggregate == &min_aggregate || aggregate == &max_aggregate) &&
         measure->rank_column == measure->column &&
         field_kind(measure_field(measure)) == KIND_NUMBER;
}

/* `rows` is read from the batch, unless it has numbers already. */
static Status add_rows(Task *task, Gauge *gauge, Batch *batch, Members members, Operands *rows) {
  Batch view = *batch;
  if (seeks_one_extreme(gauge))
    TRY(keep_extremes(task, gauge->measure, &view));
  if (!rows->numbers)
    TRY(gauge_read(task, gauge, &view, rows));
  rows->groups = members.groups;
  if (gauge->sorted)
    return gauge_add_sorted(task, gauge, &view, *rows, members.group_count);
  TRY(turn_take(task, &gauge->turn));
  TRY(tally_extend(&gauge->tally, members.group_count));
  TRY(gauge->tally.statistic.aggregate->update(&gauge->tally, *rows));
  turn_give(task, &gauge->turn);
  return OK;
}

Status gauge_add(Task *task, Gauge *gauge, Batch *batch, Members members) {
  return add_rows(task, gauge, batch, members, &(Operands){0});
}

static bool reads_numbers_of(const Measure *measure, uint32_t column) {
  return measure->statistic.aggregate->needs == NEEDS_NUMBERS && measure->column == column &&
         !measures_moments(measure);
}

/* Gauges reuse one stretch of scratch, and neighbours such as sum(x) and avg(x) share their
 * numbers. The batch remembers cells, so those are decoded before it. */
Status gauges_add(Task *task, Gauge *gauges, Measures measures, Batch *batch, Members members) {
  for (uint32_t i = 0; i < measures.count;) {
    const Measure *measure = &measures.items[i];
    if (measure->column != NO_COLUMN &&
        (!batch_cells(batch, measure->column) || !batch_cells(batch, measure->rank_column)))
      return ERR_MEMORY;
    ArenaMark mark = arena_mark(task->scratch);
    Operands rows = {0};
    do
      TRY(add_rows(task, &gauges[i++], batch, members, &rows));
    while (i < measures.count && reads_numbers_of(measure, measure->column) &&
           reads_numbers_of(&measures.items[i], measure->column));
    arena_rewind(task->scratch, mark);
  }
  return OK;
}

Status gauges_extend(Gauge *gauges, Measures measures, uint32_t groups) {
  for (uint32_t i = 0; i < measures.count; i++)
    TRY(tally_extend(&gauges[i].tally, groups));
  return OK;
}

static Status turn_into_moments(Task *task, const Gauge *gauge, Cell *cells, uint32_t count) {
  Kind kind = field_kind(measure_field(gauge->measure));
  Number seconds;
  for (uint32_t i = 0; i < count; i++)
    if (number_parse(cell_text(cells[i]), MARK_POINT, &seconds))
      TRY(cell_of_quantity(task->scratch, seconds, kind, gauge->in_utc, &cells[i]));
  return OK;
}

Status gauge_fail(Task *task, const Gauge *gauge, Status status) {
  if (status != ERR_DATA)
    return status;
  return FAIL(task->error, ERR_DATA,
              "the %s of column \"%s\" is too large for a cell; use smaller groups or values",
              gauge->measure->statistic.aggregate->name, measure_field(gauge->measure)->name);
}

Status gauge_results(Task *task, const Gauge *gauge, const Tally *tally, const uint32_t *groups,
                     uint32_t count, Cell **cells) {
  const Aggregate *aggregate = tally->statistic.aggregate;
  Cell *results = *cells = ARENA_ARRAY(task->scratch, Cell, count);
  if (!results)
    return ERR_MEMORY;
  for (uint32_t i = 0; i < count; i++) {
    results[i] = NULL_CELL;
    Status status =
        aggregate->result(tally, tally_state(tally, groups[i]), task->scratch, &results[i]);
    if (status != OK)
      return gauge_fail(task, gauge, status);
  }
  return measures_moments(gauge->measure) ? turn_into_moments(task, gauge, results, count) : OK;
}
