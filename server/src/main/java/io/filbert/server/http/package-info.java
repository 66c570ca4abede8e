/** HTTP on the client port: the health routes, the metrics and the status page. The routes are public API. */
@NullMarked
package io.filbert.server.http;

import org.jspecify.annotations.NullMarked;
