/* The profile of columns whose distinct values do not fit in memory. Values are counted on disk,
 * and come back a page at a time to be examined. The texts that this notes are counted in the same
 * way, and numbers and dates are sorted, to pass twice: for the quartiles, and for the sums. */
#include "engine/slips.h"
#include "operators/profile/profile.h"
#include "table/cell_value.h"

enum { FOLDED = LIST_KINDS, NOTE_KINDS };

typedef struct State {
  Profile profile;
  Slips values;     /* grouped by column, and numbered by their first row */
  Slips notes;      /* grouped by column and kind of note */
  Slips quantities; /* grouped by column */
  RowCounter rows;
  uint64_t doubt_row; /* of the column being examined */
} State;

/* --- Counting --- */

/* A batch's repeats are counted at once, so a column of few values takes little room on disk. */
static Status file_column(Task *task, Batch *batch, uint32_t column, uint64_t first, KeyTable *seen,
                          Slip **next) {
  const Cell *cells, *plain = keys_plain_cells(task->step->config, column, batch);
  uint32_t *ids = ARENA_ARRAY(task->scratch, uint32_t, batch->count);
  Keys keys;
  TRY(plain && ids ? profile_column_keys(task, *batch, column, &cells, &keys) : ERR_MEMORY);
  TRY(key_table_add(seen, &keys, ids));
  Slip *slips = *next;
  for (uint32_t row = 0; row < batch->count; row++) {
    if (&slips[ids[row]] == *next)
      *(*next)++ = (Slip){column, cell_text(plain[row]), cells[row], first + row, 0};
    slips[ids[row]].weight++;
  }
  return OK;
}

static Status file_portion(Task *task, Batch *batch) {
  State *state = task->step->state;
  Slip *slips = ARENA_ARRAY(task->scratch, Slip, (size_t)batch->count * batch->width),
       *next = slips;
  uint64_t first;
  TRY(slips ? task_number_rows(task, &state->rows, batch->count, &first) : ERR_MEMORY);
  for (uint32_t column = 0; column < batch->width; column++) {
    KeyTable seen = key_table_make(task->step->host);
    Status status = file_column(task, batch, column, first, &seen, &next);
    key_table_free(&seen);
    TRY(status);
  }
  return task_gather_slips(task, &state->values, slips, (uint32_t)(next - slips));
}

static Status file_values(Task *task, Batch *batch) {
  return task_in_portions(task, batch, batch->width, file_portion);
}

/* --- Reading slips as pages --- */

/* The slips from the first on that are of its column. */
static Status make_page(Task *task, const Slip *slips, uint32_t most, Page *page) {
  uint32_t count = 1;
  while (count < most && slips[count].group == slips->group)
    count++;
  Cell *cells = ARENA_ARRAY(task->scratch, Cell, count);
  uint64_t *counts = ARENA_ARRAY(task->scratch, uint64_t, count);
  bool *fits = ARENA_ARRAY(task->scratch, bool, count);
  if (!cells || !counts || !fits)
    return ERR_MEMORY;
  for (uint32_t i = 0; i < count; i++) {
    cells[i] = slips[i].cell;
    counts[i] = slips[i].weight;
    fits[i] = true;
  }
  *page =
      (Page){&((Profile *)task->step->state)->portraits[slips->group], cells, counts, fits, count};
  return OK;
}

static Status keep_cell(Cell *cell, Arena *arena) {
  return cell->bytes ? cell_of_text(arena, cell_text(*cell), cell->type, cell) : OK;
}

static Status keep_leaders(Leaders *leaders, Arena *arena) {
  for (uint32_t i = 0; i < leaders->count; i++)
    TRY(keep_cell(&leaders->items[i].cell, arena));
  return OK;
}

static Status keep_cells(Portrait *portrait, Arena *arena) {
  Dirt *dirt = &portrait->dirt;
  for (List list = 0; list < LIST_KINDS; list++)
    TRY(keep_leaders(&portrait->listings[list].commonest, arena));
  TRY(keep_leaders(&dirt->commonest, arena));
  TRY(keep_cell(&dirt->least, arena));
  TRY(keep_cell(&dirt->greatest, arena));
  return keep_cell(&dirt->doubtful, arena);
}

/* Moves the cells that a portrait has taken out of the task's scratch, and drops the old. */
static Status renew_texts(Portrait *portrait, Memory *memory) {
  Arena fresh = arena_make(memory);
  Status status = keep_cells(portrait, &fresh);
  arena_free(&portrait->texts);
  portrait->texts = fresh;
  return status;
}

/* --- Examining --- */

/* What a task has for the two later sorts. */
typedef struct Outcome {
  Slip *notes, *quantities;
  OrderKey *order;
  uint32_t note_count, quantity_count;
} Outcome;

static void add_notes(Outcome *outcome, const Notes *notes, uint32_t group) {
  for (uint32_t i = 0; i < notes->count; i++)
    outcome->notes[outcome->note_count++] = (Slip){
        group, notes->texts[i], cell_make(notes->texts[i], CELL_STRING), 0, notes->weights[i]};
}

/* Of values that are equal but spelled apart, the one that came first comes first. */
static Status add_quantities(Task *task, Outcome *outcome, const Exam *exam, const Slip *slips) {
  static const Spelling number = {.kind = KIND_NUMBER};
  OrderColumn columns[] = {{.spelling = exam->spelling}, {.column = 1, .spelling = &number}};
  Cell *rows = ARENA_ARRAY(task->scratch, Cell, exam->page.count);
  for (uint32_t i = 0; rows && i < exam->page.count; i++)
    TRY(cell_of_integer(task->scratch, (int64_t)slips[i].number, &rows[i]));
  Batch batch = {.scratch = task->scratch};
  OrderKey *order;
  TRY(rows ? batch_of_column(&batch, exam->orderly, exam->page.count) : ERR_MEMORY);
  TRY(batch_set_cells(&batch, 1, rows));
  TRY(order_encode(&(OrderLayout){columns, 2}, &batch, &order, &(OrderDoubt){0}));
  for (uint32_t i = 0; i < exam->page.count; i++) {
    if (!exam->page.fits[i])
      continue;
    TRY(order_put_group(&order[i], slips->group, task->scratch));
    outcome->order[outcome->quantity_count] = order[i];
    outcome->quantities[outcome->quantity_count++] = slips[i];
  }
  return OK;
}

/* The doubtful value that is shown is the first in the input. */
static void find_first_doubt(State *state, const Exam *exam, const Slip *slips) {
  Dirt *dirt = &exam->page.portrait->dirt;
  for (uint32_t i = 0; exam->dirt.doubt && i < exam->page.count; i++) {
    if (exam->orderly[i].size == slips[i].cell.size ||
        (dirt->doubt && slips[i].number > state->doubt_row))
      continue;
    state->doubt_row = slips[i].number;
    dirt->doubtful = slips[i].cell;
    dirt->doubt = spelling_conflict(exam->spelling, exam->spelling->kind, cell_text(slips[i].cell));
  }
}

static Status examine_page(Task *task, Page page, const Slip *slips, Outcome *outcome) {
  State *state = task->step->state;
  Exam exam;
  TRY(exam_take(&exam, page, task->scratch));
  for (List list = 0; list < LIST_KINDS; list++)
    add_notes(outcome, &exam.lists[list], slips->group * NOTE_KINDS + list);
  add_notes(outcome, &exam.folded, slips->group * NOTE_KINDS + FOLDED);
  TRY(exam.ranks ? add_quantities(task, outcome, &exam, slips) : OK);
  TRY(turn_take(task, &state->profile.merging));
  find_first_doubt(state, &exam, slips);
  dirt_merge(&page.portrait->dirt, &exam.dirt);
  return renew_texts(page.portrait, &task->step->host->memory);
}

static Status examine(Task *task, Batch *batch) {
  (void)batch;
  State *state = task->step->state;
  Slip *slips;
  uint32_t count;
  TRY(task_total_slips(task, &state->values, &slips, &count));
  turn_give(task, &state->values.turn);
  Outcome outcome = {.notes = ARENA_ARRAY(task->scratch, Slip, (size_t)count * NOTE_KINDS),
                     .quantities = ARENA_ARRAY(task->scratch, Slip, count),
                     .order = ARENA_ARRAY(task->scratch, OrderKey, count)};
  if (!outcome.notes || !outcome.quantities || !outcome.order)
    return ERR_MEMORY;
  Page page;
  for (uint32_t done = 0; done < count; done += page.count) {
    TRY(make_page(task, slips + done, count - done, &page));
    TRY(examine_page(task, page, slips + done, &outcome));
  }
  turn_give(task, &state->profile.merging);
  TRY(task_gather_slips(task, &state->notes, outcome.notes, outcome.note_count));
  return task_sort_slips(task, &state->quantities, outcome.quantities, outcome.order,
                         outcome.quantity_count);
}

/* --- The lists and the figures --- */

static Status list_notes(Task *task, Batch *batch) {
  (void)batch;
  State *state = task->step->state;
  Slip *slips;
  uint32_t count;
  TRY(task_total_slips(task, &state->notes, &slips, &count));
  for (const Slip *slip = slips; slip < slips + count; slip++) {
    uint32_t column = slip->group / NOTE_KINDS, kind = slip->group % NOTE_KINDS;
    Portrait *portrait = &state->profile.portraits[column];
    if (kind == FOLDED) {
      portrait->folded_count++;
    } else {
      portrait->listings[kind].size++;
      leaders_offer(&portrait->listings[kind].commonest,
                    &(Leader){.cell = slip->cell, .count = slip->weight});
    }
    if (slip + 1 == slips + count || slip[1].group / NOTE_KINDS != column)
      TRY(renew_texts(portrait, &task->step->host->memory));
  }
  return OK;
}

static Status pick(Task *task, Batch *batch) {
  (void)batch;
  State *state = task->step->state;
  Slip *slips;
  uint32_t count;
  TRY(task_next_slips(task, &state->quantities, &slips, NULL, &count));
  for (const Slip *slip = slips; slip < slips + count; slip++)
    TRY(portrait_pass_value(&state->profile.portraits[slip->group], &slip->cell, slip->weight,
                            &task->step->arena));
  return OK;
}

static Status measure(Task *task, Batch *batch) {
  State *state = task->step->state;
  Slip *slips;
  uint32_t count;
  TRY(task_next_slips(task, &state->quantities, &slips, NULL, &count));
  turn_give(task, &state->quantities.turn);
  Page page;
  for (uint32_t done = 0; done < count; done += page.count) {
    TRY(make_page(task, slips + done, count - done, &page));
    TRY(profile_measure_page(task, batch, page));
  }
  return OK;
}

/* --- The run --- */

static void free_slips(State *state) {
  slips_free(&state->values);
  slips_free(&state->notes);
  slips_free(&state->quantities);
}

static Status prepare(Step *step, Error *error) {
  enum { COUNT, EXAMINE, PICK, LIST, FIND_QUARTILES, MEASURE, FIND_DUPLICATES };
  State *state = step->state;
  switch (step->phase) {
  case COUNT:
    TRY(profile_start(step));
    TRY(slips_init(&state->values, step, 1, error));
    return step_read(step, 0, file_values);
  case EXAMINE:
    state->profile.rows = state->rows.rows;
    TRY(slips_init(&state->notes, step, 2, error));
    TRY(slips_init(&state->quantities, step, 2, error));
    return step_tasks(step, UNTIL_STOPPED, examine);
  case PICK:
    slips_free(&state->values);
    return step_tasks(step, UNTIL_STOPPED, pick);
  case LIST:
    return step_tasks(step, UNTIL_STOPPED, list_notes);
  case FIND_QUARTILES:
    return step_tasks(step, step->node->schema.count, profile_find_quartiles);
  case MEASURE:
    slips_rewind(&state->quantities);
    return step_tasks(step, UNTIL_STOPPED, measure);
  case FIND_DUPLICATES:
    free_slips(state);
    return profile_count_distinct_rows(step);
  default:
    return profile_give_results(step);
  }
}

static void close_state(Step *step) {
  free_slips(step->state);
  profile_free(step);
}

const Operator profile_on_disk = {
    .name = "profile",
    .state_size = sizeof(State),
    .prepare = prepare,
    .close = close_state,
};
