# Joins a room and walks each of the player's agents along Godot's routes to seeded points.
# Exits with 0 if the daemon neither corrected nor refused anything.
extends SceneTree

const Connection := preload("connection.gd")
const Level := preload("level.gd")
const Protocol := preload("protocol.gd")
const Walker := preload("walker.gd")
const Wire := preload("wire.gd")

const SETTINGS := {
	"NAVGATE_SCENE": "the full path of the level's .tscn",
	"NAVGATE_CLIENTS": "the daemon's client port, as HOST:PORT",
	"NAVGATE_TICKET": "the player's ticket, in hex",
	"NAVGATE_MAP_VERSION": "the version that navgate inspect prints",
	"NAVGATE_ROUTES": "the number of routes for each agent",
}
const TRIES_FOR_A_ROUTE := 100

var _level: Level
var _connection: Connection
var _player := 0
var _knows_room := false
var _routes_each: int
# By agent id.
var _walkers := {}
var _routes_begun := {}
var _walked_at: int


func _initialize() -> void:
	# Godot would take an argument for a scene to run, so the settings are in the environment.
	for setting in SETTINGS:
		if not OS.get_environment(setting):
			_fail("Set %s to %s." % [setting, SETTINGS[setting]])
			return
	_level = Level.new(OS.get_environment("NAVGATE_SCENE"))
	root.add_child(_level)
	if _level.polygons.empty():
		_fail("NAVGATE_SCENE is not a Godot 3 scene with a navmesh.")
		return
	_routes_each = int(OS.get_environment("NAVGATE_ROUTES"))
	if _routes_each < 1:
		_fail("NAVGATE_ROUTES must be a number from 1 up.")
		return
	_connection = Connection.new(OS.get_environment("NAVGATE_CLIENTS"))
	var hello := {
		Protocol.Hello.TICKET: _from_hex(OS.get_environment("NAVGATE_TICKET")),
		Protocol.Hello.MAP_VERSION: OS.get_environment("NAVGATE_MAP_VERSION"),
	}
	_connection.send({Protocol.ClientMessage.HELLO: hello})
	# The agents in view come between the Welcome and the Pong.
	_connection.send({Protocol.ClientMessage.PING: {}})
	Engine.target_fps = 60


# The engine's own delta is clamped and smoothed, and the daemon goes by real time.
func _idle(_delta: float) -> bool:
	if _connection == null:
		return true
	var now := OS.get_ticks_usec()
	for id in _walkers:
		_walker(id).advance((now - _walked_at) / 1000000.0)
	_walked_at = now
	for message in _connection.receive():
		_take(message)
	if _connection.error:
		_fail(_connection.error)
	elif _knows_room and _level.is_ready() and not _keep_walking():
		_report()
	return false


func _take(message: Dictionary) -> void:
	for kind in message:
		var body := Wire.child(message, kind)
		# Agent, Move and MoveRejected all begin with it.
		var id := Wire.int_in(body, Protocol.Agent.AGENT_ID)
		match kind:
			Protocol.ServerMessage.WELCOME:
				_player = Wire.int_in(body, Protocol.Welcome.PLAYER_ID)
			Protocol.ServerMessage.AGENT:
				if Wire.int_in(body, Protocol.Agent.OWNER) == _player:
					_describe(id, body)
			Protocol.ServerMessage.PONG:
				_knows_room = true
			Protocol.ServerMessage.MOVE:
				if id in _walkers:
					_walker(id).take_move(body)
			Protocol.ServerMessage.MOVE_REJECTED:
				if id in _walkers:
					_walker(id).take_rejection(body)
			Protocol.ServerMessage.GOODBYE:
				_connection.error = "The daemon said goodbye, for reason %d: %s" % [
					Wire.int_in(body, Protocol.Goodbye.REASON),
					Wire.bytes_in(body, Protocol.Goodbye.DETAIL).get_string_from_utf8(),
				]


func _describe(id: int, agent: Dictionary) -> void:
	if not id in _walkers:
		_walkers[id] = Walker.new(_connection, agent)
		_routes_begun[id] = 0
	_walker(id).speed = Wire.int_in(agent, Protocol.Agent.SPEED) / 1000.0


# False once every agent has walked all its routes.
func _keep_walking() -> bool:
	var busy := false
	for id in _walkers:
		if _walker(id).is_idle() and _routes_begun[id] < _routes_each:
			_routes_begun[id] += 1
			_walker(id).walk(_route(_walker(id).position, hash([id, _routes_begun[id]])))
		busy = busy or not _walker(id).is_idle()
	return busy


func _route(source: Vector3, route_seed: int) -> PoolVector3Array:
	var random := RandomNumberGenerator.new()
	random.seed = route_seed
	for _try in TRIES_FOR_A_ROUTE:
		var route := _level.get_simple_path(source, _level.random_point(random))
		if route.size() > 0:
			return route
	_connection.error = "Godot finds no route from %s." % source
	return PoolVector3Array()


func _report() -> void:
	var walked := 0.0
	var claims := 0
	var corrections := 0
	var refusals := 0
	for id in _walkers:
		walked += _walker(id).walked
		claims += _walker(id).claims
		corrections += _walker(id).corrections
		refusals += _walker(id).refusals
	var counts := [_walkers.size() * _routes_each, walked, claims, corrections, refusals]
	print("%d routes, %d m, %d claims, %d corrected, %d refused" % counts)
	if _walkers.empty():
		_fail("Player %d owns no agent. Spawn one with that owner." % _player)
	else:
		quit(0 if corrections + refusals == 0 and not _connection.error else 1)


func _walker(id: int) -> Walker:
	return _walkers[id]


func _fail(why: String) -> void:
	printerr(why)
	quit(1)


static func _from_hex(text: String) -> PoolByteArray:
	var bytes := PoolByteArray()
	for i in range(0, text.length(), 2):
		bytes.append(("0x" + text.substr(i, 2)).hex_to_int())
	return bytes
