/** The data structures that clients use, each in a package of its own. */
@NullMarked
package io.filbert.server.structure;

import org.jspecify.annotations.NullMarked;
