/**
 * Filbert's Java client. Begin with {@link io.filbert.client.FilbertClient}. This package, {@code listener} and
 * {@code serialization} are public API.
 */
@NullMarked
package io.filbert.client;

import org.jspecify.annotations.NullMarked;
