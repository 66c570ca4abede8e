/** A member inside the application. Begin with {@link io.filbert.embedded.Filbert}. Public API. */
@NullMarked
package io.filbert.embedded;

import org.jspecify.annotations.NullMarked;
