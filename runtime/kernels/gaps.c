#include "kernels/gaps.h"

#include "table/cell_value.h"

/* Where a group has got to. */
typedef struct Track {
  KeptCell cell; /* its last value */
  Number number;
  Number place;  /* of its last row */
  size_t gap;    /* the one that it is in, plus one */
  uint64_t rows; /* of that gap, so far */
  int direction; /* in which its places run, once that is known */
  bool has_value, has_place;
} Track;

/* The same for gaps_carry. Within a batch, `latest` borrows its text, to spare copying each. */
typedef struct Carry {
  Cell latest;
  KeptCell kept;
} Carry;

Gaps gaps_make(Memory *memory, GapRule rule) {
  return (Gaps){rule, buffer_make(memory), buffer_make(memory), 0, arena_make(memory)};
}

void gaps_free(Gaps *gaps) {
  buffer_free(&gaps->tracks);
  buffer_free(&gaps->gaps);
  arena_free(&gaps->texts);
}

void gaps_rewind(Gaps *gaps) {
  buffer_free(&gaps->tracks);
  gaps->met = 0;
}

/* --- Carrying forward --- */

static Status keep_latest(Gaps *gaps, Series series) {
  Carry *carries = BUFFER_ITEMS(&gaps->tracks, Carry);
  uint32_t count = series.group_count == 1 ? min_size(series.count, 1) : series.count;
  for (uint32_t row = 0; row < count; row++) {
    Carry *carry = &carries[series.groups[row]];
    if (!carry->latest.bytes || carry->latest.bytes == carry->kept.bytes)
      continue;
    TRY(kept_cell_set(&carry->kept, carry->latest, &gaps->texts));
    carry->latest = kept_cell_get(&carry->kept);
  }
  return OK;
}

Status gaps_carry(Gaps *gaps, Series series, Cell *cells, Arena *scratch, uint32_t *filled) {
  TRY(buffer_extend(&gaps->tracks, series.group_count * sizeof(Carry)));
  Carry *carries = BUFFER_ITEMS(&gaps->tracks, Carry);
  *filled = 0;
  for (uint32_t row = 0; row < series.count; row++) {
    Carry *carry = &carries[series.groups[row]];
    if (!series.missing[row]) {
      carry->latest = cells[row];
    } else if (carry->latest.bytes) {
      if (carry->latest.bytes == carry->kept.bytes) /* which will be overwritten */
        TRY(cell_of_text(scratch, cell_text(carry->latest), carry->latest.type, &carry->latest));
      cells[row] = carry->latest;
      ++*filled;
    }
  }
  return keep_latest(gaps, series);
}

/* --- Noting gaps --- */

static Gap *gap_of(const Gaps *gaps, const Track *track) {
  return BUFFER_ITEMS(&gaps->gaps, Gap) + track->gap - 1;
}

static Number place_of(const Series *series, uint32_t row, uint64_t rows_into_gap) {
  return series->places ? series->places[row] : number_from_integer((int64_t)rows_into_gap);
}

static Status open_gap(Gaps *gaps, Track *track, const Series *series, uint32_t row) {
  Gap gap = {.from = track->has_value ? track->place : place_of(series, row, 0),
             .has_before = track->has_value,
             .has_places = series->places != NULL};
  if (gaps->rule.method == GAP_INTERPOLATE)
    gap.low = track->number;
  else if (gaps->rule.method == GAP_FORWARD && track->has_value)
    TRY(cell_of_text(&gaps->texts, cell_text(kept_cell_get(&track->cell)), track->cell.type,
                     &gap.value));
  TRY(buffer_append(&gaps->gaps, &gap, sizeof gap));
  track->gap = BUFFER_COUNT(&gaps->gaps, Gap);
  return OK;
}

static Status note_missing(Gaps *gaps, Track *track, const Series *series, uint32_t row) {
  if (!track->gap)
    TRY(open_gap(gaps, track, series, row));
  Gap *gap = gap_of(gaps, track);
  gap->to = place_of(series, row, ++gap->rows);
  return OK;
}

static Status close_gap(Gaps *gaps, Track *track, const Series *series, uint32_t row) {
  Gap *gap = gap_of(gaps, track);
  track->gap = 0;
  gap->has_after = true;
  gap->to = place_of(series, row, gap->rows + 1);
  Cell cell = series->cells[row];
  if (gaps->rule.method == GAP_BACKWARD)
    return cell_of_text(&gaps->texts, cell_text(cell), cell.type, &gap->value);
  if (gaps->rule.method == GAP_INTERPOLATE)
    gap->high = series->numbers[row];
  return OK;
}

static Status note_value(Gaps *gaps, Track *track, const Series *series, uint32_t row) {
  if (track->gap)
    TRY(close_gap(gaps, track, series, row));
  track->has_value = true;
  if (gaps->rule.method == GAP_INTERPOLATE)
    track->number = series->numbers[row];
  return gaps->rule.method == GAP_FORWARD
             ? kept_cell_set(&track->cell, series->cells[row], &gaps->texts)
             : OK;
}

static bool turns_back(Track *track, Number place) {
  int direction = track->has_place ? number_compare(place, track->place) : 0;
  track->direction = track->direction ? track->direction : direction;
  return direction * track->direction < 0;
}

Status gaps_note(Gaps *gaps, Series series, uint32_t *row) {
  TRY(buffer_extend(&gaps->tracks, series.group_count * sizeof(Track)));
  for (uint32_t at = 0; at < series.count; at++) {
    Track *track = BUFFER_ITEMS(&gaps->tracks, Track) + series.groups[at];
    if (series.places && series.unplaced[at])
      continue;
    if (series.places && turns_back(track, series.places[at])) {
      *row = at;
      return ERR_DATA;
    }
    TRY(series.missing[at] ? note_missing(gaps, track, &series, at)
                           : note_value(gaps, track, &series, at));
    track->place = place_of(&series, at, 0);
    track->has_place = true;
  }
  return OK;
}

/* --- Meeting them again --- */

static bool can_fill(const GapRule *rule, const Gap *gap) {
  if ((rule->method != GAP_BACKWARD && !gap->has_before) ||
      (rule->method != GAP_FORWARD && !gap->has_after))
    return false;
  if (!rule->is_limited)
    return true;
  Number length = gap->has_places ? number_subtract(gap->to, gap->from)
                                  : number_from_integer((int64_t)gap->rows);
  return number_compare(number_sign(length) < 0 ? number_negate(length) : length, rule->max_gap) <=
         0;
}

Status gaps_find_holes(Gaps *gaps, Series series, Hole *holes, uint32_t *count) {
  TRY(buffer_extend(&gaps->tracks, series.group_count * sizeof(Track)));
  *count = 0;
  for (uint32_t row = 0; row < series.count; row++) {
    Track *track = BUFFER_ITEMS(&gaps->tracks, Track) + series.groups[row];
    if (series.places && series.unplaced[row])
      continue;
    track->rows = series.missing[row] ? track->rows + 1 : 0;
    if (track->rows == 1)
      track->gap = ++gaps->met;
    bool is_noted = track->rows > 0 && track->gap <= BUFFER_COUNT(&gaps->gaps, Gap);
    if (is_noted && can_fill(&gaps->rule, gap_of(gaps, track)))
      holes[(*count)++] = (Hole){gap_of(gaps, track), place_of(&series, row, track->rows), row};
  }
  return OK;
}

/* A weighted mean, so that only its one division can round. */
Number hole_interpolate(const Hole *hole) {
  const Gap *gap = hole->gap;
  Number past = number_subtract(hole->place, gap->from);
  Number ahead = number_subtract(gap->to, hole->place);
  if (number_sign(past) == 0 && number_sign(ahead) == 0)
    past = ahead = number_from_integer(1);
  return number_divide(
      number_add(number_multiply(gap->low, ahead), number_multiply(gap->high, past)),
      number_add(past, ahead));
}
