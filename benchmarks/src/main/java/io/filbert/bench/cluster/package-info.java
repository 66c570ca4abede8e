/** The suite that measures members which back each other up. */
@NullMarked
package io.filbert.bench.cluster;

import org.jspecify.annotations.NullMarked;
