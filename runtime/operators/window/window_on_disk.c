/* A window call over one partition that does not fit in memory. Its rows are numbered and sorted on
 * disk, get their results in that order, and are sorted back by their numbers.
 *
 * The frame slides in rounds. Each loads a few pages, with those before and after them that their
 * frames reach, so only a frame has to fit. A running total does not even need that. */
#include "engine/reading.h"
#include "engine/spill/spilling.h"
#include "operators/window/window.h"

enum { FEWEST_PAGES = 8 };

typedef struct State {
  Spill by_order, by_number;
  RowCounter rows;
  LastKey last;
  Ranking ranking;
  Store sorted;
  Slider slider;
  /* A round loads from `first_page` to before `end_page`, and has results from `next_page` on. */
  size_t first_page, next_page, end_page;
  Turn turn;
} State;

/* --- Sorting there and back --- */

static Status order_keys(Task *task, Batch *batch, OrderKey **keys) {
  const Window *window = task->step->config;
  return task_order_keys(task, batch, &task->step->node->schema, &window->order, keys);
}

/* The operands are read now only so that the first stray in the input is the one that is named. */
static Status consume(Task *task, Batch *batch) {
  State *state = task->step->state;
  Cell *numbers = ARENA_ARRAY(task->scratch, Cell, batch->count);
  OrderKey *keys;
  uint64_t first;
  TRY(numbers ? order_keys(task, batch, &keys) : ERR_MEMORY);
  if (!((const Window *)task->step->config)->ranks)
    TRY(slider_read(task, &state->slider, batch, &(Operands){0}, &(Slice){0}));
  TRY(task_number_rows(task, &state->rows, batch->count, &first));
  for (uint32_t row = 0; row < batch->count; row++)
    TRY(cell_of_integer(task->scratch, (int64_t)(first + row), &numbers[row]));
  TRY(batch_set_cells(batch, batch->width, numbers));
  return task_spill_sorted(task, &state->by_order, batch, keys);
}

/* Puts the results in place of the rows' numbers. */
static Status sort_back(Task *task, Batch *batch, const Cell *results) {
  const Cell *numbers = batch_cells(batch, batch->width - 1);
  OrderKey *keys = ARENA_ARRAY(task->scratch, OrderKey, batch->count);
  if (!numbers || !keys)
    return ERR_MEMORY;
  for (uint32_t row = 0; row < batch->count; row++) {
    Number number = {0};
    number_parse(cell_text(numbers[row]), MARK_POINT, &number);
    keys[row] = (OrderKey){.head = {(uint64_t)number.digits}};
  }
  batch->width--;
  TRY(window_add_results(task->step->config, batch, results));
  return task_spill_sorted(task, &((State *)task->step->state)->by_number, batch, keys);
}

static Status finish_spill(Task *task, Batch *batch) {
  (void)batch;
  State *state = task->step->state;
  return task_finish_spill(task, state->by_number.sharers ? &state->by_number : &state->by_order);
}

static Status find_ties(Task *task, Batch *batch, bool **ties) {
  OrderKey *keys;
  TRY(order_keys(task, batch, &keys));
  return task_find_repeats(task, &((State *)task->step->state)->last, keys, batch->count, ties);
}

static Status rank_rows(Task *task, Batch *batch) {
  RankMode mode = ((const Window *)task->step->config)->rank_mode;
  State *state = task->step->state;
  bool *ties;
  TRY(task_merge(task, &state->by_order, batch));
  TRY(find_ties(task, batch, &ties));
  Cell *ranks = ARENA_ARRAY(task->scratch, Cell, batch->count);
  TRY(ranks ? turn_take(task, &state->turn) : ERR_MEMORY);
  for (uint32_t row = 0; row < batch->count; row++)
    TRY(cell_of_integer(task->scratch, (int64_t)ranking_advance(&state->ranking, mode, ties[row]),
                        &ranks[row]));
  turn_give(task, &state->turn);
  return sort_back(task, batch, ranks);
}

/* --- Sliding --- */

static Status store_sorted(Task *task, Batch *batch) {
  State *state = task->step->state;
  TRY(task_merge(task, &state->by_order, batch));
  return task_store(task, &state->turn, &state->sorted, batch);
}

static Status load_page(Task *task, State *state, size_t page) {
  Slider *slider = &state->slider;
  Batch batch = {.scratch = task->scratch};
  bool *ties;
  TRY(store_read(&state->sorted, page, &batch, task->error));
  TRY(find_ties(task, &batch, &ties));
  for (uint32_t row = 0, place = slider->frame.count; row < batch.count; row++, place++) {
    TRY(buffer_append(&slider->order, &place, sizeof place));
    TRY(buffer_append(&slider->breaks, &(uint8_t){ties[row] ? BREAK_NONE : BREAK_PEERS}, 1));
  }
  return slider_add(task, slider, &batch);
}

/* Notes the first place of each page, and of the one after the last. */
static Status load_round(Task *task, State *state, uint32_t *starts) {
  Slider *slider = &state->slider;
  slider->positions.size = slider->order.size = slider->breaks.size = *starts = 0;
  ArenaMark mark = arena_mark(task->scratch);
  for (size_t page = state->first_page; page < state->end_page; page++) {
    TRY(load_page(task, state, page));
    *++starts = slider->frame.count;
    arena_rewind(task->scratch, mark);
  }
  slider_start(slider, task->step->config, slider->frame.count);
  return OK;
}

/* Whether the frames of these places lie within what is loaded. */
static bool can_slide(const State *state, Stretch places) {
  FrameBounds bounds = state->slider.bounds;
  for (uint32_t place = places.first; place < places.end; place++)
    frame_bounds_next(&bounds, place);
  return bounds.reach.end < bounds.count || state->end_page == store_pages(&state->sorted);
}

static Status slide_over_page(Task *task, State *state, Stretch places, Cell *results) {
  ArenaMark mark = arena_mark(task->scratch);
  Batch batch = {.scratch = task->scratch};
  TRY(slider_results(task, &state->slider, places, task->scratch, results));
  TRY(store_read(&state->sorted, state->next_page++, &batch, task->error));
  TRY(sort_back(task, &batch, results + places.first));
  arena_rewind(task->scratch, mark);
  return task_check(task);
}

/* The next round starts at the page of the first row that the frame still needs. */
static void end_round(const Window *window, State *state, const uint32_t *starts) {
  Frame *frame = &state->slider.frame;
  bool is_running = window->shape.first.is_unbounded && !frame->uses_bag;
  uint32_t needed = is_running ? frame->end : frame->first;
  for (; state->first_page < state->next_page && starts[1] <= needed; state->first_page++)
    starts++;
  frame_forget_rows(frame, is_running, *starts);
}

/* A round is at least twice as long as its overlap with the last, which keeps the work linear. */
static Status slide_round(Task *task, Batch *batch) {
  (void)batch;
  State *state = task->step->state;
  TRY(turn_take(task, &state->turn));
  size_t pages = max_size(2 * (state->end_page - state->first_page), FEWEST_PAGES);
  state->end_page = min_size(state->first_page + pages, store_pages(&state->sorted));
  uint32_t *starts = ARENA_ARRAY(task->scratch, uint32_t, pages + 1);
  TRY(starts ? load_round(task, state, starts) : ERR_MEMORY);
  Cell *results = ARENA_ARRAY(task->scratch, Cell, state->slider.frame.count);
  const uint32_t *start = starts + (state->next_page - state->first_page);
  for (uint32_t place = 0; place < *start; place++)
    frame_bounds_next(&state->slider.bounds, place);
  for (; state->next_page < state->end_page && can_slide(state, (Stretch){start[0], start[1]});
       start++)
    TRY(results ? slide_over_page(task, state, (Stretch){start[0], start[1]}, results)
                : ERR_MEMORY);
  end_round(task->step->config, state, starts);
  if (state->next_page == store_pages(&state->sorted))
    task_stop(task);
  return OK;
}

/* --- The run --- */

static void free_sorted(State *state) {
  store_free(&state->sorted);
  spill_free(&state->by_order);
  slider_free(&state->slider);
  arena_free(&state->last.tail);
}

enum { READ, FINISH_READING, MERGE, SLIDE, FINISH_RESULTS };

static Status prepare(Step *step, Error *error) {
  bool ranks = ((const Window *)step->config)->ranks;
  State *state = step->state;
  uint32_t width = step->node->schema.count;
  switch (step->phase) {
  case READ:
    TRY(slider_init(&state->slider, step));
    TRY(spill_init(&state->by_order, step, BY_KEY, width, 1, error));
    return step_read(step, 0, consume);
  case FINISH_READING:
    return step_tasks(step, 1, finish_spill);
  case MERGE:
    state->sorted = store_make_in(step->host, width, &state->by_order.merge.file);
    TRY(spill_init(&state->by_number, step, BY_KEY, width, 1, error));
    return step_tasks(step, UNTIL_STOPPED, ranks ? rank_rows : store_sorted);
  case SLIDE:
    return step_tasks(step, ranks ? 0 : UNTIL_STOPPED, slide_round);
  case FINISH_RESULTS:
    free_sorted(state);
    return step_tasks(step, 1, finish_spill);
  default:
    return OK;
  }
}

static Status begin(Step *step, Error *error) {
  (void)error;
  return step_begin_merge(step, &((State *)step->state)->by_number);
}

static Status produce(Task *task, Batch *batch) {
  return task_merge(task, &((State *)task->step->state)->by_number, batch);
}

static void close_state(Step *step) {
  State *state = step->state;
  free_sorted(state);
  spill_free(&state->by_number);
}

const Operator window_on_disk = {
    .name = "window",
    .state_size = sizeof(State),
    .prepare = prepare,
    .begin = begin,
    .produce = produce,
    .close = close_state,
};
