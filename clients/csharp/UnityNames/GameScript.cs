using Navgate;
using Navgate.V1;
using UnityEngine;

/// <summary>A game's script that uses both sides of each name. It would not compile if one were ambiguous.</summary>
public sealed class GameScript : MonoBehaviour
{
    public Quaternion Turn = Quaternion.identity;
    public Event? Input;
    public Ping? Latency;

    public static void Listen(ControlClient control) => control.EventReceived += (RoomEvent received) => Debug.Log(received.Room);

    public static Placement Upright() => new Placement { Rotation = new Quat { W = 1 } };

    public static ClientMessage Ask() => new ClientMessage { Ping = new ClockPing() };
}
