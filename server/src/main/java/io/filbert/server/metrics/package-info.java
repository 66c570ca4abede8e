/** Turns a member's plain counters into Prometheus text. The names in {@code Metric} are public API. */
@NullMarked
package io.filbert.server.metrics;

import org.jspecify.annotations.NullMarked;
