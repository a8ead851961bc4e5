// DetourCrowd as RecastDemo runs it at its best quality, 30 times a second. Main thread only.
#pragma once

#include "support/crowds/scene.h"

#ifdef __cplusplus
extern "C" {
#endif

crowd_result detour_play_scene(const crowd_scene *scene);
// Each walker goes to its goal and back, on an MSET file, until the scene's limit. Gives the share
// of a core that this takes.
double detour_patrol(const crowd_scene *scene, const char *path, bool in_real_time);

#ifdef __cplusplus
}
#endif
