/** The calls of a map, its listeners and its near cache. Not public API. */
@NullMarked
package io.filbert.client.internal.map;

import org.jspecify.annotations.NullMarked;
