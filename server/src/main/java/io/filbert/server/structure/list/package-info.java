/**
 * IList. A list lies in the one partition to which clients send its name. Each item is an entry whose key is its place on a
 * line of numbers, and it keeps that key for as long as it stays. So an insertion is one new entry, and moves no other.
 *
 * <pre>
 * ListStructure  describes it to the member, and has the calls that take an index
 * ListItems      is one call's view of a StoredList
 * Order          turns an index into a Place and back, with the Stretches into which the line is cut
 * Placer         chooses the place of a new item
 * </pre>
 */
@NullMarked
package io.filbert.server.structure.list;

import org.jspecify.annotations.NullMarked;
