/* The waits that have not ended when a profile is written.  Needs the lock. */
#ifndef FEATURES_WAITS_OPEN_WAITS_H
#define FEATURES_WAITS_OPEN_WAITS_H

#include "features/waits/totals.h"

/* Call before the sites are written, as this may add some. */
void open_waits_find_sites(void);

void open_waits_write(struct detail_writer *writer);

#endif
