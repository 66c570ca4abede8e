/** HTTP on the client port: the health routes and the metrics page. The routes are public API. */
@NullMarked
package io.filbert.server.http;

import org.jspecify.annotations.NullMarked;
