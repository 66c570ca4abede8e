/** What an IMap means: named maps, conditional writes and their effects. Not public API. */
@NullMarked
package io.filbert.map;

import org.jspecify.annotations.NullMarked;
