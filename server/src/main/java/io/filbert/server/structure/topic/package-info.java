/** ITopic. */
@NullMarked
package io.filbert.server.structure.topic;

import org.jspecify.annotations.NullMarked;
