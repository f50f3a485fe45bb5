#include "base/process/image.h"

struct image image;
