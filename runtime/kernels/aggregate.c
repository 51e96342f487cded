#include "kernels/aggregate.h"

#include "table/cell_value.h"

static const Aggregate *const aggregates[] = {
    &count_aggregate,     &sum_aggregate,   &avg_aggregate,        &variance_aggregate,
    &stddev_aggregate,    &first_aggregate, &last_aggregate,       &min_aggregate,
    &max_aggregate,       &mode_aggregate,  &percentile_aggregate, &count_distinct_aggregate,
    &string_agg_aggregate};

const Aggregate *aggregate_find(const char *name) {
  for (size_t i = 0; i < COUNT_OF(aggregates); i++)
    if (strcmp(aggregates[i]->name, name) == 0)
      return aggregates[i];
  return NULL;
}

Tally tally_make(Host *host, Statistic statistic, bool ungrouped) {
  return (Tally){.statistic = statistic,
                 .host = host,
                 .ungrouped = ungrouped,
                 .states = buffer_make(&host->memory),
                 .arena = arena_make(&host->memory),
                 .values = key_table_make(host),
                 .pairs = key_table_make(host),
                 .extra = buffer_make(&host->memory)};
}

void tally_free(Tally *tally) {
  for (uint32_t group = 0; group < tally->groups && tally->statistic.aggregate->release; group++)
    tally_clear(tally, group);
  tally->groups = 0;
  buffer_free(&tally->states);
  arena_free(&tally->arena);
  key_table_free(&tally->values);
  key_table_free(&tally->pairs);
  buffer_free(&tally->extra);
}

Status tally_extend(Tally *tally, uint32_t groups) {
  if (groups <= tally->groups)
    return OK;
  TRY(buffer_extend(&tally->states, groups * tally->statistic.aggregate->state_size));
  tally->groups = groups;
  return OK;
}

void tally_clear(Tally *tally, uint32_t group) {
  const Aggregate *aggregate = tally->statistic.aggregate;
  if (aggregate->release)
    aggregate->release(tally, tally_state(tally, group));
  memset(tally_state(tally, group), 0, aggregate->state_size);
}

Status number_result(Number number, Arena *scratch, Cell *cell) {
  if (number.scale == 0)
    return cell_of_integer(scratch, number.digits, cell);
  return number_is_finite(number) ? cell_of_number(scratch, number, cell) : ERR_DATA;
}
