#include "engine/leg.h"

#include "engine/run.h"

void link_open_lanes(const Link *link, uint64_t last_task) {
  for (Lane *lane = link->lanes; lane < link->lanes_end; lane++) {
    lane->last_task = last_task;
    lane->stopped_at = lane->failed_at = NO_TASK;
    lane->stopper = NULL;
  }
}

static void want_no_task_after(Lane *lane, uint64_t task) {
  if (task < lane->last_task)
    lane->last_task = task;
}

void link_stop(const Link *link, uint64_t task) {
  for (Lane *lane = link->lanes; lane < link->lanes_end; lane++) {
    if (task > lane->stopped_at || (task == lane->stopped_at && link < lane->stopper))
      continue;
    lane->stopped_at = task;
    lane->stopper = link;
    want_no_task_after(lane, task);
  }
}

void link_fail(const Link *link, uint64_t task, Status status, const Error *error) {
  for (Lane *lane = link->lanes; lane < link->lanes_end; lane++) {
    if (task > lane->last_task)
      continue;
    lane->failed_at = task;
    lane->failure = status;
    lane->error = *error;
    want_no_task_after(lane, task - 1);
  }
}

uint64_t link_last_task(const Link *link) {
  uint64_t latest = 0;
  for (const Lane *lane = link->lanes; lane < link->lanes_end; lane++) {
    uint64_t last = lane->last_task;
    latest = last > latest ? last : latest;
  }
  return latest;
}

bool link_has_given_enough(const Link *link, uint64_t task) {
  for (const Lane *lane = link->lanes; lane < link->lanes_end; lane++)
    if (task <= lane->last_task && (task != lane->stopped_at || lane->stopper <= link))
      return false;
  return true;
}

bool lane_precedes(const Lane *lane, const Lane *other) {
  return run_place_of(lane->consumer->step) < run_place_of(other->consumer->step);
}

/* An older task might yet stop the lane, and a step that lacks memory may fall back. */
static bool is_lost(const Lane *lane, uint64_t oldest_task) {
  return lane_has_failed(lane) && lane->failed_at < oldest_task && lane->failure != ERR_MEMORY;
}

void leg_drop_futile_lanes(const Leg *leg, uint64_t oldest_task) {
  const Lane *first_lost = NULL;
  for (const Lane *lane = leg->source->lanes; lane < leg->source->lanes_end; lane++)
    if (is_lost(lane, oldest_task) && (!first_lost || lane_precedes(lane, first_lost)))
      first_lost = lane;
  for (Lane *lane = leg->source->lanes; first_lost && lane < leg->source->lanes_end; lane++)
    if (lane_precedes(first_lost, lane))
      lane->last_task = 0;
}
