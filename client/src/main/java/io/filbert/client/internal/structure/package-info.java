/** The objects that lie in the partition of their name: queues, sets, lists, topics and id generators. */
@NullMarked
package io.filbert.client.internal.structure;

import org.jspecify.annotations.NullMarked;
