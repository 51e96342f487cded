/* indexStrings: numbers the different values of each of `columns`, and adds their numbers.
 *
 * A first pass counts the labels, which are then sorted, a column at a time. If `labels` lists each
 * column's instead, that is their order, and `oneHot` may ask for a column for each. */
#include <stdio.h>

#include "engine/findings.h"
#include "engine/journal.h"
#include "engine/measure.h"
#include "engine/reading.h"
#include "engine/sorting.h"
#include "engine/widening.h"

typedef enum LabelOrder { FREQUENCY_DESC, FREQUENCY_ASC, ALPHABET_DESC, ALPHABET_ASC } LabelOrder;
typedef enum Invalid { INVALID_ERROR, INVALID_SKIP, INVALID_KEEP } Invalid;

typedef struct Index {
  Columns columns;
  KeyLayout *keys; /* one for each */
  Measures counts; /* likewise, unless the labels are listed */
  const Option *listed;
  LabelOrder order;
  Invalid invalid;
  bool one_hot;
} Index;

typedef struct Labels {
  Grouping grouping;
  uint32_t *indexes; /* by group; NO_KEY for that of missing values; NULL if each is its own */
  uint32_t count;
} Labels;

typedef struct IndexState {
  Labels *labels;
  Gauge *gauges;
  uint32_t column; /* whose labels are being sorted */
  Sorting sorting;
  Arena tails[MAX_THREADS];
  Turn placing;
} IndexState;

/* --- Planning --- */

static Status add_column(Node *node, const char *name, Slice suffix, Error *error) {
  size_t room = strlen(name) + suffix.size + 2;
  char *joined = ARENA_ARRAY(&node->arena, char, room);
  if (!joined)
    return ERR_MEMORY;
  snprintf(joined, room, "%s_%s", name, suffix.bytes);
  return node_new_field(node, joined, KIND_NUMBER, error);
}

static Status plan_column(Node *node, Index *index, uint32_t i, Error *error) {
  Node *input = node->inputs[0];
  const char *name = input->schema.fields[index->columns.items[i]].name;
  TRY(node_key_layout(node, input, (Columns){&index->columns.items[i], 1}, &index->keys[i], error));
  TRY(add_column(node, name, SLICE("index"), error));
  for (uint32_t label = 0; index->one_hot && label < index->listed->items[i].count; label++)
    TRY(add_column(node, name, index->listed->items[i].items[label].text, error));
  return OK;
}

static Status plan(Node *node, Error *error) {
  static const char *const orders[] = {"frequencyDesc", "frequencyAsc", "alphabetDesc",
                                       "alphabetAsc", NULL};
  static const char *const handlings[] = {"error", "skip", "keep", NULL};
  const Option *options = &node->options;
  Index *index = node->config;
  index->listed = option_get(options, "labels");
  index->order = option_choice(options, "order", orders);
  index->invalid = option_choice(options, "handleInvalid", handlings);
  index->one_hot = option_flag(options, "oneHot");
  TRY(node_columns(node, node->inputs[0], option_get(options, "columns"), &index->columns, error));
  TRY(node_settle(node->inputs[0], index->columns, error));
  TRY(measures_plan(node, node->inputs[0], option_get(options, "calls"), &index->counts, error));
  if (!(index->keys = ARENA_ARRAY(&node->arena, KeyLayout, index->columns.count)))
    return ERR_MEMORY;
  for (uint32_t i = 0; i < index->columns.count; i++)
    TRY(plan_column(node, index, i, error));
  return OK;
}

/* --- Finding the labels --- */

static Status count_labels(Task *task, Batch *batch) {
  IndexState *state = task->step->state;
  for (uint32_t i = 0; i < ((const Index *)task->step->config)->columns.count; i++) {
    Members members;
    TRY(grouping_add(task, &state->labels[i].grouping, batch, &members));
    TRY(gauge_add(task, &state->gauges[i], batch, members));
  }
  return OK;
}

/* The batch holds labels and their counts. Labels are ordered as text, whatever their kind. */
static Status order_labels(LabelOrder order, Batch *batch, OrderKey **keys) {
  Spelling number = spelling_of_kind(KIND_NUMBER), text = spelling_of_kind(KIND_TEXT);
  OrderColumn columns[] = {{1, &number, .descending = order == FREQUENCY_DESC},
                           {0, &text, .descending = order == ALPHABET_DESC}};
  bool by_frequency = order == FREQUENCY_DESC || order == FREQUENCY_ASC;
  OrderLayout layout = {columns + !by_frequency, 1 + by_frequency};
  return order_encode(&layout, batch, keys, &(OrderDoubt){0});
}

static Status enter_labels(Task *task, Batch *batch) {
  IndexState *state = task->step->state;
  Grouping *grouping = &state->labels[state->column].grouping;
  const Gauge *gauge = &state->gauges[state->column];
  Batch page = {.scratch = batch->scratch};
  uint32_t *groups, count = 0;
  Cell *counts;
  OrderKey *keys;
  TRY(grouping_read_page(task, grouping, &page, &groups));
  TRY(gauge_results(task, gauge, &gauge->tally, groups, page.count, &counts));
  TRY(batch_set_cells(&page, 1, counts));
  TRY(order_labels(((const Index *)task->step->config)->order, &page, &keys));
  SortEntry *entries = ARENA_ARRAY(task->scratch, SortEntry, page.count);
  for (uint32_t row = 0; entries && row < page.count; row++) {
    TRY(order_keep(&keys[row], &state->tails[task->worker]));
    entries[count] = (SortEntry){keys[row], {.number = groups[row]}};
    count += !cell_is_missing(grouping->layout->columns->spelling, page.columns[0].cells[row]);
  }
  return entries ? task_add_entries(task, &state->sorting, entries, count) : ERR_MEMORY;
}

static Status deal_labels(Task *task, Batch *batch) {
  (void)batch;
  return task_deal_entries(task, &((IndexState *)task->step->state)->sorting);
}

static Status place_labels(Task *task, Batch *batch) {
  (void)batch;
  IndexState *state = task->step->state;
  Labels *labels = &state->labels[state->column];
  SortEntry *entries;
  uint32_t count;
  TRY(sorter_bucket(&state->sorting.sorter, (uint32_t)task->index, task->scratch, &entries,
                    &count));
  TRY(turn_take(task, &state->placing));
  for (uint32_t i = 0; i < count; i++)
    labels->indexes[entries[i].number] = labels->count++;
  turn_give(task, &state->placing);
  return OK;
}

static void free_sorting(IndexState *state) {
  sorter_free(&state->sorting.sorter);
  for (unsigned worker = 0; worker < MAX_THREADS; worker++)
    arena_free(&state->tails[worker]);
}

enum { ENTER, DEAL, PLACE, SORT_PHASES };

static Status sort_labels(Step *step, IndexState *state, unsigned phase) {
  Labels *labels = &state->labels[state->column];
  Sorter *sorter = &state->sorting.sorter;
  if (phase == ENTER)
    return step_tasks(step, grouping_start_pages(&labels->grouping), enter_labels);
  if (phase == DEAL)
    return step_deal_entries(step, &state->sorting, sorter->count * sizeof(SortEntry), deal_labels);
  uint32_t groups = grouping_count(&labels->grouping);
  if (!(labels->indexes = ARENA_ARRAY(&step->arena, uint32_t, groups)))
    return ERR_MEMORY;
  memset(labels->indexes, 0xFF, groups * sizeof(uint32_t));
  return step_tasks(step, sorter->bucket_count, place_labels);
}

static Status start(Step *step, Error *error) {
  const Index *index = step->config;
  IndexState *state = step->state;
  state->sorting.sorter = sorter_make(step->host);
  for (unsigned worker = 0; worker < step->workers; worker++)
    state->tails[worker] = arena_make(&step->host->memory);
  state->labels = ARENA_ZEROED(&step->arena, Labels, index->columns.count);
  state->gauges = gauges_make(step, index->counts, false);
  if (!state->labels || !state->gauges)
    return ERR_MEMORY;
  for (uint32_t i = 0; i < index->columns.count; i++)
    grouping_start(&state->labels[i].grouping, step->host, &index->keys[i],
                   index->counts.count > 0);
  for (uint32_t i = 0; i < index->listed->count; i++) {
    state->labels[i].count = index->listed->items[i].count;
    TRY(grouping_add_listed(&state->labels[i].grouping, &index->listed->items[i], step->host,
                            error));
  }
  return OK;
}

/* For each column, its different cells, and then the index of each, or nothing if it is missing. */
static Status report(Step *step, Error *error) {
  const IndexState *state = step->state;
  for (uint32_t i = 0; i < ((const Index *)step->config)->columns.count; i++) {
    const Labels *labels = &state->labels[i];
    TRY(findings_add_keys(step, &labels->grouping, error));
    for (uint32_t group = 0; group < grouping_count(&labels->grouping); group++)
      TRY(labels->indexes[group] == NO_KEY ? findings_add(step, SLICE(""))
                                           : findings_add_count(step, labels->indexes[group]));
  }
  return OK;
}

static Status find_labels(Step *step, Error *error) {
  IndexState *state = step->state;
  if (step->phase == 0) {
    TRY(start(step, error));
    return step_read(step, 0, count_labels);
  }
  unsigned phase = (step->phase - 1) % SORT_PHASES;
  state->column = (step->phase - 1) / SORT_PHASES;
  if (phase == ENTER)
    free_sorting(state);
  if (state->column < ((const Index *)step->config)->columns.count)
    return sort_labels(step, state, phase);
  return step_wants_findings(step) ? report(step, error) : OK;
}

/* --- Adding the indexes --- */

static Status refuse(Task *task, Batch *batch, const KeyColumn *key, uint32_t row) {
  const Cell *cells = batch_cells(batch, key->column);
  if (!cells)
    return ERR_MEMORY;
  return task_fail_cell(
      task, batch->origins[row], task->step->node->schema.fields[key->column].name, cells[row],
      "is %s; set handleInvalid to \"keep\" or \"skip\"",
      cell_is_missing(key->spelling, cells[row]) ? "missing, and so has no index"
                                                 : "not among the model's labels");
}

/* An invalid value gets the number of labels. */
static Status find_indexes(Task *task, Batch *batch, const Labels *labels, uint32_t **indexes,
                           uint32_t *invalid) {
  TRY(grouping_find(task, &labels->grouping, batch, indexes));
  uint32_t *found = *indexes, limit = labels->count, beyond = 0;
  const uint32_t *of_group = labels->indexes;
  for (uint32_t row = 0, count = batch->count; row < count; row++) {
    uint32_t index = of_group && found[row] != NO_KEY ? of_group[found[row]] : found[row];
    found[row] = index < limit ? index : limit;
    beyond += index >= limit;
  }
  *invalid += beyond;
  return OK;
}

static Status drop_invalid(Task *task, Batch *batch, uint32_t **indexes) {
  const Index *index = task->step->config;
  const Labels *labels = ((IndexState *)task->step->state)->labels;
  uint32_t *kept = ARENA_ARRAY(task->scratch, uint32_t, batch->count), count = 0;
  for (uint32_t row = 0, i; kept && row < batch->count; row++) {
    for (i = 0; i < index->columns.count && indexes[i][row] < labels[i].count; i++)
      indexes[i][count] = indexes[i][row];
    if (i == index->columns.count)
      kept[count++] = row;
    else if (index->invalid == INVALID_ERROR)
      return refuse(task, batch, index->keys[i].columns, row);
  }
  return kept ? task_keep_rows(task, batch, kept, count) : ERR_MEMORY;
}

static Status add_indexes(Batch *batch, const uint32_t *indexes) {
  Cell *cells = ARENA_ARRAY(batch->scratch, Cell, batch->count);
  for (uint32_t row = 0; cells && row < batch->count; row++)
    TRY(cell_of_integer(batch->scratch, indexes[row], &cells[row]));
  return cells ? batch_set_cells(batch, batch->width, cells) : ERR_MEMORY;
}

static Status add_flags(Batch *batch, const uint32_t *indexes, uint32_t labels) {
  Cell flags[2];
  TRY(cell_of_integer(batch->scratch, 0, &flags[0]));
  TRY(cell_of_integer(batch->scratch, 1, &flags[1]));
  for (uint32_t label = 0; label < labels; label++) {
    Cell *cells = ARENA_ARRAY(batch->scratch, Cell, batch->count);
    for (uint32_t row = 0; cells && row < batch->count; row++)
      cells[row] = flags[indexes[row] == label];
    TRY(cells ? batch_set_cells(batch, batch->width, cells) : ERR_MEMORY);
  }
  return OK;
}

typedef struct Indexed {
  uint32_t **indexes; /* by column, then by row */
  uint32_t done;
} Indexed;

/* A column for each label can make rows thousands of times as wide. */
static Status make_piece(Task *task, Batch *piece, void *cursor, bool *is_last) {
  const Index *index = task->step->config;
  const Labels *labels = ((IndexState *)task->step->state)->labels;
  Indexed *indexed = cursor;
  uint32_t first = indexed->done;
  TRY(piece_take_rows(task, piece, task->step->node->schema.count - piece->width, &indexed->done,
                      is_last));
  for (uint32_t i = 0; i < index->columns.count; i++) {
    TRY(add_indexes(piece, indexed->indexes[i] + first));
    TRY(add_flags(piece, indexed->indexes[i] + first, index->one_hot ? labels[i].count : 0));
  }
  return OK;
}

static Status transform(Task *task, Batch *batch) {
  const Index *index = task->step->config;
  const Labels *labels = ((IndexState *)task->step->state)->labels;
  uint32_t **indexes = ARENA_ARRAY(task->scratch, uint32_t *, index->columns.count);
  if (!indexes)
    return ERR_MEMORY;
  uint32_t invalid = 0;
  for (uint32_t i = 0; i < index->columns.count; i++)
    TRY(find_indexes(task, batch, &labels[i], &indexes[i], &invalid));
  if (invalid > 0 && index->invalid != INVALID_KEEP)
    TRY(drop_invalid(task, batch, indexes));
  return task_make_pieces(task, batch, make_piece, &(Indexed){indexes, 0});
}

static void close_index(Step *step) {
  const Index *index = step->config;
  IndexState *state = step->state;
  for (uint32_t i = 0; state->labels && i < index->columns.count; i++)
    grouping_free(&state->labels[i].grouping);
  gauges_free(state->gauges, index->counts);
  free_sorting(state);
}

const Operator index_strings_operator = {
    .name = "index_strings",
    .config_size = sizeof(Index),
    .state_size = sizeof(IndexState),
    .plan = plan,
    .prepare = find_labels,
    .transform = transform,
    .close = close_index,
};

/* The same for listed labels. */
const Operator index_listed_operator = {
    .name = "index_listed",
    .config_size = sizeof(Index),
    .state_size = sizeof(IndexState),
    .reads_once = true,
    .plan = plan,
    .prepare = start,
    .transform = transform,
    .close = close_index,
};
