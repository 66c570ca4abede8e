/** Reads and changes a map as a client, without the classes of its keys and values. It serves {@code filbert map}. */
@NullMarked
package io.filbert.server.browse;

import org.jspecify.annotations.NullMarked;
