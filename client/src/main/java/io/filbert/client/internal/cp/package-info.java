/** The CP structures. Each belongs to a {@code Group}, which has the session that ties locks and permits to this client. */
@NullMarked
package io.filbert.client.internal.cp;

import org.jspecify.annotations.NullMarked;
