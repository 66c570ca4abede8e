/**
 * ReplicatedMap. Each is a map under a type of its own, with so many backups that every member of a small cluster has it whole.
 * Begin with {@code ReplicatedMapStructure}.
 */
@NullMarked
package io.filbert.server.structure.replicated;

import org.jspecify.annotations.NullMarked;
