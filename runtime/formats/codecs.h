/* The codecs that text formats stack on their inputs and outputs. */
#ifndef LIMPA_FORMATS_CODECS_H
#define LIMPA_FORMATS_CODECS_H

#include "base/codec.h"

/* These exist under LIMPA_WITH_ZLIB and LIMPA_WITH_ZSTD. Joined archives are read as one. */
const Codec *gzip_codec(bool encodes);
const Codec *zstd_codec(bool encodes);

/* To or from UTF-8; the variant is iconv's name for the other charset. */
const Codec *charset_codec(bool encodes);

#endif
