/**
 * Filbert's Java client. Begin with {@link io.filbert.client.FilbertClient}. All but {@code internal} is public API.
 */
@NullMarked
package io.filbert.client;

import org.jspecify.annotations.NullMarked;
