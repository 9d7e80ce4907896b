// The built-in jobs as a plug-in. The file of top-courses offers that one itself.

#include <quern/plugin.h>

#include "jobs.h"

QUERN_PLUGIN(jobs::secondary_sort);
QUERN_PLUGIN(jobs::top);
QUERN_PLUGIN(jobs::sort);
QUERN_PLUGIN(jobs::aggregate);
QUERN_PLUGIN(jobs::join);
QUERN_PLUGIN(jobs::word_count);
