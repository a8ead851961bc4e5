// Follows a guide's costs downhill from the start, over ground of one cost. It takes a quarter of
// the portal search's time, and trusts the guide more. Millimetres.
#pragma once

#include "nav/route/estimate.h"

// Lists the passages of the way in `out`, and returns where it stopped: near the target, or at
// ground that the guide knows too little of. Its height is not set.
nav_spot descend(route_query *query, const route_estimate *estimate, route_passages *out);
