/* The profile as findings, in the order in which lua/limpa/profile/init.lua reads them. Numbers
 * have a decimal point and dates are in ISO 8601; what a column does not have is empty. */
#include "engine/findings.h"
#include "kernels/aggregate.h"
#include "operators/profile/profile.h"

static Status add_value(Step *step, const Portrait *portrait, Cell cell) {
  if (!portrait->dirt.doubt && cell.bytes)
    TRY(cell_spell_plainly(portrait_spelling(portrait), &step->arena, &cell));
  return findings_add(step, cell.bytes ? cell_text(cell) : SLICE(""));
}

static Status add_quantity(Step *step, const Portrait *portrait, Number quantity, Kind kind) {
  Cell cell = NULL_CELL;
  if (has_figures(portrait))
    TRY(cell_of_quantity(&step->arena, quantity, kind, portrait->figures.in_utc, &cell));
  return findings_add(step, cell_text(cell));
}

/* How many texts there are in all; how many follow; and those, each with its count. */
static Status add_list(Step *step, uint64_t size, Leaders leaders) {
  TRY(findings_add_count(step, size));
  TRY(findings_add_count(step, leaders.count));
  for (uint32_t i = 0; i < leaders.count; i++) {
    TRY(findings_add(step, cell_text(leaders.items[i].cell)));
    TRY(findings_add_count(step, leaders.items[i].count));
  }
  return OK;
}

static Status add_dirt(Step *step, const Portrait *portrait) {
  const Dirt *dirt = &portrait->dirt;
  for (Count count = 0; count < COUNT_KINDS; count++)
    TRY(findings_add_count(step, dirt->counts[count]));
  bool is_text = field_kind(portrait->field) == KIND_TEXT;
  TRY(findings_add_count(step, is_text ? dirt->distinct - portrait->folded_count : 0));
  TRY(add_list(step, dirt->distinct, dirt->commonest));
  for (List list = 0; list < LIST_KINDS; list++)
    TRY(add_list(step, portrait->listings[list].size, portrait->listings[list].commonest));
  Error doubt = {{0}};
  if (dirt->doubt)
    error_set(&doubt, "\"%s\" %s", text_excerpt(cell_text(dirt->doubtful)).text, dirt->doubt);
  return findings_add(step, slice_of(doubt.message));
}

/* That of a sample, and only of numbers. */
static Number deviation_of(const Portrait *portrait) {
  const Totals *totals = &portrait->figures.totals;
  int64_t count = (int64_t)portrait->dirt.counts[FITTING];
  if (count < 2 || field_kind(portrait->field) != KIND_NUMBER)
    return number_from_double(NAN);
  Number variance =
      sample_variance(count, sum_total(&totals->offsets), sum_total(&totals->squares));
  return number_from_double(sqrt(number_to_double(variance)));
}

static Status add_figures(Step *step, const Portrait *portrait) {
  const Figures *figures = &portrait->figures;
  const Dirt *dirt = &portrait->dirt;
  Kind kind = field_kind(portrait->field);
  bool is_measured = has_figures(portrait);
  TRY(add_value(step, portrait, is_measured ? figures->picks[0] : dirt->least));
  TRY(add_value(step, portrait, is_measured ? figures->picks[2 * QUARTILES - 1] : dirt->greatest));
  TRY(add_value(step, portrait, dirt->commonest.items[0].cell));
  for (int quartile = 1; quartile < QUARTILES - 1; quartile++)
    TRY(add_quantity(step, portrait, figures->quartiles[quartile], kind));
  TRY(add_quantity(step, portrait,
                   sum_mean(&figures->totals.values, max_size(dirt->counts[FITTING], 1)), kind));
  TRY(add_quantity(step, portrait, deviation_of(portrait), KIND_NUMBER));
  TRY(findings_add_count(step, figures->totals.outliers));
  TRY(findings_add_count(step, figures->bin_count));
  for (uint32_t bin = 0; bin < figures->bin_count; bin++)
    TRY(findings_add_count(step, figures->totals.bins[bin]));
  return OK;
}

Status profile_give_results(Step *step) {
  const Profile *profile = step->state;
  findings_start(step);
  TRY(findings_add_count(step, profile->rows));
  TRY(findings_add_count(step, profile->rows - profile->duplicates.distinct_rows));
  for (uint32_t column = 0; column < step->node->schema.count; column++) {
    const Portrait *portrait = &profile->portraits[column];
    TRY(findings_add(step, slice_of(kind_name(field_kind(portrait->field)))));
    TRY(add_dirt(step, portrait));
    TRY(add_figures(step, portrait));
  }
  return OK;
}
