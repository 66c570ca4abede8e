/** Types for values that need more than the built-in serialization. All bytes are those of Hazelcast's Java client. */
@NullMarked
package io.filbert.client.serialization;

import org.jspecify.annotations.NullMarked;
