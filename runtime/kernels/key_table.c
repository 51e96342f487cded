/* Open addressing with linear probing, at most half full. A slot's place comes from the top bits
 * of the mixed word, so growing reads and writes in order. Keys come a batch at a time, which lets
 * the cache misses of those ahead overlap. */
#include "kernels/key_table.h"

#include "base/simd.h"

struct __attribute__((packed, aligned(4))) KeySlot {
  uint64_t word;
  uint32_t number; /* the id plus one; 0 in an empty slot */
};

typedef struct __attribute__((packed)) LongKey {
  uint32_t size;
  char bytes[];
} LongKey;

enum { FIRST_BITS = 6, LOOKAHEAD = 8, CACHED_BITS = 14 };

/* Ids stay clear of NO_KEY, and of LONG_KEY's top byte in key_of_ids. */
#define MAX_KEYS 0xFF000000U

KeyTable key_table_make(Host *host) {
  return (KeyTable){.seed = host->hash_seed,
                    .long_keys = buffer_make(&host->memory),
                    .texts = arena_make(&host->memory)};
}

void key_table_free(KeyTable *table) {
  memory_free(table->texts.memory, table->slots);
  buffer_free(&table->long_keys);
  arena_free(&table->texts);
  table->slots = NULL;
  table->count = 0;
}

/* What probing needs, copied so that it can stay in registers. */
typedef struct Slots {
  KeySlot *items;
  size_t mask;
  uint64_t seed;
  unsigned shift;
} Slots;

static Slots slots_of(const KeyTable *table) {
  return (Slots){table->slots, UINT64_MAX >> table->shift, table->seed, table->shift};
}

static inline size_t home_of(Slots slots, uint64_t word) {
  unsigned __int128 product = (unsigned __int128)(word ^ slots.seed) * 0x9E3779B97F4A7C15;
  return ((uint64_t)product ^ (uint64_t)(product >> 64)) * 0xD6E8FEB86659FD93 >> slots.shift;
}

static inline const LongKey *long_key(const KeyTable *table, uint32_t number) {
  return BUFFER_ITEMS(&table->long_keys, const LongKey *)[number - 1];
}

static bool has_text(const KeyTable *table, uint32_t number, Slice text) {
  const LongKey *key = long_key(table, number);
  return slice_equal((Slice){key->bytes, key->size}, text);
}

/* The slot of a key, or the empty one where it belongs. */
static inline KeySlot *probe(const KeyTable *table, Slots slots, uint64_t word, const Slice *texts,
                             uint32_t row) {
  for (size_t at = home_of(slots, word);; at = (at + 1) & slots.mask) {
    KeySlot *slot = &slots.items[at];
    if (slot->number == 0 ||
        (slot->word == word && (word < LONG_KEY || has_text(table, slot->number, texts[row]))))
      return slot;
  }
}

/* The number of the long key that probably is this one, or 0. */
static inline uint32_t guess_long_key(Slots slots, uint64_t word) {
  const KeySlot *slot = &slots.items[home_of(slots, word)];
  return slot->word == word && word > LONG_KEY ? slot->number : 0;
}

/* Finding a long key takes three loads that wait on each other, so each is started in turn. */
static inline void look_ahead(const KeyTable *table, Slots slots, const Keys *keys, size_t row) {
  if (slots.mask >> CACHED_BITS == 0 || row + 3 * LOOKAHEAD >= keys->count)
    return;
  const uint64_t *words = keys->words + row;
  const KeySlot *home = &slots.items[home_of(slots, words[3 * LOOKAHEAD])];
  __builtin_prefetch(home);
  __builtin_prefetch((const char *)(home + 2) - 1);
  if (!keys->texts)
    return;
  uint32_t number = guess_long_key(slots, words[2 * LOOKAHEAD]);
  if (number)
    __builtin_prefetch(&BUFFER_ITEMS(&table->long_keys, const LongKey *)[number - 1]);
  number = guess_long_key(slots, words[LOOKAHEAD]);
  if (number) {
    __builtin_prefetch(long_key(table, number));
    __builtin_prefetch(long_key(table, number)->bytes + keys->texts[row + LOOKAHEAD].size);
  }
}

static void move_slots(Slots from, Slots to) {
  for (size_t i = 0; from.items && i <= from.mask; i++) {
    if (from.items[i].number == 0)
      continue;
    size_t at = home_of(to, from.items[i].word);
    while (to.items[at].number != 0)
      at = (at + 1) & to.mask;
    to.items[at] = from.items[i];
  }
}

static Status grow(KeyTable *table) {
  unsigned shift = table->slots ? table->shift - 1 : 64 - FIRST_BITS;
  KeySlot *slots = memory_zeroed(table->texts.memory, sizeof(KeySlot) << (64 - shift));
  if (!slots)
    return ERR_MEMORY;
  Slots old = slots_of(table);
  table->slots = slots;
  table->shift = shift;
  move_slots(old, slots_of(table));
  memory_free(table->texts.memory, old.items);
  return OK;
}

/* Copies the text of the key that is about to get the next id. */
static Status keep_text(KeyTable *table, Slice text) {
  size_t place = (size_t)table->count * sizeof(LongKey *);
  if (table->long_keys.size < place)
    TRY(buffer_extend(&table->long_keys, place));
  LongKey *key = (LongKey *)arena_reserve(&table->texts, sizeof(LongKey) + text.size);
  if (!key || text.size > UINT32_MAX)
    return ERR_MEMORY;
  key->size = (uint32_t)text.size;
  copy_padded(key->bytes, text.bytes, text.size);
  arena_commit(&table->texts, sizeof(LongKey) + text.size);
  return buffer_append(&table->long_keys, (const void *)&key, sizeof(LongKey *));
}

/* Adds keys from *next on, until they end or the table is half full. */
static Status add_while_room(KeyTable *table, Keys keys, uint32_t *ids, uint32_t *next) {
  Slots slots = slots_of(table);
  uint32_t row = *next, room = (uint32_t)min_size(slots.mask / 2 + 1, MAX_KEYS);
  for (; row < keys.count; row++) {
    look_ahead(table, slots, &keys, row);
    uint64_t word = keys.words[row];
    if (word == ABSENT_KEY) {
      ids[row] = NO_KEY;
      continue;
    }
    KeySlot *slot = probe(table, slots, word, keys.texts, row);
    if (slot->number == 0) {
      if (table->count == room)
        break;
      if (word > LONG_KEY)
        TRY(keep_text(table, keys.texts[row]));
      *slot = (KeySlot){word, ++table->count};
    }
    ids[row] = slot->number - 1;
  }
  *next = row;
  return OK;
}

Status key_table_add(KeyTable *table, const Keys *keys, uint32_t *ids) {
  uint32_t next = 0;
  if (table->slots)
    TRY(add_while_room(table, *keys, ids, &next));
  while (next < keys->count) {
    TRY(table->count < MAX_KEYS ? grow(table) : ERR_MEMORY);
    TRY(add_while_room(table, *keys, ids, &next));
  }
  return OK;
}

void key_table_find(const KeyTable *table, const Keys *keys, uint32_t *ids) {
  if (!table->slots) {
    memset(ids, 0xFF, keys->count * sizeof *ids);
    return;
  }
  Slots slots = slots_of(table);
  Keys own = *keys;
  for (uint32_t row = 0; row < own.count; row++) {
    look_ahead(table, slots, &own, row);
    /* No slot holds ABSENT_KEY, and an empty one gives NO_KEY. */
    ids[row] = probe(table, slots, own.words[row], own.texts, row)->number - 1;
  }
}
