/* Makes a leg of the flows under way, and afterwards tells them how it ended. */
#include "engine/flow.h"

static Link link_of(const Flow *flow, Lane *lanes) {
  const struct StepPrivate *own = flow->step->own;
  if (flow->stage == STAGE_PREPARING)
    return (Link){flow->step, own->pass, own->input_number, false, .lanes = lanes};
  return (Link){flow->step, own->op->transform, flow->streamed - 1, true, .lanes = lanes};
}

/* Closes the links from a consumer back to the nearest flow that has another taker, and gives that
 * taker, or NULL when the leg is whole. */
static Flow *next_branch(const Flow *source, const Flow *flow, const Link *end, Lane *lanes_end) {
  for (;; flow = flow->feeder) {
    flow->link->end = end;
    flow->link->lanes_end = lanes_end;
    if (flow == source || flow->next)
      return flow == source ? NULL : flow->next;
  }
}

Leg flows_route(Flows *flows, Flow *source, BatchFunction function, uint64_t tasks) {
  Link *link = flows->links;
  Lane *lane = flows->lanes;
  for (Flow *flow = source; flow; link++) {
    *link = link_of(flow, lane);
    flow->link = link;
    if (link->has_output && flow->takers) {
      flow = flow->takers;
    } else {
      lane++->consumer = link;
      flow = next_branch(source, flow, link + 1, lane);
    }
  }
  flows->links->function = function;
  return (Leg){flows->links, tasks};
}

/* A consumer that will fall back has had enough of its input, as if it had stopped. */
static Status take_failure(const Flows *flows, Error *error) {
  const Lane *first = NULL;
  for (Lane *lane = flows->lanes; lane < flows->links->lanes_end; lane++) {
    if (!lane_has_failed(lane))
      continue;
    if (lane->failure == ERR_MEMORY && flow_recovers(flow_of(flows, lane->consumer->step)))
      lane->stopper = lane->consumer;
    else if (!first || lane_precedes(lane, first))
      first = lane;
  }
  if (first)
    *error = first->error;
  return first ? first->failure : OK;
}

/* Whether each lane through the link was stopped at `from` or after it. */
static bool all_stopped(const Link *link, const Link *from) {
  for (const Lane *lane = link->lanes; lane < link->lanes_end; lane++)
    if (!lane->stopper || lane->stopper < from)
      return false;
  return true;
}

/* When a step has had enough, nothing more flows from it, nor from what feeds only such steps. */
Status flows_end_leg(Flows *flows, Error *error) {
  TRY(take_failure(flows, error));
  for (const Link *link = flows->links; link < flows->links->end; link++) {
    if (!all_stopped(link, link))
      continue;
    Flow *flow = flow_of(flows, link->step);
    flow->satisfied = link->has_output;
    flow->cut_short = all_stopped(link, link + 1);
    if (link > flows->links && !flow->feeder->cut_short)
      flows_detach(flows, flow);
  }
  return OK;
}
