/**
 * Carries calls to members. Not public API.
 *
 * <pre>
 * caller -> Invoker -> one I/O thread: Connections -> Connection -> member
 * reply  -> Connection -> Invoker -> the waiting caller, or Callbacks
 * </pre>
 *
 * Callers only serialize and queue. All state of routing belongs to the I/O thread, so it needs no lock, calls keep their
 * order, and those that are queued together leave in one write.
 */
@NullMarked
package io.filbert.client.internal.net;

import org.jspecify.annotations.NullMarked;
