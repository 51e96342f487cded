/* Decides what the crew does next. A step's output flows in stages: it prepares, begins, streams
 * its inputs through itself, produces, and ends. Preparing and streaming need an input to flow, so
 * the flows under way form a stack, and that stack is also the chain that a batch goes down. */
#include "engine/run.h"

#include <math.h>

#include "base/system.h"
#include "engine/steps.h"

typedef enum Stage { PREPARING, STREAMING, ENDING } Stage;

typedef struct Flow {
  Step *step;
  Stage stage;
  uint32_t streamed; /* how many of its inputs have begun to flow through it */
  bool satisfied;    /* no more of its rows are wanted */
  bool cut_short;    /* by a step downstream */
  uint64_t sent;     /* rows that went out before the step fell back */
} Flow;

struct Run {
  RunPurpose purpose;
  Crew crew;
  Steps steps;
  Flow *flows;
  size_t depth;
  Link *links;
  uint32_t next_root;
  bool in_leg, committed;
  unsigned legs;
  double deadline; /* of the current call to run_step */
};

Run *run_create(Node *const *roots, uint32_t count, RunPurpose purpose) {
  Run *run = memory_zeroed(&roots[0]->host->memory, sizeof *run);
  if (!run)
    return NULL;
  run->purpose = purpose;
  if (crew_init(&run->crew, roots[0]->session) == OK &&
      steps_init(&run->steps, run, &run->crew, roots, count) == OK) {
    run->flows = ARENA_ARRAY(&run->steps.arena, Flow, steps_count(&run->steps));
    run->links = ARENA_ARRAY(&run->steps.arena, Link, steps_count(&run->steps));
  }
  if (run->flows && run->links)
    return run;
  run_free(run);
  return NULL;
}

void run_free(Run *run) {
  if (!run)
    return;
  crew_free(&run->crew);
  steps_free(&run->steps);
  memory_free(&run->crew.session->host.memory, run);
}

static Status push_flow(Run *run, Step *step) {
  run->flows[run->depth++] = (Flow){.step = step};
  return OK;
}

static Link link_of(const Flow *flow) {
  Step *step = flow->step;
  if (flow->stage == PREPARING)
    return (Link){step, step->own->pass, step->own->input_number, false};
  return (Link){step, step->own->op->transform, flow->streamed - 1, true};
}

/* The leg goes from the top flow down to the first that is preparing, which consumes it. */
static Status start_leg(Run *run, BatchFunction source, uint64_t tasks) {
  if (tasks == 0)
    return OK;
  size_t count = 0;
  do {
    run->links[count] = link_of(&run->flows[run->depth - 1 - count]);
  } while (run->links[count++].has_output && count < run->depth);
  run->links[0].function = source;
  crew_assign(&run->crew, (Leg){run->links, count, tasks});
  run->in_leg = true;
  run->legs++;
  return OK;
}

/* When a step has had enough, nothing more flows from it or from anything that feeds it. */
static void end_leg(Run *run) {
  run->in_leg = false;
  for (size_t link = 0; run->crew.stopped_at != NO_TASK && link <= run->crew.stopped_link; link++) {
    Flow *flow = &run->flows[run->depth - 1 - link];
    flow->satisfied = flow->stage != PREPARING;
    flow->cut_short |= link < run->crew.stopped_link;
  }
}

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

static Status begin_flow(Flow *flow, Error *error) {
  Step *step = flow->step;
  flow->stage = STREAMING;
  step->own->sent.rows = 0;
  step->own->to_skip = flow->sent;
  start_record(step);
  return step->own->op->begin ? step->own->op->begin(step, error) : OK;
}

static Status prepare(Run *run, Flow *flow, Error *error) {
  Step *step = flow->step;
  struct StepPrivate *own = step->own;
  own->pass = NULL;
  if (!own->prepared && step->own->op->prepare)
    TRY(step->own->op->prepare(step, error));
  if (!own->pass) {
    own->prepared = true;
    return begin_flow(flow, error);
  }
  step->phase++;
  return own->input ? push_flow(run, own->input) : start_leg(run, own->pass, own->tasks);
}

static Status stream(Run *run, Flow *flow) {
  Step *step = flow->step;
  if (!flow->satisfied && flow->streamed < step->streams)
    return push_flow(run, step->inputs[flow->streamed++]);
  flow->stage = ENDING;
  BatchFunction produce = step->own->op->produce;
  return produce && !flow->satisfied ? start_leg(run, produce, step->tasks) : OK;
}

/* A source's rows in are those that it read; a join's are its left input's. */
static uint64_t count_rows_in(const Step *step) {
  uint32_t inputs = step->streams > 0 ? step->streams : step->node->input_count > 0;
  uint64_t rows = inputs > 0 ? 0 : step->counts.rows_out + step->counts.rows_rejected;
  for (uint32_t i = 0; i < inputs; i++)
    rows += step->inputs[i]->counts.rows_out;
  return rows;
}

static Status end_flow(Run *run, Flow *flow, Error *error) {
  Step *step = flow->step;
  run->depth--;
  step->counts.rows_in = count_rows_in(step);
  if (flow->cut_short)
    return OK;
  bool ends = step->own->op->end && !step->node->division.whole;
  Status status = ends ? step->own->op->end(step, error) : OK;
  step->recording = false;
  return status;
}

static Status commit(Run *run, Error *error) {
  for (size_t place = 0; place < steps_count(&run->steps); place++) {
    Step *step = steps_items(&run->steps)[place];
    if (step->own->op->commit && step->own->prepared)
      TRY(step->own->op->commit(step, error));
  }
  run->committed = true;
  return OK;
}

/* Drops the flows that feed the one at `depth`, and starts that again as its step's fallback. */
static Status fall_back(Run *run, size_t depth) {
  Flow *flow = &run->flows[depth - 1];
  uint64_t sent = flow->stage == PREPARING ? 0 : flow->step->own->sent.rows;
  run->in_leg = false;
  run->depth = depth;
  *flow = (Flow){.step = flow->step, .sent = sent};
  return steps_fall_back(&run->steps, flow->step);
}

/* It may have left too little for the work of a task, such as one on a very long row. */
static bool is_to_blame(const Step *step) {
  const Memory *share = &step->host->memory;
  return step_may_fall_back(step) && (share->outgrown || share->used > share->limit);
}

/* A step that is preparing has given nothing to anyone, so it can simply start again. */
static Status recover(Run *run) {
  size_t depth = run->depth;
  while (run->in_leg && depth > 1 && run->flows[depth - 1].stage != PREPARING)
    depth--;
  const Flow *flow = depth > 0 ? &run->flows[depth - 1] : NULL;
  bool can_recover = flow && flow->stage == PREPARING && is_to_blame(flow->step);
  return can_recover ? fall_back(run, depth) : ERR_MEMORY;
}

static Status advance(Run *run, Error *error) {
  if (run->in_leg) {
    bool ended;
    TRY(crew_work(&run->crew, run->deadline, &ended, error));
    if (ended)
      end_leg(run);
    return OK;
  }
  if (run->crew.session->interrupted)
    return ERR_CANCELLED;
  if (run->depth == 0)
    return run->next_root < run->steps.root_count
               ? push_flow(run, run->steps.roots[run->next_root++])
               : commit(run, error);
  Flow *flow = &run->flows[run->depth - 1];
  if (flow->step->own->overflowed_at && !flow->cut_short)
    return fall_back(run, run->depth);
  return flow->stage == PREPARING   ? prepare(run, flow, error)
         : flow->stage == STREAMING ? stream(run, flow)
                                    : end_flow(run, flow, error);
}

double run_time_left(const Run *run) {
  return run->deadline - system_seconds();
}

Status run_step(Run *run, double seconds, bool *done, Error *error) {
  run->deadline = system_seconds() + seconds;
  while (!run->committed) {
    Status status = advance(run, error);
    TRY(status == ERR_MEMORY ? recover(run) : status);
    if (run_time_left(run) <= 0)
      break;
  }
  *done = run->committed;
  return OK;
}

Status run_to_end(Node *root, RunPurpose purpose, Error *error) {
  Run *run = run_create(&root, 1, purpose);
  if (!run)
    return ERR_MEMORY;
  bool done;
  Status status = run_step(run, INFINITY, &done, error);
  run_free(run);
  return status;
}

RunPurpose run_purpose(const Run *run) {
  return run->purpose;
}

Step *const *run_steps(const Run *run, size_t *count) {
  *count = steps_count(&run->steps);
  return steps_items(&run->steps);
}

Step *run_root(const Run *run, uint32_t root) {
  return root < run->steps.root_count ? run->steps.roots[root] : NULL;
}

size_t run_place_of(const Step *step) {
  return step->own->place;
}

void run_mark_upstream(const Run *run, const Step *step, bool *marks) {
  memset(marks, 0, steps_count(&run->steps) * sizeof *marks);
  marks[step->own->place] = true;
  for (size_t place = step->own->place + 1; place-- > 0;) {
    const Step *marked = steps_items(&run->steps)[place];
    for (uint32_t i = 0; marks[place] && i < marked->node->input_count; i++)
      marks[marked->inputs[i]->own->place] = true;
  }
}

Progress run_progress(Run *run) {
  const Crew *crew = &run->crew;
  const char *label = run->legs > 0 ? run->links[0].step->node->label : "";
  return (Progress){label, crew->done, crew->total, crew->rows, run->legs};
}
