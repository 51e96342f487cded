#include "kernels/linkage/roster.h"

#include "kernels/linkage/bits.h"
#include "kernels/random.h"
#include "table/cell_value.h"
#include "values/words.h"

enum { MOST_WORD_BITS = 16 };

Status roster_init(Roster *roster, Host *host, uint32_t width, Arena *arena) {
  Attribute *attributes = ARENA_ZEROED(arena, Attribute, width);
  if (!attributes)
    return ERR_MEMORY;
  *roster = (Roster){.attributes = attributes, .width = width, .wholes = key_table_make(host)};
  roster->ids = roster->firsts = roster->group_sizes = buffer_make(&host->memory);
  for (uint32_t i = 0; i < width; i++) {
    attributes[i].table = key_table_make(host);
    attributes[i].texts = arena_make(&host->memory);
    attributes[i].values = buffer_make(&host->memory);
  }
  return OK;
}

void roster_free(Roster *roster) {
  for (uint32_t i = 0; i < roster->width; i++) {
    key_table_free(&roster->attributes[i].table);
    arena_free(&roster->attributes[i].texts);
    buffer_free(&roster->attributes[i].values);
  }
  key_table_free(&roster->wholes);
  buffer_free(&roster->ids);
  buffer_free(&roster->firsts);
  buffer_free(&roster->group_sizes);
}

/* Dates become ISO text. A number keeps its sign and its point, and a code its leading zeros. */
static Status plain_value(const Spelling *spelling, Cell cell, Arena *scratch, Slice *text) {
  Moment moment;
  Number number;
  if (kind_is_moment(spelling->kind) && cell_read_moment(spelling, cell, &moment)) {
    TRY(cell_of_moment(scratch, moment, &cell));
  } else if (spelling->kind != KIND_NUMBER || !cell_read_number(spelling, cell, &number)) {
    return text_words(cell_text(cell), scratch, text);
  } else if (text_digit_run(cell_text(cell)) < cell.size && !number_is_double(number)) {
    TRY(cell_of_number(scratch, number, &cell));
  }
  *text = text_trim(cell_text(cell));
  return OK;
}

Status plain_values(const Spelling *spelling, const Cell *cells, uint32_t count, uint64_t seed,
                    Arena *scratch, Slice **texts, Keys *keys) {
  Slice *plain = *texts = ARENA_ARRAY(scratch, Slice, count);
  if (!cells || !plain)
    return ERR_MEMORY;
  for (uint32_t row = 0; row < count; row++) {
    plain[row] = cell_text(NULL_CELL);
    if (!cell_is_missing(spelling, cells[row]))
      TRY(plain_value(spelling, cells[row], scratch, &plain[row]));
  }
  TRY(keys_of_texts(plain, count, seed, scratch, keys));
  for (uint32_t row = 0; row < count; row++)
    if (plain[row].size == 0)
      keys->words[row] = ABSENT_KEY;
  return OK;
}

static Status keep_value(Attribute *attribute, Slice text) {
  text.size = min_size(text.size, COMPARED_BYTES);
  Value value = {arena_copy(&attribute->texts, text), (uint32_t)text.size, 0};
  return value.bytes ? buffer_append(&attribute->values, &value, sizeof value) : ERR_MEMORY;
}

Status attribute_add(Attribute *attribute, const Slice *texts, const Keys *keys, uint32_t *ids) {
  TRY(key_table_add(&attribute->table, keys, ids));
  for (uint32_t row = 0; row < keys->count; row++)
    if (ids[row] == attribute_count(attribute))
      TRY(keep_value(attribute, texts[row]));
  for (uint32_t row = 0; row < keys->count; row++)
    if (ids[row] != NO_KEY) {
      attribute_value(attribute, ids[row])->rows++;
      attribute->filled++;
    }
  return OK;
}

Status roster_append(Roster *roster, const uint32_t *ids, uint32_t count) {
  size_t stride = roster->width + 1, size = count * stride * sizeof(uint32_t);
  TRY(buffer_reserve(&roster->ids, size));
  uint32_t *to = BUFFER_ITEMS(&roster->ids, uint32_t) + roster->rows * stride;
  for (size_t row = 0; row < count; row++)
    for (size_t i = 0; i < stride; i++)
      *to++ = ids[i * count + row];
  roster->ids.size += size;
  roster->rows += count;
  return OK;
}

Status roster_seal(Roster *roster, Arena *arena) {
  for (uint32_t i = 0; i < roster->width; i++) {
    Attribute *attribute = &roster->attributes[i];
    key_table_free(&attribute->table);
    size_t size = 1U << min_size(binary_digits(attribute_count(attribute)) + 5, MOST_WORD_BITS);
    attribute->word_mask = (uint32_t)size - 1;
    if (!(attribute->word_counts = arena_zeroed(arena, size, sizeof(uint32_t))))
      return ERR_MEMORY;
  }
  roster->originals = ARENA_ARRAY(arena, uint32_t, roster->rows);
  return roster->originals ? OK : ERR_MEMORY;
}

/* A row that lacks much of what the others have may equal another by chance, and has no key. */
static uint64_t key_of_row(const Roster *roster, uint32_t row) {
  const uint32_t *ids = roster_row(roster, row);
  uint64_t word = ids[roster->width] ^ roster->wholes.seed, has = 0, usual = 0;
  for (uint32_t i = 0; i < roster->width; i++) {
    word = scramble_word(word) + ids[i];
    usual += roster->attributes[i].filled;
    has += ids[i] == NO_KEY ? 0 : roster->attributes[i].filled;
  }
  return 3 * has > 2 * usual ? scramble_word(word) >> 1 : ABSENT_KEY;
}

static void count_copy(Roster *roster, uint32_t row, uint32_t original) {
  const uint32_t *ids = roster_row(roster, row);
  roster->originals[row] = original;
  for (uint32_t i = 0; i < roster->width; i++)
    if (ids[i] != NO_KEY)
      attribute_value(&roster->attributes[i], ids[i])->rows--;
}

static Status count_original(Roster *roster, uint32_t row) {
  size_t group = roster_group(roster, row);
  TRY(buffer_extend(&roster->group_sizes, (group + 1) * sizeof(uint32_t)));
  roster->pairs += BUFFER_ITEMS(&roster->group_sizes, uint32_t)[group]++;
  roster->originals[row] = row;
  roster->distinct++;
  return OK;
}

Status roster_find_copies(Roster *roster, uint32_t first, uint32_t end, const uint32_t *reviewed,
                          Arena *scratch) {
  size_t row_size = (roster->width + 1) * sizeof(uint32_t);
  Keys keys = {.count = end - first, .words = ARENA_ARRAY(scratch, uint64_t, end - first)};
  uint32_t *ids = ARENA_ARRAY(scratch, uint32_t, keys.count);
  if (!keys.words || !ids)
    return ERR_MEMORY;
  for (uint32_t row = first; row < end; row++)
    keys.words[row - first] = key_of_row(roster, row);
  TRY(key_table_add(&roster->wholes, &keys, ids));
  for (uint32_t row = first; row < end; row++) {
    uint32_t id = ids[row - first];
    if (id == BUFFER_COUNT(&roster->firsts, uint32_t))
      TRY(buffer_append(&roster->firsts, &row, sizeof row));
    uint32_t twin =
        id == NO_KEY || reviewed[row] ? row : BUFFER_ITEMS(&roster->firsts, uint32_t)[id];
    if (twin != row && memcmp(roster_row(roster, twin), roster_row(roster, row), row_size) == 0)
      count_copy(roster, row, twin);
    else
      TRY(count_original(roster, row));
  }
  if (end == roster->rows)
    key_table_free(&roster->wholes);
  return OK;
}
