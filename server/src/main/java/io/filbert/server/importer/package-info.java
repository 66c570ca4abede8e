/**
 * {@code filbert import}: copies the maps of one running cluster, the source, to another, the target, as a client of
 * both. Begin with {@link io.filbert.server.importer.Import}; {@code Note} has the rules for one key.
 */
@NullMarked
package io.filbert.server.importer;

import org.jspecify.annotations.NullMarked;
