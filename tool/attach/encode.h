/* A recording as an ordinary detail file. */
#ifndef TOOL_ATTACH_ENCODE_H
#define TOOL_ATTACH_ENCODE_H

#include "tool/attach/recording.h"
#include "tool/model/input.h"

/* Its path, which is a name for the file, and its bytes are allocated. */
struct input encode_recording(const struct recording *recording);

#endif
