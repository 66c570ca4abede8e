/**
 * Ringbuffer, and the reliable topics that clients build on it. A ringbuffer lies in the one partition to which clients send
 * its name, and each item is an entry whose key is its sequence.
 *
 * <pre>
 * RingStructure   describes it to the member
 * RingCalls       add and read, under the partition's lock
 * BatchRead       gathers and filters the items of a readMany, on its client's member
 * Ring            is one call's view of a StoredRing
 * ReliableTopics  are only names
 * </pre>
 */
@NullMarked
package io.filbert.server.structure.ring;

import org.jspecify.annotations.NullMarked;
