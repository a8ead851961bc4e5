# The navmesh of a Godot 3 scene, read without running the scene or needing its other files.
extends Navigation

# Each polygon as a PoolVector3Array in world space. Empty if the scene has no navmesh.
var polygons := []

var _made_in_frame := Engine.get_physics_frames()


func _init(scene_path: String) -> void:
	ResourceLoader.set_abort_on_missing_resources(false)
	var scene := load(scene_path) as PackedScene
	if scene == null:
		return
	var state := scene.get_state()
	var placements := {}
	for node in state.get_node_count():
		var properties := {}
		for i in state.get_node_property_count(node):
			properties[state.get_node_property_name(node, i)] = state.get_node_property_value(node, i)
		var parent: Transform = placements.get(str(state.get_node_path(node, true)), Transform())
		var own = properties.get("transform")
		var placement: Transform = parent * own if own is Transform else parent
		placements[str(state.get_node_path(node))] = placement
		if properties.get("navmesh") is NavigationMesh and properties.get("enabled", true):
			_add(properties["navmesh"], placement)


# From Godot 3.5 on, a navmesh answers only after a physics frame has taken it in.
func is_ready() -> bool:
	return Engine.get_physics_frames() > _made_in_frame + 1


# A point inside a polygon, with every polygon equally likely.
func random_point(random: RandomNumberGenerator) -> Vector3:
	var sum := Vector3.ZERO
	var weights := 0.0
	for corner in polygons[random.randi_range(0, polygons.size() - 1)]:
		var weight := random.randf_range(0.01, 1)
		sum += corner * weight
		weights += weight
	return sum / weights


func _add(mesh: NavigationMesh, placement: Transform) -> void:
	var instance := NavigationMeshInstance.new()
	instance.navmesh = mesh
	instance.transform = placement
	add_child(instance)
	var vertices := mesh.get_vertices()
	for i in mesh.get_polygon_count():
		var corners := PoolVector3Array()
		for vertex in mesh.get_polygon(i):
			corners.append(placement.xform(vertices[vertex]))
		polygons.append(corners)
