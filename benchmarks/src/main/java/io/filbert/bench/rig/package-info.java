/** What the suites share: the options, and starting, loading and observing servers. */
@NullMarked
package io.filbert.bench.rig;

import org.jspecify.annotations.NullMarked;
