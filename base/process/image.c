#include "base/image.h"

struct image image;
