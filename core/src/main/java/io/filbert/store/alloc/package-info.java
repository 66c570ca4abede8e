/**
 * The slab allocator. A {@code Space} turns addresses into buffers, and {@code Slabs} cut each {@code Page} into the slots
 * of one size class. It does not know what a slot holds.
 */
@NullMarked
package io.filbert.store.alloc;

import org.jspecify.annotations.NullMarked;
