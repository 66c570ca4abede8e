/** What the commands share: the options for reaching a member, its HTTP routes, and output that is safe for a terminal. */
@NullMarked
package io.filbert.server.cli.shared;

import org.jspecify.annotations.NullMarked;
