/**
 * The boundary of the cluster logic. The rest of the member supplies {@code Settings} and the {@code Ports}, which the
 * simulation replaces, and uses {@code Routing} and {@code PeerReader}. A {@code Context} carries the former to each part.
 */
@NullMarked
package io.filbert.cluster.port;

import org.jspecify.annotations.NullMarked;
