# Asks Godot and the daemon the same questions: from every polygon to one polygon of its island, and
# between every two islands. Agreement on all of them means that both see the same islands.
# Reads NAVGATE_SCENE, NAVGATE_ADDRESS, NAVGATE_SECRET and NAVGATE_ROOM.
extends SceneTree

const Connection := preload("../connection.gd")
const Level := preload("../level.gd")
const Wire := preload("../wire.gd")

enum Request { ID = 1, ROOM = 2, AUTHENTICATE = 3, FIND_PATH = 51 }
enum Segment { SOURCE = 2, TARGET = 3 }
enum Status { PARTIAL = 1, COMPLETE = 2 }
const SECRET := 1
const REPLY := 1
const PATH := 11
const STATUS := 1

var _connection: Connection
var _room: String
var _level: Level


func _initialize() -> void:
	_level = Level.new(OS.get_environment("NAVGATE_SCENE"))
	root.add_child(_level)
	_connection = Connection.new(OS.get_environment("NAVGATE_ADDRESS"))
	_room = OS.get_environment("NAVGATE_ROOM")
	var _reply := _ask({Request.AUTHENTICATE: {SECRET: OS.get_environment("NAVGATE_SECRET")}})


func _idle(_delta: float) -> bool:
	if _level.is_ready():
		_compare()
	return false


func _compare() -> void:
	var islands := _islands_of(_level.polygons)
	var pairs := []
	for island in islands.size():
		for polygon in islands[island]:
			pairs.append([polygon, islands[island][0]])
		for other in island:
			pairs.append([islands[island][0], islands[other][0]])
	var reachable := 0
	var differences := 0
	for pair in pairs:
		var source := _centre(_level.polygons[pair[0]])
		var target := _centre(_level.polygons[pair[1]])
		var route := _level.get_simple_path(source, target, false)
		# From Godot 3.5 on, the route to another island ends as near as it can get.
		var found := route.size() > 0 and route[route.size() - 1].distance_to(_level.get_closest_point(target)) < 0.01
		var status := _status(source, target)
		reachable += int(found)
		if status != (Status.COMPLETE if found else Status.PARTIAL):
			differences += 1
			print("%s to %s: Godot %s, the daemon status %d" % [source, target, found, status])
	var counts := [islands.size(), pairs.size(), reachable, differences]
	print("%d islands, %d pairs, %d reachable, %d differences" % counts)
	quit(int(differences > 0))


func _status(source: Vector3, target: Vector3) -> int:
	var segment := {Segment.SOURCE: source, Segment.TARGET: target}
	var reply := _ask({Request.ROOM: _room, Request.FIND_PATH: segment})
	return Wire.int_in(Wire.child(reply, PATH), STATUS)


func _ask(request: Dictionary) -> Dictionary:
	request[Request.ID] = 1
	_connection.send(request)
	while not _connection.error:
		for message in _connection.receive():
			return Wire.child(message, REPLY)
		OS.delay_usec(200)
	return {}


# Lists of polygon numbers, joined by shared edges. They only choose the questions.
static func _islands_of(polygons: Array) -> Array:
	var by_edge := {}
	for polygon in polygons.size():
		for edge in _edges_of(polygons[polygon]):
			by_edge[edge] = by_edge.get(edge, []) + [polygon]
	var islands := []
	var seen := {}
	for first in polygons.size():
		var island := [] if first in seen else [first]
		seen[first] = true
		for polygon in island:
			for edge in _edges_of(polygons[polygon]):
				for neighbour in by_edge[edge]:
					if not neighbour in seen:
						seen[neighbour] = true
						island.append(neighbour)
		if island:
			islands.append(island)
	return islands


static func _edges_of(corners: PoolVector3Array) -> Array:
	var edges := []
	for i in corners.size():
		var ends := [corners[i], corners[(i + 1) % corners.size()]]
		ends.sort()
		edges.append(str(ends))
	return edges


static func _centre(corners: PoolVector3Array) -> Vector3:
	var sum := Vector3.ZERO
	for corner in corners:
		sum += corner
	return sum / corners.size()
