/**
 * Listeners, and the way of an event to them. A structure gives each {@code Subscription} its {@code EventWriter}.
 *
 * <pre>
 * effect -> Emitter -> commit -> Audience -> ClientFeed -> the connection's outbox
 *                                         -> Peers -> link -> the other member's Audience -> ClientFeed
 * </pre>
 */
@NullMarked
package io.filbert.server.engine.event;

import org.jspecify.annotations.NullMarked;
