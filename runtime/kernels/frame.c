#include "kernels/frame.h"

Frame frame_make(Host *host, Statistic statistic) {

  return (Frame){.rows = tally_make(host, statistic, false),
                 .newer = tally_make(host, statistic, true),
                 .bag = bag_make(host, statistic),
                 .uses_bag = frame_uses_bag(statistic.aggregate)};
}

void frame_free(Frame *frame) {
  tally_free(&frame->rows);
  tally_free(&frame->newer);
  bag_free(&frame->bag);
}

Status frame_add_rows(Frame *frame, Operands rows) {
  uint32_t first = frame->count;
  frame->count += rows.count;
  if (frame->uses_bag)
    return bag_add_rows(&frame->bag, rows);
  if (!(rows.groups = consecutive_ids(rows.scratch, first, rows.count)))
    return ERR_MEMORY;
  TRY(tally_extend(&frame->newer, 1));
  TRY(tally_extend(&frame->rows, frame->count));
  return frame->rows.statistic.aggregate->update(&frame->rows, rows);
}

/* Makes the newer rows the older ones. */
static Status turn_over(Frame *frame, const uint32_t *order) {
  for (uint32_t place = frame->end; place > frame->first + 1; place--)
    TRY(tally_merge(&frame->rows, order[place - 2], &frame->rows, order[place - 1]));
  frame->turn = frame->end;
  tally_clear(&frame->newer, 0);
  return OK;
}

static Status drop_before(Frame *frame, const uint32_t *order, uint32_t first) {
  for (; frame->first < min_size(first, frame->end); frame->first++) {
    if (frame->uses_bag)
      bag_remove(&frame->bag, order[frame->first]);
    else
      tally_clear(&frame->rows, order[frame->first]);
  }
  frame->first = first;
  frame->end = max_size(frame->end, first);
  return !frame->uses_bag && first > frame->turn ? turn_over(frame, order) : OK;
}

Status frame_slide(Frame *frame, const uint32_t *order, uint32_t first, uint32_t end) {
  TRY(drop_before(frame, order, first));
  for (; frame->end < end; frame->end++)
    TRY(frame->uses_bag ? bag_insert(&frame->bag, order[frame->end])
                        : tally_merge(&frame->newer, 0, &frame->rows, order[frame->end]));
  return OK;
}

Statistic frame_result_statistic(const Frame *frame) {
  return frame->uses_bag ? FINISHED_CELLS : frame->rows.statistic;
}

Status frame_take(Frame *frame, const uint32_t *order, Tally *results, uint32_t group,
                  Arena *scratch) {
  if (frame->uses_bag) {
    Cell cell = NULL_CELL;
    TRY(bag_result(&frame->bag, scratch, &cell));
    return tally_keep_cell(results, group, cell);
  }
  if (frame->first < frame->turn)
    TRY(tally_merge(results, group, &frame->rows, order[frame->first]));
  return tally_merge(results, group, &frame->newer, 0);
}
