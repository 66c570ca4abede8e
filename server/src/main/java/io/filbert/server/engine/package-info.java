/**
 * What every data structure runs on. It knows none of them. Begin with {@code Structure} and {@code Operation}.
 *
 * <pre>
 * The table   Each Structure adds rows to the Operations. An Operation has its handler, its Need for the Guard to check,
 *             and its Blocking if it can wait for another call.
 * A request   A Session takes a connection's messages on its Worker, and gives each Request to the executor or to the
 *             operation's handler. A Caller awaits one that a part of the member has made.
 * Other work  ShardAccess leads into shards and to their owners, and Upkeep runs steps in the background.
 * </pre>
 */
@NullMarked
package io.filbert.server.engine;

import org.jspecify.annotations.NullMarked;
