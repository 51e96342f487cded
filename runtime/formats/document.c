/* A sink with no input, for a document that Lua has composed: it writes the option `content`. */
#include "formats/text_file.h"

static Status prepare(Step *step, Error *error) {
  TRY(text_sink_open(step, false, error));
  TextSink *sink = step->state;
  TRY(output_write(sink->output, option_get(&step->node->options, "content")->text, error));
  return text_sink_finish(sink, error);
}

const Operator write_document_operator = {
    .name = "write_document",
    .state_size = sizeof(TextSink),
    .prepare = prepare,
    .commit = text_sink_commit,
    .close = text_sink_close,
};
