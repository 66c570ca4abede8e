/** IMap's calls. Begin with {@code MapStructure}. What they do to a map is in {@code io.filbert.map}. */
@NullMarked
package io.filbert.server.structure.map;

import org.jspecify.annotations.NullMarked;
