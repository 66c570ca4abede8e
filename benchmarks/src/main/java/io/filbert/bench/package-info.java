/** What {@code bin/bench} runs: one class for each suite, and the processes, loads and tables that they share. */
@NullMarked
package io.filbert.bench;

import org.jspecify.annotations.NullMarked;
