/**
 * Places entries by their heat, and moves them on a {@code Mover}'s thread. A {@code ColdScan} finds the cold ones:
 * {@code Transfer} takes them to the other memory, and {@code Spill} to the {@code DiskWriter}, subject to {@code
 * Admission}. {@code Promotions} brings hot ones back.
 */
@NullMarked
package io.filbert.store.tier;

import org.jspecify.annotations.NullMarked;
