/** JMH benchmarks. Their suites give them parameters, forks and iterations. JMH needs them public and not final. */
@NullMarked
package io.filbert.bench.jmh;

import org.jspecify.annotations.NullMarked;
