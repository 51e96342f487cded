/* Decides what the crew does next. For the engine alone.
 *
 * A step's output flows in stages: it prepares, begins, streams its inputs through itself,
 * produces, and ends. Preparing and streaming need an input to flow, so the step asks for that and
 * waits until it has ended. All who are asking when a flow begins become its takers and get the
 * same batches. That is how several outputs come of one reading. */
#ifndef LIMPA_ENGINE_FLOW_H
#define LIMPA_ENGINE_FLOW_H

#include "engine/steps.h"

typedef enum Stage { STAGE_IDLE, STAGE_PREPARING, STAGE_STREAMING, STAGE_ENDING } Stage;

typedef struct Flow {
  Step *step;
  Stage stage;
  uint32_t streamed; /* how many of its inputs have begun to flow through it */
  bool satisfied;    /* no more of its rows are wanted */
  bool cut_short;    /* by the steps downstream */
  uint64_t sent;     /* rows that went out before the step fell back */
  /* Two lists, in the order of the steps. A flow under way is on one of its feeder's, or ready. */
  struct Flow *askers, *takers;
  struct Flow *next, *feeder;
  unsigned asker_count;
  Link *link; /* in the current leg */
} Flow;

typedef struct Flows {
  Steps *steps;
  Flow *items; /* one for each step */
  Flow *ready; /* the list of those that wait for no other */
  Link *links;
  Lane *lanes;
  /* A step has fallen back. Spilling counts on the memory that is left, so nothing is shared. */
  bool is_tight;
} Flows;

/* Its memory is the steps'. */
Status flows_init(Flows *flows, Steps *steps);

/* These two take a flow a stage further: a new root's, or the one whose turn it is. If that needs
 * work of the crew, they give `leg` some tasks. */
Status flows_start(Flows *flows, Step *root, Leg *leg, Error *error);
Status flows_advance(Flows *flows, Leg *leg, Error *error);

/* Draws the consequences of a leg that the crew has ended, and gives its failure, if any. */
Status flows_end_leg(Flows *flows, Error *error);

/* --- Between flow.c and route.c --- */

static inline Flow *flow_of(const Flows *flows, const Step *step) {
  return &flows->items[step->own->place];
}

/* Lays out the links from `source` through all its takers, and theirs. */
Leg flows_route(Flows *flows, Flow *source, BatchFunction function, uint64_t tasks);

/* Lets a taker go on without waiting for the end of its feeder. */
void flows_detach(Flows *flows, Flow *taker);

/* After ERR_MEMORY in the flow's `prepare` or pass: whether it will start again as its fallback. */
bool flow_recovers(Flow *flow);

#endif
