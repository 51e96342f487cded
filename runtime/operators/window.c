/* A window call in order. The first pass keeps only each row's sort key and operand. These are
 * sorted, a frame slides over them, and the second pass gives each row its result by its number. */
#include "operators/window.h"
#include "engine/quantities.h"
#include "engine/sorting.h"
#include "kernels/frame.h"

enum { PLACES_PER_TASK = 2048 };

typedef struct WindowState {
  Grouping grouping;
  Sorting sorting;
  Gauge *gauge;
  Frame frame;
  Buffer positions;
  uint32_t count;
  Buffer order, breaks;
  OrderKey last_key;
  FrameBounds bounds;
  uint64_t dense_rank;
  Cell *results;            /* by row; zeroed where `otherwise` applies */
  Arena texts[MAX_THREADS]; /* by worker: first the tails of keys, then results */
  RowCounter rows;
  Turn adding, placing, sliding;
} WindowState;

/* --- Reading --- */

static Status add_entries(Task *task, Batch *batch) {
  const Window *window = task->step->config;
  WindowState *state = task->step->state;
  SortEntry *entries = ARENA_ARRAY(task->scratch, SortEntry, batch->count);
  Members members;
  OrderKey *keys;
  uint64_t first;
  TRY(entries ? grouping_add(task, &state->grouping, batch, &members) : ERR_MEMORY);
  TRY(task_order_keys(task, batch, &task->step->node->schema, &window->order, &keys));
  TRY(task_number_rows(task, &state->rows, batch->count, &first));
  for (uint32_t row = 0; row < batch->count; row++) {
    entries[row] = (SortEntry){keys[row], {.number = first + row}};
    TRY(order_put_group(&entries[row].key, members.groups[row], &state->texts[task->worker]));
  }
  return task_add_entries(task, &state->sorting, entries, batch->count);
}

static Status read_positions(Task *task, Batch *batch, Position *positions) {
  const OrderColumn *order = ((const Window *)task->step->config)->order.columns;
  const Field *field = &task->step->node->schema.fields[order->column];
  Numbers numbers;
  atomic_bool in_utc = false;
  TRY(task_read_quantities(task, batch, order->column, field, &numbers, &in_utc));
  for (uint32_t row = 0; row < batch->count; row++) {
    Number value = numbers.values[row];
    positions[row] =
        (Position){order->descending ? number_negate(value) : value, numbers.missing[row]};
  }
  return OK;
}

static Status consume(Task *task, Batch *batch) {
  const Window *window = task->step->config;
  WindowState *state = task->step->state;
  TRY(add_entries(task, batch));
  if (window->rank != NO_RANK)
    return OK;
  uint32_t placed = frame_shape_has_distances(&window->shape) ? batch->count : 0;
  Position *positions = ARENA_ARRAY(task->scratch, Position, placed);
  if (!positions)
    return ERR_MEMORY;
  if (placed > 0)
    TRY(read_positions(task, batch, positions));
  Operands rows;
  TRY(gauge_read(task, state->gauge, batch, &rows));
  TRY(turn_take(task, &state->adding));
  TRY(frame_add_rows(&state->frame, rows));
  TRY(buffer_append(&state->positions, positions, placed * sizeof *positions));
  turn_give(task, &state->adding);
  return OK;
}

/* --- Sorting --- */

static Status deal(Task *task, Batch *batch) {
  (void)batch;
  return task_deal_entries(task, &((WindowState *)task->step->state)->sorting);
}

static Break break_between(const OrderKey *before, const OrderKey *key) {
  return order_group(before) != order_group(key) ? BREAK_PARTITION
         : order_compare(before, key) != 0       ? BREAK_PEERS
                                                 : BREAK_NONE;
}

static Status place_bucket(Task *task, Batch *batch) {
  (void)batch;
  WindowState *state = task->step->state;
  SortEntry *entries;
  uint32_t count;
  TRY(sorter_bucket(&state->sorting.sorter, (uint32_t)task->index, task->scratch, &entries,
                    &count));
  TRY(turn_take(task, &state->placing));
  for (uint32_t i = 0; i < count; i++) {
    BUFFER_ITEMS(&state->order, uint32_t)[state->count] = (uint32_t)entries[i].number;
    BUFFER_ITEMS(&state->breaks, uint8_t)
    [state->count++] = break_between(&state->last_key, &entries[i].key);
    state->last_key = entries[i].key;
  }
  turn_give(task, &state->placing);
  return OK;
}

/* --- Sliding --- */

static Stretch places_of(const Task *task) {
  uint32_t first = (uint32_t)task->index * PLACES_PER_TASK;
  uint32_t left = ((const WindowState *)task->step->state)->count - first;
  return (Stretch){first, first + min_size(left, PLACES_PER_TASK)};
}

static uint64_t next_rank(WindowState *state, WindowRank rank, uint32_t place) {
  const FrameBounds *bounds = &state->bounds;
  frame_bounds_next(&state->bounds, place);
  if (place == bounds->partition.first)
    state->dense_rank = 0;
  state->dense_rank += place == bounds->peers.first;
  if (rank == DENSE_RANK)
    return state->dense_rank;
  return (rank == ROW_NUMBER ? place : bounds->peers.first) - bounds->partition.first + 1;
}

static Status rank_places(Task *task, Batch *batch) {
  (void)batch;
  WindowState *state = task->step->state;
  Stretch places = places_of(task);
  int64_t *ranks = ARENA_ARRAY(task->scratch, int64_t, PLACES_PER_TASK);
  TRY(ranks ? turn_take(task, &state->sliding) : ERR_MEMORY);
  for (uint32_t place = places.first; place < places.end; place++)
    ranks[place - places.first] =
        next_rank(state, ((const Window *)task->step->config)->rank, place);
  turn_give(task, &state->sliding);
  for (uint32_t place = places.first; place < places.end; place++)
    TRY(cell_of_integer(&state->texts[task->worker], ranks[place - places.first],
                        &state->results[state->bounds.order[place]]));
  return OK;
}

/* Gives `results` a group for the frame of each place. */
static Status slide(Task *task, Stretch places, Tally *results, bool *is_empty) {
  WindowState *state = task->step->state;
  const uint32_t *order = state->bounds.order;
  TRY(tally_extend(results, places.end - places.first));
  TRY(turn_take(task, &state->sliding));
  for (uint32_t place = places.first; place < places.end; place++) {
    Stretch frame = frame_bounds_next(&state->bounds, place);
    is_empty[place - places.first] = frame.first == frame.end;
    TRY(frame_slide(&state->frame, order, frame.first, frame.end));
    TRY(frame_take(&state->frame, order, results, place - places.first, task->scratch));
  }
  turn_give(task, &state->sliding);
  return OK;
}

static Status keep_results(Task *task, Stretch places, Tally *results) {
  WindowState *state = task->step->state;
  bool has_default = ((const Window *)task->step->config)->otherwise != NO_COLUMN;
  uint32_t count = places.end - places.first, *groups = consecutive_ids(task->scratch, 0, count);
  bool *is_empty = ARENA_ARRAY(task->scratch, bool, count);
  Cell *cells;
  TRY(groups && is_empty ? slide(task, places, results, is_empty) : ERR_MEMORY);
  TRY(gauge_results(task, state->gauge, results, groups, count, &cells));
  for (uint32_t i = 0; i < count; i++) {
    Cell *kept = &state->results[state->bounds.order[places.first + i]];
    *kept = (Cell){0};
    if (!has_default || !is_empty[i])
      TRY(cell_of_text(&state->texts[task->worker], cell_text(cells[i]), cells[i].type, kept));
  }
  return OK;
}

static Status aggregate_places(Task *task, Batch *batch) {
  (void)batch;
  const Frame *frame = &((WindowState *)task->step->state)->frame;
  Tally results = tally_make(task->step->host, frame_result_statistic(frame), false);
  Status status = keep_results(task, places_of(task), &results);
  tally_free(&results);
  return status;
}

/* --- The run --- */

static void free_sorting(WindowState *state) {
  grouping_free(&state->grouping);
  sorter_free(&state->sorting.sorter);
  for (unsigned worker = 0; worker < MAX_THREADS; worker++)
    arena_free(&state->texts[worker]);
}

static void free_frames(WindowState *state) {
  frame_free(&state->frame);
  buffer_free(&state->positions);
  buffer_free(&state->order);
  buffer_free(&state->breaks);
}

static Status start_reading(Step *step, const Window *window, WindowState *state) {
  grouping_start(&state->grouping, step->host, &window->keys, false);
  state->sorting.sorter = sorter_make(step->host);
  state->positions = state->order = state->breaks = buffer_make(&step->host->memory);
  for (unsigned worker = 0; worker < step->workers; worker++)
    state->texts[worker] = arena_make(&step->host->memory);
  if (window->rank == NO_RANK)
    state->frame = frame_make(step->host, window->measures.items->statistic);
  state->gauge = gauges_make(step, window->measures, false);
  return state->gauge ? step_read(step, 0, consume) : ERR_MEMORY;
}

static Status start_sliding(Step *step, const Window *window, WindowState *state) {
  free_sorting(state);
  state->bounds = (FrameBounds){.shape = window->shape,
                                .count = state->count,
                                .order = BUFFER_ITEMS(&state->order, uint32_t),
                                .breaks = BUFFER_ITEMS(&state->breaks, uint8_t),
                                .positions = BUFFER_ITEMS(&state->positions, Position)};
  if (!(state->results = ARENA_ARRAY(&state->texts[0], Cell, state->count)))
    return ERR_MEMORY;
  return step_tasks(step, (state->count + PLACES_PER_TASK - 1) / PLACES_PER_TASK,
                    window->rank == NO_RANK ? aggregate_places : rank_places);
}

enum { READ, DEAL, PLACE, SLIDE };

static Status prepare(Step *step, Error *error) {
  (void)error;
  WindowState *state = step->state;
  const Sorter *sorter = &state->sorting.sorter;
  switch (step->phase) {
  case READ:
    return start_reading(step, step->config, state);
  case DEAL:
    return step_deal_entries(step, &state->sorting, sorter->count * sizeof(SortEntry), deal);
  case PLACE:
    TRY(buffer_reserve(&state->order, sorter->count * sizeof(uint32_t)));
    TRY(buffer_reserve(&state->breaks, sorter->count));
    return step_tasks(step, sorter->bucket_count, place_bucket);
  case SLIDE:
    return start_sliding(step, step->config, state);
  default:
    free_frames(state);
    return OK;
  }
}

static Status begin(Step *step, Error *error) {
  (void)error;
  ((WindowState *)step->state)->rows.rows = 0;
  return OK;
}

static Status transform(Task *task, Batch *batch) {
  uint32_t otherwise = ((const Window *)task->step->config)->otherwise;
  WindowState *state = task->step->state;
  uint64_t first;
  TRY(task_number_rows(task, &state->rows, batch->count, &first));
  if (first + batch->count > state->count)
    return FAIL(task->error, ERR_DATA, "the input grew between two passes; cache it first");
  const Cell *results = state->results + first;
  if (otherwise == NO_COLUMN)
    return batch_set_cells(batch, batch->width, results);
  Cell *cells = batch_copy_cells(batch, otherwise);
  for (uint32_t row = 0; cells && row < batch->count; row++)
    cells[row] = results[row].bytes ? results[row] : cells[row];
  return cells ? batch_set_cells(batch, batch->width, cells) : ERR_MEMORY;
}

static void close_window(Step *step) {
  free_sorting(step->state);
  free_frames(step->state);
}

const Operator window_operator = {
    .name = "window",
    .config_size = sizeof(Window),
    .state_size = sizeof(WindowState),
    .plan = window_plan,
    .prepare = prepare,
    .begin = begin,
    .transform = transform,
    .close = close_window,
};
