/** What persistence costs, and how fast a member comes back. Begin with {@code PersistenceSuite}. */
@NullMarked
package io.filbert.bench.persistence;

import org.jspecify.annotations.NullMarked;
