/** The suite that measures queues and the other collections. */
@NullMarked
package io.filbert.bench.queue;

import org.jspecify.annotations.NullMarked;
