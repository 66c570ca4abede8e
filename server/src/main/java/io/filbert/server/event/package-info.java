/**
 * Listeners, and the way of an event to them.
 *
 * <pre>
 * effect -> Emitter -> commit -> Audience -> ClientFeed -> the connection's outbox
 *                                         -> Peers -> link -> the other member's Audience -> ClientFeed
 * </pre>
 */
@NullMarked
package io.filbert.server.event;

import org.jspecify.annotations.NullMarked;
