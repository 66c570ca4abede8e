/** The way of a request, from its decoded bytes to its reply. */
@NullMarked
package io.filbert.server.request;

import org.jspecify.annotations.NullMarked;
