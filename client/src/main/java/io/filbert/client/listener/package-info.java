/** Listeners, and their events. */
@NullMarked
package io.filbert.client.listener;

import org.jspecify.annotations.NullMarked;
