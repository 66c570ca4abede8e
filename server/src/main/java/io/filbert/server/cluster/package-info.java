/** Runs the cluster logic in a real member: gives it the store, the workers, the network and a thread. */
@NullMarked
package io.filbert.server.cluster;

import org.jspecify.annotations.NullMarked;
