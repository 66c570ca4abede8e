/** What {@code bin/bench} runs. The suites are in {@code local}, {@code member} and {@code cluster}. */
@NullMarked
package io.filbert.bench;

import org.jspecify.annotations.NullMarked;
