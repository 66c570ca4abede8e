/**
 * FlakeIdGenerator. A generator is one entry, the last id that it has given, in the partition of its name.
 *
 * <pre>
 * FlakeIdStructure  describes it to the member, and says why no id is given twice
 * Generator         gives out batches, as fast as its IdLayout allows
 * </pre>
 */
@NullMarked
package io.filbert.server.structure.flake;

import org.jspecify.annotations.NullMarked;
