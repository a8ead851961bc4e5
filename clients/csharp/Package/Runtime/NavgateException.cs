using System;
using Navgate.V1;

namespace Navgate
{
    public enum Failure
    {
        /// <summary>The server said no, or said goodbye. <see cref="NavgateException.Reason"/> says why.</summary>
        Refused,
        /// <summary>The connection could not be made, or has ended.</summary>
        Closed,
        /// <summary>The TLS handshake failed, or the server's certificate is not trusted.</summary>
        Tls,
        /// <summary>The server sent something that the protocol does not allow.</summary>
        Malformed,
        TimedOut,
        /// <summary>One of this library's queues is full.</summary>
        Overflow,
    }

    /// <summary>Why a request or a connection failed.</summary>
    public sealed class NavgateException : Exception
    {
        internal NavgateException(Failure failure, string message, Exception? cause = null)
            : base(message, cause)
        {
            Failure = failure;
        }

        internal NavgateException(Reason reason, string detail)
            : base(detail.Length == 0 ? $"navgate refused: {reason}" : $"navgate refused: {reason}: {detail}")
        {
            Failure = Failure.Refused;
            Reason = reason;
        }

        public Failure Failure { get; }

        /// <summary>The server's reason. None unless <see cref="Failure"/> is Refused.</summary>
        public Reason Reason { get; }

        /// <summary>Whether connecting again could help.</summary>
        internal bool IsPassing => Failure switch
        {
            Failure.Refused => Reason is Reason.TimedOut or Reason.Overloaded or Reason.LimitExceeded or Reason.Moved,
            Failure.Tls or Failure.Malformed => false,
            _ => true,
        };

        internal static NavgateException Malformed(string what, Exception? cause = null) => new NavgateException(
            Failure.Malformed, $"The server sent {what}. Check the port, and whether it expects TLS.", cause);

        internal static NavgateException Silent() => new NavgateException(Failure.TimedOut, "The connection was lost: the server has gone silent.");

        internal static NavgateException Disposed() => new NavgateException(Failure.Closed, "The client was disposed.");
    }
}
