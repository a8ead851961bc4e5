// The other half of BrowserWebSocket.cs. In ES5, which is all that Unity 2021's plug-ins may use.
var NavgateSocketLibrary = {
  $navgateSockets: { lastId: 0, byId: {}, maxUnreadBytes: 64 * 1024 * 1024 },

  NavgateSocketOpen: function (url) {
    var link = { socket: null, unread: [], unreadBytes: 0, hasEnded: false };
    navgateSockets.byId[++navgateSockets.lastId] = link;
    try {
      link.socket = new WebSocket(UTF8ToString(url));
      link.socket.binaryType = "arraybuffer";
      link.socket.onclose = link.socket.onerror = function () {
        link.hasEnded = true;
      };
      link.socket.onmessage = function (message) {
        link.unreadBytes += message.data.byteLength;
        link.hasEnded = link.hasEnded || typeof message.data === "string" || link.unreadBytes > navgateSockets.maxUnreadBytes;
        if (!link.hasEnded && message.data.byteLength > 0) {
          link.unread.push(new Uint8Array(message.data));
        }
      };
    } catch (error) {
      // An https page may not open ws://, for one.
      console.error(error);
      link.hasEnded = true;
    }
    return navgateSockets.lastId;
  },

  NavgateSocketIsOpen: function (id) {
    var socket = navgateSockets.byId[id].socket;
    return socket && socket.readyState === WebSocket.OPEN ? 1 : 0;
  },

  NavgateSocketSend: function (id, bytes, offset, count) {
    var socket = navgateSockets.byId[id].socket;
    if (socket && socket.readyState === WebSocket.OPEN) {
      socket.send(HEAPU8.slice(bytes + offset, bytes + offset + count));
    }
  },

  // -1 once it has ended and all is read.
  NavgateSocketReceive: function (id, buffer, offset, count) {
    var link = navgateSockets.byId[id];
    if (link.unread.length === 0) {
      return link.hasEnded ? -1 : 0;
    }
    var first = link.unread.shift();
    if (first.length > count) {
      link.unread.unshift(first.subarray(count));
      first = first.subarray(0, count);
    }
    HEAPU8.set(first, buffer + offset);
    link.unreadBytes -= first.length;
    return first.length;
  },

  NavgateSocketClose: function (id) {
    var link = navgateSockets.byId[id];
    delete navgateSockets.byId[id];
    if (link && link.socket) {
      link.socket.close();
    }
  }
};

autoAddDeps(NavgateSocketLibrary, "$navgateSockets");
mergeInto(LibraryManager.library, NavgateSocketLibrary);
