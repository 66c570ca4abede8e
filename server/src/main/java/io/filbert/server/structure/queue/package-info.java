/**
 * IQueue. A queue lies in the one partition to which clients send its name, and each item is an entry whose key is a
 * rising number. So backups, migration, the disk tier, repair and events need no code here.
 *
 * <pre>
 * QueueStructure  describes it to the member, and has the calls that need no partition
 * EndCalls        add at the tail and take at the head, and wait in Waiters if they cannot
 * WalkCalls       look at every item
 * Items           is one call's view of a StoredQueue, whose ItemNumbers give the order
 * </pre>
 */
@NullMarked
package io.filbert.server.structure.queue;

import org.jspecify.annotations.NullMarked;
