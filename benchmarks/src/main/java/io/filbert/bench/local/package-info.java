/** The suites that need no server: the allocator, the store and the eviction policies. */
@NullMarked
package io.filbert.bench.local;

import org.jspecify.annotations.NullMarked;
