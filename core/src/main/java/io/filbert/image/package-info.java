/**
 * The image: a member's heaps in named files, with a manifest of all that only the Java heap knew when the member stopped.
 * The next process attaches it instead of loading entries. It is valid only while it is <em>sealed</em>, from a clean stop
 * to the next start.
 *
 * <p>Begin with {@link io.filbert.image.ImageDirectory}, and then {@link io.filbert.image.Manifest}.
 */
@NullMarked
package io.filbert.image;

import org.jspecify.annotations.NullMarked;
