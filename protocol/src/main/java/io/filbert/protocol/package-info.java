/** The Hazelcast client protocol: frames, messages, errors and serialized data. Not public API. */
@NullMarked
package io.filbert.protocol;

import org.jspecify.annotations.NullMarked;
