/* One pass of a codec over an Input, from its start: the sequential half of input_decode. */
#ifndef LIMPA_BASE_DECODING_H
#define LIMPA_BASE_DECODING_H

#include "base/input.h"

typedef struct Decoding Decoding;

Status decoding_start(Memory *memory, Input *source, const Codec *codec, const char *variant,
                      Decoding **decoding, Error *error);

/* Writes the next bytes and sets `*size` to how many, which is 0 only at the end. What precedes a
 * fault is given first; from then on every call fails in the same way. */
Status decoding_next(Decoding *decoding, char *bytes, size_t *size, Error *error);

/* How many bytes of the source have been decoded. */
uint64_t decoding_used(const Decoding *decoding);

/* Freeing NULL does nothing. */
void decoding_free(Decoding *decoding);

#endif
