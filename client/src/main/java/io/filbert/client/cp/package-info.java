/** The structures that only a majority of the members serves. Begin with {@link io.filbert.client.cp.CPSubsystem}. */
@NullMarked
package io.filbert.client.cp;

import org.jspecify.annotations.NullMarked;
