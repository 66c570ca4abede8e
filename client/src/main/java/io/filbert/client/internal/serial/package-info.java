/** Turns objects into the bytes of Hazelcast's serialization, and back. Not public API. */
@NullMarked
package io.filbert.client.internal.serial;

import org.jspecify.annotations.NullMarked;
