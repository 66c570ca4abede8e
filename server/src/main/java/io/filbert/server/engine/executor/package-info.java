/**
 * Runs operations in their partitions. Begin with {@code OperationExecutor}. No structure uses this package.
 *
 * <pre>
 * The way    Batch -> OperationExecutor -> the handler -> Replies -> ReplySink
 * Waiting    A Parked request is in a Lane, or among the BlockedRequests with a Poll. RoomWaiters free memory for it. A
 *            HeldReply waits for a commit. An Inbox brings each back to its worker.
 * Elsewhere  A Handoff leads to another socket, and an Envelope to another member's ForwardedCalls.
 * </pre>
 */
@NullMarked
package io.filbert.server.engine.executor;

import org.jspecify.annotations.NullMarked;
