/** Pages, records, the hash index and compaction: bytes in, bytes out. Not public API. */
@NullMarked
package io.filbert.store;

import org.jspecify.annotations.NullMarked;
