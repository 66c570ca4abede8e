/** Shows serialized keys and values to people, without their classes. Begin with {@link io.filbert.server.display.Display}. */
@NullMarked
package io.filbert.server.display;

import org.jspecify.annotations.NullMarked;
