/** Network buffers and the budget that bounds them. */
@NullMarked
package io.filbert.server.buffer;

import org.jspecify.annotations.NullMarked;
