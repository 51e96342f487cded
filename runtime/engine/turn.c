/* Turns, and the two commonest things to do in one. */
#include <math.h>

#include "engine/crew.h"

/* Tasks are claimed in order, so every earlier one has ended or is on some worker now. */
static bool is_my_turn(const Worker *worker, const void *subject) {
  const Turn *turn = subject;
  uint64_t mine = worker->number;
  for (unsigned i = 0; i < worker->crew->size; i++) {
    uint64_t theirs = worker->crew->workers[i].number;
    if (theirs < mine && turn->passed[i] < theirs)
      return false;
  }
  return true;
}

bool turn_await(Worker *worker, const Turn *turn, double deadline) {
  return crew_await(worker, is_my_turn, turn, deadline);
}

/* Whoever stops or fails a lane does so before giving up a turn, so that is checked last. */
Status turn_take(Task *task, Turn *turn) {
  turn_await(task_worker(task), turn, INFINITY);
  return task_check(task);
}

void turn_give(Task *task, Turn *turn) {
  if (!task->last)
    return;
  turn->passed[task->worker] = task_worker(task)->number;
  crew_wake(task_worker(task)->crew);
}

Status task_number_rows(Task *task, RowCounter *counter, uint32_t count, uint64_t *first) {
  TRY(turn_take(task, &counter->turn));
  *first = counter->rows;
  counter->rows += count;
  if (counter->too_many > 0 && counter->rows >= counter->too_many)
    return FAIL(task->error, ERR_IO, "the input grew while it was being read; run this again");
  turn_give(task, &counter->turn);
  return OK;
}

Status task_store(Task *task, Turn *turn, Store *store, Batch *batch) {
  Slice packed;
  TRY(rows_pack(batch, task->room, task->scratch, &packed));
  TRY(turn_take(task, turn));
  TRY(store_append_rows(store, packed, batch->count, task->error));
  turn_give(task, turn);
  return OK;
}
