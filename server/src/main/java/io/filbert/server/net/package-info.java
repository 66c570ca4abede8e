/** Sockets: event loops, the listening port and the framing of client connections. */
@NullMarked
package io.filbert.server.net;

import org.jspecify.annotations.NullMarked;
