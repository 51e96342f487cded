#include "engine/flow.h"

Status flows_init(Flows *flows, Steps *steps) {
  size_t count = steps_count(steps);
  *flows = (Flows){.steps = steps,
                   .items = ARENA_ARRAY(&steps->arena, Flow, count),
                   .links = ARENA_ARRAY(&steps->arena, Link, count),
                   .lanes = ARENA_ARRAY(&steps->arena, Lane, steps->root_count)};
  if (!flows->items || !flows->links || !flows->lanes)
    return ERR_MEMORY;
  for (size_t place = 0; place < count; place++)
    flows->items[place] = (Flow){.step = steps_items(steps)[place]};
  return OK;
}

/* --- Who waits for whom. No list is longer than there are roots. --- */

static void add_to(Flow **list, Flow *flow) {
  while (*list && *list < flow)
    list = &(*list)->next;
  flow->next = *list;
  *list = flow;
}

static Flow *take_from(Flow **list, Flow *flow) {
  while (*list != flow)
    list = &(*list)->next;
  *list = flow->next;
  return flow;
}

static void make_ready(Flows *flows, Flow *flow) {
  flow->stage = STAGE_PREPARING;
  flow->streamed = 0;
  flow->satisfied = flow->cut_short = false;
  flow->sent = 0;
  add_to(&flows->ready, flow);
}

static Status ask_for(Flows *flows, Flow *flow, const Step *input) {
  Flow *feeder = flow->feeder = flow_of(flows, input);
  add_to(&feeder->askers, take_from(&flows->ready, flow));
  feeder->asker_count++;
  if (feeder->stage == STAGE_IDLE)
    make_ready(flows, feeder);
  return OK;
}

static void admit_askers(const Flows *flows, Flow *flow) {
  while (flow->askers && !(flows->is_tight && flow->takers)) {
    add_to(&flow->takers, take_from(&flow->askers, flow->askers));
    flow->asker_count--;
  }
}

void flows_detach(Flows *flows, Flow *taker) {
  add_to(&flows->ready, take_from(&taker->feeder->takers, taker));
}

static bool may_get_more_askers(const Flows *flows, const Flow *flow) {
  return flow->stage == STAGE_PREPARING && flow->askers &&
         flow->asker_count < flow->step->own->uses && !flows->is_tight;
}

/* The earliest output goes first, but a flow that others may ask for is put off. When only such are
 * left, the deepest cannot be an input of any other. */
static Flow *choose_flow(const Flows *flows) {
  Flow *deepest = flows->ready;
  for (Flow *flow = flows->ready; flow; flow = flow->next) {
    if (!may_get_more_askers(flows, flow))
      return flow;
    if (flow->step->node->depth > deepest->step->node->depth)
      deepest = flow;
  }
  return deepest;
}

/* --- The stages --- */

/* A step that is recording has a record already only if its last flow was cut short. */
static void start_record(Step *step) {
  struct StepPrivate *own = step->own;
  if (step->recording && own->records_ahead)
    step->counts.rows_out = 0;
  else if (step->recording && own->has_begun)
    step_forget_record(step);
  if (!own->records_ahead)
    step_zero_counters(step);
  own->has_begun = true;
}

/* A flow that has fallen back midway goes on for the takers that it had, and no others. */
static Status begin(const Flows *flows, Flow *flow, Error *error) {
  Step *step = flow->step;
  if (!flow->takers)
    admit_askers(flows, flow);
  flow->stage = STAGE_STREAMING;
  step->own->sent.rows = 0;
  step->own->to_skip = flow->sent;
  start_record(step);
  return step->own->op->begin ? step->own->op->begin(step, error) : OK;
}

static Status prepare(Flows *flows, Flow *flow, Leg *leg, Error *error) {
  Step *step = flow->step;
  struct StepPrivate *own = step->own;
  own->pass = NULL;
  Status status = !own->prepared && own->op->prepare ? own->op->prepare(step, error) : OK;
  if (status != OK)
    return status == ERR_MEMORY && flow_recovers(flow) ? OK : status;
  own->prepared = !own->pass;
  if (own->prepared)
    return begin(flows, flow, error);
  step->phase++;
  if (own->input)
    return ask_for(flows, flow, own->input);
  *leg = flows_route(flows, flow, own->pass, own->tasks);
  return OK;
}

static Status stream(Flows *flows, Flow *flow, Leg *leg) {
  Step *step = flow->step;
  if (!flow->satisfied && flow->streamed < step->streams)
    return ask_for(flows, flow, step->inputs[flow->streamed++]);
  flow->stage = STAGE_ENDING;
  if (step->own->op->produce && !flow->satisfied)
    *leg = flows_route(flows, flow, step->own->op->produce, step->tasks);
  return OK;
}

/* A source's rows in are those that it read; a join's are its left input's. */
static uint64_t count_rows_in(const Step *step) {
  uint32_t inputs = step->streams > 0 ? step->streams : step->node->input_count > 0;
  uint64_t rows = inputs > 0 ? 0 : step->counts.rows_out + step->counts.rows_rejected;
  for (uint32_t i = 0; i < inputs; i++)
    rows += step->inputs[i]->counts.rows_out;
  return rows;
}

static Status end_record(Step *step, Error *error) {
  bool ends = step->own->op->end && !step->node->division.whole;
  Status status = ends ? step->own->op->end(step, error) : OK;
  step->recording = false;
  return status;
}

/* It flows again for those who asked too late. */
static Status end(Flows *flows, Flow *flow, Error *error) {
  flow->step->counts.rows_in = count_rows_in(flow->step);
  TRY(flow->cut_short ? OK : end_record(flow->step, error));
  while (flow->takers)
    flows_detach(flows, flow->takers);
  take_from(&flows->ready, flow)->stage = STAGE_IDLE;
  if (flow->askers)
    make_ready(flows, flow);
  return OK;
}

/* --- Running out of memory --- */

/* A step that is preparing has given nothing to anyone, so it can simply start again. It is to
 * blame too if it has left too little for the work of a task, such as one on a very long row. */
bool flow_recovers(Flow *flow) {
  const Step *step = flow->step;
  const Memory *share = &step->host->memory;
  if (flow->stage != STAGE_PREPARING || !step_may_fall_back(step) ||
      !(share->outgrown || share->used > share->limit))
    return false;
  step->own->overflowed_at = NO_TASK;
  return true;
}

static Status fall_back(Flows *flows, Flow *flow) {
  uint64_t sent = flow->stage == STAGE_PREPARING ? 0 : flow->step->own->sent.rows;
  make_ready(flows, take_from(&flows->ready, flow));
  flow->sent = sent;
  flows->is_tight = true;
  return steps_fall_back(flows->steps, flow->step);
}

/* --- The next thing to do --- */

static Status advance(Flows *flows, Flow *flow, Leg *leg, Error *error) {
  if (flow->step->own->overflowed_at && !flow->cut_short)
    return fall_back(flows, flow);
  return flow->stage == STAGE_PREPARING   ? prepare(flows, flow, leg, error)
         : flow->stage == STAGE_STREAMING ? stream(flows, flow, leg)
                                          : end(flows, flow, error);
}

Status flows_start(Flows *flows, Step *root, Leg *leg, Error *error) {
  make_ready(flows, flow_of(flows, root));
  return advance(flows, flow_of(flows, root), leg, error);
}

Status flows_advance(Flows *flows, Leg *leg, Error *error) {
  return advance(flows, choose_flow(flows), leg, error);
}
