// The settings of Godot's navigation maps, in the engine's units: metres in 3D, pixels in 2D.
// Plain values. Any thread.
#pragma once

#include "formats/reader.h"

typedef struct godot_map_settings {
    double cell_size, cell_height, cell_scale; // Corners in one cell count as one corner.
    double edge_margin, link_radius;
    bool edge_connections;
} godot_map_settings;

typedef struct godot_settings {
    godot_map_settings in_2d, in_3d;
} godot_settings;

godot_settings godot_default_settings(void);
// Changes those that a project.godot sets. `why` names the file.
bool godot_read_settings(const char *path, godot_settings *settings, problem *why);
