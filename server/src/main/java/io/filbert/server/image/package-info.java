/**
 * Warm restart: decides whether a starting member attaches the image that its last run left, and seals one when it stops.
 * Begin with {@link io.filbert.server.image.WarmRestart}.
 */
@NullMarked
package io.filbert.server.image;

import org.jspecify.annotations.NullMarked;
