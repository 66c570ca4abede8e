/**
 * Keeps maps within their limits, and the member's memory from filling up.
 *
 * <pre>
 * How much  The Evictor decides that from a write's PendingEviction, the map's MapQuota and the member's Headroom.
 * Which     A VictimPool picks by the rank that a Usage gives. TinyLfu is one, with EvictionHistory and WindowClimber.
 * Tiers     DiskAdmission evicts what the disk does not take, and Resize changes a tier's capacity.
 * </pre>
 */
@NullMarked
package io.filbert.map.eviction;

import org.jspecify.annotations.NullMarked;
