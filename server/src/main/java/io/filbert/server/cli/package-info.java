/** The command line behind {@code bin/filbert}. Its commands, options and exit statuses are public API. */
@NullMarked
package io.filbert.server.cli;

import org.jspecify.annotations.NullMarked;
