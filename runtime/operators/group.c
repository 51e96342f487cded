/* group: one row for each key, with its aggregates. The option `calls` lists them, each with the
 * `name` of its column. */
#include "engine/measure_on_disk.h"

typedef struct Group {
  KeyLayout keys;
  Measures measures;
} Group;

typedef struct GroupState {
  Grouping grouping;
  Gauge *gauges;
} GroupState;

static Status plan(Node *node, Error *error) {
  Group *group = node->config;
  Node *input = node->inputs[0];
  const Option *calls = option_get(&node->options, "calls");
  TRY(node_group_layout(node, input, "groupKeys", &group->keys, error));
  TRY(measures_plan(node, input, calls, &group->measures, error));
  TRY(measures_divide(node, group->measures, &group->keys, NO_COLUMN));
  node_clear_fields(node);
  TRY(node_add_key_fields(node, input, &group->keys, error));
  for (uint32_t i = 0; i < calls->count; i++)
    TRY(measure_add_field(node, &group->measures.items[i], option_string(&calls->items[i], "name"),
                          error));
  return OK;
}

static Status consume(Task *task, Batch *batch) {
  const Group *group = task->step->config;
  GroupState *state = task->step->state;
  Members members;
  TRY(grouping_add(task, &state->grouping, batch, &members));
  return gauges_add(task, state->gauges, group->measures, batch, members);
}

static Status finish(Task *task, Batch *batch) {
  (void)batch;
  return gauges_finish(task, ((GroupState *)task->step->state)->gauges,
                       ((const Group *)task->step->config)->measures);
}

static Status prepare(Step *step, Error *error) {
  const Group *group = step->config;
  GroupState *state = step->state;
  if (step->phase == 1)
    return gauges_start_finishing(step, finish);
  if (step->phase > 1) {
    grouping_free_table(&state->grouping);
    return gauges_extend(state->gauges, group->measures, grouping_count(&state->grouping));
  }
  grouping_start(&state->grouping, step->host, &group->keys, true);
  state->gauges = gauges_make(step, group->measures, group->keys.count == 0);
  return gauges_read(step, state->gauges, group->measures, 0, consume, error);
}

static Status begin(Step *step, Error *error) {
  (void)error;
  step->tasks = grouping_start_pages(&((GroupState *)step->state)->grouping);
  return OK;
}

static Status produce(Task *task, Batch *batch) {
  const Group *group = task->step->config;
  GroupState *state = task->step->state;
  uint32_t *groups;
  TRY(grouping_read_page(task, &state->grouping, batch, &groups));
  for (uint32_t i = 0; i < group->measures.count; i++) {
    const Gauge *gauge = &state->gauges[i];
    Cell *cells;
    TRY(gauge_results(task, gauge, &gauge->tally, groups, batch->count, &cells));
    TRY(batch_set_cells(batch, batch->width, cells));
  }
  return OK;
}

static void close_group(Step *step) {
  GroupState *state = step->state;
  gauges_free(state->gauges, ((const Group *)step->config)->measures);
  grouping_free(&state->grouping);
}

const Operator group_operator = {
    .name = "group",
    .config_size = sizeof(Group),
    .state_size = sizeof(GroupState),
    .reads_once = true,
    .plan = plan,
    .prepare = prepare,
    .begin = begin,
    .produce = produce,
    .close = close_group,
};
