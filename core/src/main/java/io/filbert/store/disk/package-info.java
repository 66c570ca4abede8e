/**
 * Entries on disk, as the index sees them. {@code DiskEntries} shows one that has been read, or throws {@code OnDisk} to
 * have it fetched first. A read that fails is a {@code Damage}, which {@code EntryRepair} ends with another member's entry.
 */
@NullMarked
package io.filbert.store.disk;

import org.jspecify.annotations.NullMarked;
