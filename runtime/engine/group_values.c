#include "engine/group_values.h"

#include "table/cell_value.h"

enum { GROUPS_PER_TASK = 1024 };

static Status consume(Task *task, Batch *batch) {
  GroupValues *values = task->step->state;
  Members members;
  TRY(grouping_add(task, &values->grouping, batch, &members));
  return gauges_add(task, values->gauges, values->measures, batch, members);
}

static Status finish(Task *task, Batch *batch) {
  (void)batch;
  GroupValues *values = task->step->state;
  return gauges_finish(task, values->gauges, values->measures);
}

static uint64_t tasks_per_measure(const GroupValues *values) {
  return parts_for(grouping_count(&values->grouping), GROUPS_PER_TASK);
}

static Status keep_results(Task *task, Batch *batch) {
  (void)batch;
  GroupValues *values = task->step->state;
  uint32_t measure = task->index / tasks_per_measure(values);
  uint32_t first = task->index % tasks_per_measure(values) * GROUPS_PER_TASK;
  uint32_t count = min_size(grouping_count(&values->grouping) - first, GROUPS_PER_TASK);
  const uint32_t *groups = consecutive_ids(task->scratch, first, count);
  const Gauge *gauge = &values->gauges[measure];
  Cell *results, *kept = group_values_of(values, measure) + first;
  TRY(groups ? gauge_results(task, gauge, &gauge->tally, groups, count, &results) : ERR_MEMORY);
  TRY(turn_take(task, &values->keeping));
  for (uint32_t i = 0; i < count; i++)
    TRY(cell_of_text(&values->texts, cell_text(results[i]), results[i].type, &kept[i]));
  turn_give(task, &values->keeping);
  return OK;
}

static Status start_keeping(Step *step, GroupValues *values) {
  uint32_t groups = grouping_count(&values->grouping);
  TRY(gauges_extend(values->gauges, values->measures, groups));
  values->cells = ARENA_ARRAY(&values->texts, Cell, (size_t)groups * values->measures.count);
  if (!values->cells)
    return ERR_MEMORY;
  return step_tasks(step, tasks_per_measure(values) * values->measures.count, keep_results);
}

Status group_values_prepare(Step *step, uint32_t input, Measures measures, Error *error) {
  GroupValues *values = step->state;
  if (step->phase == 0) {
    values->measures = measures;
    values->texts = arena_make(&step->host->memory);
    values->gauges = gauges_make(step, measures, values->grouping.layout->count == 0);
    return gauges_read(step, values->gauges, measures, input, consume, error);
  }
  if (step->phase == 1)
    return gauges_start_finishing(step, finish);
  if (step->phase < GROUP_VALUES_READY)
    return start_keeping(step, values);
  gauges_free(values->gauges, measures);
  return OK;
}

void group_values_free(GroupValues *values) {
  gauges_free(values->gauges, values->measures);
  grouping_free(&values->grouping);
  arena_free(&values->texts);
}
