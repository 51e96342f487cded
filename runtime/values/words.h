/* Text reduced to its words, for matching spellings that differ only in form. */
#ifndef LIMPA_VALUES_WORDS_H
#define LIMPA_VALUES_WORDS_H

#include "values/text.h"

/* Folds case, strips accents and apostrophes, and parts the words by single spaces in place of any
 * punctuation. Text that has no word is only trimmed. A TextChange. */
Status text_words(Slice text, Arena *arena, Slice *result);

/* Takes the first word off what text_words gave. */
static inline Slice words_next(Slice *words) {
  Slice word = {words->bytes, 0};
  while (word.size < words->size && word.bytes[word.size] != ' ')
    word.size++;
  *words = slice_after(*words, min_size(word.size + 1, words->size));
  return word;
}

/* Whether two texts have the same digits in the same order. */
bool same_digits(Slice a, Slice b);

bool has_digit(Slice text);

#endif
