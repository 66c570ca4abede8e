/**
 * The way of a request, from its decoded bytes to its reply. It is one package because every kind of call uses the
 * insides of its {@code Session}, {@code OperationExecutor} and {@code Worker}. Begin with {@code OperationExecutor}.
 *
 * <p>A <em>keyed</em> request runs under one partition's lock. Any other call is made of keyed requests, or needs no shard.
 *
 * <pre>
 * The way         Session -> Batch of Requests -> OperationExecutor -> a shard -> Replies -> ReplySink
 * Keyed calls     SingleKeyCalls (the KeyCall table), PartitionCalls, EventCalls, LockCalls, ProcessorCalls
 * Waiting         Lane (in order), HeldReply (for a commit), RoomWaiters (for memory), BlockedRequests and LockPoll (for a
 *                 lock). An Inbox brings each back to its worker.
 * Going elsewhere Handoff (to another socket), Envelope (to another member), Caller (awaits the reply)
 * Whole maps      WholeMapCalls, with FanOut and MapScan of ScanSteps. IndexBuild.
 * Queries         QueryCalls -> QueryCall -> a QueryTurn on each member -> QuickPass or QueryWalkers -> QueryStep.
 *                 Their TurnResult go to a RowSink, a MergingSink or ManyKeys.
 * Processors      ProcessorCalls takes one of the Claims, and a ProcessorJob runs on a user thread.
 * OBJECT maps     ComparingWrites and MapScan test ObjectEquality on such a thread too.
 * Other calls     ClientCalls, ObjectCalls, ListenerCalls, CatalogCall. The Guard checks permissions first.
 * Member-wide     Services holds what all share, such as Membership, ClientLiveness and Schemas. Upkeep runs in between.
 * </pre>
 */
@NullMarked
package io.filbert.server.request;

import org.jspecify.annotations.NullMarked;
