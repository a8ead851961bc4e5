// DetourCrowd as RecastDemo runs it at its best quality, 30 times a second. Main thread only.
#pragma once

#include "support/crowds/scene.h"

#ifdef __cplusplus
extern "C" {
#endif

crowd_result detour_play_scene(const crowd_scene *scene);

#ifdef __cplusplus
}
#endif
