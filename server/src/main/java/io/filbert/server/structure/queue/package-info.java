/**
 * IQueue. A queue lies in the one partition to which clients send its name, and each item is an entry whose key is a
 * rising number. So backups, migration, the disk tier, repair and events need no code here.
 *
 * <pre>
 * QueueStructure  describes it to the member, and names the calls that it shares with other collections
 * EndCalls        add at the tail and take at the head, and wait in Waiters if they cannot
 * QueueItems      is one call's view of a StoredQueue, whose ItemNumbers give the order
 * EmptyQueues     destroys those that have been empty for too long
 * </pre>
 */
@NullMarked
package io.filbert.server.structure.queue;

import org.jspecify.annotations.NullMarked;
