/* sampleRandomRows: keeps rows by chance, in their order. For an exact count it first counts the
 * input; a row's chance is then the number still wanted over the number still to come. */
#include "base/system.h"
#include "engine/journal.h"
#include "kernels/random.h"

typedef struct Sample {
  uint64_t seed, count;
  double ratio;
  bool has_count;
} Sample;

typedef struct Sampling {
  _Atomic uint64_t total;
  Turn turn;
  uint64_t seen, wanted;
} Sampling;

static Status plan(Node *node, Error *error) {
  (void)error;
  const Option *options = &node->options;
  *(Sample *)node->config = (Sample){
      .seed =
          option_has(options, "seed") ? (uint64_t)option_integer(options, "seed") : system_random(),
      .count = (uint64_t)option_integer(options, "count"),
      .ratio = option_get(options, "ratio")->number,
      .has_count = option_has(options, "count"),
  };
  return OK;
}

static Status count_rows(Task *task, Batch *batch) {
  ((Sampling *)task->step->state)->total += batch->count;
  return OK;
}

static Status prepare(Step *step, Error *error) {
  (void)error;
  return step->phase == 0 ? step_read(step, 0, count_rows) : OK;
}

static Status begin(Step *step, Error *error) {
  (void)error;
  Sampling *sampling = step->state;
  sampling->seen = 0;
  sampling->wanted = ((const Sample *)step->config)->count;
  return OK;
}

static bool is_chosen(const Sample *sample, Sampling *sampling, uint64_t row) {
  if (!sample->has_count)
    return random_fraction(sample->seed, row) < sample->ratio;
  bool chosen = random_below(sample->seed, row, sampling->total - row) < sampling->wanted;
  sampling->wanted -= chosen;
  return chosen;
}

static Status transform(Task *task, Batch *batch) {
  Sampling *sampling = task->step->state;
  uint32_t *rows = ARENA_ARRAY(task->scratch, uint32_t, batch->count), count = 0;
  if (!rows)
    return ERR_MEMORY;
  TRY(turn_take(task, &sampling->turn));
  for (uint32_t row = 0; row < batch->count; row++) {
    rows[count] = row;
    count += is_chosen(task->step->config, sampling, sampling->seen++);
  }
  turn_give(task, &sampling->turn);
  return task_keep_rows(task, batch, rows, count);
}

const Operator sample_ratio_operator = {
    .name = "sample_ratio",
    .config_size = sizeof(Sample),
    .state_size = sizeof(Sampling),
    .plan = plan,
    .begin = begin,
    .transform = transform,
};

const Operator sample_count_operator = {
    .name = "sample_count",
    .config_size = sizeof(Sample),
    .state_size = sizeof(Sampling),
    .plan = plan,
    .prepare = prepare,
    .begin = begin,
    .transform = transform,
};
