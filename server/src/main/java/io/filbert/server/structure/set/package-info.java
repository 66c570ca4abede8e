/**
 * ISet. A set lies in the one partition to which clients send its name, and each item is the key of an entry. So it needs
 * nothing beside the store's hash table.
 *
 * <pre>
 * SetStructure  describes it to the member, and has the calls that look an item up
 * SetItems      is one call's view of a StoredSet
 * </pre>
 */
@NullMarked
package io.filbert.server.structure.set;

import org.jspecify.annotations.NullMarked;
