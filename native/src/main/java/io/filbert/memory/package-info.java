/** Native memory: the JNI bridge, memory kinds, the unified heap and NUMA topology. */
@NullMarked
package io.filbert.memory;

import org.jspecify.annotations.NullMarked;
