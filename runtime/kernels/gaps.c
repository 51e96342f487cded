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

enum { SHELVED_AT_ONCE = 16 };

Gaps gaps_make(Host *host, GapRule rule) {
  Buffer buffer = buffer_make(&host->memory);
  Arena arena = arena_make(&host->memory);
  return (Gaps){rule, buffer, buffer, 0, arena, arena, store_make(host, 0), {.page = arena}};
}

void gaps_free(Gaps *gaps) {
  buffer_free(&gaps->tracks);
  buffer_free(&gaps->gaps);
  arena_free(&gaps->texts);
  arena_free(&gaps->kept);
  store_free(&gaps->shelf);
  arena_free(&gaps->reader.page);
}

void gaps_rewind(Gaps *gaps) {
  buffer_free(&gaps->tracks);
  arena_free(&gaps->kept);
  gaps->met = gaps->reader.next_page = gaps->reader.unread.size = 0;
}

/* --- Carrying forward --- */

static Status keep_latest(Gaps *gaps, Series series) {
  Carry *carries = BUFFER_ITEMS(&gaps->tracks, Carry);
  uint32_t count = series.group_count == 1 ? min_size(series.count, 1) : series.count;
  for (uint32_t row = 0; row < count; row++) {
    Carry *carry = &carries[series.groups[row]];
    if (!carry->latest.bytes || carry->latest.bytes == carry->kept.bytes)
      continue;
    TRY(kept_cell_set(&carry->kept, carry->latest, &gaps->kept));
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

/* --- The shelf, where each gap is followed by the text of its value --- */

static size_t text_size(const Gaps *gaps, const Gap *gap) {
  return gaps->rule.method == GAP_INTERPOLATE ? 0 : gap->value.size;
}

/* All the gaps must be closed. */
static Status shelve(Gaps *gaps, Error *error) {
  const Gap *gap = BUFFER_ITEMS(&gaps->gaps, Gap);
  for (const Gap *end = gap + BUFFER_COUNT(&gaps->gaps, Gap); gap < end; gap++) {
    Slice packed = {.size = sizeof *gap + text_size(gaps, gap)};
    char *bytes = arena_reserve(&gaps->texts, packed.size);
    if (!(packed.bytes = bytes))
      return ERR_MEMORY;
    memcpy(bytes, gap, sizeof *gap);
    if (packed.size > sizeof *gap)
      memcpy(bytes + sizeof *gap, gap->value.bytes, gap->value.size);
    TRY(store_append(&gaps->shelf, packed, 1, error));
  }
  gaps->gaps.size = 0;
  arena_rewind(&gaps->texts, (ArenaMark){0});
  return OK;
}

static Status read_next_shelved(Gaps *gaps, Error *error) {
  struct ShelfReader *reader = &gaps->reader;
  if (reader->unread.size == 0) {
    PackedRows page;
    arena_rewind(&reader->page, (ArenaMark){0});
    TRY(store_load(&gaps->shelf, reader->next_page++, &reader->page, &page, error));
    reader->unread = page.bytes;
  }
  memcpy(&reader->gap, reader->unread.bytes, sizeof(Gap));
  if (gaps->rule.method != GAP_INTERPOLATE)
    reader->gap.value.bytes = reader->unread.bytes + sizeof(Gap);
  reader->unread = slice_after(reader->unread, sizeof(Gap) + text_size(gaps, &reader->gap));
  return OK;
}

/* A copy of the one that was last read, which outlasts its page; NULL when out of memory. */
static const Gap *copy_shelved(const Gaps *gaps, Arena *scratch) {
  Gap *copy = ARENA_ARRAY(scratch, Gap, 1);
  if (!copy)
    return NULL;
  *copy = gaps->reader.gap;
  if (gaps->rule.method == GAP_INTERPOLATE)
    return copy;
  copy->value.bytes = arena_copy(scratch, cell_text(copy->value));
  return copy->value.bytes ? copy : NULL;
}

/* --- Noting gaps --- */

static Gap *gap_of(const Gaps *gaps, const Track *track) {
  return BUFFER_ITEMS(&gaps->gaps, Gap) + (track->gap - 1 - gaps->shelf.rows);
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
  track->gap = gaps->shelf.rows + BUFFER_COUNT(&gaps->gaps, Gap);
  return OK;
}

static Status note_missing(Gaps *gaps, Track *track, const Series *series, uint32_t row,
                           Error *error) {
  if (!track->gap && series->group_count == 1 && gaps->gaps.size >= SHELVED_AT_ONCE * sizeof(Gap))
    TRY(shelve(gaps, error));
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
             ? kept_cell_set(&track->cell, series->cells[row], &gaps->kept)
             : OK;
}

static bool turns_back(Track *track, Number place) {
  int direction = track->has_place ? number_compare(place, track->place) : 0;
  track->direction = track->direction ? track->direction : direction;
  return direction * track->direction < 0;
}

Status gaps_note(Gaps *gaps, Series series, uint32_t *row, Error *error) {
  TRY(buffer_extend(&gaps->tracks, series.group_count * sizeof(Track)));
  for (uint32_t at = 0; at < series.count; at++) {
    Track *track = BUFFER_ITEMS(&gaps->tracks, Track) + series.groups[at];
    if (series.places && series.unplaced[at])
      continue;
    if (series.places && turns_back(track, series.places[at])) {
      *row = at;
      return ERR_DATA;
    }
    TRY(series.missing[at] ? note_missing(gaps, track, &series, at, error)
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

Status gaps_find_holes(Gaps *gaps, Series series, Hole *holes, uint32_t *count, Arena *scratch,
                       Error *error) {
  const Gap *shelved = NULL;
  TRY(buffer_extend(&gaps->tracks, series.group_count * sizeof(Track)));
  *count = 0;
  for (uint32_t row = 0; row < series.count; row++) {
    Track *track = BUFFER_ITEMS(&gaps->tracks, Track) + series.groups[row];
    if (series.places && series.unplaced[row])
      continue;
    track->rows = series.missing[row] ? track->rows + 1 : 0;
    if (track->rows == 1)
      track->gap = ++gaps->met;
    if (track->rows == 0 || track->gap > gaps->shelf.rows + BUFFER_COUNT(&gaps->gaps, Gap))
      continue;
    bool is_shelved = track->gap <= gaps->shelf.rows;
    if (is_shelved && track->rows == 1)
      TRY(read_next_shelved(gaps, error));
    if (is_shelved && (track->rows == 1 || !shelved) && !(shelved = copy_shelved(gaps, scratch)))
      return ERR_MEMORY;
    const Gap *gap = is_shelved ? shelved : gap_of(gaps, track);
    if (can_fill(&gaps->rule, gap))
      holes[(*count)++] = (Hole){gap, place_of(&series, row, track->rows), row};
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
